//! The symbols that an adapter's library exports, and what stands behind them.

use std::ffi::{CString, c_char};
use std::sync::OnceLock;

use c_api::Library;
use ur_sys::urus::*;
use ur_sys::*;

use super::convert::{FromC, MaybeOut, Out};
use super::dispatch::start;
use crate::diagnostics::{LastResult, guard};
use crate::objects::Adapter;
use crate::{Error, Findings, Result, UrAdapter, require};

/// Makes the library an adapter: `ur_core::export_adapter!(Cuda);`.
///
/// It exports the `urGet*ProcAddrTable` functions, and those of [`ur_sys::urus`].
#[macro_export]
macro_rules! export_adapter {
    ($adapter:ty) => {
        #[allow(non_snake_case)]
        const _: () = {
            use ::std::ffi::{c_char, c_void};

            use $crate::export;
            use $crate::sys::urus::*;
            use $crate::sys::*;

            type Exported = $adapter;
            use $crate::export_getters;
            entry_points!(export_getters);

            #[unsafe(no_mangle)]
            unsafe extern "C" fn urGetLastResult(
                _: ur_platform_handle_t,
                message: *mut *const c_char,
            ) -> ur_result_t {
                // SAFETY: `message` is null or writable, as our header says.
                unsafe { export::last_result(false, message) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn urTakeLastResult(
                _: ur_platform_handle_t,
                message: *mut *const c_char,
            ) -> ur_result_t {
                // SAFETY: `message` is null or writable, as our header says.
                unsafe { export::last_result(true, message) }
            }

            #[unsafe(no_mangle)]
            extern "C" fn urusLastResultTime() -> u64 {
                $crate::diagnostics::LastResult::time()
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn urusListFindings(
                thorough: bool,
                each: urus_finding_callback_t,
                data: *mut c_void,
            ) -> ur_result_t {
                // SAFETY: the caller's callback takes the caller's data.
                export::list_findings::<Exported>(thorough, |finding| unsafe {
                    each(finding, data)
                })
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn urusListVendorCodes(
                each: urus_vendor_code_callback_t,
                data: *mut c_void,
            ) -> ur_result_t {
                // SAFETY: the caller's callback takes the caller's data.
                export::list_vendor_codes::<Exported>(|code| unsafe { each(code, data) })
            }
        };
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! export_getters {
    (loader $loader:tt $(table $table:ident: $table_ty:ident from $getter:ident $slots:tt)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $getter(version: ur_api_version_t, table: *mut $table_ty) -> ur_result_t {
            // SAFETY: the loader passes null or a table of this type.
            unsafe { $crate::export::fill_table::<Exported, _>(stringify!($getter), version, table, |all| all.$table) }
        }
    )*};
}

/// Copies one of the dispatch tables out.
///
/// # Safety
/// `table` must be null or writable.
pub unsafe fn fill_table<A: UrAdapter, T>(
    getter: &'static str,
    version: ur_api_version_t,
    table: *mut T,
    pick: fn(&ur_dditable_t) -> T,
) -> ur_result_t {
    guard(getter, || {
        let all = start::<A>();
        refuse_older_loader(A::IDENTITY.name)?;
        // SAFETY: our caller's promise.
        let table = unsafe { Out::from_c(table, "pDdiTable") }?;
        require!(
            version == UR_API_VERSION_CURRENT,
            UR_RESULT_ERROR_UNSUPPORTED_VERSION,
            "the loader speaks {version:?}, and this adapter {UR_API_VERSION_CURRENT:?}"
        );
        table.set(pick(all))
    })
}

/// The loaders of oneAPI 2026.1 and older also ask for version 0.12, and lay the tables out in
/// another way. Their libsycl links them, and they lack an entry point that 2026.2 added.
fn refuse_older_loader(adapter: &str) -> Result {
    static IS_OLDER: OnceLock<bool> = OnceLock::new();
    let is_older = IS_OLDER.get_or_init(|| {
        let is_older =
            Library::loaded("libur_loader.so.0").is_some_and(|it| !it.has("urEventCreateExp"));
        if is_older {
            tracing::warn!(
                "the {adapter} adapter is not used: it is built for oneAPI 2026.2, and this \
                 program's loader is older; start the program with `urus run`"
            );
        }
        is_older
    });
    match is_older {
        true => Err(Error::new(UR_RESULT_ERROR_UNSUPPORTED_VERSION, "an older loader").probe()),
        false => Ok(()),
    }
}

/// Gives the thread's last result, and clears it if `take`.
///
/// # Safety
/// `message` must be null or writable.
pub unsafe fn last_result(take: bool, message: *mut *const c_char) -> ur_result_t {
    let last = if take { LastResult::take() } else { LastResult::get() };
    // SAFETY: our caller's promise.
    let _ = unsafe { MaybeOut::from_c(message, "message") }.and_then(|out| out.set(last.message));
    last.result
}

/// Shows `each` what the adapter found when it looked for devices.
pub fn list_findings<A: UrAdapter>(thorough: bool, each: impl Fn(&urus_finding_t)) -> ur_result_t {
    guard("urusListFindings", || {
        start::<A>();
        let mut findings: Findings =
            Adapter::<A>::instance().discover("urusListFindings").findings.clone();
        if thorough {
            A::investigate(&mut findings);
        }
        for finding in findings.0 {
            let (text, advice) = (c_text(&finding.text), c_text(&finding.advice));
            each(&urus_finding_t {
                verdict: finding.verdict,
                text: text.as_ptr(),
                advice: advice.as_ptr(),
            });
        }
        Ok(())
    })
}

/// Shows `each` every code of the adapter's libraries.
pub fn list_vendor_codes<A: UrAdapter>(each: impl Fn(&urus_vendor_code_t)) -> ur_result_t {
    guard("urusListVendorCodes", || {
        for library in A::IDENTITY.libraries {
            for code in library.codes {
                let texts = [library.name, code.name, code.meaning, code.advice].map(c_text);
                let [library, name, meaning, advice] = texts.each_ref().map(|text| text.as_ptr());
                each(&urus_vendor_code_t {
                    library,
                    value: code.value,
                    name,
                    meaning,
                    advice,
                    result: code.result,
                });
            }
        }
        Ok(())
    })
}

fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}
