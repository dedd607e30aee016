//! Fourier transforms, and the cache of their plans.

use std::marker::PhantomData;
use std::sync::Arc;

use parking_lot::Mutex;
use ur_core::Result;
use ur_core::maths::{Array, Fft, FftKind, Scalar, Vector};

use super::fft_layout::{Layout, Shape};
use super::job::{Job, call};
use super::vendor::{is_exiting, watch_for_exit};
use super::{Part, vendor};
use crate::handle::clean_up;
use crate::{ContextHandle, Driver};

/// A plan holds only its tables, since each command brings its own workspace.
const PLANS_KEPT: usize = 64;

/// A device's plans, with the one that was used last at the end.
pub struct Plans<D: Driver> {
    context: ContextHandle,
    recent: Mutex<Vec<Arc<Plan<D>>>>,
}

struct Plan<D: Driver> {
    shape: Shape,
    /// It is locked from setting its stream until its transform is submitted.
    handle: Mutex<maths_sys::Plan>,
    workspace: usize,
    context: ContextHandle,
    driver: PhantomData<D>,
}

impl<D: Driver> Plans<D> {
    pub fn new(context: ContextHandle) -> Self {
        Self { context, recent: Mutex::default() }
    }

    fn get(&self, shape: Shape) -> Result<Arc<Plan<D>>> {
        let mut recent = self.recent.lock();
        if let Some(index) = recent.iter().rposition(|plan| plan.shape == shape) {
            recent[index..].rotate_left(1);
            return Ok(recent[recent.len() - 1].clone());
        }
        // Making and destroying a plan take long, and other threads' plans may be ready.
        drop(recent);
        let plan = Arc::new(Plan::new(self.context, shape)?);
        let mut recent = self.recent.lock();
        recent.push(plan.clone());
        let _oldest = (recent.len() > PLANS_KEPT).then(|| recent.remove(0));
        drop(recent);
        Ok(plan)
    }
}

impl<D: Driver> Plan<D> {
    fn new(context: ContextHandle, shape: Shape) -> Result<Self> {
        let mut handle: maths_sys::Plan = 0;
        call!(D, Fft.create(&raw mut handle))?;
        let mut plan =
            Self { shape, handle: Mutex::new(handle), workspace: 0, context, driver: PhantomData };
        call!(D, Fft.set_auto_allocation(handle, 0))?;
        let Shape { kind, mut lengths, count, sides: [mut from, mut to] } = plan.shape.clone();
        let kind = vendor::<D>()?.dialect.fft_types[kind].value;
        call!(
            D,
            Fft.make_plan(
                handle,
                lengths.len(),
                lengths.as_mut_ptr(),
                from.outer.as_mut_ptr(),
                from.step,
                from.distance,
                to.outer.as_mut_ptr(),
                to.step,
                to.distance,
                kind,
                count,
                &raw mut plan.workspace,
            )
        )?;
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(watch_for_exit);
        Ok(plan)
    }
}

impl<D: Driver> Drop for Plan<D> {
    fn drop(&mut self) {
        let destroy = || call!(D, Fft.destroy(*self.handle.get_mut()));
        if !is_exiting()
            && let Err(error) = clean_up::<D>(self.context, destroy)
        {
            error.report();
        }
    }
}

impl<D: Driver> Job<'_, D> {
    pub fn fft(&mut self, fft: &Fft) -> Result {
        let (given, Layout { shape, packed }) = (fft.arrays(), Layout::of(fft));
        let plan = self.context.maths.plans.get(shape)?;
        let work = self.take(plan.workspace);
        let [input, output] = [0, 1].map(|side| match packed[side] {
            Some(array) => Array { at: self.take(array.bytes().len()), ..array },
            None => given[side],
        });
        if input != given[0] {
            self.copy(input, given[0])?;
        }

        if let Some(stream) = self.stream {
            let (handle, element, from, to) =
                (plan.handle.lock(), fft.element, input.at, output.at);
            call!(D, Fft.set_stream(*handle, stream.native.handle.0))?;
            call!(D, Fft.set_work_area(*handle, work))?;
            match fft.kind {
                FftKind::RealForward => call!(D, Fft.from_real[element](*handle, from, to))?,
                FftKind::RealBackward => call!(D, Fft.to_real[element](*handle, from, to))?,
                FftKind::Forward | FftKind::Backward => {
                    let direction = self.dialect.fft_directions[fft.kind as usize].value;
                    call!(D, Fft.complex[element](*handle, from, to, direction))?;
                }
            }
        }

        if fft.scale != 1.0 {
            let is_real = fft.kind == FftKind::RealBackward;
            let element = if is_real { fft.element.real() } else { fft.element };
            let all = Vector { at: output.at, element, length: output.count(), step: 1 };
            self.scal(Scalar::Value([fft.scale, 0.0]), all)?;
        }
        if output != given[1] { self.copy(given[1], output) } else { Ok(()) }
    }
}
