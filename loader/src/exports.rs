//! The library's symbols, made from the one list of entry points.

use std::arch::{global_asm, naked_asm};
use std::ffi::{c_char, c_void};

use ur_loader_sys::older::ur_kernel_launch_property_t;
use ur_loader_sys::urus_adapter_callback_t;
use ur_sys::*;

use crate::last_result::{self, contain};
use crate::{entry, init, older, release};

/// Gives a symbol upstream's version. This has to stay in the function's own module, so that both
/// end up in one object file.
macro_rules! version {
    ($name:ident) => {
        global_asm!(concat!(
            ".symver ",
            stringify!($name),
            ", ",
            stringify!($name),
            "@@@LIBUR_LOADER_0.12"
        ));
    };
}

macro_rules! export {
    ($name:ident($($arg:ident: $ty:ty $([$($role:tt)*])?),* $(,)?) => $function:path) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($arg: $ty),*) -> ur_result_t {
            // SAFETY: the caller keeps the entry point's contract, which is also the function's.
            contain(stringify!($name), move || unsafe { $function($($arg),*) })
        }
        version!($name);
    };
}

/// Exports a symbol whose signature in 2025.3 is not the later one. A jump leaves the arguments
/// where they are, for the function that knows their types.
macro_rules! export_either {
    (
        $name:ident($($arg:ident: $ty:ty),* $(,)?) => $function:path;
        2025.3 ($($old_arg:ident: $old_ty:ty),* $(,)?) => $old_function:path
    ) => {
        mod $name {
            use super::*;

            pub unsafe extern "C" fn of_2025_3($($old_arg: $old_ty),*) -> ur_result_t {
                // SAFETY: the caller keeps that release's contract, which is also the function's.
                contain(stringify!($name), move || unsafe { $old_function($($old_arg),*) })
            }

            pub unsafe extern "C" fn of_later($($arg: $ty),*) -> ur_result_t {
                // SAFETY: as above.
                contain(stringify!($name), move || unsafe { $function($($arg),*) })
            }
        }

        #[unsafe(no_mangle)]
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            naked_asm!(
                "mov rax, qword ptr [rip + {release}@GOTPCREL]",
                "cmp byte ptr [rax], {old}",
                "je {of_2025_3}",
                "jmp {of_later}",
                release = sym release::RELEASE,
                old = const release::RELEASE_2025_3,
                of_2025_3 = sym $name::of_2025_3,
                of_later = sym $name::of_later,
            )
        }
        version!($name);
    };
}

/// Exports an entry point. Those that older releases use in another way go through `older` first.
macro_rules! export_entry {
    (urProgramBuildExp $parameters:tt) => {
        export_either!(urProgramBuildExp $parameters => entry::urProgramBuildExp; 2025.3 (
            program: ur_program_handle_t, device_count: u32, devices: *mut ur_device_handle_t,
            options: *const c_char,
        ) => older::build);
    };
    (urProgramCompileExp $parameters:tt) => {
        export_either!(urProgramCompileExp $parameters => entry::urProgramCompileExp; 2025.3 (
            program: ur_program_handle_t, device_count: u32, devices: *mut ur_device_handle_t,
            options: *const c_char,
        ) => older::compile);
    };
    (urProgramLinkExp $parameters:tt) => {
        export_either!(urProgramLinkExp $parameters => entry::urProgramLinkExp; 2025.3 (
            context: ur_context_handle_t, device_count: u32, devices: *mut ur_device_handle_t,
            count: u32, programs: *const ur_program_handle_t, options: *const c_char,
            linked: *mut ur_program_handle_t,
        ) => older::link);
    };
    (urBindlessImagesImageCopyExp $parameters:tt) => {
        export_either!(urBindlessImagesImageCopyExp $parameters
            => entry::urBindlessImagesImageCopyExp; 2025.3 (
            queue: ur_queue_handle_t, from: *const c_void, to: *mut c_void,
            from_description: *const ur_image_desc_t, to_description: *const ur_image_desc_t,
            from_format: *const ur_image_format_t, to_format: *const ur_image_format_t,
            region: *mut ur_exp_image_copy_region_t, direction: ur_exp_image_copy_flags_t,
            wait_count: u32, waits: *const ur_event_handle_t, event: *mut ur_event_handle_t,
        ) => older::image::copy);
    };
    (urDeviceGetInfo $parameters:tt) => {
        export!(urDeviceGetInfo $parameters => older::urDeviceGetInfo);
    };
    (urKernelRelease $parameters:tt) => {
        export!(urKernelRelease $parameters => older::urKernelRelease);
    };
    (urCommandBufferAppendKernelLaunchExp $parameters:tt) => {
        export!(urCommandBufferAppendKernelLaunchExp $parameters => older::launch::append);
    };
    ($name:ident $parameters:tt) => {
        export!($name $parameters => entry::$name);
    };
}

