//! A command that owns what it needs, so that a stream's thread can run it later.

use std::ffi::c_void;
use std::ptr;

use ur_core::sys::*;
use ur_core::{Address, Command, Detail, Error, HostTask, Launch, Result, Transfer};
use urus_compiler::report;
use urus_cpu::Program;

use crate::Host;
use crate::stream::Point;

pub struct Job(Box<dyn FnOnce() -> Result + Send>);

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
                // SAFETY: the user gave the function and its data together.
                Self::of(move || unsafe { function(data as *mut c_void) })
            }
            Command::Graph(graph) => match *graph {},
        })
    }

    pub fn of(work: impl FnOnce() + Send + 'static) -> Self {
        Self(Box::new(|| {
            work();
            Ok(())
        }))
    }

    pub fn wait_for(point: Point) -> Self {
        Self::of(move || point.pass())
    }

    pub fn run(self) -> Result {
        self.0()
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
        let function = launch.function.clone();
        let mut buffer = function.kernel().reports.then(|| vec![0u8; report::BYTES]);
        let report_at = buffer.as_mut().map_or(0, |buffer| buffer.as_mut_ptr() as Address);
        let mut block = Vec::new();
        let grid = function.kernel().pack(launch.arguments, &launch.shape, report_at, &mut block);
        let grid = grid.map_err(|error| Error::new(UR_RESULT_ERROR_INVALID_VALUE, error))?;
        let run = if launch.cooperative { Program::run_together } else { Program::run };
        Ok(Self(Box::new(move || {
            // SAFETY: the grid and block come from `pack`, and `new`'s caller vouches for the addresses.
            unsafe { run(&function.program, function.index, &grid, &block) }
                .map_err(|fault| Error::new(UR_RESULT_ERROR_OUT_OF_RESOURCES, fault))
                .and_then(|()| {
                    buffer.map_or(Ok(()), |mut buffer| ur_core::deliver(report::drain(&mut buffer)))
                })
                .detail("Kernel", || &function.kernel().interface.name)
        })))
    }
}
