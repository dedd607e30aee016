//! An adapter that is another one with a fault in it. It is never shipped.
//!
//! `URUS_FAULTY_ADAPTER` is the path of the sound adapter, and `URUS_FAULT` names a fault in
//! `faults.rs`. Loaders dispatch through the table that each handle points to, so the fault is
//! written into that table, in this process's memory.

#![allow(non_snake_case, reason = "the ABI's own names")]

mod faults;

use std::ffi::c_char;
use std::ptr::null_mut;
use std::sync::LazyLock;

use c_api::{Library, env};
use ur_sys::urus::LastResult;
use ur_sys::*;

static SOUND: LazyLock<Library> = LazyLock::new(|| {
    let path = env::trusted("URUS_FAULTY_ADAPTER").expect("URUS_FAULTY_ADAPTER is not set");
    Library::open([path]).expect("the sound adapter does not load")
});

static TABLES: LazyLock<ur_dditable_t> = LazyLock::new(|| {
    let getter = TableGetters::load(&SOUND).unwrap().urGetAdapterProcAddrTable.unwrap();
    let (mut first, mut adapter) = (ur_adapter_dditable_t::default(), null_mut());
    // SAFETY: these are the calls that a loader makes, and a handle starts with a pointer to its
    // tables. No other thread uses those yet, and their pages are made writable first.
    unsafe {
        assert_eq!(getter(UR_API_VERSION_CURRENT, &mut first), UR_RESULT_SUCCESS);
        assert_eq!(first.pfnGet.unwrap()(1, &mut adapter, null_mut()), UR_RESULT_SUCCESS);
        let tables = *adapter.cast::<*mut ur_dditable_t>();
        first.pfnRelease.unwrap()(adapter);

        let before = tables.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let (page, size) = (tables.byte_sub(before).cast(), before + size_of::<ur_dditable_t>());
        assert_eq!(libc::mprotect(page, size, libc::PROT_READ | libc::PROT_WRITE), 0);
        if let Some(fault) = env::text("URUS_FAULT") {
            faults::seed(&fault, &mut *tables);
        }
        *tables
    }
});

macro_rules! export_getters {
    (loader $loader:tt $(table $table:ident: $table_ty:ident from $getter:ident $slots:tt)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $getter(_: ur_api_version_t, table: &mut $table_ty) -> ur_result_t {
            *table = TABLES.$table;
            UR_RESULT_SUCCESS
        }
    )*};
}
entry_points!(export_getters);

macro_rules! pass_on {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(platform: ur_platform_handle_t, message: *mut *const c_char) -> ur_result_t {
            // SAFETY: the arguments are the caller's, for the same function.
            unsafe { (LastResult::load(&SOUND).unwrap().$name)(platform, message) }
        }
    )*};
}
pass_on!(urGetLastResult urTakeLastResult);
