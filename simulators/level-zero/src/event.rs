//! Events. Each is signalled once, and is reset or destroyed only when no command refers to it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use simulated_device::{Device, Handles, Signal, Stream};
use ze_sys::*;

use crate::call::*;
use crate::context::Member;

static POOLS: Handles<Pool> = Handles::new("event-pool");
static EVENTS: Handles<Event> = Handles::new("event");

struct Pool {
    description: (ze_event_pool_flags_t, u32),
    taken: Mutex<BTreeSet<u32>>,
    member: Member,
    users: Users,
}

pub struct Event {
    signal: Signal,
    /// The device that was told to signal it, since it was last reset.
    signaller: Mutex<Option<&'static Device>>,
    /// The unfinished waits for it.
    waits: Users,
    /// Whether the host may look at it, and then sees what came before it.
    for_host: bool,
    place: (Arc<Pool>, u32),
    _in_pool: Users,
}

impl Event {
    /// The event behind a handle, for a list that is `member` of a context.
    pub fn find(handle: usize, member: &Member) -> Outcome<Arc<Self>> {
        let event = find(&EVENTS, handle)?;
        member.may_use(&event.place.0.member).map(|()| event)
    }

    pub fn signal_from(&self, stream: &Stream) -> Outcome {
        let earlier = self.signaller.lock().replace(stream.device());
        demand!(earlier.is_none(), INVALID, "the event is signalled twice with no reset between");
        stream.signal(&self.signal);
        Ok(())
    }

    pub fn hold_up(&self, stream: &Stream) -> Outcome {
        self.signaller()?;
        let (signal, wait) = (self.signal.clone(), self.waits.clone());
        stream.call(move || {
            signal.wait();
            drop(wait);
        });
        Ok(())
    }

    fn signaller(&self) -> Outcome<&'static Device> {
        self.signaller
            .lock()
            .ok_or_else(|| breach!(INVALID, "nothing is going to signal the event"))
    }

    fn await_on_host(&self, timeout: u64) -> Outcome {
        demand!(self.for_host, INVALID, "the event's pool or scope hides it from the host");
        let device = self.signaller()?;
        let reached = self.signal.wait_for(Duration::from_nanos(timeout));
        health(device)?;
        reached.then_some(()).ok_or(ZE_RESULT_NOT_READY)
    }

    fn check_unused(&self) -> Outcome {
        let working = self.signaller.lock().is_some_and(|device| device.fault().is_none());
        demand!(
            !working || self.signal.poll().is_some(),
            INVALID,
            "a command has yet to signal the event"
        );
        demand!(self.waits.are_gone(), INVALID, "a command still waits for the event");
        Ok(())
    }
}

pub extern "C" fn zeEventPoolCreate(
    context: usize,
    description: &ze_event_pool_desc_t,
    devices: u32,
    _: *const usize,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        demand!(devices == 0, INVALID, "only pools that all devices see are simulated");
        *out = POOLS.insert(Pool {
            description: (description.flags, description.count),
            taken: Mutex::default(),
            member: Member::of(context)?,
            users: Users::default(),
        });
        Ok(())
    })
}

pub extern "C" fn zeEventPoolDestroy(pool: usize) -> ze_result_t {
    release(|| destroy(&POOLS, pool, |pool| &pool.users))
}

pub extern "C" fn zeEventCreate(
    pool: usize,
    description: &ze_event_desc_t,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        let (pool, index) = (find(&POOLS, pool)?, description.index);
        let (flags, count) = pool.description;
        demand!(index < count, INVALID, "index {index} is outside a pool of {count}");
        demand!(pool.taken.lock().insert(index), INVALID, "another event has index {index}");
        *out = EVENTS.insert(Event {
            signal: Signal::default(),
            signaller: Mutex::default(),
            waits: Users::default(),
            for_host: flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE != 0
                && description.signal & ZE_EVENT_SCOPE_FLAG_HOST != 0,
            _in_pool: pool.users.clone(),
            place: (pool, index),
        });
        Ok(())
    })
}

pub extern "C" fn zeEventDestroy(event: usize) -> ze_result_t {
    release(|| {
        let event = EVENTS.remove(event).ok_or(ZE_RESULT_ERROR_INVALID_NULL_HANDLE)?;
        let (pool, index) = &event.place;
        pool.taken.lock().remove(index);
        event.check_unused()
    })
}

pub extern "C" fn zeEventHostReset(event: usize) -> ze_result_t {
    call(|| {
        let event = find(&EVENTS, event)?;
        event.check_unused()?;
        event.signal.reset();
        *event.signaller.lock() = None;
        Ok(())
    })
}

pub extern "C" fn zeEventHostSynchronize(event: usize, timeout: u64) -> ze_result_t {
    call(|| find(&EVENTS, event)?.await_on_host(timeout))
}

pub extern "C" fn zeEventQueryStatus(event: usize) -> ze_result_t {
    call(|| find(&EVENTS, event)?.await_on_host(0))
}
