//! Starts a kernel's waves as the command processor does, and lets them take turns.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};

use crate::access::Memory;
use crate::instruction::Instruction;
use crate::number::ones;
use crate::wave::{ACCUMULATORS, EXEC, JUNK, State, TTMP, Wave};
use crate::{Disassembler, Image};

/// How many instructions a wave runs before the next one's turn. Waves may wait for each other.
const TURN: usize = 997;

/// An `hsa_kernel_dispatch_packet_t`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs, reason = "HSA's specification has the fields")]
pub struct Packet {
    pub header: u16,
    pub setup: u16,
    pub group_size: [u16; 3],
    pub reserved0: u16,
    pub items: [u32; 3],
    pub private_bytes: u32,
    pub local_bytes: u32,
    pub kernel: usize,
    pub arguments: usize,
    pub reserved2: u64,
    pub completion: usize,
}

impl Packet {
    /// The work-groups along each axis, of which the last may be partial.
    pub fn groups(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.items[axis].div_ceil(self.group_size[axis].max(1).into()))
    }
}

/// One launch.
pub struct Dispatch {
    /// All of it is read but the kernel and the signal.
    pub packet: Packet,
    /// Where the kernel's descriptor is in the image.
    pub descriptor: usize,
    /// Whether all the work-groups run at once, and not one after another.
    pub is_cooperative: bool,
    /// Whether an address lies across PCIe, where few atomics work.
    pub is_remote: fn(usize) -> bool,
}

/// An image that has been put in memory.
pub struct Program {
    image: Arc<Image>,
    base: usize,
    disassembler: &'static Disassembler,
    /// There is a place for an instruction at every fourth byte.
    decoded: Vec<OnceLock<Box<Decoded>>>,
}

struct Decoded {
    text: String,
    size: usize,
    instruction: Instruction,
}

/// The fields that we need of a kernel's descriptor, which LLVM's AMDGPU guide lays out.
struct Descriptor {
    entry: u64,
    resources: u32,
    properties: u32,
    /// The first and the count of the arguments' words that start out in registers.
    preloaded: (usize, usize),
}

struct Group {
    waves: Vec<Wave>,
    local: Vec<u8>,
}

impl Program {
    /// Memory at `base` holds what [`Image::placed_at`] gives.
    pub fn new(image: Arc<Image>, base: usize, disassembler: &'static Disassembler) -> Self {
        let decoded = (0..image.size() / 4).map(|_| OnceLock::new()).collect();
        Self { image, base, disassembler, decoded }
    }

    /// Runs a kernel to its end. It fails at an instruction that is not simulated, or is misused.
    ///
    /// # Safety
    /// Global memory is the process's own: nothing in it is safe from the kernel.
    pub unsafe fn run(&self, dispatch: &Dispatch) -> Result<()> {
        let (descriptor, packet) = (self.descriptor(dispatch.descriptor), &dispatch.packet);
        let [x, y, z] = packet.groups();
        let mut waiting =
            (0..z).flat_map(|z| (0..y).flat_map(move |y| (0..x).map(move |x| [x, y, z])));
        let at_once = if dispatch.is_cooperative { x * y * z } else { 1 };
        let mut groups: Vec<_> = (0..at_once).map(|_| self.group(&descriptor, packet)).collect();
        loop {
            let mut is_busy = false;
            for group in &mut groups {
                if group.waves.iter().all(|wave| wave.state == State::Ended) {
                    let Some(id) = waiting.next() else { continue };
                    // SAFETY: the caller vouches for the arguments.
                    unsafe { self.start(group, id, &descriptor, packet)? };
                }
                is_busy = true;
                // SAFETY: the caller's promise.
                unsafe { self.take_turns(group, dispatch.is_remote)? };
            }
            if !is_busy {
                return Ok(());
            }
        }
    }

    fn descriptor(&self, at: usize) -> Descriptor {
        let bytes = &self.image.bytes()[at..];
        let word = |at: usize| u32::from_le_bytes(*bytes[at..].first_chunk().expect("it is whole"));
        let entry = ((self.base + at) as u64).wrapping_add_signed((word(16) as i32).into());
        let preloaded = ((word(56) >> 23) as usize, (word(56) >> 16 & 0x7F) as usize);
        // A processor that preloads skips what was put first for those that cannot.
        let entry = entry + if preloaded.1 > 0 { 256 } else { 0 };
        Descriptor { entry, resources: word(52), properties: word(56), preloaded }
    }

