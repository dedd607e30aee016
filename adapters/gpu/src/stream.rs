//! Streams and events.

use std::sync::{Arc, OnceLock};

use ur_core::{Address, Command, Failures, HostTask, OrderedCopies, Priority, Result, Transfer};

use crate::batching::Batcher;
use crate::context::Context;
use crate::handle::Owned;
use crate::host_work::{Behind, Ticket, call_in_order};
use crate::parameters::StreamParameters;
use crate::pinned::{SCRATCH_BYTES, Scratch};
use crate::reports::Reports;
use crate::spare_streams::Label;
use crate::{Driver, EventHandle, Gpu, Place, StreamHandle, maths, transfer};

/// The vendor's stream, with what is kept between its commands.
pub struct Stream<D: Driver> {
    /// Nothing but a launch may be added to it before the stream has been [entered](Self::enter).
    pub(crate) native: Owned<D, StreamHandle>,
    pub(crate) batcher: Option<Arc<Batcher<D>>>,
    pub(crate) behind: Behind,
    pub(crate) parameters: StreamParameters,
    /// `None` for a stream that only captures.
    failures: Option<Failures>,
    /// `None` for one that is the user's, or was made for one purpose.
    label: Option<Label>,
    reports: OnceLock<Reports<D>>,
    bounce: OnceLock<Scratch<D>>,
    maths: OnceLock<maths::Lease<D>>,
    pub(crate) context: Arc<Context<D>>,
}

impl<D: Driver> Stream<D> {
    pub(crate) fn new(context: &Arc<Context<D>>, priority: Priority) -> Result<Self> {
        let current = context.enter()?;
        let spare = context.spare_streams.lock().take_oldest(priority);
        let create = || {
            let number = match priority {
                Priority::Normal => 0,
                Priority::Low => D::priority_range()?.0,
                Priority::High => D::priority_range()?.1,
            };
            let native = Owned::new(current, D::create_stream(number)?);
            Result::Ok((context.spare_streams.lock().label(priority), native))
        };
        let (label, native) = spare.map_or_else(create, Ok)?;
        let mut stream = Self::wrap(context, native);
        stream.label = Some(label);
        Ok(stream)
    }

    /// It never serves again, since after a failure it may still be capturing.
    pub(crate) fn for_capture(context: &Arc<Context<D>>) -> Result<Self> {
        Ok(Self::wrap(context, Owned::new(context.enter()?, D::create_stream(0)?)))
    }

    pub(crate) fn wrap(context: &Arc<Context<D>>, native: Owned<D, StreamHandle>) -> Self {
        Self {
            native,
            batcher: None,
            behind: Behind::default(),
            parameters: StreamParameters::default(),
            failures: None,
            label: None,
            reports: OnceLock::new(),
            bounce: OnceLock::new(),
            maths: OnceLock::new(),
            context: context.clone(),
        }
    }

    pub(crate) fn report_to(&mut self, failures: Failures) {
        // The user's own calls would overtake what we held.
        if self.label.is_some() {
            self.batcher =
                Batcher::new(self.context.handle(), self.native.handle, failures.clone());
        }
        self.failures = Some(failures);
    }

    /// Makes the context current, and gives the native stream with all our launches in it.
    #[inline(always)]
    pub fn enter(&self) -> Result<StreamHandle> {
        self.native.enter().inspect(|_| self.flush())
    }

    #[inline(always)]
    pub(crate) fn flush(&self) {
        if let Some(batcher) = &self.batcher {
            batcher.flush();
        }
    }

    /// The native stream, for the user to add work to at any time.
    pub(crate) fn expose(&self) -> Result<StreamHandle> {
        self.native.enter().inspect(|_| self.batcher.iter().for_each(|it| it.stop()))
    }

