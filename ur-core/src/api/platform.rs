//! Entry points of the adapter and its platforms.

use std::ffi::c_char;

use super::prelude::*;
use crate::FrontendOption;
use crate::diagnostics::{Callback, LastResult, sycl};

impl<A: UrAdapter> Api<A> {
    pub(super) fn urAdapterGet(adapters: OutList<ur_adapter_handle_t_>) -> Result {
        for adapter in adapters.set(&[Adapter::<A>::instance()])? {
            adapter.retain();
        }
        Ok(())
    }

    pub(super) fn urAdapterRetain(_: Retain<Adapter<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urAdapterRelease(adapter: Release<Adapter<A>>) -> Result {
        if adapter.is_last {
            adapter.object.close_devices();
            Callback::clear();
        }
        Ok(())
    }

    pub(super) fn urAdapterGetLastError(
        _: &Handle<Adapter<A>>,
        message: Out<*const c_char>,
        code: Out<i32>,
    ) -> Result {
        let last = LastResult::get();
        message.set(last.message)?;
        code.set(last.native_code)?;
        // libsycl takes what this returns for the failure's result, and some take success for none.
        match last.result == UR_RESULT_ERROR_ADAPTER_SPECIFIC && sycl::is_client() {
            true => Err(Error::new(last.result, "the last result").probe()),
            false => Ok(()),
        }
    }

    pub(super) fn urAdapterGetInfo(
        adapter: &Handle<Adapter<A>>,
        name: ur_adapter_info_t,
        query: Query,
    ) -> Result {
        match name {
            UR_ADAPTER_INFO_BACKEND => query.value(adapter.backend()),
            UR_ADAPTER_INFO_REFERENCE_COUNT => query.value(adapter.references()),
            UR_ADAPTER_INFO_VERSION => query.value(1u32),
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urAdapterSetLoggerCallback(
        _: &Handle<Adapter<A>>,
        callback: ur_logger_callback_t,
        data: *mut c_void,
        level: ur_logger_level_t,
    ) -> Result {
        // SAFETY: the user gave the callback and its data together.
        unsafe {
            Callback::set(required(callback, "pfnLoggerCallback")?, data, check_level(level)?)
        };
        Ok(())
    }

    pub(super) fn urAdapterSetLoggerCallbackLevel(
        _: &Handle<Adapter<A>>,
        level: ur_logger_level_t,
    ) -> Result {
        check_level(level).map(Callback::set_level)
    }

    pub(super) fn urPlatformGet(
        adapter: &Handle<Adapter<A>>,
        platforms: OutList<ur_platform_handle_t_>,
    ) -> Result {
        require!(
            !platforms.wants_nothing(),
            UR_RESULT_ERROR_INVALID_VALUE,
            "phPlatforms and pNumPlatforms are both null"
        );
        platforms.set(adapter.visible_platforms()).map(drop)
    }

    pub(super) fn urPlatformGetInfo(
        platform: &Handle<Platform<A>>,
        name: ur_platform_info_t,
        query: Query,
    ) -> Result {
        let device = &platform.devices()[0].properties;
        match name {
            UR_PLATFORM_INFO_NAME => query.text(platform.name),
            UR_PLATFORM_INFO_VENDOR_NAME if platform.is_portable => query.text("Urus"),
            UR_PLATFORM_INFO_VENDOR_NAME => query.text(&device.vendor),
            UR_PLATFORM_INFO_VERSION if platform.is_portable => query.text(OPENCL_VERSION),
            UR_PLATFORM_INFO_VERSION => query.text(&device.driver_version),
            UR_PLATFORM_INFO_EXTENSIONS => {
                query.text(if device.features.spirv { "cl_khr_il_program" } else { "" })
            }
            UR_PLATFORM_INFO_PROFILE => query.text("FULL_PROFILE"),
            UR_PLATFORM_INFO_BACKEND => query.value(platform.backend()),
            UR_PLATFORM_INFO_ADAPTER => query.value(Adapter::<A>::instance().raw()),
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urPlatformGetApiVersion(
        _: &Handle<Platform<A>>,
        version: Out<ur_api_version_t>,
    ) -> Result {
        version.set(UR_API_VERSION_CURRENT)
    }

    pub(super) fn urPlatformGetBackendOption(
        _: &Handle<Platform<A>>,
        option: &CStr,
        ours: Out<*const c_char>,
    ) -> Result {
        let text = option.to_bytes().trim_ascii();
        match FrontendOption::parse(text) {
            Some(option) => ours.set(A::backend_option(option).as_ptr()),
            None if text.is_empty() => ours.set(c"".as_ptr()),
            _ => Err(Error::new(
                UR_RESULT_ERROR_INVALID_VALUE,
                format!("{option:?} has no backend option"),
            )
            .probe()),
        }
    }

    pub(super) fn urPlatformGetNativeHandle(
        platform: &Handle<Platform<A>>,
        native: Out<usize>,
    ) -> Result {
        if platform.is_portable {
            return native.set(platform.to_opencl::<A>());
        }
        native.set(platform.native_handle(Native::Platform(&platform.devices()[0].native))?)
    }

    pub(super) fn urPlatformCreateWithNativeHandle(
        native: usize,
        adapter: &Handle<Adapter<A>>,
        _properties: Ignored,
        platform: Out<ur_platform_handle_t>,
    ) -> Result {
        let ours = adapter.native_platform("urPlatformCreateWithNativeHandle")?;
        let is_ours = ours.native_handle(Native::Platform(&ours.devices()[0].native))? == native;
        require!(
            is_ours,
            UR_RESULT_ERROR_INVALID_PLATFORM,
            "{native:#x} is not the handle of {}",
            ours.name
        );
        platform.set(ours.raw())
    }
}

/// libsycl reads the OpenCL version off a platform or device that reports that backend.
pub(super) const OPENCL_VERSION: &str = concat!("OpenCL 3.0 Urus ", env!("CARGO_PKG_VERSION"));

fn check_level(level: ur_logger_level_t) -> Result<ur_logger_level_t> {
    require!(level.name().is_some(), UR_RESULT_ERROR_INVALID_ENUMERATION, "{level:?} is no level");
    Ok(level)
}
