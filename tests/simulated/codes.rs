//! Each of a vendor's codes, injected once.

use std::env;
use std::ffi::{CStr, c_void};

use c_api::Library;
use ur_sys::urus::{Introspection, urus_vendor_code_t};
use ur_sys::*;

use crate::simulated::client::Client;
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::Vendor;

for_each_vendor!(
    every_code_of_the_driver,
    every_code_of_the_compiler,
    a_code_newer_than_the_table,
    exhaustion_is_blamed_on_the_device,
    a_fault_lasts_and_keeps_its_first_cause,
);

/// Names the one code that kills the device, for a child that is to inject such a one.
const FATAL: &str = "URUS_TEST_FATAL_CODE";

struct Code {
    library: String,
    value: i64,
    name: String,
    result: ur_result_t,
}

fn introspect(vendor: &Vendor) -> Introspection {
    Introspection::load(&Library::open([vendor.adapter_file()]).unwrap()).unwrap()
}

/// The adapter's table, which its own tests hold against the vendor's headers.
fn codes(vendor: &Vendor, library: &str) -> Vec<Code> {
    unsafe extern "C" fn add(code: *const urus_vendor_code_t, codes: *mut c_void) {
        // SAFETY: `codes` is the list below, and the adapter fills in all of `code`.
        unsafe {
            let urus_vendor_code_t { library, value, name, result, .. } = *code;
            let [library, name] =
                [library, name].map(|it| CStr::from_ptr(it).to_string_lossy().into());
            (*codes.cast::<Vec<Code>>()).push(Code { library, value, name, result });
        }
    }
    let mut codes = Vec::<Code>::new();
    // SAFETY: `add` takes this list.
    unsafe { (introspect(vendor).urusListVendorCodes)(add, (&raw mut codes).cast()) };
    codes.retain(|code| code.library == library);
    assert!(!codes.is_empty(), "the adapter has no codes of {library}");
    codes
}

impl Code {
    /// Makes `call` give this code during `provoke`, and checks all that the caller can learn.
    fn inject(
        &self,
        (vendor, client): (&Vendor, &Client),
        call: &str,
        provoke: impl Fn() -> Option<ur_result_t>,
    ) -> ur_result_t {
        let Self { name, value, .. } = self;
        vendor.control(&format!("fail {call} {value} always"));
        let result = provoke().unwrap_or_else(|| panic!("{name} was swallowed"));
        vendor.control("heal");
        let (message, native) = client.last_error();
        assert_eq!(native, *value, "{message}");
        mentions(
            &message,
            &[&vendor.heading(), name, call, &format!(" {value}"), &format!("{result:?}")],
        );
        assert_eq!(client.last_result(), (result, message));
        result
    }
}

fn every_code_of_the_driver(vendor: &'static Vendor) {
    let (fatal, others): (Vec<_>, Vec<_>) = codes(vendor, vendor.name)
        .into_iter()
        .partition(|code| code.result == UR_RESULT_ERROR_DEVICE_LOST);
    let mut machine = Machine::with_child(vendor, || {
        let chosen =
            env::var(FATAL).map(|name| fatal.iter().filter(|it| it.name == name).collect());
        let client = Client::start();
        for code in chosen.unwrap_or_else(|_| Vec::from_iter(&others)) {
            let provoke = || client.free_memory(0).err();
            let result = code.inject((vendor, &client), vendor.query_free_memory, provoke);
            assert_eq!(result, code.result, "{}", code.name);
            let is_generic =
                code.name.to_lowercase().ends_with("unknown") || code.name == "HSA_STATUS_ERROR";
            assert_eq!(result == UR_RESULT_ERROR_UNKNOWN, is_generic, "{}", code.name);
        }
    });
    let diagnostics =
        |machine: &Machine| machine.run_child().well().stderr.matches(&vendor.heading()).count();
    assert_eq!(diagnostics(&machine), others.len());
    for code in &fatal {
        assert_eq!(diagnostics(machine.set(FATAL, &code.name)), 1, "{}", code.name);
    }
}

fn every_code_of_the_compiler(vendor: &'static Vendor) {
    let (library, call) = vendor.compiler;
    let mut machine = Machine::with_child(vendor, || {
        let client = Client::start();
        let gpu = client.open(0);
        for code in
            codes(vendor, library).iter().filter(|it| it.result != UR_RESULT_ERROR_DEVICE_LOST)
        {
            let result = code.inject((vendor, &client), call, || gpu.try_build().err());
            let expected = [code.result, UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE];
            assert!(expected.contains(&result), "{} gave {result:?}", code.name);
        }
    });
    machine.without_cache().steer(vendor.interpose_on_compiler).run_child().well();
}

fn a_code_newer_than_the_table(vendor: &'static Vendor) {
    let machine = Machine::with_child(vendor, || {
        let client = Client::start();
        let result = UR_RESULT_ERROR_UNKNOWN;
        let code = Code { library: String::new(), value: 4321, name: "4321".into(), result };
        let provoke = || client.free_memory(0).err();
        assert_eq!(code.inject((vendor, &client), vendor.query_free_memory, provoke), result);
    });
    machine.run_child().well();
}

fn exhaustion_is_blamed_on_the_device(vendor: &'static Vendor) {
    let machine = Machine::with_child(vendor, || {
        let client = Client::start();
        let gpu = client.open(0);
        vendor.control(&format!("fail {} {} always", vendor.allocate, vendor.out_of_memory));
        assert_eq!(gpu.try_allocate(3 << 20), Err(UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY));
        mentions(&client.last_error().0, &[vendor.allocate, "3145728 bytes", "Simulated"]);
        vendor.control("heal");
        assert_eq!(gpu.take(gpu.zeros(3 << 18), 1), [0]);
    });
    machine.run_child().well();
}

fn a_fault_lasts_and_keeps_its_first_cause(vendor: &'static Vendor) {
    let machine = Machine::with_child(vendor, || {
        let client = Client::start();
        let gpu = client.open(0);
        let add = gpu.try_build().unwrap();
        // The fault may surface as early as the launch.
        add.try_launch(&gpu, 0, std::ptr::null_mut());
        assert_eq!(ur!(urQueueFinish(gpu.queue)), UR_RESULT_ERROR_DEVICE_LOST);
        let (message, cause) = client.last_error();
        mentions(&message, &["add"]);
        assert_eq!(gpu.try_allocate(64 << 20), Err(UR_RESULT_ERROR_DEVICE_LOST));
        assert_eq!(client.last_error().1, cause);
    });
    machine.run_child().well();
}
