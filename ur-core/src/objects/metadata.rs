//! What DPC++ says about a native image's kernels and globals, beside the image.

use std::collections::HashMap;
use std::ffi::CString;

use ur_sys::UR_RESULT_ERROR_INVALID_VALUE;

use crate::{Error, Result};

#[derive(Clone, Default)]
pub struct Metadata {
    kernels: HashMap<String, GroupLimits>,
    /// From a device global's name in SYCL to its symbol.
    globals: HashMap<Vec<u8>, CString>,
}

/// The limits that a kernel's source puts on its groups.
#[derive(Clone, Copy, Default)]
pub struct GroupLimits {
    pub required: Option<[usize; 3]>,
    pub max_extent: Option<[usize; 3]>,
    pub max_size: Option<usize>,
    pub sub_group_size: Option<u32>,
}

impl Metadata {
    /// Takes an entry named `subject@tag` that holds a number. Unknown tags are not for us.
    pub fn add_number(&mut self, name: &str, value: u64) {
        match name.rsplit_once('@') {
            Some((kernel, "max_linear_work_group_size")) => {
                self.kernel(kernel).max_size = Some(value as usize)
            }
            Some((kernel, "reqd_sub_group_size")) => {
                self.kernel(kernel).sub_group_size = Some(value as u32)
            }
            _ => {}
        }
    }

    /// Takes an entry that holds bytes, the first eight of which only repeat its size.
    pub fn add_bytes(&mut self, name: &str, value: &[u8]) -> Result {
        let malformed = || {
            Error::new(UR_RESULT_ERROR_INVALID_VALUE, format!("the metadata {name:?} is malformed"))
        };
        let value = value.get(8..).unwrap_or_default();
        match name.rsplit_once('@') {
            Some((kernel, "reqd_work_group_size")) => {
                self.kernel(kernel).required = Some(extent(value).ok_or_else(malformed)?)
            }
            Some((kernel, "max_work_group_size")) => {
                self.kernel(kernel).max_extent = Some(extent(value).ok_or_else(malformed)?)
            }
            Some((global, "global_id_mapping")) => {
                let symbol = value.split(|&byte| byte == 0).next().unwrap_or_default();
                self.globals.insert(global.into(), CString::new(symbol).map_err(|_| malformed())?);
            }
            _ => {}
        }
        Ok(())
    }

    fn kernel(&mut self, name: &str) -> &mut GroupLimits {
        self.kernels.entry(name.to_owned()).or_default()
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.kernels.extend(other.kernels.clone());
        self.globals.extend(other.globals.clone());
    }

    pub(super) fn limits(&self, kernel: &str) -> GroupLimits {
        self.kernels.get(kernel).copied().unwrap_or_default()
    }

    pub(super) fn symbol_of(&self, global: &[u8]) -> Option<&CString> {
        self.globals.get(global)
    }
}

/// One to three 32-bit sizes.
fn extent(bytes: &[u8]) -> Option<[usize; 3]> {
    let (sizes @ ([_] | [_, _] | [_, _, _]), []) = bytes.as_chunks() else { return None };
    let extent =
        [0, 1, 2].map(|axis| sizes.get(axis).map_or(1, |size| u32::from_ne_bytes(*size) as usize));
    (!extent.contains(&0)).then_some(extent)
}
