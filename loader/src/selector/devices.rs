//! Applies the selector to a platform's devices.

use std::ptr::null_mut;

use ur_core::{Error, Result, require};
use ur_sys::*;

use super::{Position, Selector};
use crate::last_result::answer;
use crate::{dispatch, outcomes, query};

pub unsafe fn urDeviceGetSelected(
    platform: ur_platform_handle_t,
    device_type: ur_device_type_t,
    capacity: u32,
    handles: *mut ur_device_handle_t,
    count: *mut u32,
) -> ur_result_t {
    answer("urDeviceGetSelected", || {
        require!(!platform.is_null(), UR_RESULT_ERROR_INVALID_NULL_HANDLE, "hPlatform is null");
        require!(
            capacity == 0 || !handles.is_null(),
            UR_RESULT_ERROR_INVALID_NULL_POINTER,
            "NumEntries is {capacity}, but phDevices is null"
        );
        require!(
            capacity > 0 || !count.is_null(),
            UR_RESULT_ERROR_INVALID_SIZE,
            "NumEntries is 0 and pNumDevices is null"
        );
        require!(
            device_type.name().is_some(),
            UR_RESULT_ERROR_INVALID_ENUMERATION,
            "{device_type:?} is not a device type"
        );
        let selector = Selector::from_environment()?;
        let is_any = matches!(device_type, UR_DEVICE_TYPE_ALL | UR_DEVICE_TYPE_DEFAULT);
        let mut selected = Vec::new();
        for (device, position) in Platform(platform).positions(selector.uses_numbers())? {
            if is_any || position.device_type == device_type {
                device.select(position, &selector, &mut selected);
            }
        }
        // SAFETY: the caller gives room for `capacity` handles, and `count` is null or writable.
        unsafe {
            query::put(count, selected.len() as u32);
            for (slot, device) in query::room(handles, capacity).iter_mut().zip(&mut selected) {
                slot.write(std::mem::replace(&mut device.handle, null_mut()));
            }
        }
        Ok(())
    })
}

/// A live platform.
#[derive(Clone, Copy, PartialEq)]
struct Platform(ur_platform_handle_t);

impl Platform {
    /// Its root devices. Numbering them across platforms starts other adapters, so is on request.
    fn positions(self, are_numbered: bool) -> Result<Vec<(Device, Position)>> {
        let (Some(backend), Some(devices)) = (self.backend(), self.devices()) else {
            let mute = "the platform does not give its backend and devices";
            return Err(Error::new(UR_RESULT_ERROR_INVALID_PLATFORM, mute));
        };
        let first = if are_numbered { self.first_number(backend) } else { 0 };
        let positions = devices.into_iter().zip(first..).map(|(handle, number)| {
            let device = Device { handle, is_part: false };
            let device_type = device.device_type().unwrap_or(UR_DEVICE_TYPE_DEFAULT);
            (device, Position { backend, device_type, path: vec![number] })
        });
        Ok(positions.collect())
    }

    /// How many devices of this backend the platforms before this one have.
    fn first_number(self, backend: ur_backend_t) -> u32 {
        let mut number = 0;
        for adapter in outcomes::adapters().iter().flat_map(|adapter| adapter.handle()) {
            // SAFETY: the adapter is live, and `query` gives the room that it says.
            let platforms = query::handles(|capacity, list, count| unsafe {
                dispatch::urPlatformGet(adapter, capacity, list, count)
            });
            let platforms: Vec<_> = platforms.into_iter().flatten().map(Self).collect();
            let earlier = platforms.iter().take_while(|&&other| other != self);
            let alike = earlier.filter(|other| other.backend() == Some(backend));
            number += alike.filter_map(|other| other.devices()).flatten().count() as u32;
            // SAFETY: `handle` made this reference.
            unsafe { dispatch::urAdapterRelease(adapter) };
            if platforms.contains(&self) {
                break;
            }
        }
        number
    }

    fn backend(self) -> Option<ur_backend_t> {
        // SAFETY: the platform is live, and `query` gives the room that it says.
        query::value(|size, place| unsafe {
            dispatch::urPlatformGetInfo(self.0, UR_PLATFORM_INFO_BACKEND, size, place, null_mut())
        })
    }

    fn devices(self) -> Option<Vec<ur_device_handle_t>> {
        // SAFETY: the platform is live, and `query` gives the room that it says.
        query::handles(|capacity, list, count| unsafe {
            dispatch::urDeviceGet(self.0, UR_DEVICE_TYPE_ALL, capacity, list, count)
        })
    }
}

/// A live device. A sub-device is released unless its handle has been taken.
struct Device {
    handle: ur_device_handle_t,
    is_part: bool,
}

impl Device {
    /// Adds it, and those of its parts that the selector reaches, if they are selected.
    fn select(self, position: Position, selector: &Selector, selected: &mut Vec<Self>) {
        let parts = if position.path.len() < selector.depth() { self.parts() } else { Vec::new() };
        if selector.selects(&position) {
            selected.push(self);
        }
        for (part, number) in parts.into_iter().zip(0..) {
            let path = [&position.path[..], &[number]].concat();
            part.select(Position { path, ..position }, selector, selected);
        }
    }

    fn info<T: Default>(&self, name: ur_device_info_t) -> Option<T> {
        // SAFETY: the device is live, and `query` gives the room that it says.
        query::value(|size, place| unsafe {
            dispatch::urDeviceGetInfo(self.handle, name, size, place, null_mut())
        })
    }

    fn device_type(&self) -> Option<ur_device_type_t> {
        self.info(UR_DEVICE_INFO_TYPE)
    }

    fn parts(&self) -> Vec<Self> {
        let affinity_domain = UR_DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE;
        let domains: u32 = self.info(UR_DEVICE_INFO_PARTITION_AFFINITY_DOMAIN).unwrap_or(0);
        if domains & affinity_domain == 0 {
            return Vec::new();
        }
        let property = ur_device_partition_property_t {
            r#type: UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
            value: ur_device_partition_value_t { affinity_domain },
        };
        let properties = ur_device_partition_properties_t {
            stype: UR_STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES,
            pNext: null_mut(),
            pProperties: &property,
            PropCount: 1,
        };
        // SAFETY: the device is live, and `query` gives the room that it says.
        let parts = query::handles(|capacity, list, count| unsafe {
            dispatch::urDevicePartition(self.handle, &properties, capacity, list, count)
        });
        parts.into_iter().flatten().map(|handle| Self { handle, is_part: true }).collect()
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        if self.is_part && !self.handle.is_null() {
            // SAFETY: the partition made this reference, and nobody has taken it.
            unsafe { dispatch::urDeviceRelease(self.handle) };
        }
    }
}
