//! Events that are signalled again and again: the user's own, which another process may share, and
//! those of a command buffer's commands.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};

use ur_sys::*;

use super::event::State;
use super::{ContextDevice, Event, Handle, Order, Queue, Shared, Span};
use crate::runtime::sync::Mutex;
use crate::runtime::{DriverContext, Fence};
use crate::{Error, Native, Result, UrAdapter, require};

/// The handles of the user's reusable events. A call that signals one takes it where others only
/// write their new event, so what it finds there may be any number.
static HANDLES: parking_lot::Mutex<BTreeSet<usize>> = parking_lot::Mutex::new(BTreeSet::new());
/// Our shared events, by their IPC handles. Drivers do not open a process's own.
static EXPORTED: parking_lot::Mutex<BTreeMap<Vec<u8>, Weak<dyn Any + Send + Sync>>> =
    parking_lot::Mutex::new(BTreeMap::new());

pub(super) struct Reusable<A: UrAdapter> {
    signals: Arc<Signals<A>>,
    is_imported: bool,
    /// Its entry in [`HANDLES`], once the user has it.
    handle: std::sync::OnceLock<usize>,
}

/// What all handles of one event in this process have in common.
struct Signals<A: UrAdapter> {
    latest: Mutex<Arc<Span<A>>>,
    is_timed: bool,
    shared: Option<SharedEvent<A>>,
}

/// The driver's event, which any of the processes may record.
struct SharedEvent<A: UrAdapter> {
    native: A::Event,
    ipc_handle: Vec<u8>,
    driver: Arc<DriverContext<A>>,
}

impl<A: UrAdapter> SharedEvent<A> {
    /// The same event, for one wait or one record.
    fn borrow(&self) -> Result<A::Event> {
        // SAFETY: it is an event of this context. Drivers let it go while waits for it are queued.
        self.driver.call(|context| unsafe {
            A::adopt_event(context, A::native_handle(Native::Event(&self.native))?, false)
        })
    }
}

impl<A: UrAdapter> Reusable<A> {
    /// What it stands for now. Once our own last signal has been reached, a shared event stands
    /// for the driver's, which another process may have recorded since.
    pub fn latest(&self) -> Result<Arc<Span<A>>> {
        let ours = self.signals.latest.lock().clone();
        match &self.signals.shared {
            Some(shared) if ours.end.is_reached()? => {
                Ok(Arc::new(Span::at(Fence::adopt(shared.driver.clone(), shared.borrow()?))))
            }
            _ => Ok(ours),
        }
    }
}

impl<A: UrAdapter> Drop for Reusable<A> {
    fn drop(&mut self) {
        self.handle.get().map(|handle| HANDLES.lock().remove(handle));
    }
}

impl<A: UrAdapter> Event<A> {
    /// One that is complete until it is first signalled.
    pub(super) fn reusable(
        device: &ContextDevice<A>,
        command: ur_command_t,
        is_timed: bool,
    ) -> Result<Shared<Self>> {
        Ok(Self::over_signals(device, command, Signals::new(device, is_timed, None)?, false))
    }

    pub fn create_reusable(
        device: &ContextDevice<A>,
        flags: ur_exp_event_flags_t,
    ) -> Result<Shared<Self>> {
        let is_timed = flags & UR_EXP_EVENT_FLAG_ENABLE_PROFILING != 0;
        let shared = (flags & UR_EXP_EVENT_FLAG_IPC_EXP != 0).then(|| {
            device.require_extra(|has| has.shared_events, "IPC events")?;
            require!(!is_timed, UR_RESULT_ERROR_INVALID_VALUE, "an IPC event cannot be profiled");
            device.opened().driver.call(A::create_shared_event)
        });
        let signals = Signals::new(device, is_timed, shared.transpose()?)?;
        if let Some(shared) = &signals.shared {
            let mut exported = EXPORTED.lock();
            exported.retain(|_, it| it.strong_count() > 0);
            exported.insert(shared.ipc_handle.clone(), Arc::downgrade(&signals) as _);
        }
        Ok(Self::for_user(device, signals, false))
    }

