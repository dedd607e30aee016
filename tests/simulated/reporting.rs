//! Where a driver's failure is reported, and the variables that make it abort.

use std::ffi::{CStr, c_char, c_void};
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock};

use libc::SIGABRT;
use ur_sys::*;

use crate::simulated::client::Client;
use crate::simulated::machine::{Machine, be_child, mentions};
use crate::simulated::vendors::Vendor;

for_each_vendor!(
    a_failure_is_printed_once,
    each_abort_variable_stops_in_the_failing_call,
    a_good_run_is_silent_and_does_not_abort,
    the_log_variable_chooses_the_output,
    the_debug_level_shows_each_dispatch,
    the_callback_gets_the_diagnostic,
    a_failure_inside_atexit_is_reported,
);

fn fail(vendor: &Vendor, client: &Client) {
    vendor.control(&format!("fail {} {}", vendor.query_free_memory, vendor.adapter_specific[0]));
    assert_eq!(client.free_memory(0), Err(UR_RESULT_ERROR_ADAPTER_SPECIFIC));
}

fn failing(vendor: &'static Vendor) -> Machine {
    Machine::with_child(vendor, || fail(vendor, &Client::start()))
}

/// Launches a kernel, and makes the probes that a SYCL runtime makes.
fn working(vendor: &'static Vendor) -> Machine {
    Machine::with_child(vendor, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (add, memory) = (gpu.try_build().unwrap(), gpu.zeros(1));
        add.launch(&gpu, memory as usize);
        let lacking = ur!(urDeviceGetInfo(gpu.device, UR_DEVICE_INFO_LUID, 0, null_mut(), &mut 0));
        assert_eq!(lacking, UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION);
        assert_eq!(gpu.take(memory, 1), [1]);
        assert_eq!(client.last_result(), (UR_RESULT_SUCCESS, String::new()));
    })
}

fn a_failure_is_printed_once(vendor: &'static Vendor) {
    let stderr = failing(vendor).run_child().well().stderr;
    assert_eq!(stderr.matches(" ERROR:").count(), 1, "{stderr}");
    let labels = ["Value:", "Name:", "Description:", "Function:", "Source Location:", "Device:"];
    mentions(&stderr, &labels);
    mentions(&stderr, &[&vendor.heading(), vendor.query_free_memory, "urDeviceGetInfo"]);
}

fn each_abort_variable_stops_in_the_failing_call(vendor: &'static Vendor) {
    let mut machine = failing(vendor);
    let own = |prefix| format!("{prefix}_{}_ABORT", vendor.name.to_uppercase());
    let older = Some(own("PI")).filter(|_| matches!(vendor.name, "cuda" | "hip"));
    for variable in [own("UR"), "UR_ABORT".into()].into_iter().chain(older) {
        // As upstream, even an empty value asks for it.
        let ended = machine.set(&variable, "").run_child();
        assert_eq!(ended.status.signal(), Some(SIGABRT), "{ended:?}");
        let (diagnostic, backtrace) = ended.stderr.split_once(&variable).unwrap();
        mentions(diagnostic, &[&vendor.heading()]);
        mentions(backtrace, &["free_memory"]);
        machine.unset(&variable);
    }
    machine.set("UR_NATIVE_CPU_ABORT", "1").run_child().well();
}

fn a_good_run_is_silent_and_does_not_abort(vendor: &'static Vendor) {
    assert_eq!(working(vendor).set("UR_ABORT", "1").run_child().well().stderr, "");
}

fn the_log_variable_chooses_the_output(vendor: &'static Vendor) {
    let (mut machine, variable) = (failing(vendor), vendor.log_variable());
    let ended = machine.set(&variable, "level:error;output:stdout").run_child().well();
    mentions(&ended.stdout, &[&vendor.heading()]);
    assert_eq!(ended.stderr, "");

    let ended =
        machine.set(&variable, "level:error;flush:error;output:file,log").run_child().well();
    mentions(&fs::read_to_string(machine.path("log")).unwrap(), &[&vendor.heading()]);
    assert_eq!(ended.stderr, "");

    let ended = machine.set(&variable, "level:loud").run_child().well();
    mentions(&ended.stderr, &[&variable, "loud", &vendor.heading()]);
}

fn the_debug_level_shows_each_dispatch(vendor: &'static Vendor) {
    let stderr =
        working(vendor).set(&vendor.log_variable(), "level:debug").run_child().well().stderr;
    let dispatch = stderr.lines().filter(|line| line.contains("[DEBUG]") && line.contains("add"));
    assert_ne!(dispatch.count(), 0, "{stderr}");
}

fn the_callback_gets_the_diagnostic(vendor: &'static Vendor) {
    static HEARD: Mutex<Vec<(ur_logger_level_t, String)>> = Mutex::new(Vec::new());
    unsafe extern "C" fn hear(level: ur_logger_level_t, text: *const c_char, _: *mut c_void) {
        // SAFETY: the message is a C string.
        let text = unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned();
        HEARD.lock().unwrap().push((level, text));
    }
    let machine = Machine::with_child(vendor, || {
        let (client, level) = (Client::start(), UR_LOGGER_LEVEL_ERROR);
        ok!(urAdapterSetLoggerCallback(client.adapter, Some(hear), null_mut(), level));
        fail(vendor, &client);
        assert_eq!(*HEARD.lock().unwrap(), [(level, client.last_error().0)]);
    });
    machine.run_child().well();
}

fn a_failure_inside_atexit_is_reported(vendor: &'static Vendor) {
    static LEFT: OnceLock<(&Vendor, &Client)> = OnceLock::new();
    extern "C" fn at_exit() {
        let (vendor, client) = LEFT.get().unwrap();
        fail(vendor, client);
        eprintln!("inside atexit: {:?}", client.last_result());
    }
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> i32;
    }
    let mut machine = Machine::with_child(vendor, || {
        let client = LEFT.get_or_init(|| (vendor, Box::leak(Box::new(Client::start())))).1;
        // The thread's own storage is now in use, and `exit` destroys it before the handler runs.
        fail(vendor, client);
        atexit(at_exit);
    });
    let stderr = machine.steer("allow-leaks").run_child().well().stderr;
    let (logged, read) = stderr.split_once("inside atexit").unwrap();
    assert_eq!(logged.matches(&vendor.heading()).count(), 2, "{stderr}");
    mentions(read, &["ADAPTER_SPECIFIC", vendor.query_free_memory]);
}

#[test]
fn the_host_adapter_answers_to_host() {
    be_child(|| assert!(Client::start().open(0).try_allocate(0).is_err()));
    let mut machine = Machine::host();
    let ended = machine.set("UR_LOG_HOST", "output:stdout").run_child().well();
    mentions(&ended.stdout, &["UR NATIVE_CPU ERROR:"]);
    assert_eq!(machine.set("UR_HOST_ABORT", "1").run_child().status.signal(), Some(SIGABRT));
}
