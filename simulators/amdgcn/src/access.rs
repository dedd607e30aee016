//! Loads, stores and atomics.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicU64};

use anyhow::{Context, Result, bail, ensure};

use crate::formulas::{self, Function};
use crate::number::{Class, Type, U32, U64};
use crate::operand::{Place, Rest, Source, Target};
use crate::text::{Line, Operand, Term};
use crate::wave::{PRIVATE_APERTURE, SHARED_APERTURE, Wave};

/// What a work-group can reach beside its waves' own memory.
pub struct Memory<'a> {
    pub local: &'a mut [u8],
    /// Whether an address lies across PCIe.
    pub is_remote: fn(usize) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Space {
    /// Global memory, into scalar registers.
    Constant,
    Global,
    Flat,
    Private,
    Local,
}

pub struct Access {
    space: Space,
    /// An address is the sum of these and a piece's offset.
    address: Vec<Source>,
    action: Action,
}

enum Action {
    /// The pieces, of up to 32 bits: their offsets, types and registers.
    Load(Vec<(i64, Type, Target)>),
    Store(Vec<(i64, Source)>),
    Atomic {
        offset: i64,
        update: Update,
        data: Source,
        old: Option<Target>,
    },
}

enum Update {
    Swap,
    SwapIf(Source),
    Combine { function: Function, crosses_pcie: bool },
}

/// The type that one word of a mnemonic names.
fn size(word: &str) -> Option<Type> {
    let name = match word {
        "byte" | "ubyte" => "u8",
        "sbyte" => "i8",
        "short" | "ushort" => "u16",
        "sshort" => "i16",
        "dword" => "u32",
        "x2" => "u64",
        "d16" => return None,
        _ => match word.strip_prefix("dwordx") {
            Some(words) => return Some(Type { bits: 32 * words.parse::<u32>().ok()?, ..U32 }),
            None => word,
        },
    };
    Type::named(name)
}

/// The register that is `words` after an operand's first.
fn after(operand: Operand, words: usize) -> Operand {
    let term = match operand.term {
        Term::Scalar(number) => Term::Scalar(number + words),
        Term::Vector(number) => Term::Vector(number + words),
        constant => constant,
    };
    Operand { term, ..operand }
}

impl Access {
    /// `None` if it is another kind of instruction.
    pub fn decode(line: &Line) -> Result<Option<Self>> {
        let space = match line.mnemonic.split_once('_') {
            Some(("s", rest)) if rest.starts_with("load") => Space::Constant,
            Some(("global", _)) => Space::Global,
            Some(("flat", _)) => Space::Flat,
            Some(("scratch", _)) => Space::Private,
            Some(("ds", _)) => Space::Local,
            _ => return Ok(None),
        };
        line.allow(&["offset", "offset0", "offset1"])?;
        let words: Vec<_> = line.mnemonic.split('_').collect();
        let kind = words.iter().find_map(|word| size(word)).unwrap_or(U32);
        let verb = words[1].trim_end_matches("st64").trim_end_matches('2');
        let (address, action) = match verb {
            "load" | "read" => load(line, kind)?,
            "store" | "write" => store(line, kind)?,
            "atomic" => atomic(line, space, words[2], kind)?,
            _ => atomic(line, space, verb, kind)?,
        };
        Ok(Some(Self { space, address: address.into_iter().map(Source::whole).collect(), action }))
    }