macro_rules! export_entries {
    (
        loader { $(#[id = $lid:ident] fn $lname:ident $lparameters:tt;)* }
        $(table $table:ident: $table_ty:ident from $getter:ident {
            $(#[id = $id:ident] $slot:ident: fn $name:ident $parameters:tt;)*
        })*
    ) => {
        $(export_entry!($lname $lparameters);)*
        $($(export_entry!($name $parameters);)*)*
    };
    ($(#[id = $id:ident] fn $name:ident $parameters:tt;)*) => {
        $(export_entry!($name $parameters);)*
    };
}

ur_sys::entry_points!(export_entries);
ur_loader_sys::argument_setters!(export_entries);
export_either!(urEnqueueKernelLaunch(
    queue: ur_queue_handle_t, kernel: ur_kernel_handle_t, dimensions: u32, offset: *const usize,
    global: *const usize, local: *const usize, properties: *const ur_kernel_launch_ext_properties_t,
    wait_count: u32, waits: *const ur_event_handle_t, event: *mut ur_event_handle_t,
) => older::launch::enqueue; 2025.3 (
    queue: ur_queue_handle_t, kernel: ur_kernel_handle_t, dimensions: u32, offset: *const usize,
    global: *const usize, local: *const usize, property_count: u32,
    properties: *const ur_kernel_launch_property_t, wait_count: u32,
    waits: *const ur_event_handle_t, event: *mut ur_event_handle_t,
) => older::launch::enqueue_2025_3);

export!(urGetLastResult(platform: ur_platform_handle_t, message: *mut *const c_char) => last_result::get);
export!(urTakeLastResult(platform: ur_platform_handle_t, message: *mut *const c_char) => last_result::take);
export!(urusListAdapters(each: Option<urus_adapter_callback_t>, data: *mut c_void) => init::list_adapters);

#[cfg(test)]
mod tests {
    use tracing::{Event, Metadata, Subscriber, span};

    use super::*;

    /// A log with a bug, which every report of a failure runs into.
    struct Panicking;

    impl Subscriber for Panicking {
        fn enabled(&self, _: &Metadata) -> bool {
            true
        }
        fn event(&self, _: &Event) {
            panic!("a bug in the log");
        }
        fn new_span(&self, _: &span::Attributes) -> span::Id {
            span::Id::from_u64(1)
        }
        fn record(&self, _: &span::Id, _: &span::Record) {}
        fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
        fn enter(&self, _: &span::Id) {}
        fn exit(&self, _: &span::Id) {}
    }

    /// It has a thread of its own, since a log that has panicked is not used there again.
    fn with_a_panicking_log(call: fn() -> ur_result_t) -> ur_result_t {
        let call = move || tracing::subscriber::with_default(Panicking, call);
        std::thread::spawn(call).join().unwrap()
    }

    macro_rules! calls_with_nulls {
        (
            loader $own:tt
            $(table $table:ident: $table_ty:ident from $getter:ident {
                $(#[id = $id:ident] $slot:ident: fn $name:ident($($arg:ident: $ty:ty),*);)*
            })*
        ) => {
            const CALLS_WITH_NULLS: &[(&str, fn() -> ur_result_t)] = &[$($((stringify!($name), || {
                // SAFETY: the symbol has this type, and refuses a null handle.
                unsafe {
                    let export: unsafe extern "C" fn($($ty),*) -> ur_result_t =
                        std::mem::transmute($name as *const ());
                    export($(<$ty>::default()),*)
                }
            }),)*)*];
        };
    }

    ur_sys::entry_points!(calls_with_nulls);

    #[test]
    fn a_panic_becomes_the_result_of_any_export() {
        for &(name, call) in CALLS_WITH_NULLS {
            assert_eq!(with_a_panicking_log(call), UR_RESULT_ERROR_ADAPTER_SPECIFIC, "{name}");
        }
        // SAFETY: it refuses a null handle.
        let of_2025_3 = || unsafe { urProgramBuildExp::of_2025_3(0 as _, 0, 0 as _, 0 as _) };
        assert_eq!(with_a_panicking_log(of_2025_3), UR_RESULT_ERROR_ADAPTER_SPECIFIC);
    }
}
