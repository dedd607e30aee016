//! Every interleaving of the races that no lock covers, on the real code:
//! `cargo test -p ur-core --lib --features loom models`.

use std::sync::Arc;

use loom::thread::spawn;

use super::mock::{Bench, MIB};
use super::{Probe, Unreported};
use crate::MemoryKind;

fn model(body: impl Fn(Arc<Bench>) + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(3);
    builder.check(move || body(Arc::new(Bench::new())));
}

fn is_cached(bench: &Bench) -> bool {
    bench.device.reclaimer.heap.lock().can_reuse(MemoryKind::Device, MIB)
}

#[test]
fn a_pending_fence_is_never_recorded_behind_later_work() {
    model(|bench| {
        let stream = bench.stream();
        bench.launch(&stream);
        let fence = stream.lock().pending_fence().unwrap();
        let waiter = spawn(move || fence.wait().unwrap());
        bench.launch(&stream);
        waiter.join().unwrap();
        assert_eq!((stream.native.unfinished(), bench.gpu.records()), (1, 1));
    });
}

#[test]
fn a_finish_never_takes_later_work_for_ended() {
    model(|bench| {
        let stream = bench.stream();
        bench.launch(&stream);
        let other = stream.clone();
        let finisher = spawn(move || other.finish(Unreported::ByFinish, &mut Vec::new()));
        bench.launch(&stream);
        finisher.join().unwrap();
        assert!(!stream.is_known_idle() || stream.native.unfinished() == 0);
    });
}

#[test]
fn a_stream_that_is_given_work_is_never_taken_off_the_busy_list() {
    model(|bench| {
        let stream = bench.stream();
        bench.launch(&stream);
        stream.finish(Unreported::ByFinish, &mut Vec::new());
        let other = bench.clone();
        let pruner = spawn(move || other.device.driver.activity.is_idle());
        bench.launch(&stream);
        pruner.join().unwrap();
        assert!(!bench.device.driver.activity.is_idle());
    });
}

#[test]
fn a_collector_never_frees_memory_under_the_work_before_its_free() {
    model(|bench| {
        let (stream, memory) = (bench.stream(), bench.allocate(MIB).unwrap());
        bench.launch(&stream);
        drop(bench.allocate(2 * MIB));
        stream.native.run(1);
        let other = bench.clone();
        let collector = spawn(move || other.device.reclaimer.collect(Probe::Record).unwrap());
        bench.launch(&stream);
        drop(memory);
        collector.join().unwrap();
        assert!(!is_cached(&bench));
    });
}

#[test]
fn a_free_beside_a_submission_is_collected_once_the_work_has_ended() {
    model(|bench| {
        let (stream, memory) = (bench.stream(), bench.allocate(MIB).unwrap());
        bench.launch(&stream);
        let freer = spawn(move || drop(memory));
        bench.launch(&stream);
        freer.join().unwrap();
        bench.tidy();
        assert!(!is_cached(&bench));
        stream.native.run(2);
        bench.tidy();
        assert!(is_cached(&bench));
    });
}

#[test]
fn exactly_one_of_two_finishes_reports_a_failure() {
    model(|bench| {
        let stream = bench.stream();
        bench.launch_failing(&stream);
        let finish = move || {
            let mut errors = Vec::new();
            stream.finish(Unreported::ByFinish, &mut errors);
            errors.len()
        };
        let other = spawn(finish.clone());
        assert_eq!(finish() + other.join().unwrap(), 1);
    });
}

/// loom's types, with the interfaces of those that they stand in for.
pub mod primitives {
    pub use loom::sync::{MutexGuard, atomic};

    #[derive(Default)]
    pub struct Mutex<T>(loom::sync::Mutex<T>);

    impl<T> Mutex<T> {
        pub fn new(value: T) -> Self {
            Self(loom::sync::Mutex::new(value))
        }

        pub fn lock(&self) -> MutexGuard<'_, T> {
            self.0.lock().unwrap()
        }

        pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
            self.0.try_lock().ok()
        }
    }

    pub struct OnceCell<T> {
        value: std::sync::OnceLock<T>,
        initialising: Mutex<()>,
    }

    impl<T> OnceCell<T> {
        pub fn new() -> Self {
            Self { value: Default::default(), initialising: Mutex::default() }
        }

        pub fn with_value(value: T) -> Self {
            Self { value: value.into(), initialising: Mutex::default() }
        }

        pub fn get(&self) -> Option<&T> {
            self.value.get()
        }

        pub fn take(&mut self) -> Option<T> {
            self.value.take()
        }

        pub fn get_or_try_init<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
            let _turn = self.initialising.lock();
            self.get().map_or_else(|| make().map(|value| self.value.get_or_init(|| value)), Ok)
        }
    }
}
