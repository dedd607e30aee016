//! Entry points of contexts.

use super::prelude::*;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urContextCreate(
        devices: Handles<'_, PlatformDevice<A>>,
        properties: Option<&ur_context_properties_t>,
        context: Out<ur_context_handle_t>,
    ) -> Result {
        check_flags(properties.map_or(0, |properties| properties.flags), UR_CONTEXT_FLAGS_MASK)?;
        context.give(Context::create(devices)?)
    }

    pub(super) fn urContextRetain(_: Retain<Context<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urContextRelease(_: Release<Context<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urContextGetInfo(
        context: &Handle<Context<A>>,
        name: ur_context_info_t,
        query: Query,
    ) -> Result {
        match name {
            UR_CONTEXT_INFO_NUM_DEVICES => query.value(context.devices.len() as u32),
            UR_CONTEXT_INFO_DEVICES => {
                query.list(&Vec::from_iter(context.devices.iter().map(|device| device.raw())))
            }
            UR_CONTEXT_INFO_REFERENCE_COUNT => query.value(context.references()),
            UR_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT | UR_CONTEXT_INFO_USM_FILL2D_SUPPORT => {
                query.flag(true)
            }
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urContextGetNativeHandle(
        context: &Handle<Context<A>>,
        native: Out<usize>,
    ) -> Result {
        if context.platform().is_portable {
            return native.set(context.to_opencl::<A>());
        }
        native.set(
            context.platform().native_handle(Native::Context(&context.opened[0].driver.native))?,
        )
    }

    /// All contexts of a device share one native context, so that is the only one to be adopted,
    /// and it stays ours to destroy.
    pub(super) fn urContextCreateWithNativeHandle(
        native: usize,
        adapter: &Handle<Adapter<A>>,
        listed: Handles<'_, PlatformDevice<A>>,
        _properties: Ignored,
        out: Out<ur_context_handle_t>,
    ) -> Result {
        let platform = adapter.native_platform("urContextCreateWithNativeHandle")?;
        let candidates = if listed.is_empty() { platform.devices() } else { listed };
        for &device in candidates {
            let opened = device.device.opened()?;
            if device.platform.native_handle(Native::Context(&opened.driver.native))? == native {
                let found = [device];
                return out.give(Context::create(if listed.is_empty() { &found } else { listed })?);
            }
        }
        Err(Error::unsupported("native contexts other than the one that the device already has"))
    }

    pub(super) fn urContextSetExtendedDeleter(
        context: &Handle<Context<A>>,
        deleter: ur_context_extended_deleter_t,
        data: *mut c_void,
    ) -> Result {
        let (deleter, data) = (required(deleter, "pfnDeleter")?, data as Address);
        // SAFETY: the user gave the callback and its data together.
        context.on_destruction(move || unsafe { deleter(data as *mut c_void) });
        Ok(())
    }
}
