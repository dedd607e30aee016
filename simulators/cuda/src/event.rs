//! Events.

use std::sync::Arc;

use cuda_sys::{CU_EVENT_DISABLE_TIMING, CUresult};
use parking_lot::Mutex;
use simulated_device::{Device, Handles, Out, Signal};

use crate::call::*;
use crate::capture::{self, Tail};
use crate::context;
use crate::stream::Stream;

pub static EVENTS: Handles<Event> = Handles::new("event");

pub struct Event {
    pub device: &'static Device,
    is_timed: bool,
    last_record: Mutex<Option<Record>>,
}

#[derive(Clone)]
enum Record {
    Work(Signal),
    Captured(Tail),
}

impl Event {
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
        demand!(flags < 4, INVALID_VALUE, "the flags are {flags:#x}");
        let (device, is_timed) = (context::current()?, flags & CU_EVENT_DISABLE_TIMING == 0);
        event.set(EVENTS.insert(Event { device, is_timed, last_record: Mutex::default() }));
        Ok(())
    })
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
        let record = Event::get(event)?.last_record.lock().clone();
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
        let is_done = event.signal()?.is_none_or(|signal| signal.poll().is_some());
        health(event.device)?;
        if is_done { Ok(()) } else { Err(NOT_READY) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventSynchronize(event: usize) -> CUresult {
    call(|| {
        let event = Event::get(event)?;
        event.signal()?.inspect(Signal::wait);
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
