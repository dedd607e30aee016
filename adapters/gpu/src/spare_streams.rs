//! Streams that wait for the next queue: see [`Driver::KEEPS_STREAMS`](crate::Driver::KEEPS_STREAMS).
//!
//! HIP gives its first streams a hardware queue each, and later ones share those for life. A
//! blocked stream holds up all that share with it, so the oldest streams serve first.

use std::collections::BTreeMap;

use ur_core::Priority;

/// A stream's priority and age. It carries them while it serves a queue, and is kept under them.
#[derive(Clone, Copy)]
pub struct Label {
    priority: Priority,
    serial: u64,
}

/// A context's idle streams.
pub struct SpareStreams<S> {
    by_serial: BTreeMap<u64, (Priority, S)>,
    /// How many streams have been created, which is the newest one's serial number.
    labelled: u64,
}

impl<S> SpareStreams<S> {
    pub fn new() -> Self {
        Self { by_serial: BTreeMap::new(), labelled: 0 }
    }

    /// The label of a stream that has just been created.
    pub fn label(&mut self, priority: Priority) -> Label {
        self.labelled += 1;
        Label { priority, serial: self.labelled }
    }

    /// Of the spares with this priority, the one that was created first.
    pub fn take_oldest(&mut self, priority: Priority) -> Option<(Label, S)> {
        let (serial, (_, stream)) =
            self.by_serial.extract_if(.., |_, it| it.0 == priority).next()?;
        Some((Label { priority, serial }, stream))
    }

    /// Takes a stream back from a queue that has been released.
    pub fn keep(&mut self, label: Label, stream: S) {
        self.by_serial.insert(label.serial, (label.priority, stream));
    }
}

#[cfg(test)]
mod tests {
    use Priority::{High, Normal};

    use super::*;

    #[test]
    fn the_oldest_of_a_priority_serves_first_whenever_it_came_back() {
        let mut spares = SpareStreams::new();
        let labels = [High, Normal, Normal, Normal].map(|priority| spares.label(priority));
        [3, 1, 0, 2].into_iter().for_each(|stream| spares.keep(labels[stream], stream));
        let (label, first) = spares.take_oldest(Normal).unwrap();
        spares.keep(label, first);
        let taken = [Normal; 4].map(|priority| spares.take_oldest(priority).map(|it| it.1));
        assert_eq!(taken, [Some(1), Some(2), Some(3), None]);
    }
}
