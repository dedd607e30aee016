//! Reads a call's arguments in their order, and checks each.

use std::ops::Range;

use maths_sys::{Dialect, Named};
use parking_lot::Mutex;
use simulated_device::complain;
use simulated_device::memory::{self, Kind};

use crate::cpu::Argument;
use crate::{Failure, Outcome, demand};

pub struct Arguments {
    pub dialect: &'static Dialect,
    pub function: &'static str,
    /// BLAS's letter for the type: `s`, `d`, `c` or `z`.
    pub letter: char,
    /// The bytes of an element, and of its real part.
    pub size: usize,
    pub real_size: usize,
    pub reads_scalars_on_device: bool,
    words: std::vec::IntoIter<usize>,
}

/// A matrix whose memory has been checked.
#[derive(Clone, Copy)]
pub struct Matrix {
    pub at: usize,
    pub leading: usize,
}

/// A pointer to each matrix of a batch, on the device.
#[derive(Clone, Copy)]
pub struct Batch {
    pub list: usize,
    pub leading: usize,
    pub bytes: usize,
}

#[derive(Clone, Copy)]
pub enum Scalar {
    Read([u64; 2]),
    OnDevice(usize),
}

/// The bytes from a matrix's first element to its last.
pub fn extent([rows, columns]: [usize; 2], leading: usize, size: usize) -> Outcome<usize> {
    demand(leading >= rows.max(1), "a leading dimension is too small")?;
    Ok(if rows * columns == 0 { 0 } else { ((columns - 1) * leading + rows) * size })
}

static MANAGED: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());

/// Lets routines use host memory that the device can reach, though it never allocated it.
pub fn note_managed(range: Range<usize>) {
    MANAGED.lock().push(range);
}

pub fn reachable(at: usize, bytes: usize) -> Outcome<usize> {
    let is_managed = || MANAGED.lock().iter().any(|it| it.start <= at && at + bytes <= it.end);
    let is_reachable =
        bytes == 0 || is_managed() || memory::find(at).is_some() && memory::check(at, bytes);
    demand(is_reachable, "the device cannot reach an array").map(|()| at)
}

impl Arguments {
    /// # Safety
    /// The words must be those of a call, whose pointers to the host are valid.
    pub unsafe fn new(
        dialect: &'static Dialect,
        function: &'static str,
        member: usize,
        words: Vec<usize>,
    ) -> Self {
        let (letter, size, real_size) =
            [('s', 4, 4), ('d', 8, 8), ('c', 8, 4), ('z', 16, 8)][member];
        Self {
            dialect,
            function,
            letter,
            size,
            real_size,
            reads_scalars_on_device: false,
            words: words.into_iter(),
        }
    }

    pub fn is_complex(&self) -> bool {
        self.size != self.real_size
    }

    /// The name in BLAS or LAPACK, of a routine with these names for real and complex types.
    pub fn routine(&self, names: &[&str]) -> String {
        format!("{}{}_", self.letter, names[usize::from(self.is_complex()) % names.len()])
    }

    pub fn word(&mut self) -> usize {
        self.words.next().expect("no function has more words")
    }

    pub fn int(&mut self) -> i32 {
        self.word() as i32
    }

    pub fn count(&mut self) -> Outcome<usize> {
        self.int().try_into().map_err(|_| Failure::Mistake("a size is negative".into()))
    }

    pub fn counts<const N: usize>(&mut self) -> Outcome<[usize; N]> {
        let mut counts = [0; N];
        counts.iter_mut().try_for_each(|count| self.count().map(|it| *count = it)).map(|()| counts)
    }

    /// Its place among the constants.
    pub fn choice(&mut self, constants: &[Named]) -> Outcome<usize> {
        let value = self.int();
        let found = constants.iter().position(|it| it.value == value);
        found.ok_or_else(|| {
            Failure::Mistake(format!("{value} is not {} or its like", constants[0].name))
        })
    }

    pub fn operation(&mut self) -> Outcome<char> {
        Ok(['N', 'T', 'C'][self.choice(&self.dialect.operations)?])
    }

    pub fn fill(&mut self) -> Outcome<char> {
        Ok(['U', 'L'][self.choice(&self.dialect.fills)?])
    }

    pub fn array(&mut self, bytes: usize) -> Outcome<usize> {
        reachable(self.word(), bytes)
    }

    /// A pointer and a leading dimension.
    pub fn matrix(&mut self, shape: [usize; 2]) -> Outcome<Matrix> {
        let (at, leading) = (self.word(), self.count()?);
        Ok(Matrix { at: reachable(at, extent(shape, leading, self.size)?)?, leading })
    }

    /// A list of pointers and a leading dimension. The list is checked when it is used.
    pub fn batch(&mut self, shape: [usize; 2]) -> Outcome<Batch> {
        let (list, leading) = (self.array(1)?, self.count()?);
        Ok(Batch { list, leading, bytes: extent(shape, leading, self.size)? })
    }

    /// A pointer and a step.
    pub fn vector(&mut self, length: usize) -> Outcome<(usize, i32)> {
        let (at, step) = (self.word(), self.int());
        Ok((reachable(at, extent([1, length], step.unsigned_abs() as usize, self.size)?)?, step))
    }

    pub fn scalar(&mut self) -> Outcome<Scalar> {
        let at = self.word();
        self.scalar_at(at, self.size)
    }

    pub fn scalar_at(&self, at: usize, size: usize) -> Outcome<Scalar> {
        if self.reads_scalars_on_device {
            return reachable(at, size).map(Scalar::OnDevice);
        }
        let mut value = [0u64; 2];
        // SAFETY: it is on the host, where `new`'s caller vouches for it.
        unsafe { value.as_mut_ptr().cast::<u8>().copy_from(on_host(at)? as *const u8, size) };
        Ok(Scalar::Read(value))
    }

    /// An array on the host.
    pub fn list(&mut self, length: usize) -> Outcome<Vec<i64>> {
        // SAFETY: as in `scalar_at`.
        Ok(unsafe { std::slice::from_raw_parts(on_host(self.word())? as *const i64, length) }
            .to_vec())
    }

    /// Sets an output on the host.
    pub fn write<T>(&mut self, value: T) -> Outcome {
        // SAFETY: as in `scalar_at`.
        on_host(self.word()).map(|at| unsafe { (at as *mut T).write(value) })
    }
}

fn on_host(at: usize) -> Outcome<usize> {
    let is_on_host = at != 0 && memory::find(at).is_none_or(|region| region.kind != Kind::Device);
    demand(is_on_host, "a pointer that is used on the host is null or on the device").map(|()| at)
}

impl Batch {
    /// For work that is running.
    pub fn nth(&self, index: usize) -> Option<Matrix> {
        let entry = reachable(self.list + index * size_of::<usize>(), size_of::<usize>());
        // SAFETY: the device can reach the entry.
        let at = entry.and_then(|entry| reachable(unsafe { *(entry as *const usize) }, self.bytes));
        let at = at.map_err(|_| complain!("the device cannot reach matrix {index} of a batch"));
        Some(Matrix { at: at.ok()?, leading: self.leading })
    }
}

impl Argument for Matrix {
    fn push(&self, words: &mut crate::cpu::Words) {
        words.pointer(self.at);
        self.leading.push(words);
    }
}

impl Argument for Scalar {
    fn push(&self, words: &mut crate::cpu::Words) {
        match *self {
            Self::Read(value) => words.value(value),
            Self::OnDevice(at) => words.pointer(at),
        }
    }
}
