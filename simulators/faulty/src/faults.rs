//! The faults. Each is of a kind that real adapters have had.

use std::ffi::{c_char, c_void};
use std::ptr::null;
use std::sync::OnceLock;

use ur_sys::*;

type Event = ur_event_handle_t;
type Queue = ur_queue_handle_t;

/// The tables as they were.
static SOUND: OnceLock<ur_dditable_t> = OnceLock::new();

/// Declares each fault as the slot that it takes, the parameters of that, and a body in
/// which the parameters may be changed before `sound!()` calls what was in the slot.
macro_rules! faults {
    ($($name:ident: $table:ident.$slot:ident($($parameter:ident: $ty:ty),*) |$sound:ident| $body:expr;)*) => {
        pub fn seed(fault: &str, tables: &mut ur_dditable_t) {
            SOUND.get_or_init(|| *tables);
            match fault {
                $(stringify!($name) => {
                    #[allow(unused, reason = "most faults need few of their parameters")]
                    unsafe extern "C" fn $name($(mut $parameter: $ty),*) -> ur_result_t {
                        macro_rules! $sound {
                            () => { SOUND.wait().$table.$slot.unwrap()($($parameter),*) };
                        }
                        // SAFETY: the arguments are the caller's, made wrong only as the fault says.
                        unsafe { $body }
                    }
                    tables.$table.$slot = Some($name);
                })*
                _ => panic!("there is no fault `{fault}`"),
            }
        }
    };
}

faults! {
    dropped_wait: Enqueue.pfnUSMMemcpy(
        queue: Queue, blocking: bool, to: *mut c_void, from: *const c_void, size: usize,
        count: u32, after: *const Event, event: *mut Event
    ) |sound| {
        if count > 0 && !after.is_null() && !(*after).is_null() {
            (count, after) = (0, null());
        }
        sound!()
    };

    early_finish: Queue.pfnFinish(queue: Queue) |sound| UR_RESULT_SUCCESS;

    short_fill: Enqueue.pfnUSMFill(
        queue: Queue, to: *mut c_void, length: usize, pattern: *const c_void, size: usize,
        count: u32, after: *const Event, event: *mut Event
    ) |sound| {
        size -= if size > length { length } else { 0 };
        sound!()
    };

    lost_reference: Mem.pfnRetain(buffer: ur_mem_handle_t) |sound| UR_RESULT_SUCCESS;

    leaked_reference: Context.pfnRelease(context: ur_context_handle_t) |sound| UR_RESULT_SUCCESS;

    swapped_pitches: Enqueue.pfnUSMMemcpy2D(
        queue: Queue, blocking: bool, to: *mut c_void, to_pitch: usize, from: *const c_void,
        from_pitch: usize, width: usize, height: usize,
        count: u32, after: *const Event, event: *mut Event
    ) |sound| {
        (to_pitch, from_pitch) = (from_pitch, to_pitch);
        sound!()
    };

    ignored_origin: Mem.pfnBufferPartition(
        buffer: ur_mem_handle_t, flags: ur_mem_flags_t, kind: ur_buffer_create_type_t,
        region: *const ur_buffer_region_t, part: *mut ur_mem_handle_t
    ) |sound| {
        let moved = region.as_ref().map(|&region| ur_buffer_region_t { origin: 0, ..region });
        region = moved.as_ref().map_or(null(), std::ptr::from_ref);
        sound!()
    };

    ignored_offset: EnqueueExp.pfnKernelLaunchWithArgsExp(
        queue: Queue, kernel: ur_kernel_handle_t, dimensions: u32, offset: *const usize,
        range: *const usize, group: *const usize, arguments: u32,
        list: *const ur_exp_kernel_arg_properties_t,
        properties: *const ur_kernel_launch_ext_properties_t,
        count: u32, after: *const Event, event: *mut Event
    ) |sound| {
        offset = null();
        sound!()
    };

    ignored_constant: Program.pfnSetSpecializationConstants(
        program: ur_program_handle_t, count: u32, list: *const ur_specialization_constant_info_t
    ) |sound| {
        count = count.min(1);
        sound!()
    };

    stale_update: CommandBufferExp.pfnUpdateKernelLaunchExp(
        commands: ur_exp_command_buffer_handle_t, count: u32,
        list: *const ur_exp_command_buffer_update_kernel_launch_desc_t
    ) |sound| {
        count = count.min(1);
        sound!()
    };

    lossy_result: Kernel.pfnCreate(
        program: ur_program_handle_t, name: *const c_char, kernel: *mut ur_kernel_handle_t
    ) |sound| match sound!() {
        UR_RESULT_ERROR_INVALID_KERNEL_NAME => UR_RESULT_ERROR_UNKNOWN,
        result => result,
    };

    unterminated_log: Program.pfnGetBuildInfo(
        program: ur_program_handle_t, device: ur_device_handle_t, name: ur_program_build_info_t,
        size: usize, value: *mut c_void, needed: *mut usize
    ) |sound| {
        let result = sound!();
        if result == UR_RESULT_SUCCESS && name == UR_PROGRAM_BUILD_INFO_LOG && size > 0 {
            *value.cast::<u8>().add(size - 1) = b'?';
        }
        result
    };

    // The rest are for the runner, which must survive them.

    crash: Platform.pfnGetApiVersion(platform: ur_platform_handle_t, version: *mut ur_api_version_t)
    |sound| {
        if !platform.is_null() && !version.is_null() {
            eprintln!("last words");
            libc::abort();
        }
        sound!()
    };

    hang: Platform.pfnGetApiVersion(platform: ur_platform_handle_t, version: *mut ur_api_version_t)
    |sound| {
        while !platform.is_null() && !version.is_null() {
            libc::pause();
        }
        sound!()
    };

    complaint_at_exit: Queue.pfnRelease(queue: Queue) |sound| {
        extern "C" fn complain() {
            eprintln!("1 stream is still live");
            // SAFETY: `_exit` may be called at any time.
            unsafe { libc::_exit(86) };
        }
        libc::atexit(complain);
        sound!()
    };
}
