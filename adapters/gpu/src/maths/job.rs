//! One walk through a routine: its workspace, its copies and its calls to the libraries.

use maths_sys::Dialect;
use parking_lot::MutexGuard;
use ur_core::maths::{Array, Element, Matrices, Operation, Routine, Scalar, Triangle};
use ur_core::{Address, Error, Purpose, Result, Transfer, Workspace};

use super::handles::{Handles, Lease};
use super::{Part, vendor};
use crate::context::Context;
use crate::stream::Stream;
use crate::{Driver, Gpu, transfer};

/// What the libraries ask of a workspace's address.
const ALIGNMENT: usize = 256;

/// Calls a library now: `call!(D, Blas.function[element](arguments))`. Each argument is cast to its
/// parameter's type, which [`limits`](super::limits) makes lossless.
macro_rules! call {
    ($D:ty, $part:ident.$function:ident $([$element:expr])? ($($argument:expr),* $(,)?)) => {{
        let member = [$($crate::maths::job::member($element),)? 0][0];
        $crate::maths::job::call!(@table $part, vendor::<$D>()?).and_then(|table| {
            let (name, function) = table.$function.0[member];
            // SAFETY: outputs go to locals. Only a running `Job` passes addresses that are used,
            // and its maker vouches for them.
            let status = unsafe { function($($argument as _),*) };
            $crate::maths::job::check::<$D>(Part::$part, name, status)
        })
    }};
    (@table Blas, $vendor:expr) => { $vendor.blas() };
    (@table Solver, $vendor:expr) => { $vendor.solver() };
    (@table Fft, $vendor:expr) => { $vendor.fft() };
}

/// Calls BLAS or LAPACK with the job's handle before the arguments, unless the job only plans.
macro_rules! submit {
    ($job:ident, $part:ident.$function:ident $([$element:expr])? ($($argument:expr),* $(,)?)) => {
        if $job.stream.is_some() {
            let handle = $job.handle(Part::$part)?;
            $crate::maths::job::call!(D, $part.$function $([$element])? (handle, $($argument),*))?;
        }
    };
}

pub(super) use {call, submit};

/// Which function of a family is for this type.
pub fn member(element: Element) -> usize {
    usize::from(element.real() == Element::F64) + 2 * usize::from(element.is_complex())
}

#[track_caller]
pub fn check<D: Driver>(part: Part, function: &'static str, status: u32) -> Result {
    if status == 0 {
        return Ok(());
    }
    let vendor = vendor::<D>()?;
    let status = (vendor.status)(vendor.codes[part as usize], status);
    Err(Error::native::<Gpu<D>>(status, function, Purpose::General))
}

pub struct Job<'a, D: Driver> {
    pub context: &'a Context<D>,
    pub dialect: &'static Dialect,
    /// `None` while it only plans.
    pub stream: Option<&'a Stream<D>>,
    handles: MutexGuard<'a, Handles>,
    workspace: Workspace,
    used: Workspace,
}

/// A number in the form that a library reads.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Number([u8; 16]);

impl Number {
    pub fn new([real, imaginary]: [f64; 2], element: Element) -> Self {
        let pair =
            |real: u64, imaginary: u64, bits| u128::from(real) | u128::from(imaginary) << bits;
        let single = |part: f64| u64::from((part as f32).to_bits());
        Self(u128::to_le_bytes(match element.real() {
            Element::F64 => pair(real.to_bits(), imaginary.to_bits(), 64),
            Element::I32 => (real as i32).cast_unsigned().into(),
            _ => pair(single(real), single(imaginary), 32),
        }))
    }
}

impl<'a, D: Driver> Job<'a, D> {
    /// A walk that touches no array, and only adds up the workspace.
    pub fn plan(context: &'a Context<D>, lease: &'a Lease<D>) -> Result<Self> {
        Ok(Self {
            context,
            dialect: &vendor::<D>()?.dialect,
            stream: None,
            handles: lease.lock(),
            // A library may refuse a null pointer, even when it is only asked for a size.
            workspace: Workspace { device: ALIGNMENT, host: ALIGNMENT },
            used: Workspace::default(),
        })
    }

    /// # Safety
    /// The routine that it walks must be the one that `workspace` was planned for, and all of their
    /// memory must be valid until it has run.
    pub unsafe fn run(stream: &'a Stream<D>, workspace: Workspace) -> Result<Self> {
        Ok(Self { stream: Some(stream), workspace, ..Self::plan(&stream.context, stream.maths())? })
    }

