//! Our extension functions, which `urus.sharing` calls: Python reaches an adapter only through the
//! handles that libsycl gives it.

use std::ffi::{CStr, c_char};
use std::ops::Range;
use std::sync::Weak;

use parking_lot::Mutex;

use super::{Raw, Status, call, object};
use crate::api::prelude::*;
use crate::objects::AllocationInfo;
use crate::{Address, MemoryKind};

/// Other libraries' memory, with its device's ordinal. Views of one array may overlap or repeat.
static BORROWED: Mutex<Vec<(usize, Range<Address>)>> = Mutex::new(Vec::new());

/// Borrowed memory as device USM, since dpctl takes no pointer of an unknown type.
pub fn find_borrowed<A: UrAdapter>(context: &Context<A>, at: Address) -> Option<AllocationInfo<A>> {
    let (device, range) = BORROWED.lock().iter().find(|it| it.1.contains(&at))?.clone();
    let index = context.devices.iter().position(|it| it.device.ordinal == device)?;
    let (base, size) = (range.start, range.len());
    Some(AllocationInfo { base, size, kind: MemoryKind::Device, index, pool: Weak::new() })
}

pub(super) unsafe extern "C" fn address_of<A: UrAdapter>(_: Raw, name: *const c_char) -> *const () {
    // SAFETY: it is null or a string, by OpenCL's spec.
    match unsafe { name.as_ref().map(|_| CStr::from_ptr(name).to_bytes()) } {
        Some(b"clGetDeviceUuidURUS") => uuid::<A> as _,
        Some(b"clBorrowMemoryURUS") => borrow::<A> as _,
        Some(b"clReturnMemoryURUS") => give_back::<A> as _,
        _ => std::ptr::null(),
    }
}

unsafe extern "C" fn uuid<A: UrAdapter>(device: Raw, uuid: *mut [u8; 16]) -> Status {
    // SAFETY: the caller has the device from us, and room for the answer.
    call("clGetDeviceUuidURUS", || unsafe {
        let known = object::<PlatformDevice<A>>(device)?.properties.uuid;
        MaybeOut::new(uuid).set(known.ok_or_else(|| Error::unsupported("a device's UUID"))?)
    })
}

unsafe extern "C" fn borrow<A: UrAdapter>(device: Raw, start: Address, end: Address) -> Status {
    call("clBorrowMemoryURUS", || {
        // SAFETY: the caller has it from us.
        let ordinal = unsafe { object::<PlatformDevice<A>>(device) }?.device.ordinal;
        BORROWED.lock().push((ordinal, start..end));
        Ok(())
    })
}

unsafe extern "C" fn give_back<A: UrAdapter>(device: Raw, start: Address, end: Address) -> Status {
    call("clReturnMemoryURUS", || {
        // SAFETY: the caller has it from us.
        let entry = (unsafe { object::<PlatformDevice<A>>(device) }?.device.ordinal, start..end);
        let was_borrowed = BORROWED.lock().extract_if(.., |it| *it == entry).next().is_some();
        require!(was_borrowed, UR_RESULT_ERROR_INVALID_VALUE, "{start:#x} is not borrowed");
        Ok(())
    })
}
