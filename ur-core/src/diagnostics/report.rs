//! The end of the error path: the diagnostic block, the last result and the abort.

use std::backtrace::Backtrace;
use std::cell::Cell;
use std::fmt::{Display, Write as _};
use std::io::Write as _;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use ur_sys::*;

use super::log::{Log, VERBATIM};
use super::{Error, LastResult, Result};

/// The name of this library in its diagnostics.
static NAME: OnceLock<&str> = OnceLock::new();
static HAS_REPORTED_LOSS: AtomicBool = AtomicBool::new(false);

/// Names this library (`CUDA`, `LOADER`) and starts its log. Only the first call counts.
pub fn start(name: &'static str) {
    NAME.get_or_init(|| {
        Log::from_environment(name).install();
        name
    });
}

/// Runs the body of the entry point `call`, and reports its failure. A panic is one too.
#[inline]
pub fn guard(call: &'static str, body: impl FnOnce() -> Result) -> ur_result_t {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => UR_RESULT_SUCCESS,
        Ok(Err(error)) => error.report_for(call),
        Err(panic) => Error::from_panic(&*panic).report_for(call),
    }
}

impl Error {
    /// The error for a caught panic.
    #[cold]
    #[track_caller]
    pub fn from_panic(panic: &(dyn std::any::Any + Send)) -> Self {
        let text = panic.downcast_ref::<&str>().copied();
        let text = text.or(panic.downcast_ref::<String>().map(String::as_str)).unwrap_or("no text");
        Self::new(UR_RESULT_ERROR_ADAPTER_SPECIFIC, format!("Urus panicked: {text}"))
            .advise("this is a bug in Urus; RUST_BACKTRACE=1 shows where")
    }

    /// Runs work that has no caller to return to. A panic is reported as the failure of `what`.
    pub fn catch<T>(what: &str, work: impl FnOnce() -> T) -> Option<T> {
        let report = |panic: Box<_>| _ = Self::from_panic(&*panic).report_for(what);
        catch_unwind(AssertUnwindSafe(work)).map_err(report).ok()
    }

    /// Reports the failure of a clean-up, which has no caller to return it to. A driver that has
    /// shut down has cleaned up already, so that is no failure. After a device is lost, all
    /// clean-ups fail, and would only bury the first cause.
    #[cold]
    pub fn report(self) {
        let is_old_news = self.result() == UR_RESULT_ERROR_DEVICE_LOST
            && HAS_REPORTED_LOSS.load(Ordering::Relaxed);
        if !self.is_shutdown() && !is_old_news {
            self.report_for("(releasing a resource)");
        }
    }

    /// Reports this as the failure of the UR function `call`, and gives its result.
    #[cold]
    pub fn report_for(self, call: &str) -> ur_result_t {
        let result = self.0.result;
        if self.0.is_probe {
            tracing::debug!("{call} gives {result:?}: {self}");
            return result;
        }
        HAS_REPORTED_LOSS.fetch_or(result == UR_RESULT_ERROR_DEVICE_LOST, Ordering::Relaxed);
        let name = NAME.get().copied().unwrap_or("RUNTIME");
        let block = self.block(name, call);
        let native_code = self.0.native.as_ref().map_or(0, |native| native.value as i32);
        LastResult::set(result, native_code, &block);
        log_unless_nested(&block);
        if self.0.native.as_ref().is_some_and(|native| native.is_assertion) {
            super::sycl::abort_for_assertion(&self);
        }
        if let Some(variable) = abort_variable(name) {
            let backtrace = Backtrace::force_capture();
            let _ =
                writeln!(std::io::stderr(), "Aborting, as {variable} asks: {self}\n{backtrace}");
            std::process::abort();
        }
        result
    }

    /// The diagnostic. Its first labels are upstream's, which is what people search for.
    fn block(&self, name: &str, call: &str) -> String {
        let failure = &self.0;
        let mut block = format!("UR {name} ERROR:");
        let mut line = |label: &str, value: &dyn Display| {
            let _ = write!(block, "\n\t{:17}{}", format!("{label}:"), as_text(&value.to_string()));
        };
        let result = format!("{:?}", failure.result);
        let (value, value_name, function) = match &failure.native {
            Some(native) => (native.value, native.name.as_str(), native.function),
            None => (failure.result.0.into(), result.as_str(), call),
        };
        match value {
            0..0x10000 => line("Value", &value),
            _ => line("Value", &format!("{value} ({:#x})", value as u32)),
        }
        line("Name", &value_name);
        line("Description", &failure.description);
        line("Function", &function);
        line(
            "Source Location",
            &format!("{}:{}", failure.location.file(), failure.location.line()),
        );
        line("UR Call", &call);
        line("UR Result", &result);
        // A long one, such as a compiler's log, goes last: the last result may have to cut it.
        let (long, short): (Vec<_>, Vec<_>) =
            failure.details.iter().partition(|(_, value)| value.contains('\n'));
        short.iter().for_each(|(label, value)| line(label, value));
        failure.advice.iter().for_each(|advice| line("Try", advice));
        long.iter().for_each(|(label, value)| line(label, value));
        block
    }
}

/// Keeps users' text from posing as lines of the block, or as commands to a terminal.
pub(super) fn as_text(value: &str) -> String {
    let escape = |c: char| match c {
        '\t' => c.to_string(),
        _ if c.is_control() => c.escape_default().to_string(),
        _ => c.to_string(),
    };
    let lines = value.trim_end().lines().map(|line| line.chars().map(escape).collect::<String>());
    lines.collect::<Vec<_>>().join(&format!("\n\t{:17}", ""))
}

/// A logger callback whose own UR call fails would otherwise be called without end.
fn log_unless_nested(block: &str) {
    thread_local!(static LOGGING: Cell<bool> = const { Cell::new(false) });
    if !LOGGING.replace(true) {
        tracing::error!(target: VERBATIM, "{block}");
        LOGGING.set(false);
    }
}

fn abort_variable(name: &str) -> Option<String> {
    let mut variables = vec![format!("UR_{name}_ABORT"), "UR_ABORT".to_owned()];
    if matches!(name, "CUDA" | "HIP") {
        variables.push(format!("PI_{name}_ABORT"));
    } else if name == "NATIVE_CPU" {
        variables.push("UR_HOST_ABORT".to_owned());
    }
    variables.into_iter().find(|variable| c_api::env::is_set(variable))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_cannot_forge_a_line() {
        let error = Error::new(UR_RESULT_ERROR_INVALID_KERNEL_NAME, "no such kernel")
            .with("Kernel", "a\nUR CUDA ERROR:\u{1b}[2J\0");
        let block = error.block("CUDA", "urKernelCreate");
        assert_eq!(block.lines().filter(|line| !line.starts_with('\t')).count(), 1);
        assert!(block.ends_with(r"UR CUDA ERROR:\u{1b}[2J\u{0}"), "{block}");
    }

    #[test]
    fn a_probe_leaves_the_last_result_and_a_panic_sets_it() {
        let probe = guard("urProbe", || Err(Error::unsupported("images")));
        assert_eq!(probe, UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
        assert_eq!(LastResult::get().result, UR_RESULT_SUCCESS);
        assert_eq!(guard("urBug", || panic!("oops")), UR_RESULT_ERROR_ADAPTER_SPECIFIC);
        assert_eq!(LastResult::get().result, UR_RESULT_ERROR_ADAPTER_SPECIFIC);
    }
}
