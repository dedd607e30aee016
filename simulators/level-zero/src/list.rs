//! Command lists. An immediate one is a stream. A regular one records, and later runs the commands
//! between two barriers backwards, so that a missing barrier gives a wrong answer.

use std::sync::Arc;
use std::time::Duration;
use std::{mem, slice};

use parking_lot::Mutex;
use simulated_device::memory::Transfer;
use simulated_device::{Device, Handles, Stream};
use ze_sys::*;

use crate::call::*;
use crate::commands::work_of;
use crate::context::Member;
use crate::device::{self, COMPUTE_GROUP};
use crate::driver::{IN_ORDER_LISTS, needs_build, needs_extension};
use crate::event::Event;
use crate::printing;

/// An immediate list is counted as the other test drivers count their streams.
static LISTS: Handles<List> = Handles::new("stream");

/// Work for the device, which a regular list may run many times.
pub type Work = Arc<dyn Fn() + Send + Sync>;

pub struct List {
    pub device: &'static Device,
    pub member: Member,
    /// Its unfinished commands.
    users: Users,
    kind: Mutex<Kind>,
}

enum Kind {
    Immediate {
        stream: Stream,
        /// `None` on a list that the driver keeps in order.
        needs_barrier: Option<bool>,
        /// Whether the last command signals an event, and nothing has waited for the list since.
        lags: bool,
    },
    /// The commands from each barrier to the next.
    Regular { batches: Vec<Vec<Work>>, closed: bool },
}

/// The event that a command signals and the events that it waits for.
pub struct Events(pub usize, pub u32, pub *const usize);

impl Events {
    pub const NONE: Self = Self(0, 0, std::ptr::null());
}

/// What can be added to a list.
pub enum Step {
    Device(Work),
    /// An immediate list reads the source at once, whatever is ahead of the copy.
    FromPageable(Transfer),
    /// An immediate list blocks its caller until all that is ahead of the copy has run.
    ToPageable(Transfer),
    Host(Box<dyn FnOnce() + Send>),
    Replay(Vec<Work>, Users),
    Barrier,
    /// Advice, whose place in the order does not matter.
    Hint,
    /// A command that only signals or waits.
    Nothing,
}

/// Runs an entry point that adds the step that `make` gives to a list.
///
/// # Safety
/// `events` must point to as many waits as it counts.
pub unsafe fn append<F: FnOnce(&List) -> Outcome<Step>>(
    list: usize,
    events: Events,
    make: F,
) -> ze_result_t {
    call_around::<F>(|| {
        let list = find(&LISTS, list)?;
        let mut kind = alone(&list.kind);
        health(list.device)?;
        let Events(signal, count, waits) = events;
        let waits = match count {
            0 => &[],
            // SAFETY: the caller passes this many handles.
            _ => unsafe { slice::from_raw_parts(waits, count as usize) },
        };
        let step = make(&list)?;
        match &mut *kind {
            Kind::Immediate { stream, needs_barrier, lags } => {
                *lags = signal != 0;
                if let Some(needs_barrier) = needs_barrier
                    && !matches!(step, Step::Hint)
                {
                    let is_barrier = matches!(step, Step::Barrier);
                    demand!(
                        is_barrier || !*needs_barrier,
                        INVALID,
                        "it may overtake the command before it"
                    );
                    *needs_barrier = !is_barrier;
                }
                list.execute(stream, waits, step, signal)
            }
            Kind::Regular { batches, closed } => {
                demand!(!*closed, INVALID, "the list is closed");
                demand!(
                    signal == 0 && waits.is_empty(),
                    INVALID,
                    "recorded events are not simulated"
                );
                match step {
                    Step::Device(work) => batches.last_mut().unwrap().push(work),
                    Step::FromPageable(copy) | Step::ToPageable(copy) => {
                        batches.last_mut().unwrap().push(work_of(copy));
                    }
                    Step::Barrier => batches.push(Vec::new()),
                    Step::Hint | Step::Nothing => {}
                    Step::Host(_) | Step::Replay(..) => {
                        return Err(breach!(INVALID, "the list is not immediate"));
                    }
                }
                Ok(())
            }
        }
    })
}

impl List {
    fn create(context: usize, device: &'static Device, group: u32, kind: Kind) -> Outcome<usize> {
        demand!(group == COMPUTE_GROUP, INVALID, "queue group {group} cannot run kernels");
        let (member, users) = (Member::of(context)?, Users::default());
        Ok(LISTS.insert(Self { device, member, users, kind: Mutex::new(kind) }))
    }