    /// Gives the bytes of workspace that it took.
    pub fn walk(mut self, routine: &Routine) -> Result<Workspace> {
        match *routine {
            Routine::Blas(routine) => self.blas(routine)?,
            Routine::Lapack { routine, info } => self.lapack(routine, info)?,
            Routine::Fft(fft) => self.fft(&fft)?,
            Routine::Copy(rows) => self.transfer(rows.into())?,
        }
        Ok(self.used)
    }

    pub fn handle(&mut self, part: Part) -> Result<usize> {
        self.handles.get::<D>(part, self.stream.map(|stream| stream.native.handle))
    }

    pub fn operation(&self, operation: Operation) -> i32 {
        self.dialect.operations[operation as usize].value
    }

    pub fn fill(&self, triangle: Triangle) -> i32 {
        self.dialect.fills[triangle as usize].value
    }

    /// Takes `bytes` of the device's workspace.
    pub fn take(&mut self, bytes: usize) -> Address {
        take(self.workspace.device, &mut self.used.device, bytes)
    }

    /// Takes room on the device for packed matrices.
    pub fn take_matrices(&mut self, element: Element, shape: [usize; 2], count: usize) -> Matrices {
        let at = self.take(element.size() * shape[0] * shape[1] * count);
        Matrices::packed(at, element, shape, count)
    }

    /// Puts values where the device can read them. A command that runs again writes the same ones.
    fn pin<T: Copy>(&mut self, values: impl ExactSizeIterator<Item = T>) -> Address {
        let at = take(self.workspace.host, &mut self.used.host, values.len() * size_of::<T>());
        for (index, value) in values.enumerate().filter(|_| self.stream.is_some()) {
            // SAFETY: the plan made room for them, in pinned memory that is this routine's own.
            unsafe { (at as *mut T).add(index).write(value) };
        }
        at
    }

    /// An array with a pointer to each matrix.
    pub fn pointers(&mut self, matrices: Matrices) -> Result<Address> {
        if matrices.is_indirect {
            return Ok(matrices.at);
        }
        let size = matrices.count * size_of::<Address>();
        let from = self.pin((0..matrices.count).map(|index| matrices.nth(index).at));
        let to = self.take(size);
        self.transfer(Transfer::Copy { to, from, size }).map(|()| to)
    }

    /// Makes BLAS read scalars on the device in the stream's order, or else on the host at once.
    pub fn read_scalars_on_device(&mut self, is_on_device: bool) -> Result {
        let mode = self.dialect.pointer_modes[usize::from(is_on_device)].value;
        submit!(self, Blas.set_pointer_mode(mode));
        Ok(())
    }

    /// Gives `work` the addresses from which its call to BLAS is to read the scalars.
    pub fn with_scalars<const N: usize>(
        &mut self,
        scalars: [Scalar; N],
        element: Element,
        work: impl FnOnce(&mut Self, [Address; N]) -> Result,
    ) -> Result {
        let is_on_device = scalars.iter().any(|it| matches!(it, Scalar::At(..)));
        self.read_scalars_on_device(is_on_device)?;
        let mut on_host = [Number([0; 16]); N];
        let addresses = std::array::from_fn(|index| match scalars[index] {
            Scalar::At(at, _) => at,
            Scalar::Value(it) if is_on_device => self.pin([Number::new(it, element)].into_iter()),
            Scalar::Value(it) => {
                on_host[index] = Number::new(it, element);
                &raw const on_host[index] as Address
            }
        });
        work(self, addresses)
    }

    pub fn copy(&mut self, to: Array, from: Array) -> Result {
        to.copies_from(&from).try_for_each(|rows| self.transfer(rows.into()))
    }

    pub fn zero(&mut self, to: Address, size: usize) -> Result {
        self.transfer(Transfer::Fill { to, pattern: &[0], size })
    }

    pub fn transfer(&mut self, transfer: Transfer<'_>) -> Result {
        // SAFETY: it is between the routine's arrays and its workspace, for which `run`'s caller
        // vouches.
        self.stream.map_or(Ok(()), |stream| unsafe { transfer::submit(stream, transfer) })
    }
}

fn take(start: Address, used: &mut usize, bytes: usize) -> Address {
    let at = start + *used;
    *used += bytes.max(1).next_multiple_of(ALIGNMENT);
    at
}