    /// # Safety
    /// Global memory is the process's own: nothing in it is safe from the instruction.
    pub unsafe fn run(&self, wave: &mut Wave, memory: &mut Memory) -> Result<()> {
        if self.space == Space::Constant {
            // SAFETY: the caller's promise.
            return unsafe { self.run_lane(wave, memory, 0) };
        }
        // SAFETY: as above.
        wave.active().try_for_each(|lane| unsafe { self.run_lane(wave, memory, lane) })
    }

    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn run_lane(&self, wave: &mut Wave, memory: &mut Memory, lane: usize) -> Result<()> {
        let base = self.address.iter().fold(0, |sum, it| it.read(wave, lane, 0).wrapping_add(sum));
        let mut locate = |wave: &mut Wave, offset, kind: Type| {
            let (address, bytes) = (base.wrapping_add_signed(offset), kind.bits as usize / 8);
            let within = |name, memory: &mut [u8]| {
                let (at, size) = (address as u32 as usize, memory.len());
                let found = memory.get_mut(at..at + bytes).map(<[u8]>::as_mut_ptr);
                found.with_context(|| format!("{at} is outside the {size} bytes of {name} memory"))
            };
            match (self.space, address & !0xFFFF_FFFF) {
                (Space::Local, _) | (Space::Flat, SHARED_APERTURE) => within("local", memory.local),
                (Space::Private, _) | (Space::Flat, PRIVATE_APERTURE) => {
                    within("private", wave.private(lane))
                }
                // The scalar unit ignores the bits that would misalign an address.
                (Space::Constant, _) => Ok((address as usize & !(bytes - 1)) as *mut u8),
                _ => Ok(address as *mut u8),
            }
        };
        match &self.action {
            Action::Load(pieces) => {
                for &(offset, kind, target) in pieces {
                    // SAFETY: the caller's promise.
                    let raw = unsafe { read(locate(wave, offset, kind)?, kind.bits) };
                    target.write(wave, lane, 0, kind.integer(raw.into()) as u64);
                }
            }
            Action::Store(pieces) => {
                for (offset, source) in pieces {
                    let value = source.read(wave, lane, 0) as u32;
                    // SAFETY: as above.
                    unsafe { write(locate(wave, *offset, source.kind)?, source.kind.bits, value) };
                }
            }
            Action::Atomic { offset, update, data, old } => {
                let (at, kind) = (locate(wave, *offset, data.kind)?, data.kind);
                ensure!(at.addr() % (kind.bits as usize / 8) == 0, "{at:?} is misaligned");
                if let Update::Combine { crosses_pcie: false, .. } = update {
                    let is_remote = (memory.is_remote)(at.addr());
                    ensure!(!is_remote, "PCIe does not carry this atomic to {at:?}");
                }
                let data = data.read(wave, lane, 0);
                let change = |old| update.apply(old, data, kind, wave, lane);
                // SAFETY: as above, and it is aligned.
                let found = unsafe { exchange(at, kind.bits, change) };
                old.inspect(|target| target.write(wave, lane, 0, found));
            }
        }
        Ok(())
    }
}

impl Update {
    fn apply(&self, old: u64, data: u64, kind: Type, wave: &Wave, lane: usize) -> u64 {
        match self {
            Self::SwapIf(expected) if expected.read(wave, lane, 0) != old => old,
            Self::Swap | Self::SwapIf(_) => data,
            Self::Combine { function: Function::Integer(function), .. } => {
                function([old, data, 0, 0].map(|it| kind.integer(it)), kind) as u64
            }
            Self::Combine { function: Function::Float(function), .. } => {
                kind.encode(function([old, data, 0, 0].map(|it| kind.float(it)), kind)) as u64
            }
        }
    }
}

/// The offsets of the one or two values that an instruction moves.
fn offsets(line: &Line, kind: Type) -> Result<Vec<i64>> {
    let has = |parts: &[&str]| parts.iter().any(|part| line.mnemonic.contains(part));
    if !has(&["read2", "write2", "2addr"]) {
        return Ok(vec![line.number("offset")?]);
    }
    let stride = i64::from(kind.bits / 8) * if has(&["st64", "stride64"]) { 64 } else { 1 };
    Ok(vec![line.number("offset0")? * stride, line.number("offset1")? * stride])
}

/// Each word of a value at `offset`: its number, offset and type.
fn pieces(offset: i64, kind: Type) -> impl Iterator<Item = (usize, i64, Type)> {
    let piece = Type { bits: kind.bits.min(32), ..kind };
    (0..kind.bits.div_ceil(32)).map(move |it| (it as usize, offset + 4 * i64::from(it), piece))
}

/// Where in its register the value of a `d16` instruction is.
fn half(line: &Line) -> Option<u32> {
    line.mnemonic.contains("d16").then(|| if line.mnemonic.contains("d16_hi") { 16 } else { 0 })
}

fn load(line: &Line, kind: Type) -> Result<(Vec<Operand>, Action)> {
    let all = offsets(line, kind)?.into_iter().flat_map(|offset| pieces(offset, kind));
    let piece = |(register, (_, offset, kind))| {
        let whole = Target::new(after(line.operand(0)?, register), 32)?;
        let part = |shift| Target { shift, bits: 16, rest: Rest::Kept, ..whole };
        Ok((offset, kind, half(line).map_or(whole, part)))
    };
    let pieces = all.enumerate().map(piece).collect::<Result<_>>()?;
    Ok((line.operands[1..].to_vec(), Action::Load(pieces)))
}

