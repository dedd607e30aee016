//! The library's symbols, made from the one list of entry points.

use std::arch::{global_asm, naked_asm};
use std::ffi::{c_char, c_void};

use ur_loader_sys::urus_adapter_callback_t;
use ur_sys::*;

use crate::{entry, last_result, older, release, session};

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
    ($name:ident($($arg:ident: $ty:ty),* $(,)?) => $function:path) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($arg: $ty),*) -> ur_result_t {
            // SAFETY: the caller keeps the entry point's contract, which is also the function's.
            unsafe { $function($($arg),*) }
        }
        version!($name);
    };
}

/// Exports a symbol that has two signatures. A jump leaves the arguments where they are, for the
/// function that knows their types.
macro_rules! export_either {
    ($name:ident => $of_2025_3:path, $of_later:path) => {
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
                of_2025_3 = sym $of_2025_3,
                of_later = sym $of_later,
            )
        }
        version!($name);
    };
}

/// Exports an entry point. Those that older releases use in another way go through `older` first.
macro_rules! export_entry {
    (urProgramBuildExp $parameters:tt) => {
        export_either!(urProgramBuildExp => older::build, entry::urProgramBuildExp);
    };
    (urProgramCompileExp $parameters:tt) => {
        export_either!(urProgramCompileExp => older::compile, entry::urProgramCompileExp);
    };
    (urProgramLinkExp $parameters:tt) => {
        export_either!(urProgramLinkExp => older::link, entry::urProgramLinkExp);
    };
    (urBindlessImagesImageCopyExp $parameters:tt) => {
        export_either!(urBindlessImagesImageCopyExp => older::copy_image, entry::urBindlessImagesImageCopyExp);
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
export_either!(urEnqueueKernelLaunch => older::launch::enqueue_2025_3, older::launch::enqueue);

export!(urGetLastResult(platform: ur_platform_handle_t, message: *mut *const c_char) => last_result::get);
export!(urTakeLastResult(platform: ur_platform_handle_t, message: *mut *const c_char) => last_result::take);
export!(urusListAdapters(each: Option<urus_adapter_callback_t>, data: *mut c_void) => session::list_adapters);
