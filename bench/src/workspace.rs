//! What one column of one row has made, and gives back when the row is done.

use std::cell::RefCell;
use std::ffi::CStr;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::kernels::{Image, SCALE, SCALE_BIAS};
use crate::runtime::{Handle, Launch, Object, Runtime};

/// What is the same for all columns.
#[derive(Clone, Copy, Default)]
pub struct Plan<'a> {
    /// Our own loader.
    pub loader: Option<&'a Path>,
    /// The loader that is the baseline, when the device is the CPU.
    pub opencl_loader: Option<&'a Path>,
    /// The GPU's compute capability.
    pub architecture: u32,
    pub is_small: bool,
}

/// One timed run, which checks its own work and gives the seconds for one operation.
pub type Batch<'a> = Box<dyn FnMut() -> Result<f64> + 'a>;

/// The failure of a column that has no way to do a row's work, which is no fault.
#[derive(Debug)]
pub struct NotOffered;

impl std::fmt::Display for NotOffered {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("not offered")
    }
}

pub struct Workspace<'a> {
    pub runtime: &'a dyn Runtime,
    pub plan: Plan<'a>,
    objects: RefCell<Vec<Object>>,
}

impl<'a> Workspace<'a> {
    pub fn new(runtime: &'a dyn Runtime, plan: Plan<'a>) -> Self {
        Self { runtime, plan, objects: RefCell::default() }
    }

    pub fn is_driver(&self) -> bool {
        self.runtime.loader().is_none()
    }

    /// Whether it is neither the baseline nor our own column.
    pub fn is_extra(&self) -> bool {
        let loader = self.runtime.loader();
        loader.is_some() && ![self.plan.loader, self.plan.opencl_loader].contains(&loader)
    }

    /// `full`, unless the run is only to see that it works.
    pub fn size(&self, full: usize, small: usize) -> usize {
        if self.plan.is_small { small } else { full }
    }

    pub fn keep(&self, handle: Handle, object: impl FnOnce(Handle) -> Object) -> Handle {
        self.objects.borrow_mut().push(object(handle));
        handle
    }

    pub fn queue(&self, in_order: bool) -> Result<Handle> {
        Ok(self.keep(self.runtime.create_queue(in_order)?, Object::Queue))
    }

    pub fn memory(&self, on_host: bool, size: usize) -> Result<Handle> {
        Ok(self.keep(self.runtime.allocate(on_host, size)?, |at| Object::Memory { at, on_host }))
    }

    pub fn kernel(&self, image: Image<'_>, name: &CStr) -> Result<Handle> {
        let program = self.keep(self.runtime.build(image)?, Object::Program);
        Ok(self.keep(self.runtime.find_kernel(program, name)?, Object::Kernel))
    }

    pub fn write<T: Copy>(&self, queue: Handle, to: usize, values: &[T]) -> Result<()> {
        self.runtime.copy(queue, to, values.as_ptr() as usize, size_of_val(values))?;
        self.runtime.finish(queue)
    }

    pub fn read(&self, queue: Handle, from: usize, words: &mut [u32]) -> Result<()> {
        self.runtime.copy(queue, words.as_mut_ptr() as usize, from, size_of_val(words))?;
        self.runtime.finish(queue)
    }

    pub fn word(&self, queue: Handle, from: usize) -> Result<u32> {
        let mut word = [0];
        self.read(queue, from, &mut word).map(|()| word[0])
    }

    /// A queue with a one-item kernel of two arguments that counts its launches.
    pub fn counter(&self, in_order: bool) -> Result<Counter> {
        let (queue, at) = (self.queue(in_order)?, self.memory(false, 4)?);
        self.write(queue, at, &[0u32])?;
        let launch = Launch::new(self.kernel(SCALE, c"scale")?, [[1; 2]; 2], &[at], 1);
        Ok(Counter { queue, launch, at })
    }

    /// Checks that a counter has counted so far, and starts it again. The kernel is not atomic,
    /// so launches that overlap lose counts.
    pub fn expect_launches(&self, counter: &Counter, launches: usize) -> Result<()> {
        let ran = self.word(counter.queue, counter.at)? / SCALE_BIAS;
        ensure!(ran as usize == launches, "{ran} of {launches} launches ran in turn");
        self.write(counter.queue, counter.at, &[0u32])
    }
}

impl Drop for Workspace<'_> {
    fn drop(&mut self) {
        let objects = self.objects.take();
        // After a failure, work may still be running.
        let finished = objects.iter().map(|object| match *object {
            Object::Queue(queue) => self.runtime.finish(queue),
            _ => Ok(()),
        });
        let released = objects.iter().rev().map(|&object| self.runtime.release(object));
        for error in finished.chain(released).filter_map(Result::err) {
            eprintln!("cleaning up: {error}");
        }
    }
}

pub struct Counter {
    pub queue: Handle,
    pub launch: Launch,
    at: usize,
}

/// The seconds that `work` takes, for each of its operations.
pub fn time(operations: usize, work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64() / operations as f64)
}
