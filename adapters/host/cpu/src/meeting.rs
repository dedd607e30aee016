//! Where the work-groups of one launch wait for each other, each on a thread of its own.

use std::ffi::c_void;

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub(crate) struct Meeting {
    state: Mutex<State>,
    passed: Condvar,
}

#[derive(Default)]
struct State {
    /// The groups that have not ended.
    running: usize,
    waiting: usize,
    /// How often all have met.
    round: u64,
}

impl Meeting {
    pub fn of(groups: usize) -> Self {
        Self { state: Mutex::new(State { running: groups, ..State::default() }), ..Self::default() }
    }

    /// Returns once every group that has not ended has called it.
    pub fn wait(&self) {
        let mut state = self.state.lock();
        let round = state.round;
        state.waiting += 1;
        self.pass_if_all_wait(&mut state);
        self.passed.wait_while(&mut state, |state| state.round == round);
    }

    /// Says that a group has ended, or will never run. One that fails an assertion ends early.
    pub fn leave(&self) {
        let mut state = self.state.lock();
        state.running -= 1;
        self.pass_if_all_wait(&mut state);
    }

    fn pass_if_all_wait(&self, state: &mut State) {
        if state.waiting == state.running {
            (state.waiting, state.round) = (0, state.round + 1);
            self.passed.notify_all();
        }
    }

    /// [`Self::wait`], for a kernel to call.
    ///
    /// # Safety
    /// `meeting` must point to a live `Meeting`.
    pub unsafe extern "C" fn wait_at(meeting: *const c_void) {
        // SAFETY: our caller's promise.
        unsafe { &*meeting.cast::<Self>() }.wait();
    }
}

#[test]
fn nobody_passes_early_or_waits_for_a_group_that_has_ended() {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    let (meeting, arrivals) = (&Meeting::of(4), &AtomicUsize::new(0));
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                for round in 1..=100 {
                    arrivals.fetch_add(1, SeqCst);
                    meeting.wait();
                    assert!(arrivals.load(SeqCst) >= 3 * round);
                }
            });
        }
        meeting.leave();
    });
}
