//! What entry points go through, and the statuses that they can return.

use std::ffi::{c_char, c_void};

use simulated_device::calls::{self, Refusal};
use simulated_device::{Out, audit, breach, padded};

use crate::interposers::HIP;

pub type Status = u32;
pub type Outcome<T = ()> = Result<T, Status>;

pub const SUCCESS: Status = 0;
pub const ERROR: Status = 0x1000;
pub const INVALID_ARGUMENT: Status = 0x1001;
pub const INVALID_QUEUE_CREATION: Status = 0x1002;
pub const INVALID_AGENT: Status = 0x1004;
pub const INVALID_REGION: Status = 0x1005;
pub const INVALID_SIGNAL: Status = 0x1006;
pub const INVALID_QUEUE: Status = 0x1007;
pub const OUT_OF_RESOURCES: Status = 0x1008;
pub const NOT_INITIALIZED: Status = 0x100B;
pub const INCOMPATIBLE_ARGUMENTS: Status = 0x100D;
pub const INVALID_CODE_OBJECT: Status = 0x1010;
pub const INVALID_EXECUTABLE: Status = 0x1011;
pub const FROZEN_EXECUTABLE: Status = 0x1012;
pub const INVALID_SYMBOL_NAME: Status = 0x1013;

/// Runs the body of an entry point. HIP's exit handlers still need the runtime after a test has
/// shut the driver down, so beneath HIP only an injected failure stops a call.
pub fn call<F: FnOnce() -> Outcome>(body: F) -> Status {
    run(calls::name_around::<F>(), body, || ())
}

/// Like [`call`], for an entry point that ends an object. It ends even if a test fails the call,
/// since its caller can do no more about it.
pub fn release<F: Fn() -> Outcome>(body: F) -> Status {
    run(calls::name_around::<F>(), &body, || _ = body())
}

fn run(name: &'static str, body: impl FnOnce() -> Outcome, if_failed: impl FnOnce()) -> Status {
    match calls::enter(name) {
        Err(Refusal::Injected(code)) => {
            if_failed();
            code as Status
        }
        Err(_) if !HIP.is_in_use() => NOT_INITIALIZED,
        _call => body().err().unwrap_or(SUCCESS),
    }
}

/// Where a query's answer goes. Its type depends on the question.
#[repr(transparent)]
pub struct Answer(*mut c_void);

impl Answer {
    /// `T` must be the type that the header gives the attribute.
    pub fn is<T>(self, value: T) -> Outcome {
        // SAFETY: an `Answer` only comes from a caller, which has room for the attribute's type.
        unsafe { self.0.cast::<T>().write_unaligned(value) };
        Ok(())
    }

    /// Text in an array of `N` bytes, padded with NULs.
    pub fn says<const N: usize>(self, text: &str) -> Outcome {
        self.is(padded::<N>(text.as_bytes()))
    }
}

/// A caller's function that is shown each item of a list.
pub type Visitor = extern "C" fn(item: usize, data: usize) -> Status;

pub fn visit(items: impl IntoIterator<Item = usize>, visitor: Visitor, data: usize) -> Outcome {
    let stop = items.into_iter().map(|item| visitor(item, data)).find(|&status| status != SUCCESS);
    stop.map_or(Ok(()), Err)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_init() -> Status {
    call(|| {
        // HIP keeps some of each for itself. What its caller leaks is counted by the interposer.
        let own =
            ["queue", "signal", "executable", "symbol", "reader", "device-memory", "host-memory"];
        own.into_iter().filter(|_| HIP.is_in_use()).for_each(audit::overlook);
        // SAFETY: the library is never unloaded.
        unsafe { libc::atexit(crate::signal::finish_due_handlers) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_status_string(_: Status, text: Out<*const c_char>) -> Status {
    text.set(c"a status of the simulated runtime".as_ptr());
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hsa_system_get_info(attribute: u32, answer: Answer) -> Status {
    const TIMESTAMP: u32 = 2;
    const TIMESTAMP_FREQUENCY: u32 = 3;
    const SVM_SUPPORTED: u32 = 0x201;
    const SVM_ACCESSIBLE_BY_DEFAULT: u32 = 0x202;
    const VIRTUAL_MEM_API_SUPPORTED: u32 = 0x205;
    call(|| match attribute {
        TIMESTAMP => answer.is(simulated_device::now()),
        TIMESTAMP_FREQUENCY => answer.is(1_000_000_000_u64),
        SVM_SUPPORTED | VIRTUAL_MEM_API_SUPPORTED => answer.is(true),
        SVM_ACCESSIBLE_BY_DEFAULT => answer.is(false),
        _ => unknown(attribute),
    })
}

pub fn unknown(attribute: u32) -> Outcome {
    Err(breach!(INVALID_ARGUMENT, "attribute {attribute:#x} is not simulated"))
}
