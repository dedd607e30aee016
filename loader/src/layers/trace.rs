//! `UR_LAYER_TRACING`: one line for each call, when it returns.

use std::ffi::{CStr, c_void};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use ur_core::diagnostics::Log;
use ur_sys::role::Content;
use ur_sys::*;

use super::call::{Argument, Call, Value};
use crate::last_result::observe;

static LOG: LazyLock<Log> = LazyLock::new(|| Log::from_environment("TRACING"));
static CODE_LOCATION: Mutex<Option<CodeLocation>> = Mutex::new(None);

/// The client's way to say which line of its user's program a call is made for.
#[derive(Clone, Copy)]
pub struct CodeLocation {
    callback: unsafe extern "C" fn(*mut c_void) -> ur_code_location_t,
    data: usize,
}

impl CodeLocation {
    /// # Safety
    /// `callback` accepts `data` on any thread until the loader is torn down.
    pub unsafe fn new(
        callback: unsafe extern "C" fn(*mut c_void) -> ur_code_location_t,
        data: *mut c_void,
    ) -> Self {
        Self { callback, data: data as usize }
    }

    fn current(self) -> Option<String> {
        // SAFETY: `new`'s caller vouched for the callback, whose strings are null or terminated.
        unsafe {
            let location = (self.callback)(self.data as *mut c_void);
            let file = CStr::from_ptr(location.sourceFile.as_ref()?).to_string_lossy();
            let line = location.lineNumber;
            (!file.is_empty()).then(|| format!(" for {}:{line}", file.escape_debug()))
        }
    }
}

pub fn locate_with(code_location: Option<CodeLocation>) {
    *CODE_LOCATION.lock() = code_location;
}

pub fn around(call: &Call, proceed: impl FnOnce() -> ur_result_t) -> ur_result_t {
    let start = Instant::now();
    let result = proceed();
    let time = start.elapsed();
    observe(call.name(), || print(call, result, time));
    result
}

fn print(call: &Call, result: ur_result_t, time: Duration) {
    // Turning the layer on is the request to print, so only `level:quiet` stops it.
    if !LOG.is_enabled(tracing::Level::ERROR) {
        return;
    }
    let show = |argument: Argument| {
        format!("{}={}", argument.name, show(call, &argument, result == UR_RESULT_SUCCESS))
    };
    let arguments = call.arguments().map(show).collect::<Vec<_>>().join(", ");
    let code_location = *CODE_LOCATION.lock();
    let location = code_location.and_then(CodeLocation::current).unwrap_or_default();
    let thread = c_api::thread::id();
    let (id, name, time) = (call.signature.id.0, call.name(), time.as_secs_f64() * 1e6);
    LOG.write_verbatim(&format!(
        "[{thread}] #{id} {name}({arguments}) -> {result:?} in {time:.1} us{location}"
    ));
}

fn show(call: &Call, argument: &Argument, has_succeeded: bool) -> String {
    let is_bits = matches!(argument.role.content, Content::Flags { .. } | Content::Native);
    match argument.value {
        Value::Number(bits) if is_bits => format!("{bits:#x}"),
        Value::Number(number) => number.to_string(),
        Value::Bool(truth) => truth.to_string(),
        Value::Enumerator(value, name) => name.map_or(value.to_string(), str::to_owned),
        Value::Triple(triple) => format!("{triple:?}"),
        Value::Address(0) => "null".to_owned(),
        Value::Address(address) => {
            let made = || has_succeeded.then(|| written(call, argument)).flatten();
            let made = || made().map(|value| format!("{address:#x} => {value}"));
            given(call, argument).or_else(made).unwrap_or(format!("{address:#x}"))
        }
    }
}

/// What an input points to, where that says more than its address.
fn given(call: &Call, argument: &Argument) -> Option<String> {
    let text = || call.text(argument).map(|text| format!("{text:?}"));
    let dimensions = || call.dimensions(argument).map(|sizes| format!("{sizes:?}"));
    let handles = || list(&call.handles_given(argument)).filter(|_| !argument.is_handle());
    text().or_else(dimensions).or_else(handles)
}

/// What the call wrote to an output: handles, an address, or the answer to a query of one word.
fn written(call: &Call, argument: &Argument) -> Option<String> {
    let answer = call.short_answer(argument).map(|word| format!("{word:#x}"));
    answer.or_else(|| list(&call.handles_made(argument)))
}

fn list(handles: &[usize]) -> Option<String> {
    let shown: Vec<_> = handles.iter().map(|handle| format!("{handle:#x}")).collect();
    (!shown.is_empty()).then(|| format!("[{}]", shown.join(", ")))
}

#[cfg(test)]
mod tests {
    use ur_core::diagnostics::LastResult;

    use super::*;

    #[test]
    fn a_panic_in_printing_is_reported_and_leaves_the_calls_result() {
        // SAFETY: it holds no pointer. Its missing value stands for a bug in the layer.
        let call = unsafe { Call::new(signatures::urQueueFinish, &[]) };
        assert_eq!(around(&call, || UR_RESULT_SUCCESS), UR_RESULT_SUCCESS);
        assert_eq!(LastResult::get().result, UR_RESULT_ERROR_ADAPTER_SPECIFIC);
    }
}
