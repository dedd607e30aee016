//! The rule that nothing is freed while submitted work may use it.

use std::ops::Deref;
use std::sync::Arc;

use super::heap::Block;
use super::{Fences, OpenDevice};
use crate::{MemoryKind, Result, UrAdapter};

/// The open devices of one UR context: those whose work may use what the context owns.
pub struct OpenDevices<A: UrAdapter>(Arc<[Arc<OpenDevice<A>>]>);

/// Memory that is reused only once the work that may touch it has finished.
pub type Memory<A> = Retiring<A, Block<A>>;

impl<A: UrAdapter> OpenDevices<A> {
    pub fn new(opened: Vec<Arc<OpenDevice<A>>>) -> Self {
        Self(opened.into())
    }

    /// Allocates `size` bytes, which is not 0, on the device at `index`.
    pub fn allocate(&self, index: usize, kind: MemoryKind, size: usize) -> Result<Memory<A>> {
        let block = self[index].allocate(kind, size)?;
        let weight = block.size;
        Ok(Retiring { value: Some(block), weight, index, opened: Self(self.0.clone()) })
    }

    /// Guards a resource of the device at `index`.
    pub fn guard<T: Send + 'static>(&self, index: usize, value: T) -> Retiring<A, T> {
        Retiring { value: Some(value), weight: 1, index, opened: Self(self.0.clone()) }
    }

    /// Waits for all the work that the devices have been given so far.
    pub fn finish(&self) -> Result {
        self.iter().try_for_each(|opened| opened.finish())
    }

    /// Like [`OpenDevice::unfinished`], for a clean-up. `None` if there is no telling when work ends.
    fn unfinished_or_wait(&self) -> Option<Fences<A>> {
        let mut fences = Fences::new();
        for opened in self.iter() {
            for stream in opened.driver.busy_streams() {
                fences.extend(stream.unfinished_or_wait()?);
            }
        }
        Some(fences)
    }
}

impl<A: UrAdapter> Deref for OpenDevices<A> {
    type Target = [Arc<OpenDevice<A>>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// A value that outlives its owner until the work submitted before the drop has finished. This
/// keeps alive whatever work uses, at no cost to the submission.
pub struct Retiring<A: UrAdapter, T: Send + 'static> {
    /// `None` only while dropping.
    value: Option<T>,
    weight: usize,
    index: usize,
    opened: OpenDevices<A>,
}

impl<A: UrAdapter, T: Send + 'static> Deref for Retiring<A, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("the value is there until the drop")
    }
}

impl<A: UrAdapter, T: Send + 'static> Drop for Retiring<A, T> {
    fn drop(&mut self) {
        let value = self.value.take();
        let Some(after) = self.opened.unfinished_or_wait() else {
            // A leak does less harm than memory that is reused under running work.
            return std::mem::forget(value);
        };
        if !after.is_empty() {
            self.opened[self.index].retire(Box::new(value), self.weight, after);
        }
    }
}
