//! `urKernelSetArg*`. Today's launch takes all its arguments, so the loader keeps them until then.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use parking_lot::Mutex;
use ur_core::{Result, require};
use ur_sys::*;

use crate::last_result::answer;
use crate::{dispatch, query};

/// By kernel. A launch shares the list, and a change then copies it.
static ARGUMENTS: Mutex<BTreeMap<usize, Arc<Arguments>>> = Mutex::new(BTreeMap::new());

/// A kernel's arguments, in the order of their indices.
#[derive(Clone, Default)]
pub struct Arguments {
    list: Vec<ur_exp_kernel_arg_properties_t>,
    /// What the by-value entries of `list` point to.
    values: Vec<Option<Arc<[u8]>>>,
}

// SAFETY: the pointers are to `values`, which never change, or are only passed on.
unsafe impl Send for Arguments {}
// SAFETY: as above.
unsafe impl Sync for Arguments {}

impl Arguments {
    /// Those set so far on `kernel`.
    pub fn of(kernel: ur_kernel_handle_t) -> Arc<Self> {
        ARGUMENTS.lock().get(&(kernel as usize)).cloned().unwrap_or_default()
    }

    /// The count and the list, as a launch takes them.
    pub fn as_list(&self) -> (u32, *const ur_exp_kernel_arg_properties_t) {
        (self.list.len() as u32, self.list.first().map_or(std::ptr::null(), |_| self.list.as_ptr()))
    }
}

fn set(
    kernel: ur_kernel_handle_t,
    index: u32,
    (r#type, size): (ur_exp_kernel_arg_type_t, usize),
    value: ur_exp_kernel_arg_value_t,
    bytes: Option<Arc<[u8]>>,
) -> Result {
    require!(!kernel.is_null(), UR_RESULT_ERROR_INVALID_NULL_HANDLE, "hKernel is null");
    let stype = UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES;
    let argument =
        ur_exp_kernel_arg_properties_t { stype, pNext: null_mut(), r#type, index, size, value };
    let mut all = ARGUMENTS.lock();
    let Arguments { list, values } = Arc::make_mut(all.entry(kernel as usize).or_default());
    match list.binary_search_by_key(&index, |argument| argument.index) {
        Ok(at) => (list[at], values[at]) = (argument, bytes),
        Err(at) => {
            list.insert(at, argument);
            values.insert(at, bytes);
        }
    }
    Ok(())
}

pub unsafe fn urKernelSetArgValue(
    kernel: ur_kernel_handle_t,
    index: u32,
    size: usize,
    _: *const ur_kernel_arg_value_properties_t,
    value: *const c_void,
) -> ur_result_t {
    answer("urKernelSetArgValue", || {
        require!(!value.is_null(), UR_RESULT_ERROR_INVALID_NULL_POINTER, "pArgValue is null");
        // SAFETY: the caller gives `size` bytes.
        let bytes: Arc<[u8]> = unsafe { std::slice::from_raw_parts(value.cast(), size) }.into();
        let value = ur_exp_kernel_arg_value_t { value: bytes.as_ptr().cast() };
        set(kernel, index, (UR_EXP_KERNEL_ARG_TYPE_VALUE, size), value, Some(bytes))
    })
}

pub fn urKernelSetArgLocal(
    kernel: ur_kernel_handle_t,
    index: u32,
    size: usize,
    _: *const ur_kernel_arg_local_properties_t,
) -> ur_result_t {
    answer("urKernelSetArgLocal", || {
        set(kernel, index, (UR_EXP_KERNEL_ARG_TYPE_LOCAL, size), Default::default(), None)
    })
}

pub fn urKernelSetArgPointer(
    kernel: ur_kernel_handle_t,
    index: u32,
    _: *const ur_kernel_arg_pointer_properties_t,
    pointer: *const c_void,
) -> ur_result_t {
    answer("urKernelSetArgPointer", || {
        let value = ur_exp_kernel_arg_value_t { pointer };
        set(kernel, index, (UR_EXP_KERNEL_ARG_TYPE_POINTER, size_of_val(&pointer)), value, None)
    })
}

pub fn urKernelSetArgSampler(
    kernel: ur_kernel_handle_t,
    index: u32,
    _: *const ur_kernel_arg_sampler_properties_t,
    sampler: ur_sampler_handle_t,
) -> ur_result_t {
    answer("urKernelSetArgSampler", || {
        let value = ur_exp_kernel_arg_value_t { sampler };
        set(kernel, index, (UR_EXP_KERNEL_ARG_TYPE_SAMPLER, size_of_val(&sampler)), value, None)
    })
}

pub unsafe fn urKernelSetArgMemObj(
    kernel: ur_kernel_handle_t,
    index: u32,
    properties: *const ur_kernel_arg_mem_obj_properties_t,
    hMem: ur_mem_handle_t,
) -> ur_result_t {
    answer("urKernelSetArgMemObj", || {
        // SAFETY: the properties are null or valid.
        let flags =
            unsafe { properties.as_ref() }.map_or(UR_MEM_FLAG_READ_WRITE, |it| it.memoryAccess);
        let value = ur_exp_kernel_arg_value_t {
            memObjTuple: ur_exp_kernel_arg_mem_obj_tuple_t { hMem, flags },
        };
        set(kernel, index, (UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ, size_of_val(&hMem)), value, None)
    })
}

/// Releases a kernel by `release`. Its arguments go with the last reference, since a new kernel may
/// get the same address.
pub unsafe fn release_kernel(
    kernel: ur_kernel_handle_t,
    release: impl FnOnce() -> ur_result_t,
) -> ur_result_t {
    // Of two threads that release one kernel, the second must see the count that the first left.
    static RELEASING: Mutex<()> = Mutex::new(());
    let has_arguments = ARGUMENTS.lock().contains_key(&(kernel as usize));
    let _turn = has_arguments.then(|| RELEASING.lock());
    // SAFETY: a kernel with arguments is live, and `query` gives the room that it says.
    unsafe {
        let name = UR_KERNEL_INFO_REFERENCE_COUNT;
        let ask = |size, place| dispatch::urKernelGetInfo(kernel, name, size, place, null_mut());
        if has_arguments && query::value(ask) == Some(1u32) {
            ARGUMENTS.lock().remove(&(kernel as usize));
        }
    }
    release()
}