    fn group(&self, descriptor: &Descriptor, packet: &Packet) -> Group {
        let width = if descriptor.properties >> 10 & 1 == 1 { 32 } else { 64 };
        let items: u32 = packet.group_size.map(u32::from).iter().product();
        let vectors = ACCUMULATORS * if self.disassembler.generation() == 9 { 2 } else { 1 };
        let wave = |_| Wave::new(width, vectors, packet.private_bytes as usize);
        let local = vec![JUNK; packet.local_bytes as usize];
        Group { waves: (0..items.div_ceil(width)).map(wave).collect(), local }
    }

    /// What the scalar registers of a group's waves start with, from `s0` on.
    ///
    /// # Safety
    /// The packet must point at the kernel's arguments.
    unsafe fn scalars(id: [u32; 3], descriptor: &Descriptor, packet: &Packet) -> Result<Vec<u32>> {
        let Descriptor { resources, properties, preloaded: (first, count), .. } = *descriptor;
        ensure!(properties & 0b10_0001 == 0, "scratch memory through buffers is not simulated");
        // The packet, the queue, the arguments and the dispatch's number.
        let pairs = [std::ptr::from_ref(packet).expose_provenance(), 0, packet.arguments, 0];
        let wanted = pairs.into_iter().zip(1..).filter(|(_, bit)| properties >> bit & 1 == 1);
        let mut words: Vec<_> = wanted.flat_map(|(it, _)| [it as u32, (it >> 32) as u32]).collect();
        words.extend((properties >> 6 & 1 == 1).then_some(packet.private_bytes));
        // SAFETY: the caller vouches for the arguments.
        let argument = |word| unsafe { (packet.arguments as *const u32).add(word).read() };
        words.extend((first..first + count).map(argument));
        words.resize(resources as usize >> 1 & 31, 0);
        words.extend((0..3).filter(|axis| resources >> (7 + axis) & 1 == 1).map(|axis| id[axis]));
        Ok(words)
    }

    /// Readies a group's waves to run as the work-group `id`.
    ///
    /// # Safety
    /// As for [`scalars`](Self::scalars).
    unsafe fn start(
        &self,
        group: &mut Group,
        id: [u32; 3],
        descriptor: &Descriptor,
        packet: &Packet,
    ) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        let scalars = unsafe { Self::scalars(id, descriptor, packet)? };
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let side = u32::from(packet.group_size[axis]);
            side.min(packet.items[axis] - id[axis] * side)
        });
        for (wave, number) in group.waves.iter_mut().zip(0..) {
            let first = number * wave.width;
            let Some(items @ 1..) = (x * y * z).checked_sub(first) else { break };
            (wave.state, wave.next) = (State::Running, descriptor.entry);
            wave.set_scalar(EXEC, 64, ones(items.min(wave.width)));
            scalars.iter().enumerate().for_each(|(at, &it)| wave.set_scalar(at, 32, it.into()));
            if self.disassembler.generation() >= 12 {
                for (at, word) in [(7, id[1] | id[2] << 16), (8, number << 25), (9, id[0])] {
                    wave.set_scalar(TTMP + at, 32, word.into());
                }
            }
            for (ids, item) in wave.vectors[0].iter_mut().zip(first..) {
                *ids = (item % x) | (item / x % y) << 10 | (item / x / y) << 20;
            }
        }
        Ok(())
    }

    /// Gives each wave a turn, and opens the barrier once no wave is on its way there.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn take_turns(&self, group: &mut Group, is_remote: fn(usize) -> bool) -> Result<()> {
        let mut memory = Memory { local: &mut group.local, is_remote };
        // The last wave goes first, so that a missing barrier shows.
        for wave in group.waves.iter_mut().rev() {
            for _ in 0..TURN {
                if wave.state != State::Running {
                    break;
                }
                let Decoded { text, size, instruction } = self.at(wave.next)?;
                wave.next += *size as u64;
                // SAFETY: the caller's promise.
                unsafe { instruction.run(wave, &mut memory) }
                    .with_context(|| format!("`{text}`"))?;
            }
        }
        if group.waves.iter().all(|wave| wave.state != State::Running) {
            let held = group.waves.iter_mut().filter(|wave| wave.state == State::AtBarrier);
            held.for_each(|wave| wave.state = State::Running);
        }
        Ok(())
    }

    #[inline]
    fn at(&self, address: u64) -> Result<&Decoded> {
        let offset = (address as usize).wrapping_sub(self.base);
        let place = self.decoded.get(offset / 4).context("it has jumped out of its code object")?;
        if let Some(decoded) = place.get() {
            return Ok(decoded);
        }
        let (text, size) = self.disassembler.first(&self.image.bytes()[offset..])?;
        let instruction = Instruction::decode(&text, self.disassembler.generation());
        let instruction = instruction.with_context(|| format!("`{text}`"))?;
        Ok(place.get_or_init(|| Box::new(Decoded { text, size, instruction })))
    }
}
