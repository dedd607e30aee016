//! What the libraries keep between calls: handles for each stream, and plans for all of them.

use std::sync::Arc;

use maths_sys::Handle;
use parking_lot::{Mutex, MutexGuard};
use ur_core::Result;

use super::fft::Plans;
use super::job::call;
use super::vendor::{is_exiting, watch_for_exit};
use super::{Part, vendor};
use crate::handle::clean_up;
use crate::{ContextHandle, Driver, StreamHandle};

/// An open device's handles and plans. Destroying one waits for the whole device, so the handles
/// of a stream that has gone are kept for the next.
pub struct Shared<D: Driver> {
    context: ContextHandle,
    spare: Mutex<Vec<Handles>>,
    pub(super) plans: Plans<D>,
}

/// The handles of BLAS and LAPACK, once they are needed, with the stream that each is set to.
#[derive(Default)]
pub(super) struct Handles([Option<(usize, Option<StreamHandle>)>; 2]);

/// Handles on loan. A library's handle has memory that only one stream may use at a time.
pub struct Lease<D: Driver> {
    handles: Mutex<Handles>,
    lender: Arc<Shared<D>>,
}

impl<D: Driver> Shared<D> {
    pub fn new(context: ContextHandle) -> Self {
        Self { context, spare: Mutex::default(), plans: Plans::new(context) }
    }

    pub fn lease(self: &Arc<Self>) -> Lease<D> {
        let handles = self.spare.lock().pop().unwrap_or_default();
        Lease { handles: Mutex::new(handles), lender: self.clone() }
    }
}

impl<D: Driver> Drop for Shared<D> {
    fn drop(&mut self) {
        for Handles([blas, solver]) in self.spare.get_mut().drain(..).filter(|_| !is_exiting()) {
            let destroy = || {
                let blas = blas.map_or(Ok(()), |(it, _)| call!(D, Blas.destroy(it)));
                blas.and(solver.map_or(Ok(()), |(it, _)| call!(D, Solver.destroy(it))))
            };
            if let Err(error) = clean_up::<D>(self.context, destroy) {
                error.report();
            }
        }
    }
}

impl<D: Driver> Lease<D> {
    pub(super) fn lock(&self) -> MutexGuard<'_, Handles> {
        self.handles.lock()
    }
}

impl<D: Driver> Drop for Lease<D> {
    fn drop(&mut self) {
        let mut handles = std::mem::take(self.handles.get_mut());
        // A later stream may get this one's address.
        handles.0.iter_mut().flatten().for_each(|(_, stream)| *stream = None);
        self.lender.spare.lock().push(handles);
    }
}

impl Handles {
    /// The handle of BLAS or LAPACK, set to `stream` if there is one. The context is current.
    pub fn get<D: Driver>(&mut self, part: Part, stream: Option<StreamHandle>) -> Result<usize> {
        let is_blas = part == Part::Blas;
        let (handle, set_to) = match &mut self.0[part as usize] {
            Some(made) => made,
            empty => {
                let mut handle: Handle = std::ptr::null_mut();
                match is_blas {
                    true => call!(D, Blas.create(&raw mut handle))?,
                    false => call!(D, Solver.create(&raw mut handle))?,
                }
                watch_for_exit();
                empty.insert((handle as usize, None))
            }
        };
        if let Some(stream) = stream.filter(|stream| *set_to != Some(*stream)) {
            match is_blas {
                true => call!(D, Blas.set_stream(*handle, stream.0))?,
                false => call!(D, Solver.set_stream(*handle, stream.0))?,
            }
            *set_to = Some(stream);
        }
        Ok(*handle)
    }
}
