//! One call of oneMKL on a queue of ours, from its arguments to its event.

use std::panic::{AssertUnwindSafe, catch_unwind};

use urus_maths::{Blas, Lapack, Matrices, Routine, Scalar};

use crate::devices::{Accepts, adapter_for, posing_as_cpu};
use crate::exceptions::{Cause, Title, throw};
use crate::linker::Symbol;
use crate::numbers::Number;
use crate::parameters::{Factor, Leading, Place, Result};
use crate::request::send;
use crate::staging::Staging;
use crate::sycl::{Event, Events, HostMemory, Queue};

/// What lies side by side in a matrix's memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Columns,
    Rows,
}

pub struct Call<'a> {
    queue: &'a Queue,
    accepts: Accepts,
    title: Title<'static>,
    pub layout: Layout,
    routines: Vec<Routine>,
}

/// Has the real oneMKL compute a call on staged arrays.
pub type OnCpu<'a> = &'a dyn Fn(&Staging<'_>) -> Event;

/// No routine gives this `info`, so it shows that the routine never ran.
const UNWRITTEN: i32 = i32::MIN;

/// The size of a scratchpad on our queues, where it is not used. Callers may not cope with 0.
pub fn scratchpad_size(queue: &Queue, real: &Symbol, routine: &str) -> Option<i64> {
    adapter_for(queue, real, ["lapack", routine]).map(|_| 1)
}

impl<'a> Call<'a> {
    /// `None` if the call is to be forwarded.
    pub fn on(
        queue: &'a Queue,
        real: &Symbol,
        title: Title<'static>,
        layout: Layout,
    ) -> Option<Self> {
        let accepts = adapter_for(queue, real, title)?;
        Some(Self { queue, accepts, title, layout, routines: Vec::new() })
    }

    /// One matrix of this shape. If it is row-major, what lies there is its transpose.
    pub fn matrix(
        &self,
        at: impl Into<Place>,
        shape: [usize; 2],
        leading: Leading,
    ) -> Result<Matrices> {
        self.batch(at, shape, leading, [0, 1])
    }

    /// The same for matrices with a stride and a count.
    pub fn batch(
        &self,
        at: impl Into<Place>,
        [rows, columns]: [usize; 2],
        Leading(leading, name): Leading,
        [stride, count]: [usize; 2],
    ) -> Result<Matrices> {
        let Place { at, element, is_indirect, name: array } = at.into();
        let [rows, columns] =
            if self.layout == Layout::Rows { [columns, rows] } else { [rows, columns] };
        let matrices = Matrices {
            at,
            element,
            is_indirect,
            rows,
            columns,
            leading: leading.max(rows).max(1),
            stride,
            count,
        };
        match matrices.is_empty() {
            false if leading < rows && columns > 1 => {
                name.invalid(format!("is {leading}, less than {rows}"))
            }
            false if at == 0 => array.invalid("is null"),
            _ => Ok(matrices),
        }
    }

    /// Lists of this length, with a stride and a count.
    pub fn lists(
        &self,
        at: impl Into<Place>,
        length: usize,
        batch: [usize; 2],
    ) -> Result<Matrices> {
        let at = at.into();
        self.batch(at, [length, 1], Leading(length, at.name), batch)
    }

    pub fn scalar<S: Number>(&self, factor: Factor<S>) -> Scalar {
        factor.scalar(self.queue)
    }

    pub fn add(&mut self, routine: Routine) -> Result {
        self.routines.push(routine);
        Ok(())
    }

    pub fn blas(&mut self, routine: Blas) -> Result {
        self.add(Routine::Blas(routine))
    }

    pub fn lapack(&mut self, routine: Lapack) -> Result {
        match routine.subject().is_empty() {
            true => Ok(()),
            false => self.add(Routine::Lapack { routine, info: 0 }),
        }
    }

    /// `describe` adds the routines that the call stands for.
    pub fn run(
        mut self,
        after: &Events,
        describe: &dyn Fn(&mut Self) -> Result,
        on_cpu: OnCpu<'_>,
    ) -> Event {
        let described = catch_unwind(AssertUnwindSafe(|| describe(&mut self)));
        if let Err(cause) =
            described.unwrap_or_else(|_| Err(Cause::Other("Urus has a fault".into())))
        {
            throw(self.title, cause);
        }
        let work = Vec::from_iter(self.routines.iter().copied().filter(|it| !it.does_nothing()));
        let event = work.iter().all(|routine| (self.accepts)(routine)).then(|| match work[..] {
            [Routine::Lapack { routine, .. }] => self.send_lapack(routine, after),
            _ => send(self.queue, work, after, false),
        });
        event.flatten().unwrap_or_else(|| self.compute_on_cpu(after, on_cpu))
    }

    /// It blocks, since callers expect the exception from the call itself.
    fn send_lapack(&self, routine: Lapack, after: &Events) -> Option<Event> {
        let count = routine.subject().count;
        let memory = HostMemory::new(self.queue, count * size_of::<i32>())?;
        let infos = std::ptr::slice_from_raw_parts_mut(memory.at as *mut i32, count);
        // SAFETY: the memory is new, and has this size.
        unsafe { &mut *infos }.fill(UNWRITTEN);
        let event =
            send(self.queue, vec![Routine::Lapack { routine, info: memory.at }], after, true)?;
        if self.queue.is_recording() {
            // Every run of the graph writes there.
            std::mem::forget(memory);
            return Some(event);
        }
        // SAFETY: the routine has ended.
        let infos = unsafe { &*infos }.iter().copied().enumerate();
        let failed = Vec::from_iter(infos.filter(|&(_, info)| info != 0));
        let cause = match failed[..] {
            [] => return Some(event),
            [(_, UNWRITTEN), ..] => {
                Cause::Other("it did not run: the queue's error says why".into())
            }
            [(_, info), ..] if info < 0 => {
                Cause::Other(format!("the GPU's library gave info = {info}"))
            }
            [(_, info)] if !self.title[1].ends_with("_batch") => Cause::Computation(info),
            _ => Cause::Batch(failed),
        };
        throw(self.title, cause)
    }

    fn compute_on_cpu(&self, after: &Events, on_cpu: OnCpu<'_>) -> Event {
        if self.queue.is_recording() {
            let cause = "only the CPU can compute this call, and a graph cannot record that";
            throw(self.title, Cause::Unimplemented(cause.into()));
        }
        let staging = Staging::new(self.queue, self.title, &self.routines, after);
        let event = posing_as_cpu(|| on_cpu(&staging));
        event.wait();
        event
    }
}
