//! A device, as it appears on one platform.

use std::ops::Deref;

use ur_sys::*;

use super::handle::object;
use super::{Handle, OpenClFace, Platform};
use crate::UrAdapter;
use crate::runtime::Device;

/// What a device handle stands for: a device on one platform.
pub struct PlatformDevice<A: UrAdapter> {
    pub platform: &'static Handle<Platform<A>>,
    pub device: &'static Device<A>,
    pub(super) opencl: OpenClFace,
}
object!(PlatformDevice, ur_device_handle_t_, "device", UR_RESULT_ERROR_INVALID_DEVICE, b"DEVC");

impl<A: UrAdapter> Deref for PlatformDevice<A> {
    type Target = Device<A>;

    fn deref(&self) -> &Device<A> {
        self.device
    }
}
