//! The DFT. The real descriptor keeps the settings, and is never committed to a queue of ours.

mod exports;
mod settings;

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use settings::{Arrays, Class, Descriptor, Settings, forward};
use urus_maths::Routine;

use crate::devices::adapter_for;
use crate::exceptions::throw;
use crate::table::*;

/// By their handles, the descriptors that are committed to our queues, as they were then.
static COMMITTED: Mutex<BTreeMap<usize, Arc<(Queue, Settings)>>> = Mutex::new(BTreeMap::new());

fn commitment(descriptor: &Descriptor) -> Option<Arc<(Queue, Settings)>> {
    COMMITTED.lock().get(&descriptor.handle()).cloned()
}

fn forget(descriptor: &Descriptor) {
    // Letting go of a queue may wait for it, so that is done with no lock held.
    let _commitment = { COMMITTED.lock().remove(&descriptor.handle()) };
}

/// Says whether the queue is ours. If not, the real `commit` is to follow.
fn commit(class: &Class, descriptor: &Descriptor, queue: &Queue) -> bool {
    forget(descriptor);
    let is_ours = adapter_for(queue, &class.commit, ["dft", "commit"]).is_some();
    if is_ours {
        let settings = class.settings(descriptor);
        settings.check().unwrap_or_else(|cause| throw(["dft", "commit"], cause));
        COMMITTED.lock().insert(descriptor.handle(), Arc::new((queue.clone(), settings)));
    }
    is_ours
}

/// Our answer to a `get_value`, if it asks for the status of a descriptor that we have committed.
fn status(class: &Class, descriptor: &Descriptor, which: i32) -> Option<i32> {
    let (commitment, numbers) = (commitment(descriptor)?, class.numbers());
    // The number after it is `UNCOMMITTED`.
    (which == numbers.status)
        .then(|| numbers.committed + i32::from(commitment.1 != class.settings(descriptor)))
}

/// One of the real `compute_forward` and `compute_backward`.
struct Compute {
    class: &'static Class,
    name: &'static str,
    real: Symbol,
}

impl Compute {
    fn run<'a>(
        &self,
        event: Slot<'a, Event>,
        descriptor: &Descriptor,
        arrays: Arrays,
        after: &Events,
    ) -> Filled<'a> {
        let commitment = commitment(descriptor);
        let ours = commitment.as_deref().and_then(|(queue, settings)| {
            Some((
                Call::on(queue, &self.real, ["dft", self.name], Layout::Columns)?,
                queue,
                settings,
            ))
        });
        let Some((call, queue, settings)) = ours else {
            return forward(&self.real, event, descriptor, arrays, after);
        };
        let from = usize::from(self.name == "compute_backward");
        let fft = settings.transform(self.class, from, arrays);
        let fft = fft.unwrap_or_else(|cause| throw(["dft", self.name], cause));
        event.fill(call.run(after, &|call| call.add(Routine::Fft(fft)), &|staging| {
            // An array's start may lie before the elements, which alone are staged.
            let staged =
                |start: usize, at| start.wrapping_add(staging.copy_of(at).wrapping_sub(at));
            let arrays = match arrays {
                Arrays::InPlace(both) => Arrays::InPlace(staged(both, fft.input.at)),
                Arrays::Apart(from, to) => {
                    Arrays::Apart(staged(from, fft.input.at), staged(to, fft.output.at))
                }
            };
            self.class.compute(settings, queue, &self.real, arrays)
        }))
    }
}
