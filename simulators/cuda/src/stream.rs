//! Streams, which run work or capture it.

use std::ffi::c_void;
use std::sync::{Arc, OnceLock};

use cuda_sys::{CU_STREAM_NON_BLOCKING, CUhostFn, CUresult};
use parking_lot::Mutex;
use simulated_device::{Device, Handles, Out};

use crate::call::*;
use crate::capture::Tail;
use crate::context;

pub static STREAMS: Handles<Stream> = Handles::new("stream");

pub struct Stream {
    pub queue: simulated_device::Stream,
    /// Where its next work goes, while it captures.
    pub capture: Mutex<Option<Tail>>,
    /// Whether it and the default stream wait for each other.
    is_blocking: bool,
}

/// `CU_STREAM_PER_THREAD`. The two handles below it name the default stream.
const PER_THREAD: usize = 2;

/// Each device's default stream, from its first use.
static DEFAULT: [OnceLock<Arc<Stream>>; 2] = [const { OnceLock::new() }; 2];

/// What a stream can run. A graph runs it many times.
#[derive(Clone)]
pub enum Work {
    Device(Arc<dyn Fn() + Send + Sync>),
    Host(Arc<dyn Fn() + Send + Sync>),
}

impl Stream {
    fn new(device: &'static Device, is_blocking: bool) -> Self {
        Self {
            queue: simulated_device::Stream::new(device),
            capture: Mutex::default(),
            is_blocking,
        }
    }

    pub fn get(handle: usize) -> Outcome<Arc<Self>> {
        demand!(
            handle != PER_THREAD,
            NOT_SUPPORTED,
            "a default stream for each thread is not simulated"
        );
        if handle > PER_THREAD {
            return STREAMS.get(handle).ok_or(INVALID_HANDLE);
        }
        let device = context::bound()?;
        Ok(DEFAULT[device.index()].get_or_init(|| Self::new(device, false).into()).clone())
    }

    /// A stream that is about to be given work, for which its context must be current.
    pub fn for_work(handle: usize) -> Outcome<Arc<Self>> {
        let stream = Self::get(handle)?;
        let device = stream.device();
        context::must_own("stream", device)?;
        let follow = |other: &Self| stream.queue.wait(&other.queue.mark());
        if handle < PER_THREAD {
            let others = STREAMS.all().into_iter().map(|(_, other)| other);
            others.filter(|it| it.is_blocking && it.device() == device).for_each(|it| follow(&it));
        } else if let Some(default) = DEFAULT[device.index()].get().filter(|_| stream.is_blocking) {
            follow(default);
        }
        health(device).map(|()| stream)
    }

    pub fn device(&self) -> &'static Device {
        self.queue.device()
    }

    pub fn is_capturing(&self) -> bool {
        self.capture.lock().is_some()
    }

    pub fn submit(&self, work: Work) {
        if let Some(tail) = &mut *self.capture.lock() {
            return tail.append(work);
        }
        let device = self.device();
        match work {
            Work::Device(work) => self.queue.run(move || work()),
            // As `cuda.h` says, a host function is not called once its context has failed.
            Work::Host(function) => self.queue.call(move || {
                if device.fault().is_none() {
                    IN_HOST_FUNCTION.set(true);
                    function();
                    IN_HOST_FUNCTION.set(false);
                }
            }),
        }
    }

    pub fn synchronize(&self) -> Outcome {
        demand!(!self.is_capturing(), STREAM_CAPTURE_UNSUPPORTED, "the stream is capturing");
        self.queue.synchronize();
        health(self.device())
    }
}

/// Waits for all of a device's work, as freeing memory and unloading a module do.
pub fn synchronize_device(device: &Device) {
    let streams = STREAMS.all().into_iter().filter(|(_, stream)| stream.device() == device);
    streams.for_each(|(_, stream)| stream.queue.synchronize());
    DEFAULT[device.index()].get().inspect(|stream| stream.queue.synchronize());
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamCreateWithPriority(stream: Out<usize>, flags: u32, _: i32) -> CUresult {
    call(|| {
        demand!(flags <= CU_STREAM_NON_BLOCKING, INVALID_VALUE, "the flags are {flags:#x}");
        stream.set(STREAMS.insert(Stream::new(context::current()?, flags == 0)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamDestroy_v2(stream: usize) -> CUresult {
    release(|| health(STREAMS.remove(stream).ok_or(INVALID_HANDLE)?.device()))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamSynchronize(stream: usize) -> CUresult {
    call(|| Stream::get(stream)?.synchronize())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuLaunchHostFunc(stream: usize, function: CUhostFn, data: usize) -> CUresult {
    call(|| {
        let function = function.ok_or_else(|| breach!(INVALID_VALUE, "the function is null"))?;
        // SAFETY: the caller vouches that its function takes this data.
        let work = move || unsafe { function(data as *mut c_void) };
        Stream::for_work(stream).map(|stream| stream.submit(Work::Host(Arc::new(work))))
    })
}
