//! Tells a caller's handlers what has killed a device.

use parking_lot::Mutex;
use simulated_device::{Device, Fault, complain};

use crate::agent::CPU;
use crate::call::*;
use crate::interposers::HIP;

pub type OnQueueError = extern "C" fn(Status, queue: usize, data: usize);
type OnEvent = extern "C" fn(&Event, data: usize) -> Status;

const PAGE_NOT_PRESENT: u32 = 1;

/// An `hsa_amd_event_t` of a memory fault.
#[repr(C)]
struct Event {
    kind: u32,
    agent: usize,
    address: usize,
    reasons: u32,
}

struct Handlers {
    on_event: Vec<(OnEvent, usize)>,
    on_queue_error: [Option<(OnQueueError, usize)>; 2],
    is_announced: [bool; 2],
}

static HANDLERS: Mutex<Handlers> = Mutex::new(Handlers {
    on_event: Vec::new(),
    on_queue_error: [None; 2],
    is_announced: [false; 2],
});

pub fn watch_queue(device: &Device, handler: Option<OnQueueError>, data: usize) {
    HANDLERS.lock().on_queue_error[device.index()] = handler.map(|handler| (handler, data));
}

/// Calls the handlers once, if the device is dead. Beneath HIP, the interposer reports it instead.
pub fn announce(device: &Device) {
    let Some(fault) = device.fault().filter(|_| !HIP.is_in_use()) else { return };
    let (mut handlers, index) = (HANDLERS.lock(), device.index());
    if std::mem::replace(&mut handlers.is_announced[index], true) {
        return;
    }
    let is_handled = match fault {
        Fault::IllegalAddress(address) => {
            let event =
                Event { kind: 0, agent: CPU + 1 + index, address, reasons: PAGE_NOT_PRESENT };
            handlers.on_event.iter().any(|(handler, data)| handler(&event, *data) == SUCCESS)
        }
        Fault::Injected(code) => {
            let tell = |(handler, data): (OnQueueError, _)| handler(code as Status, 0, data);
            handlers.on_queue_error[index].map(tell).is_some()
        }
    };
    if !is_handled {
        complain!("nothing handles {fault:?}, so the runtime would abort");
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_register_system_event_handler(handler: OnEvent, data: usize) -> Status {
    call(|| {
        HANDLERS.lock().on_event.push((handler, data));
        Ok(())
    })
}