    /// # Safety
    /// See [`UrAdapter::submit`](ur_core::UrAdapter::submit).
    #[inline(always)]
    pub(crate) unsafe fn submit(&self, command: &Command<'_, Gpu<D>>) -> Result {
        let native = self.native.enter()?;
        if !matches!(command, Command::Launch(_)) {
            self.flush();
        }
        // SAFETY: the caller vouches for the command's addresses and its host function.
        unsafe {
            match *command {
                Command::Launch(ref launch) => launch.function.launch(self, launch),
                Command::Transfer(Transfer::Copy { to, from, size }) => {
                    transfer::copy(self, to, from, size)
                }
                Command::Transfer(transfer) => transfer::submit(self, transfer),
                Command::Graph(graph) => D::launch_graph(native, graph.executable()),
                Command::HostTask(HostTask { function, data }) => {
                    self.call_host(move || function(data as _))
                }
            }
        }
    }

    pub(crate) fn synchronize(&self) -> Result {
        D::synchronize_stream(self.enter()?)
    }

    #[inline(always)]
    pub(crate) fn record(&self, event: &mut Event<D>) -> Result {
        D::record_event(self.enter()?, event.native.handle)?;
        event.behind = Behind::default();
        event.behind.join(&self.behind);
        Ok(())
    }

    pub(crate) fn wait(&self, event: &Event<D>) -> Result {
        self.behind.join(&event.behind);
        D::wait_event(self.enter()?, event.native.handle)
    }

    /// Where this stream's kernels print.
    pub(crate) fn reports(&self) -> Result<&Reports<D>> {
        get_or_make(&self.reports, || {
            let failures = self.failures.clone().expect("kernels that report are not captured");
            Ok(Reports { buffer: self.context.scratch.take()?, failures })
        })
    }

    /// The handles of the maths libraries that only this stream uses.
    pub(crate) fn maths(&self) -> &maths::Lease<D> {
        self.maths.get_or_init(|| self.context.maths.lease())
    }
}

impl<D: Driver> OrderedCopies for Stream<D> {
    fn is_on_host(&self, at: Address) -> Result<bool> {
        D::locate(at).map(Place::is_host)
    }

    fn bounce_buffer(&self) -> Result<(Address, usize)> {
        let buffer = get_or_make(&self.bounce, || self.context.scratch.take())?;
        Ok((buffer.at, SCRATCH_BYTES))
    }

    fn call_host(&self, work: impl FnOnce() + Send + 'static) -> Result {
        let ticket = Ticket::new();
        self.behind.add(&ticket);
        call_in_order::<D>(self.native.handle, move || {
            work();
            drop(ticket);
        })
    }

    unsafe fn copy_on_device(&self, to: Address, from: Address, size: usize) -> Result {
        // SAFETY: the caller vouches for both ranges.
        unsafe { D::copy(self.native.handle, to, from, size) }
    }
}

impl<D: Driver> Drop for Stream<D> {
    fn drop(&mut self) {
        self.batcher.iter().for_each(|batcher| batcher.stop());
        if let Some(label) = self.label.filter(|_| D::KEEPS_STREAMS) {
            self.context.spare_streams.lock().keep(label, self.native.take());
        }
    }
}

fn get_or_make<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

/// The vendor's event, with what it inherits from the stream that it was recorded in.
pub struct Event<D: Driver> {
    pub(crate) native: Owned<D, EventHandle>,
    behind: Behind,
}

impl<D: Driver> Event<D> {
    pub(crate) fn new(context: &Context<D>, timed: bool) -> Result<Self> {
        Ok(Self::wrap(Owned::new(context.enter()?, D::create_event(timed)?)))
    }

    pub(crate) fn wrap(native: Owned<D, EventHandle>) -> Self {
        Self { native, behind: Behind::default() }
    }

    pub(crate) fn synchronize(&self) -> Result {
        D::synchronize_event(self.native.enter()?)
    }

    pub(crate) fn query(&self) -> Result<bool> {
        D::query_event(self.native.enter()?)
    }
}
