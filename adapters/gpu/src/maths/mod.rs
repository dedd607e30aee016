//! The vendors' BLAS, LAPACK and FFT libraries, which run the routines of our stand-in for oneMKL.
//!
//! A routine is walked twice by the same code, as a `Job`: once to add up its workspace, and
//! once to make the calls.

mod blas;
mod fft;
mod fft_layout;
mod handles;
mod job;
mod lapack;
mod limits;
pub mod meanings;
mod vendor;

pub(crate) use handles::{Lease, Shared};
use job::Job;
use ur_core::maths::Routine;
use ur_core::sys::UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
use ur_core::{Error, Result, Workspace, require};
pub use vendor::{Maths, Part};

use crate::context::Context;
use crate::stream::Stream;
use crate::{Driver, Place};

fn vendor<D: Driver>() -> Result<&'static Maths<D::Status>> {
    D::maths().ok_or_else(|| Error::unsupported("maths libraries"))
}

pub(crate) fn check<D: Driver>(routine: &Routine) -> Result {
    limits::check(routine)?;
    let vendor = vendor::<D>()?;
    match routine {
        Routine::Blas(_) => vendor.blas().map(drop),
        Routine::Lapack { .. } => vendor.blas().and(vendor.solver()).map(drop),
        Routine::Fft(fft) if fft.scale != 1.0 => vendor.blas().and(vendor.fft()).map(drop),
        Routine::Fft(_) => vendor.fft().map(drop),
        Routine::Copy(_) => Ok(()),
    }
}

pub(crate) fn plan<D: Driver>(context: &Context<D>, routine: &Routine) -> Result<Workspace> {
    context.enter()?;
    let mut starts = Vec::new();
    routine.operands(|array, _, _| starts.extend((array.count() > 0).then_some(array.at)));
    for at in starts {
        require!(
            D::locate(at)? != Place::Pageable,
            UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "the array at {at:#x} is not USM, so the GPU cannot reach it"
        );
    }
    let lease = context.maths.lease();
    Job::plan(context, &lease)?.walk(routine)
}

/// # Safety
/// See [`UrAdapter::submit_routine`](ur_core::UrAdapter::submit_routine).
pub(crate) unsafe fn submit<D: Driver>(
    stream: &Stream<D>,
    routine: &Routine,
    workspace: Workspace,
) -> Result {
    stream.enter()?;
    // SAFETY: the caller vouches for the routine and the workspace.
    unsafe { Job::run(stream, workspace) }?.walk(routine).map(drop)
}
