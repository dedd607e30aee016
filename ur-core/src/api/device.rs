//! Entry points of devices, but for the info query.

use super::prelude::*;
use crate::runtime::host_time;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urDeviceGet(
        platform: &Handle<Platform<A>>,
        kind: ur_device_type_t,
        devices: OutList<ur_device_handle_t_>,
    ) -> Result {
        require!(
            kind.name().is_some(),
            UR_RESULT_ERROR_INVALID_ENUMERATION,
            "{kind:?} is no type of device"
        );
        let mut matching = platform.devices().to_vec();
        match kind {
            UR_DEVICE_TYPE_ALL => {}
            UR_DEVICE_TYPE_DEFAULT => matching.truncate(1),
            _ => matching.retain(|device| device.properties.kind == kind),
        }
        devices.set(&matching).map(drop)
    }

    /// Root devices, the only kind that we have, are not counted.
    pub(super) fn urDeviceRetain(_: &Handle<PlatformDevice<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urDeviceRelease(_: &Handle<PlatformDevice<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urDeviceSelectBinary(
        device: &Handle<PlatformDevice<A>>,
        binaries: &[ur_device_binary_t],
        selected: Out<u32>,
    ) -> Result {
        require!(
            !binaries.is_empty(),
            UR_RESULT_ERROR_INVALID_SIZE,
            "there are no binaries to choose from"
        );
        // SAFETY: each target is a C string, by the spec.
        let target = |binary: &ur_device_binary_t| unsafe {
            <&CStr>::from_c(binary.pDeviceTargetSpec, "pDeviceTargetSpec")
        };
        let targets = binaries.iter().map(target).collect::<Result<Vec<_>>>()?;
        let native = device.properties.binary_target.filter(|_| !device.platform.is_portable);
        let takes_spirv = device.platform.offers_spirv();
        let wanted: Vec<_> = native
            .into_iter()
            .chain(takes_spirv.then_some(UR_DEVICE_BINARY_TARGET_SPIRV64))
            .collect();
        match wanted.iter().find_map(|wanted| targets.iter().position(|target| target == wanted)) {
            Some(index) => selected.set(index as u32),
            None => {
                listing::explain_lack_of_code(device);
                let cause = format!("none of {targets:?} is one of {wanted:?}");
                Err(Error::new(UR_RESULT_ERROR_INVALID_BINARY, cause).probe())
            }
        }
    }

    pub(super) fn urDeviceGetNativeHandle(
        device: &Handle<PlatformDevice<A>>,
        native: Out<usize>,
    ) -> Result {
        if device.platform.is_portable {
            return native.set(device.to_opencl::<A>());
        }
        native.set(device.platform.native_handle(Native::Device(&device.native))?)
    }

    pub(super) fn urDeviceCreateWithNativeHandle(
        native: usize,
        adapter: &Handle<Adapter<A>>,
        _properties: Ignored,
        out: Out<ur_device_handle_t>,
    ) -> Result {
        const CALL: &str = "urDeviceCreateWithNativeHandle";
        let portable = adapter.discover(CALL).platforms.iter().filter(|it| it.is_portable);
        let mut with_opencl = portable.flat_map(|platform| platform.devices());
        if let Some(device) = with_opencl.find(|device| device.to_opencl::<A>() == native) {
            return out.set(device.raw());
        }
        let platform = adapter.native_platform(CALL)?;
        for device in platform.devices() {
            if platform.native_handle(Native::Device(&device.native))? == native {
                return out.set(device.raw());
            }
        }
        Err(Error::new(
            UR_RESULT_ERROR_INVALID_DEVICE,
            format!("{native:#x} is no device of {}", platform.name),
        ))
    }

    pub(super) fn urDeviceGetGlobalTimestamps(
        device: &Handle<PlatformDevice<A>>,
        on_device: MaybeOut<u64>,
        on_host: MaybeOut<u64>,
    ) -> Result {
        let unopened = || [host_time(); 2].into();
        let (device_time, host_time) =
            device.if_open().map_or_else(unopened, |opened| opened.now());
        on_device.set(device_time)?;
        on_host.set(host_time)
    }

    pub(super) fn urDeviceWaitExp(device: &Handle<PlatformDevice<A>>) -> Result {
        device.if_open().map_or(Ok(()), |opened| opened.finish())
    }

    pub(super) fn urUsmP2PEnablePeerAccessExp(
        device: &Handle<PlatformDevice<A>>,
        peer: &Handle<PlatformDevice<A>>,
    ) -> Result {
        device.device.set_peer_access(peer.device, true)
    }

    pub(super) fn urUsmP2PDisablePeerAccessExp(
        device: &Handle<PlatformDevice<A>>,
        peer: &Handle<PlatformDevice<A>>,
    ) -> Result {
        device.device.set_peer_access(peer.device, false)
    }

    pub(super) fn urUsmP2PPeerAccessGetInfoExp(
        device: &Handle<PlatformDevice<A>>,
        peer: &Handle<PlatformDevice<A>>,
        name: ur_exp_peer_info_t,
        query: Query,
    ) -> Result {
        match name {
            UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT => {
                query.value(i32::from(device.peer_support(peer)?.access))
            }
            UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT => {
                query.value(i32::from(device.peer_support(peer)?.atomics))
            }
            _ => unanswered(name, name.0),
        }
    }
}