    pub fn open_shared(device: &ContextDevice<A>, ipc_handle: &[u8]) -> Result<Shared<Self>> {
        device.require_extra(|has| has.shared_events, "IPC events")?;
        let ours = EXPORTED.lock().get(ipc_handle).and_then(Weak::upgrade);
        let open = || {
            let native = device.opened().driver.call(|it| A::open_shared_event(it, ipc_handle))?;
            Signals::new(device, false, Some((native, ipc_handle.to_vec())))
        };
        let signals = ours.and_then(|it| it.downcast().ok()).map_or_else(open, Ok)?;
        Ok(Self::for_user(device, signals, true))
    }

    fn for_user(
        device: &ContextDevice<A>,
        signals: Arc<Signals<A>>,
        is_imported: bool,
    ) -> Shared<Self> {
        const KIND: ur_command_t = UR_COMMAND_EVENTS_WAIT_WITH_BARRIER;
        let event = Self::over_signals(device, KIND, signals, is_imported);
        if let State::Reusable(reusable) = &event.state {
            HANDLES.lock().insert(*reusable.handle.get_or_init(|| event.raw().addr()));
        }
        event
    }

    fn over_signals(
        device: &ContextDevice<A>,
        command: ur_command_t,
        signals: Arc<Signals<A>>,
        is_imported: bool,
    ) -> Shared<Self> {
        let reusable = Reusable { signals, is_imported, handle: Default::default() };
        Handle::new(Self::on_device(device.clone(), command, State::Reusable(reusable)))
    }

    /// Whether a number is the handle of a reusable event of the user's.
    pub fn is_reusable(handle: usize) -> bool {
        HANDLES.lock().contains(&handle)
    }

    /// The bytes by which another process opens it.
    pub fn ipc_handle(&self) -> Result<Vec<u8>> {
        self.device().require_extra(|has| has.shared_events, "IPC events")?;
        match &self.state {
            State::Reusable(Reusable { signals, is_imported: false, .. })
                if let Some(shared) = &signals.shared =>
            {
                Ok(shared.ipc_handle.clone())
            }
            _ => Err(Error::new(
                UR_RESULT_ERROR_INVALID_EVENT,
                "the event was not created here with UR_EXP_EVENT_FLAG_IPC_EXP",
            )),
        }
    }

    fn signals(&self) -> &Signals<A> {
        let State::Reusable(reusable) = &self.state else { unreachable!("it is not reusable") };
        &reusable.signals
    }

    /// Whether the commands that signal it must be timed.
    pub(super) fn is_timed(&self) -> bool {
        self.signals().is_timed
    }

    /// Makes a reusable event stand for a command, whose end has been recorded.
    pub(super) fn signal(&self, span: Span<A>) {
        let _earlier = std::mem::replace(&mut *self.signals().latest.lock(), Arc::new(span));
    }
}

impl<A: UrAdapter> Signals<A> {
    fn new(
        device: &ContextDevice<A>,
        is_timed: bool,
        shared: Option<(A::Event, Vec<u8>)>,
    ) -> Result<Arc<Self>> {
        let opened = device.opened();
        let latest = Mutex::new(Arc::new(Span::at(opened.run_now(|_| Ok(()))?)));
        let driver = opened.driver.clone();
        let shared = shared.map(|(native, ipc_handle)| SharedEvent { native, ipc_handle, driver });
        Ok(Arc::new(Self { latest, is_timed, shared }))
    }
}

impl<A: UrAdapter> Handle<Queue<A>> {
    /// Adds a barrier that signals a reusable event.
    pub fn signal(&self, event: &Event<A>, order: Order<'_, A>) -> Result {
        self.refuse_in_capture(&order, "signalling a reusable event")?;
        let (device, Signals { is_timed, shared, .. }) = (event.device(), event.signals());
        self.device.require_context(&device.context, "event")?;
        require!(
            device.index == self.device.index || !is_timed && shared.is_none(),
            UR_RESULT_ERROR_INVALID_DEVICE,
            "a profiled or IPC event is signalled on its own device, {device}"
        );
        let order = Order { wants_fence: true, is_timed: *is_timed, ..order };
        let span = self.add_barrier(&order)?.expect("its fence is wanted");
        if let Some(shared) = shared {
            let mut stream = self.first_stream.lock();
            stream.wait_for(&span.end)?;
            stream.record_for_user(&mut shared.borrow()?)?;
        }
        event.signal(span);
        Ok(())
    }
}
