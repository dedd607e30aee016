//! The adapter and its platforms. They are found once, and last as long as the process.

use std::any::Any;
use std::sync::OnceLock;

use ur_sys::urus::{URUS_VERDICT_ABSENT, URUS_VERDICT_PROBLEM};
use ur_sys::*;

use super::handle::object;
use super::{Handle, OpenClFace, PlatformDevice, listing, stand_in};
use crate::runtime::{Device, fork};
use crate::{Error, Findings, Native, Result, UrAdapter};

pub struct Adapter<A: UrAdapter> {
    discovery: OnceLock<Discovery<A>>,
    visible: OnceLock<Vec<&'static Handle<Platform<A>>>>,
}
object!(Adapter, ur_adapter_handle_t_, "adapter", UR_RESULT_ERROR_INVALID_ARGUMENT, b"ADPT");

pub struct Discovery<A: UrAdapter> {
    pub platforms: Vec<&'static Handle<Platform<A>>>,
    pub findings: Findings,
    devices: Vec<&'static Device<A>>,
}

impl<A: UrAdapter> Adapter<A> {
    /// The one adapter of this library.
    pub fn instance() -> &'static Handle<Self> {
        static INSTANCE: OnceLock<&'static (dyn Any + Send + Sync)> = OnceLock::new();
        let instance = INSTANCE.get_or_init(|| {
            Handle::leak(Self { discovery: OnceLock::new(), visible: OnceLock::new() })
        });
        instance.downcast_ref().expect("a library has only one adapter")
    }

    /// Looks for devices, the first time that the UR function `call` needs them.
    ///
    /// A driver that fails is reported and gives no devices. It does not fail the call, since
    /// libsycl would then give up on the other adapters too.
    pub fn discover(&self, call: &str) -> &Discovery<A> {
        self.discovery.get_or_init(|| {
            let mut findings = Findings::default();
            let found = A::discover(&mut findings);
            for finding in &findings.0 {
                match finding.verdict {
                    URUS_VERDICT_PROBLEM => tracing::warn!("{}", finding.text),
                    _ => tracing::info!("{}", finding.text),
                }
            }
            let found = found.unwrap_or_else(|error| {
                findings.problem(&error, error.advice().unwrap_or_default());
                error.report_for(call);
                Vec::new()
            });
            if found.is_empty() {
                explain_absence::<A>(&findings);
            }
            if A::HAS_MATHS && !found.is_empty() {
                stand_in::make_offer::<A>();
            }
            fork::watch(!found.is_empty() && !A::SURVIVES_FORK);
            let devices: Vec<_> = (found.into_iter().enumerate())
                .map(|(index, (native, properties))| Device::leak(index, native, properties))
                .collect();
            Discovery { platforms: Platform::list(&devices), findings, devices }
        })
    }

    /// The platforms that are listed, which stay the same once they have been.
    pub fn visible_platforms(&self) -> &[&'static Handle<Platform<A>>] {
        self.visible.get_or_init(|| listing::visible(&self.discover("urPlatformGet").platforms))
    }

    /// The platform that the user's native handles belong to.
    pub fn native_platform(&self, call: &str) -> Result<&'static Handle<Platform<A>>> {
        let platform =
            self.discover(call).platforms.iter().find(|platform| platform.has_native_handles());
        platform.copied().ok_or_else(|| Error::unsupported("native handles"))
    }

    /// Lets go of the open devices. Each closes when the last context that has it is gone.
    pub fn close_devices(&self) {
        self.discovery
            .get()
            .iter()
            .flat_map(|found| &found.devices)
            .for_each(|device| device.close());
    }
}

/// An adapter with no device is quiet, unless `urus run --adapter` has asked for it.
fn explain_absence<A: UrAdapter>(findings: &Findings) {
    let wanted = c_api::env::text("URUS_WANTED_ADAPTERS").unwrap_or_default();
    let is_wanted =
        wanted.split(',').any(|name| name.trim().eq_ignore_ascii_case(A::IDENTITY.name));
    // A problem has had its warning.
    let is_explained = findings.0.iter().any(|it| it.verdict == URUS_VERDICT_PROBLEM);
    let cause = findings.0.iter().find(|it| it.verdict == URUS_VERDICT_ABSENT);
    if let Some(cause) = cause.filter(|_| is_wanted && !is_explained) {
        tracing::warn!("this adapter has no device: {}; {}", cause.text, cause.advice);
    }
}

pub struct Platform<A: UrAdapter> {
    pub name: &'static str,
    /// It reports OpenCL, so its native handles are OpenCL's, and never the vendor's.
    pub is_portable: bool,
    pub(super) opencl: OpenClFace,
    devices: OnceLock<Vec<&'static Handle<PlatformDevice<A>>>>,
}
object!(Platform, ur_platform_handle_t_, "platform", UR_RESULT_ERROR_INVALID_PLATFORM, b"PLAT");

impl<A: UrAdapter> Platform<A> {
    /// The platforms that have any of `devices`.
    fn list(devices: &[&'static Device<A>]) -> Vec<&'static Handle<Self>> {
        let kinds = [(A::IDENTITY.native_platform, false), (A::IDENTITY.portable_platform, true)];
        let platform = |(name, is_portable): (Option<&'static str>, bool)| {
            let fits = |device: &&&Device<A>| !is_portable || device.properties.features.spirv;
            devices.iter().find(fits)?;
            let (opencl, devices_here) = Default::default();
            let platform =
                Handle::leak(Self { name: name?, is_portable, opencl, devices: devices_here });
            let view = |&device| {
                Handle::leak(PlatformDevice { platform, device, opencl: OpenClFace::default() })
            };
            platform.devices.get_or_init(|| devices.iter().filter(fits).map(view).collect());
            Some(platform)
        };
        kinds.into_iter().filter_map(platform).collect()
    }

    /// At least one.
    pub fn devices(&self) -> &[&'static Handle<PlatformDevice<A>>] {
        self.devices.get().expect("set when the platform was made")
    }

    pub fn backend(&self) -> ur_backend_t {
        if self.is_portable { UR_BACKEND_OPENCL } else { A::IDENTITY.backend }
    }

    /// libsycl gives SPIR-V to neither CUDA nor HIP, so those do not offer it.
    pub fn offers_spirv(&self) -> bool {
        ![UR_BACKEND_CUDA, UR_BACKEND_HIP].contains(&self.backend())
    }

    pub fn has_native_handles(&self) -> bool {
        !self.is_portable && self.devices()[0].properties.features.native_handles
    }

    pub fn native_handle(&self, object: Native<'_, A>) -> Result<usize> {
        self.require_native_handles()?;
        A::native_handle(object)
    }

    #[track_caller]
    pub fn require_native_handles(&self) -> Result {
        match self.has_native_handles() {
            true => Ok(()),
            false => Err(Error::unsupported(format_args!("native handles on {}", self.name))),
        }
    }
}
