//! Reads what our adapters export for this command.

use std::ffi::c_void;
use std::path::Path;

use c_api::{Library, LoadError};
use serde::Serialize;
use ur_sys::ur_result_t;
use ur_sys::urus::{Introspection, urus_finding_t, urus_vendor_code_t};

use crate::{Verdict, loader};

/// One thing that was looked at.
#[derive(Serialize)]
pub struct Finding {
    pub verdict: Verdict,
    pub text: String,
    /// What to do about it, or nothing.
    pub advice: String,
}

impl Finding {
    pub fn new(verdict: Verdict, text: impl ToString, advice: &str) -> Self {
        Self { verdict, text: text.to_string(), advice: advice.to_owned() }
    }
}

/// One of a vendor's codes.
pub struct VendorCode {
    pub library: String,
    pub value: i64,
    pub name: String,
    pub meaning: String,
    pub advice: String,
    pub result: ur_result_t,
}

/// Why the adapter in `file` has the devices that it has. `is_thorough` adds slower probes.
pub fn findings(file: &Path, is_thorough: bool) -> Result<Vec<Finding>, LoadError> {
    unsafe extern "C" fn add(finding: *const urus_finding_t, list: *mut c_void) {
        // SAFETY: `list` is the one below, and the adapter fills in all of `finding`, with
        // terminated strings.
        unsafe {
            let urus_finding_t { verdict, text, advice } = *finding;
            let finding = Finding::new(verdict.into(), loader::text(text), &loader::text(advice));
            (*list.cast::<Vec<Finding>>()).push(finding);
        }
    }
    let mut list = Vec::new();
    // SAFETY: `add` takes this list.
    unsafe { (open(file)?.urusListFindings)(is_thorough, add, (&raw mut list).cast()) };
    Ok(list)
}

/// The codes that the adapter in `file` maps.
pub fn vendor_codes(file: &Path) -> Result<Vec<VendorCode>, LoadError> {
    unsafe extern "C" fn add(code: *const urus_vendor_code_t, list: *mut c_void) {
        // SAFETY: `list` is the one below, and the adapter fills in all of `code`, with
        // terminated strings.
        unsafe {
            let urus_vendor_code_t { library, value, name, meaning, advice, result } = *code;
            let [library, name, meaning, advice] =
                [library, name, meaning, advice].map(|it| loader::text(it));
            let code = VendorCode { library, value, name, meaning, advice, result };
            (*list.cast::<Vec<VendorCode>>()).push(code);
        }
    }
    let mut list = Vec::new();
    // SAFETY: `add` takes this list.
    unsafe { (open(file)?.urusListVendorCodes)(add, (&raw mut list).cast()) };
    Ok(list)
}

fn open(file: &Path) -> Result<Introspection, LoadError> {
    Introspection::load(&Library::open([file])?)
}