    fn execute(&self, stream: &Stream, waits: &[usize], step: Step, signal: usize) -> Outcome {
        for &wait in waits {
            Event::find(wait, &self.member)?.hold_up(stream)?;
        }
        let mut recording = None;
        match step {
            Step::Device(work) => stream.run(move || work()),
            Step::FromPageable(mut copy) => {
                // SAFETY: whoever adds a command vouches for the host memory in it.
                unsafe { copy.stage() };
                let work = work_of(copy);
                stream.run(move || work());
            }
            Step::ToPageable(copy) => {
                stream.synchronize();
                let work = work_of(copy);
                stream.run(move || work());
            }
            Step::Host(function) => stream.call(function),
            Step::Replay(works, user) => {
                works.into_iter().for_each(|work| stream.run(move || work()));
                recording = Some(user);
            }
            Step::Barrier | Step::Hint | Step::Nothing => {}
        }
        let users = (self.users.clone(), recording);
        stream.call(move || drop(users));
        if signal != 0 {
            Event::find(signal, &self.member)?.signal_from(stream)?;
        }
        Ok(())
    }
}

pub extern "C" fn zeCommandListCreate(
    context: usize,
    device: usize,
    description: &ze_command_list_desc_t,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        let kind = Kind::Regular { batches: vec![Vec::new()], closed: false };
        *out = List::create(
            context,
            device::open(device)?,
            description.commandQueueGroupOrdinal,
            kind,
        )?;
        Ok(())
    })
}

pub extern "C" fn zeCommandListCreateImmediate(
    context: usize,
    device: usize,
    description: &ze_command_queue_desc_t,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        let device = device::open(device)?;
        demand!(
            description.mode == ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
            INVALID,
            "the list would block"
        );
        let needs_barrier = match description.flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER {
            0 => Some(false),
            _ => needs_build(IN_ORDER_LISTS).map(|()| None)?,
        };
        let kind = Kind::Immediate { stream: Stream::new(device), needs_barrier, lags: false };
        *out = List::create(context, device, description.ordinal, kind)?;
        Ok(())
    })
}

pub extern "C" fn zeCommandListDestroy(list: usize) -> ze_result_t {
    release(|| destroy(&LISTS, list, |list| &list.users))
}

pub extern "C" fn zeCommandListClose(list: usize) -> ze_result_t {
    call(|| {
        if let Kind::Regular { closed, .. } = &mut *alone(&find(&LISTS, list)?.kind) {
            *closed = true;
        }
        Ok(())
    })
}

/// Like Intel's driver, this one cannot add to a list while it waits for it. And a list is idle
/// only a moment after its last event, so the first look that does not wait finds it busy.
pub extern "C" fn zeCommandListHostSynchronize(list: usize, timeout: u64) -> ze_result_t {
    call(|| {
        let list = find(&LISTS, list)?;
        let Kind::Immediate { stream, lags, .. } = &mut *alone(&list.kind) else {
            return Err(breach!(INVALID, "the list is not immediate"));
        };
        let idle = stream.poll() || stream.mark().wait_for(Duration::from_nanos(timeout));
        let idle = !(mem::take(lags) && timeout == 0) && idle;
        if idle || list.device.fault().is_some() {
            printing::flush();
        }
        health(list.device)?;
        idle.then_some(()).ok_or(ZE_RESULT_NOT_READY)
    })
}

pub unsafe extern "C" fn zeCommandListImmediateAppendCommandListsExp(
    list: usize,
    lists: u32,
    first: &usize,
    signal: usize,
    count: u32,
    waits: *const usize,
) -> ze_result_t {
    let replay = |list: &List| {
        needs_extension(ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME)?;
        demand!(lists == 1, INVALID, "only one list at a time is simulated");
        let recorded = find(&LISTS, *first)?;
        list.member.may_use(&recorded.member)?;
        demand!(
            recorded.device == list.device,
            INVALID,
            "the list was recorded for another device"
        );
        let Kind::Regular { batches, closed: true } = &*recorded.kind.lock() else {
            return Err(breach!(INVALID, "only a closed regular list can be run"));
        };
        // Intel's driver rewrites the list's last jump from the CPU, for each run.
        demand!(recorded.users.are_gone(), INVALID, "the list's last run is unfinished");
        let works = batches.iter().flat_map(|batch| batch.iter().rev().cloned());
        Ok(Step::Replay(works.collect(), recorded.users.clone()))
    };
    // SAFETY: the caller passes `count` events.
    unsafe { append(list, Events(signal, count, waits), replay) }
}
