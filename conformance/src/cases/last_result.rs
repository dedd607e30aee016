//! How a thread learns why its call failed.

use std::ffi::{CString, c_char};
use std::sync::Mutex;

use super::prelude::*;

cases! {
    [LAST_RESULT];
    stays_through_successes_until_it_is_taken,
    is_replaced_by_the_next_failure,
    is_each_threads_own,
    is_what_the_adapter_reports,
    is_not_set_by_a_probe,
    is_cut_between_characters[SPIRV],
    goes_to_the_logger_callback,
    works_in_an_exit_handler_without_releasing.child(fail_at_exit),
}

const NOTHING: Option<(ur_result_t, String)> = Some((UR_RESULT_SUCCESS, String::new()));

/// Fails with a message that has this number in it.
fn fail_with(context: ur_context_handle_t, number: usize) -> String {
    let description = ur_usm_desc_t {
        stype: UR_STRUCTURE_TYPE_USM_DESC,
        align: 1_000_001 + 2 * number as u32,
        ..Default::default()
    };
    let result = result!(urUSMHostAlloc(context, &description, Null, 64, Unread));
    assert_eq!(result, UR_RESULT_ERROR_INVALID_VALUE);
    description.align.to_string()
}

#[track_caller]
fn check_is_about(last: Option<(ur_result_t, String)>, number: &str) {
    let (result, message) = last.unwrap();
    assert_eq!(result, UR_RESULT_ERROR_INVALID_VALUE);
    assert_mentions(&message, &["urUSMHostAlloc", "UR_RESULT_ERROR_INVALID_VALUE", number]);
}

fn stays_through_successes_until_it_is_taken(rig: &Rig) {
    let number = fail_with(rig.context.raw, 0);
    rig.past_event();
    check_is_about(last_result(), &number);
    check_is_about(take_last_result(), &number);
    assert_eq!(last_result(), NOTHING);
}

fn is_replaced_by_the_next_failure(rig: &Rig) {
    // The loader refuses a null handle itself, so the latest failure changes hands twice.
    fail_with(rig.context.raw, 0);
    assert_eq!(result!(urQueueFinish()), UR_RESULT_ERROR_INVALID_NULL_HANDLE);
    assert_eq!(last_result().unwrap().0, UR_RESULT_ERROR_INVALID_NULL_HANDLE);
    let number = fail_with(rig.context.raw, 1);
    check_is_about(take_last_result(), &number);
    assert_eq!(last_result(), NOTHING);
}

fn adapter_error(rig: &Rig) -> (String, i32) {
    let mut message = std::ptr::null();
    let mut code = -1;
    ok!(urAdapterGetLastError(&rig.client.adapter, Out(&mut message), &mut code));
    (text_at(message), code)
}

fn is_each_threads_own(rig: &Rig) {
    let all_have_failed = std::sync::Barrier::new(4);
    on_threads(4, |thread| {
        assert_eq!(last_result(), NOTHING);
        let number = fail_with(rig.context.raw, thread);
        all_have_failed.wait();
        assert_mentions(&adapter_error(rig).0, &[&number]);
        check_is_about(last_result(), &number);
    });
}

fn is_what_the_adapter_reports(rig: &Rig) {
    fail_with(rig.context.raw, 0);
    // No driver has failed, so there is no driver's code.
    assert_eq!(adapter_error(rig), (last_result().unwrap().1, 0));
}

fn is_not_set_by_a_probe(rig: &Rig) {
    take_last_result();
    let newer = ur_device_info_t(UR_DEVICE_INFO_MAX_LANES_PER_HW_THREAD.0 + 50);
    assert_eq!(rig.device.optional_info::<u32>(newer), None);
    let import = call!(urBindlessImagesImportExternalMemoryExp(&rig.context, rig.device));
    assert!(!is_supported(import.result()));
    let none: Vec<_> = list!(urDeviceGet(rig.client.platform, UR_DEVICE_TYPE_FPGA));
    assert_eq!((none.len(), last_result()), (0, NOTHING));
}

fn is_cut_between_characters(rig: &Rig) {
    // Wherever the cut falls, it is inside a character of one of these names.
    for start in ["", "a"] {
        let name = CString::new(start.to_owned() + &"é".repeat(50_000)).unwrap();
        let create = call!(urKernelCreate(rig.program_with(c"add"), &*name, Unread));
        let message = expect_refusal(create, "a long name", &[UR_RESULT_ERROR_INVALID_KERNEL_NAME]);
        assert!(message.contains('é') && message.len() < name.count_bytes());
    }
}

fn goes_to_the_logger_callback(rig: &Rig) {
    static LOG: Mutex<String> = Mutex::new(String::new());
    unsafe extern "C" fn log(level: ur_logger_level_t, text: *const c_char, data: *mut c_void) {
        assert_eq!((level, data.addr()), (UR_LOGGER_LEVEL_ERROR, 42));
        *LOG.lock().unwrap() += &text_at(text);
    }
    let (adapter, data) = (&rig.client.adapter, 42 as *mut c_void);
    ok!(urAdapterSetLoggerCallback(adapter, Some(log as _), data, UR_LOGGER_LEVEL_ERROR));
    let heard = fail_with(rig.context.raw, 0);
    ok!(urAdapterSetLoggerCallbackLevel(adapter, UR_LOGGER_LEVEL_QUIET));
    let unheard = fail_with(rig.context.raw, 1);
    let log = LOG.lock().unwrap();
    assert!(log.contains(&heard) && !log.contains(&unheard), "the callback got: {log}");
}

fn works_in_an_exit_handler_without_releasing(rig: &Rig) {
    rig.run_child(&[], &[]);
}

fn fail_at_exit(client: &Client, _: &[u8]) {
    static CONTEXT: Mutex<Option<Context>> = Mutex::new(None);
    extern "C" fn handler() {
        let context = CONTEXT.lock().unwrap().take().unwrap();
        let number = fail_with(context.raw, 1);
        check_is_about(take_last_result(), &number);
    }
    let context = Rig::new(client).context;
    // A first failure brings into being the thread's storage, which exit handlers outlive.
    fail_with(context.raw, 0);
    *CONTEXT.lock().unwrap() = Some(context);
    // SAFETY: the handler is a function of this program.
    unsafe { libc::atexit(handler) };
    std::process::exit(0);
}
