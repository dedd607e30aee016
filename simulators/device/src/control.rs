//! Commands that steer the device, from `URUS_SIM` (separated by `;`) or [`urus_sim_control`].
//! `docs/test-drivers.md` lists them.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char};
use std::ptr;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::calls::{self, Rule};
use crate::{Device, Fault, audit, complain, device, stream, sweep};

/// The variable that holds commands to run before the first call.
const VARIABLE: &str = "URUS_SIM";

/// Runs one command, and returns its reply, which lasts until the thread's next command. A bad
/// command draws a complaint.
///
/// # Safety
/// `command` must be a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urus_sim_control(command: *const c_char) -> *const c_char {
    thread_local! {
        // With no destructor, it is still there inside `atexit`.
        static REPLY: Cell<*mut c_char> = const { Cell::new(ptr::null_mut()) };
    }
    calls::start();
    // SAFETY: the caller passes a C string.
    let command = unsafe { CStr::from_ptr(command) }.to_string_lossy();
    let last = REPLY.replace(CString::new(obey(&command)).unwrap_or_default().into_raw());
    // SAFETY: the last reply came from `into_raw` above, and its time is over.
    drop((!last.is_null()).then(|| unsafe { CString::from_raw(last) }));
    REPLY.get()
}

pub(crate) fn obey_variable() {
    for command in c_api::env::text(VARIABLE).unwrap_or_default().split(';') {
        obey(command);
    }
}

fn obey(command: &str) -> String {
    let words: Vec<_> = command.split_whitespace().collect();
    let reply = answer(&words).map_or_else(|| act(&words), Ok);
    reply.unwrap_or_else(|error| {
        complain!("cannot obey `{}`: {error}", command.trim());
        String::new()
    })
}

fn answer(words: &[&str]) -> Option<String> {
    let count = match *words {
        ["live"] => return Some(audit::live()),
        ["last", kind] => return Some(audit::last(kind)),
        ["live", kind] => audit::tally(kind).live,
        ["peak", kind] => audit::tally(kind).peak,
        ["made", kind] => audit::tally(kind).made,
        ["calls", name] => calls::count(name),
        ["complaints"] => audit::complaints(),
        ["heal"] => calls::clear_rules(),
        _ => return None,
    };
    Some(count.to_string())
}

fn act(words: &[&str]) -> Result<String> {
    let time = |text: &str| text.parse().map(Duration::from_millis);
    let device = |text: &str| Device::get(text.parse()?).context("there is no such device");
    match *words {
        [] => {}
        ["devices", count] => device::show(count.parse()?)?,
        ["memory", mebibytes] => device::set_capacity(mebibytes.parse::<u32>()?),
        ["capability", number] => device::set_compute_capability(number.parse()?),
        ["interpret", processor] => device::set_interpreted(processor)?,
        ["packets", count] => device::set_queue_packets(count.parse()?),
        ["units", count] => device::set_compute_units(count.parse()?),
        ["delay", milliseconds] => stream::set_delay(time(milliseconds)?),
        ["fail", name, code] => return act(&["fail", name, code, "1"]),
        ["fail", name, code, "always"] => {
            calls::set_rule(name, Rule::FailAlways { code: code.parse()? });
        }
        ["fail", name, code, nth] => {
            let after = nth.parse::<usize>()?.checked_sub(1).context("calls count from 1")?;
            calls::set_rule(name, Rule::FailOnce { code: code.parse()?, after });
        }
        ["slow", name, milliseconds] => calls::set_rule(name, Rule::Slow(time(milliseconds)?)),
        ["answer", name, number] => calls::set_rule(name, Rule::Answer(number.parse()?)),
        ["fault", index] => device(index)?.kill(Fault::IllegalAddress(0)),
        ["fault", index, code] => device(index)?.kill(Fault::Injected(code.parse()?)),
        ["sweep", code] => sweep::start(code.parse()?)?,
        ["shut-down"] => calls::shut_down(),
        ["allow-leaks"] => audit::allow_leaks(),
        _ => bail!("there is no such command"),
    }
    Ok(String::new())
}
