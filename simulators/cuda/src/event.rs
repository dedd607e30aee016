//! Events.

use std::sync::Arc;

use cuda_sys::{CU_EVENT_DISABLE_TIMING, CU_EVENT_INTERPROCESS, CUresult};
use parking_lot::Mutex;
use simulated_device::{Device, Handles, Out, Signal};

use crate::call::*;
use crate::capture::{self, Tail};
use crate::context;
use crate::shared_event::{Counts, Handle};
use crate::stream::Stream;

pub static EVENTS: Handles<Event> = Handles::new("event");

pub struct Event {
    pub device: &'static Device,
    is_timed: bool,
    last_record: Mutex<Option<Record>>,
    /// If other processes may record it too, this stands in for `last_record`.
    shared: Option<Arc<Counts>>,
}

#[derive(Clone)]
enum Record {
    Work(Signal),
    Captured(Tail),
}

impl Event {
    fn add(is_timed: bool, shared: Option<Counts>) -> Outcome<usize> {
        let (device, shared) = (context::current()?, shared.map(Arc::new));
        Ok(EVENTS.insert(Self { device, is_timed, last_record: Mutex::default(), shared }))
    }

    fn get(handle: usize) -> Outcome<Arc<Self>> {
        EVENTS.get(handle).ok_or(INVALID_HANDLE)
    }

    /// What the host can wait for. An event that was never recorded stands for no work.
    fn signal(&self) -> Outcome<Option<Signal>> {
        match self.last_record.lock().clone() {
            None => Ok(None),
            Some(Record::Work(signal)) => Ok(Some(signal)),
            Some(Record::Captured(_)) => Err(breach!(CAPTURED_EVENT, "the event was captured")),
        }
    }

    fn time(&self) -> Outcome<u64> {
        demand!(self.is_timed, INVALID_HANDLE, "the event was made without timing");
        let signal = self.signal()?;
        let signal = signal.ok_or_else(|| breach!(INVALID_HANDLE, "the event is not recorded"))?;
        signal.poll().ok_or(NOT_READY)
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuEventCreate(event: Out<usize>, flags: u32) -> CUresult {
    call(|| {
        let is_timed = flags & CU_EVENT_DISABLE_TIMING == 0;
        let is_shared = flags & CU_EVENT_INTERPROCESS != 0;
        demand!(flags < 8 && !(is_shared && is_timed), INVALID_VALUE, "the flags are {flags:#x}");
        Event::add(is_timed, is_shared.then(Counts::new).transpose()?).map(|it| event.set(it))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuIpcGetEventHandle(handle: Out<Handle>, event: usize) -> CUresult {
    call(|| {
        let counts = Event::get(event)?.shared.clone();
        let counts = counts.ok_or_else(|| breach!(INVALID_HANDLE, "the event is not shared"));
        counts.map(|it| handle.set(it.handle()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuIpcOpenEventHandle(event: Out<usize>, handle: Handle) -> CUresult {
    call(|| Event::add(false, Some(Counts::open(&handle)?)).map(|it| event.set(it)))
}

#[unsafe(no_mangle)]
extern "C" fn cuEventDestroy_v2(event: usize) -> CUresult {
    release(|| health(EVENTS.remove(event).ok_or(INVALID_HANDLE)?.device))
}

#[unsafe(no_mangle)]
extern "C" fn cuEventRecord(event: usize, stream: usize) -> CUresult {
    call(|| {
        let (event, stream) = (Event::get(event)?, Stream::for_work(stream)?);
        context::must_own("event", event.device)?;
        if let Some(counts) = event.shared.clone() {
            let number = counts.record();
            stream.queue.call(move || counts.reach(number));
            // Another process cannot end the delay of this one's work.
            stream.queue.poll();
            return Ok(());
        }
        let tail = stream.capture.lock().clone();
        let record = tail.map_or_else(|| Record::Work(stream.queue.mark()), Record::Captured);
        *event.last_record.lock() = Some(record);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamWaitEvent(stream: usize, event: usize, flags: u32) -> CUresult {
    call(|| {
        demand!(flags == 0, NOT_SUPPORTED, "external waits are not simulated");
        let stream = Stream::for_work(stream)?;
        let event = Event::get(event)?;
        if let Some(counts) = event.shared.clone() {
            let number = counts.newest();
            stream.queue.call(move || counts.wait(number));
        }
        let record = event.last_record.lock().clone();
        match record {
            None => {}
            Some(Record::Captured(tail)) => capture::join(&stream, tail)?,
            Some(Record::Work(signal)) => {
                demand!(
                    !stream.is_capturing(),
                    STREAM_CAPTURE_ISOLATION,
                    "a capturing stream waits for work outside its capture"
                );
                stream.queue.wait(&signal);
            }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventQuery(event: usize) -> CUresult {
    call(|| {
        let event = Event::get(event)?;
        let is_done = event.signal()?.is_none_or(|signal| signal.poll().is_some())
            && event.shared.as_ref().is_none_or(|it| it.has_reached(it.newest()));
        health(event.device)?;
        if is_done { Ok(()) } else { Err(NOT_READY) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventSynchronize(event: usize) -> CUresult {
    call(|| {
        let event = Event::get(event)?;
        event.signal()?.inspect(Signal::wait);
        event.shared.as_ref().inspect(|it| it.wait(it.newest()));
        health(event.device)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventElapsedTime(milliseconds: Out<f32>, from: usize, to: usize) -> CUresult {
    call(|| {
        let (from, to) = (Event::get(from)?, Event::get(to)?);
        demand!(from.device == to.device, INVALID_HANDLE, "the events are of two contexts");
        health(from.device)?;
        milliseconds.set(((to.time()? as f64 - from.time()? as f64) / 1e6) as f32);
        Ok(())
    })
}