fn store(line: &Line, kind: Type) -> Result<(Vec<Operand>, Action)> {
    let (mut address, mut all) = (line.operands.clone(), Vec::new());
    for offset in offsets(line, kind)? {
        let data = address.remove(1);
        all.extend(pieces(offset, kind).map(|(word, offset, kind)| {
            (offset, Source::new(after(data, word), kind).within(half(line).unwrap_or(0), kind))
        }));
    }
    Ok((address, Action::Store(all)))
}

fn atomic(line: &Line, space: Space, verb: &str, kind: Type) -> Result<(Vec<Operand>, Action)> {
    let mut operands = line.operands.clone();
    let gives_old = match space {
        Space::Local => line.mnemonic.contains("_rtn"),
        Space::Flat => operands.len() == 3,
        _ => operands.len() == 4,
    };
    let old = gives_old.then(|| Target::new(operands.remove(0), kind.bits)).transpose()?;
    let (mut data, whole) = (operands.remove(1), Type { bits: kind.bits, ..U64 });
    let (verb, kind) = match verb {
        "smin" | "smax" => (&verb[1..], Type { class: Class::Signed, ..kind }),
        "umin" | "umax" => (&verb[1..], kind),
        _ => (verb, kind),
    };
    let update = match verb {
        "swap" | "wrxchg" | "storexchg" => Update::Swap,
        "cmpswap" => Update::SwapIf(Source::new(after(data, kind.bits as usize / 32), whole)),
        "cmpstore" => Update::SwapIf(Source::new(operands.remove(1), whole)),
        // On gfx9 the expected value comes first.
        "cmpst" => {
            Update::SwapIf(Source::new(std::mem::replace(&mut data, operands.remove(1)), whole))
        }
        "add" | "sub" | "min" | "max" | "and" | "or" | "xor" => {
            let find = if kind.is_float() { formulas::float } else { formulas::integer };
            let function = find(verb).context("it is not simulated")?.function;
            Update::Combine { function, crosses_pcie: verb == "add" && !kind.is_float() }
        }
        _ => bail!("it is not simulated"),
    };
    let (offset, data) = (line.number("offset")?, Source::new(data, kind));
    ensure!(matches!(data.place, Place::Vector(_)), "its data is not a vector");
    Ok((operands, Action::Atomic { offset, update, data, old }))
}

#[repr(C, packed)]
struct Unaligned<T>(T);

/// Volatile, since other threads and the host may share the memory, and a fault must be a real one.
///
/// # Safety
/// `at` must be the device's to read.
pub unsafe fn read(at: *mut u8, bits: u32) -> u32 {
    // SAFETY: the caller vouches for the address.
    unsafe {
        match bits {
            8 => at.read_volatile().into(),
            16 => at.cast::<Unaligned<u16>>().read_volatile().0.into(),
            _ => at.cast::<Unaligned<u32>>().read_volatile().0,
        }
    }
}

/// # Safety
/// `at` must be the device's to write.
pub unsafe fn write(at: *mut u8, bits: u32, value: u32) {
    // SAFETY: the caller vouches for the address.
    unsafe {
        match bits {
            8 => at.write_volatile(value as u8),
            16 => at.cast::<Unaligned<u16>>().write_volatile(Unaligned(value as u16)),
            _ => at.cast::<Unaligned<u32>>().write_volatile(Unaligned(value)),
        }
    }
}

/// Changes a word atomically, and gives its old value.
///
/// # Safety
/// `at` must be the device's to write, and aligned to the word.
unsafe fn exchange(at: *mut u8, bits: u32, change: impl Fn(u64) -> u64) -> u64 {
    // SAFETY: the caller vouches for the address and its alignment.
    unsafe {
        match bits {
            64 => AtomicU64::from_ptr(at.cast()).update(SeqCst, SeqCst, change),
            _ => {
                let change = |old: u32| change(old.into()) as u32;
                AtomicU32::from_ptr(at.cast()).update(SeqCst, SeqCst, change).into()
            }
        }
    }
}
