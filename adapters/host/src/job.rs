//! A command that owns what it needs, so that a worker can run it later.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr;

use ur_core::sys::*;
use ur_core::{
    Address, Command, Detail, Error, HostTask, Launch, OwnedArgument, Result, Shape, Transfer,
};
use urus_compiler::{Argument, Grid, report};

use crate::Host;
use crate::module::Function;

pub struct Job {
    pub is_host_task: bool,
    work: Box<dyn FnOnce() -> Result + Send>,
}

thread_local! {
    /// A worker runs one launch at a time, so one buffer serves all that print.
    static REPORT_BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; report::BYTES]);
}

impl Job {
    /// # Safety
    /// Every address in the command must be valid for it until the job has run.
    pub unsafe fn new(command: &Command<'_, Host>) -> Result<Self> {
        Ok(match *command {
            // SAFETY: our caller's promise.
            Command::Transfer(transfer) => unsafe { Self::transfer(transfer) },
            // SAFETY: our caller's promise.
            Command::Launch(ref launch) => unsafe { Self::launch(launch) }?,
            Command::HostTask(HostTask { function, data }) => {
                let task = move || {
                    // The last one on this thread may have changed it.
                    c_api::thread::reset_float_mode();
                    // SAFETY: the user gave the function and its data together.
                    unsafe { function(data as *mut c_void) }
                };
                Self { is_host_task: true, ..Self::of(task) }
            }
            Command::Graph(graph) => match *graph {},
        })
    }

    fn of(work: impl FnOnce() + Send + 'static) -> Self {
        Self::fallible(|| {
            work();
            Ok(())
        })
    }

    fn fallible(work: impl FnOnce() -> Result + Send + 'static) -> Self {
        Self { is_host_task: false, work: Box::new(work) }
    }

    pub fn run(self) -> Result {
        (self.work)()
    }

    /// # Safety
    /// As for [`new`](Self::new).
    unsafe fn transfer(transfer: Transfer<'_>) -> Self {
        // SAFETY: `new`'s caller vouches for the addresses.
        let copy = |to: Address, from: Address, size| unsafe {
            ptr::copy(from as *const u8, to as *mut u8, size)
        };
        match transfer {
            Transfer::Copy { to, from, size } => Self::of(move || copy(to, from, size)),
            Transfer::CopyBox { to, from, extent: [width, height, depth] } => Self::of(move || {
                for (z, y) in (0..depth).flat_map(|z| (0..height).map(move |y| (z, y))) {
                    let [to, from] =
                        [to, from].map(|side| side.at + z * side.slice_pitch + y * side.row_pitch);
                    copy(to, from, width);
                }
            }),
            Transfer::Fill { to, pattern, size } => {
                // A page of the pattern makes each copy long enough to be fast.
                let page = pattern.repeat(size.min(4096).div_ceil(pattern.len()));
                Self::of(move || {
                    for done in (0..size).step_by(page.len()) {
                        copy(to + done, page.as_ptr() as Address, page.len().min(size - done));
                    }
                })
            }
            // There is only one memory, so nothing is in a worse place than it could be.
            Transfer::Prefetch { .. } | Transfer::Advise { .. } => Self::of(|| ()),
        }
    }

    /// # Safety
    /// As for [`new`](Self::new).
    unsafe fn launch(launch: &Launch<'_, Host>) -> Result<Self> {
        let (function, &Launch { shape, cooperative, .. }) = (launch.function.clone(), launch);
        let packed = PackedLaunch::new(&function, launch.arguments, &shape, 0)?;
        if !function.kernel().reports {
            // SAFETY: `new`'s caller vouches for the addresses.
            return Ok(Self::fallible(move || unsafe { packed.run(&function, cooperative) }));
        }
        let arguments: Vec<OwnedArgument> = launch.arguments.iter().map(Into::into).collect();
        let run = move |buffer: &mut Vec<u8>| {
            let arguments: Vec<_> = arguments.iter().map(OwnedArgument::borrow).collect();
            let packed =
                PackedLaunch::new(&function, &arguments, &shape, buffer.as_mut_ptr() as Address)?;
            // SAFETY: `new`'s caller vouches for the addresses, and the buffer is this thread's.
            let ran = unsafe { packed.run(&function, cooperative) };
            let delivered = ur_core::deliver_from(report::drain(buffer), Some(&shape));
            ran.and(delivered.detail("Kernel", || function.name()))
        };
        Ok(Self::fallible(|| REPORT_BUFFER.with_borrow_mut(run)))
    }
}

/// A launch as its kernel takes it.
struct PackedLaunch {
    grid: Grid,
    block: Vec<u8>,
}

impl PackedLaunch {
    fn new(
        function: &Function,
        arguments: &[Argument<'_>],
        shape: &Shape,
        report: Address,
    ) -> Result<Self> {
        let mut block = Vec::new();
        let grid = function.kernel().pack(arguments, shape, report, &mut block);
        Ok(Self {
            grid: grid.map_err(|error| Error::new(UR_RESULT_ERROR_INVALID_VALUE, error))?,
            block,
        })
    }

    /// # Safety
    /// It must have been packed for this function, and its addresses be valid.
    unsafe fn run(&self, function: &Function, cooperative: bool) -> Result {
        let (Function { program, index, variants }, Self { grid, block }) = (function, self);
        // SAFETY: our caller's promise.
        let ran = unsafe {
            match cooperative {
                true => program.run_together(*index, grid, block),
                false => program.run_fastest(*index, variants, grid, block),
            }
        };
        ran.map_err(|fault| Error::new(UR_RESULT_ERROR_OUT_OF_RESOURCES, fault))
            .detail("Kernel", || function.name())
    }
}
