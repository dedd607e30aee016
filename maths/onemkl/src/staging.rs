//! Copies on the host of the arrays of a call that the real oneMKL computes on the CPU.

use std::cell::RefCell;
use std::ops::Range;

use urus_maths::{Access, Address, Array, Routine};

use crate::exceptions::{Cause, Title, throw};
use crate::request::send;
use crate::sycl::{Event, Events, HostMemory, Queue};

/// A copy is aligned as its original is, up to this.
const ALIGNMENT: usize = 64;

/// Dropping it writes the results back, since a LAPACK routine that throws has results too.
pub struct Staging<'a> {
    queue: &'a Queue,
    title: Title<'a>,
    /// Ranges of the caller's memory that neither overlap nor touch, in order, with their copies.
    spans: Vec<(Range<Address>, Address)>,
    results: Vec<Array>,
    memory: RefCell<Vec<HostMemory<'a>>>,
}

impl<'a> Staging<'a> {
    /// Waits for `after`, and for the copies.
    pub fn new(queue: &'a Queue, title: Title<'a>, routines: &[Routine], after: &Events) -> Self {
        let mut staging = Self {
            queue,
            title,
            spans: Vec::new(),
            results: Vec::new(),
            memory: RefCell::default(),
        };
        send(queue, Vec::new(), after, true);

        let (mut arrays, mut lists) = (Vec::new(), Vec::new());
        for routine in routines {
            routine.operands(|array, access, indirect| match indirect {
                None => arrays.push((array, access)),
                Some(batch) => {
                    let pointers = staging.read_pointers(array);
                    arrays.extend(pointers.iter().map(|&at| (batch.one_at(at).array(), access)));
                    lists.push((array, pointers));
                }
            });
        }
        arrays.retain(|(array, _)| array.count() > 0);
        let bytes = arrays.iter().map(|(array, _)| array.bytes());
        let all = bytes.clone().chain(lists.iter().map(|(array, _)| array.bytes()));
        for span in joined(all.filter(|it| !it.is_empty()), |gap| gap <= 0) {
            let copy = staging.allocate(span.len().saturating_add(ALIGNMENT));
            staging.spans.push((span.clone(), copy + span.start.wrapping_sub(copy) % ALIGNMENT));
        }

        // Ranges that only touch may be two allocations, which one copy cannot span.
        let downloads = joined(bytes, |gap| gap < 0).into_iter().map(|range| {
            // SAFETY: it is the caller's array, and its copy.
            unsafe {
                queue.copy(staging.copy_of(range.start), range.start, range.len(), &Events::NONE)
            }
        });
        Vec::from_iter(downloads).iter().for_each(Event::wait);
        for (array, pointers) in lists {
            for (index, at) in pointers.into_iter().enumerate() {
                let list = staging.copy_of(array.at) as *mut Address;
                // SAFETY: the list has a copy of its own size.
                unsafe { list.add(index).write(staging.copy_of(at)) };
            }
        }
        let written = arrays.into_iter().filter(|(_, access)| *access == Access::Writes);
        staging.results = written.map(|(array, _)| array).collect();
        staging
    }

    /// An address in the copy of an array. Any other stays as it is.
    pub fn copy_of(&self, at: Address) -> Address {
        match self.spans.get(self.spans.partition_point(|(span, _)| span.end <= at)) {
            Some((span, copy)) if span.contains(&at) => copy + (at - span.start),
            _ => at,
        }
    }

    /// The real oneMKL's scratchpad, and its size.
    pub fn scratchpad<T>(&self, elements: i64) -> (Address, i64) {
        (self.allocate((elements.max(0) as usize).saturating_mul(size_of::<T>())), elements)
    }

    fn allocate(&self, size: usize) -> Address {
        let Some(memory) = HostMemory::new(self.queue, size) else {
            let cause = format!("cannot allocate {size} bytes on the host, to compute on the CPU");
            throw(self.title, Cause::Other(cause));
        };
        let at = memory.at;
        self.memory.borrow_mut().push(memory);
        at
    }

    fn read_pointers(&self, list: Array) -> Vec<Address> {
        let mut pointers = vec![0; list.count()];
        let (to, size) = (pointers.as_mut_ptr().expose_provenance(), list.bytes().len());
        // SAFETY: it is the caller's list, and as much of our own memory.
        (size > 0).then(|| unsafe { self.queue.copy(to, list.at, size, &Events::NONE) }.wait());
        pointers
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // Only their elements: the gaps between them may be other arrays, which other work writes.
        let back = |to: &Array| to.copies_from(&Array { at: self.copy_of(to.at), ..*to });
        let copies = self.results.iter().flat_map(back).map(Routine::Copy);
        send(self.queue, copies.collect(), &Events::NONE, true);
    }
}

/// The ranges in order, with each joined to the one before if the gap between them `is_closed`.
fn joined(
    ranges: impl Iterator<Item = Range<Address>>,
    is_closed: fn(i128) -> bool,
) -> Vec<Range<Address>> {
    let mut ranges = Vec::from_iter(ranges);
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let joins = is_closed(next.start as i128 - last.end as i128);
        if joins {
            last.end = last.end.max(next.end);
        }
        joins
    });
    ranges
}

#[cfg(test)]
mod tests {
    use super::joined;

    #[test]
    fn ranges_are_joined_in_order() {
        let ranges = || [30..40, 0..20, 5..10, 20..25].into_iter();
        assert_eq!(joined(ranges(), |gap| gap <= 0), [0..25, 30..40]);
        assert_eq!(joined(ranges(), |gap| gap < 0), [0..20, 20..25, 30..40]);
    }
}
