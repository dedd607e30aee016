//! Primary contexts, and which one is current.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cuda_sys::{CUDA_SUCCESS, CUdevice, CUresult};
use parking_lot::Mutex;
use simulated_device::audit::{self, Live};
use simulated_device::{Device, Out, complain, memory};

use crate::call::*;
use crate::device::device;
use crate::{event, module, stream};

/// A context's handle is this plus its device's index, and outlives its release as the real one does.
const FIRST_HANDLE: usize = 0x51AD_C000_0000;

static RETAINED: Mutex<[Option<(usize, Live)>; 2]> = Mutex::new([None, None]);
static SEES_PEER: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];

thread_local! {
    static CURRENT: Cell<usize> = const { Cell::new(0) };
    static SWITCH_FAILED: Cell<bool> = const { Cell::new(false) };
}

fn device_of(context: usize) -> Outcome<&'static Device> {
    let device = Device::get(context.wrapping_sub(FIRST_HANDLE));
    device.ok_or_else(|| breach!(INVALID_CONTEXT, "{context:#x} is not a context"))
}

/// The device of the current context, dead or alive.
pub fn bound() -> Outcome<&'static Device> {
    demand!(CURRENT.get() != 0, INVALID_CONTEXT, "no context is current");
    let device = device_of(CURRENT.get())?;
    let is_live = RETAINED.lock()[device.index()].is_some();
    demand!(is_live, CONTEXT_IS_DESTROYED, "the current context has been released");
    Ok(device)
}

/// The device of the current context, which must be alive.
pub fn current() -> Outcome<&'static Device> {
    let device = bound()?;
    health(device).map(|()| device)
}

/// Demands that the current context is the one that `what` belongs to.
pub fn must_own(what: &str, owner: &Device) -> Outcome {
    let (current, owner) = (bound()?.index(), owner.index());
    demand!(
        current == owner,
        INVALID_HANDLE,
        "the {what} is device {owner}'s, but device {current}'s context is current"
    );
    Ok(())
}

/// Whether the thread has just tried to make a context current, and a test has failed that. It may
/// then still give things back.
pub fn is_excused() -> bool {
    SWITCH_FAILED.get()
}

fn note_switch(result: CUresult) -> CUresult {
    SWITCH_FAILED.set(result != CUDA_SUCCESS);
    result
}

/// Whether kernels on `device` can reach the other device's memory.
pub fn sees_peer(device: &Device) -> bool {
    SEES_PEER[device.index()].load(Relaxed)
}

#[unsafe(no_mangle)]
extern "C" fn cuDevicePrimaryCtxRetain(context: Out<usize>, ordinal: CUdevice) -> CUresult {
    call(|| {
        let device = device(ordinal)?;
        let index = device.index();
        RETAINED.lock()[index].get_or_insert_with(|| (0, Live::new(device.context_kind()))).0 += 1;
        context.set(FIRST_HANDLE + index);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuDevicePrimaryCtxRelease_v2(ordinal: CUdevice) -> CUresult {
    release(|| {
        let device = device(ordinal)?;
        let retained = &mut RETAINED.lock()[device.index()];
        match retained {
            None => return Err(breach!(INVALID_CONTEXT, "the context is not retained")),
            Some((1, _)) => {
                *retained = None;
                SEES_PEER.iter().for_each(|sees| sees.store(false, Relaxed));
                check_empty(device);
            }
            Some((count, _)) => *count -= 1,
        }
        Ok(())
    })
}

/// The real driver destroys a context's objects with it, so their handles would dangle.
fn check_empty(device: &'static Device) {
    let holds = [
        ("streams", stream::STREAMS.all().iter().any(|(_, stream)| stream.device() == device)),
        ("events", event::EVENTS.all().iter().any(|(_, event)| event.device == device)),
        ("modules", module::MODULES.all().iter().any(|(_, module)| module.device == device)),
        (
            "memory",
            memory::regions().iter().any(|region| {
                region.device == device && region.origin == memory::Origin::Allocated
            }),
        ),
    ];
    for (what, _) in holds.iter().filter(|(_, holds)| *holds && !audit::leaks_are_allowed()) {
        complain!("device {}'s context is released while it has {what}", device.index());
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxGetCurrent(context: Out<usize>) -> CUresult {
    note_switch(call(|| {
        context.set(CURRENT.get());
        Ok(())
    }))
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxSetCurrent(context: usize) -> CUresult {
    note_switch(call(|| {
        if context != 0 {
            device_of(context)?;
        }
        CURRENT.set(context);
        Ok(())
    }))
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxSynchronize() -> CUresult {
    call(|| {
        let device = current()?;
        stream::synchronize_device(device);
        health(device)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) -> CUresult {
    call(|| {
        current()?;
        least.offer(0);
        greatest.offer(-5);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxEnablePeerAccess(peer: usize, flags: u32) -> CUresult {
    call(|| {
        demand!(flags == 0, INVALID_VALUE, "the flags must be 0");
        set_peer_access(peer, true, PEER_ACCESS_ALREADY_ENABLED)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxDisablePeerAccess(peer: usize) -> CUresult {
    call(|| set_peer_access(peer, false, PEER_ACCESS_NOT_ENABLED))
}

fn set_peer_access(peer: usize, enable: bool, if_unchanged: CUresult) -> Outcome {
    let device = current()?;
    demand!(device_of(peer)? != device, INVALID_CONTEXT, "a context is not its own peer");
    let before = SEES_PEER[device.index()].swap(enable, Relaxed);
    if before == enable { Err(if_unchanged) } else { Ok(()) }
}
