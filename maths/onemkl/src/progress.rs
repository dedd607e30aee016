//! Forward-progress guarantees on our GPUs, which oneDAL's sorts ask for.
//!
//! libsycl grants them by a table of backends, in which ours get none, and never asks an adapter.
//! But a GPU's sub-groups run concurrently, and so do the work-groups of a cooperative launch. The
//! work-items of a sub-group are left to libsycl, which promises nothing for them.

use urus_onemkl_macros::symbol;

use crate::cxx::{Filled, SharedPointer, Slot, Vector, returned};
use crate::devices::adapter_of;
use crate::linker::{foreign, interpose};
use crate::sycl::{Device, Event, Queue, as_device};

/// `forward_progress_guarantee`, the strongest first.
const GUARANTEES: [i32; 3] = [CONCURRENT, 1, 2];
const CONCURRENT: i32 = 0;
/// `execution_scope`.
const WORK_ITEM: i32 = 0;
const ROOT_GROUP: i32 = 3;

/// Whether a guarantee among the members of a scope needs every work-group to be running.
fn needs_cooperative_launch(guarantee: i32, among: i32) -> bool {
    guarantee == CONCURRENT && among == ROOT_GROUP
}

/// oneDPL's radix sort launches a group for every 8 compute units, so on a smaller GPU it would
/// sort nothing. There it is left to throw.
fn grants(device: &Device) -> bool {
    adapter_of(device).is_some() && device.compute_units() >= 8
}

/// `kernel_launch_properties_v1::PropsHolder`, whose symbol changes if its layout does.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Properties {
    before: [u8; 20],
    uses_root_sync: bool,
    /// For work-groups and for sub-groups: the guarantee and its scope, each a `std::optional`.
    progress: [[Optional; 2]; 2],
    after: [u8; 96],
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Optional(i32, bool);

impl Properties {
    /// What is left to ask of libsycl, where the guarantees are granted.
    fn granted(mut self, is_granted: impl Fn() -> bool) -> Self {
        for [guarantee, among] in &mut self.progress {
            if guarantee.1 && is_granted() {
                self.uses_root_sync |= needs_cooperative_launch(guarantee.0, among.0);
                (guarantee.1, among.1) = (false, false);
            }
        }
        self
    }
}

#[repr(C)]
struct Handler([u8; 0]);

impl Handler {
    fn is_granted(&self) -> bool {
        let get = foreign!(symbol!("sycl::detail::getDeviceFromHandler(sycl::handler&)")
            => for<'a> fn(Slot<'a, SharedPointer>, &Handler) -> Filled<'a>);
        grants(as_device(&returned(|device| get(device, self))))
    }
}

/// Like [`interpose`], for a function whose declaration has the properties' type between two pieces.
macro_rules! with_properties {
    ([$($before:literal),*] [$after:literal] $($rest:tt)*) => {
        interpose!([
            $($before,)* "sycl::detail::kernel_launch_properties_v1::PropsHolder<{",
            "experimental::work_group_scratch_size, sycl::ext::intel::experimental::cache_config,",
            "experimental::use_root_sync_key, experimental::work_group_progress_key,",
            "experimental::sub_group_progress_key, experimental::work_item_progress_key,",
            "experimental::cuda::cluster_size<(int)1>, experimental::cuda::cluster_size<(int)2>,",
            "experimental::cuda::cluster_size<(int)3>}> const&", $after
        ] $($rest)*);
    };
}

with_properties!(["sycl::handler::setKernelLaunchProperties("] [")"]
    |real, handler: &Handler, properties: &Properties| {
        real(handler, &properties.granted(|| handler.is_granted()));
    }
);

/// A `sycl::span`.
#[repr(C)]
struct Span(usize, usize);

macro_rules! direct_launch {
    ($name:literal $(, $event:ident)?) => {
        with_properties!(
            [
                $name, "(sycl::queue const&, sycl::detail::nd_range_view_v1::nd_range_view const&,",
                "sycl::detail::HostKernelRefBase&, sycl::detail::DeviceKernelInfo*,",
                "sycl::span<sycl::event const, (size_t)18446744073709551615>,"
            ] [", sycl::detail::code_location const&, bool)"]
            |real $(, $event: *mut Event)?, queue: &Queue, range: usize, kernel: usize, info: usize,
                after: Span, properties: &Properties, place: usize, is_top: bool| -> usize {
                let properties = properties.granted(|| queue.with_device(grants));
                real($($event,)? queue, range, kernel, info, after, &properties, place, is_top)
            }
        );
    };
}

direct_launch!("sycl::submit_kernel_direct_with_event_impl", event);
direct_launch!("sycl::submit_kernel_direct_without_event_impl");

// oneAPI 2025.3 checks each property by itself.
interpose!(
    [
        "sycl::handler::verifyDeviceHasProgressGuarantee(experimental::forward_progress_guarantee,",
        "experimental::execution_scope, experimental::execution_scope)"
    ]
    |real, handler: &Handler, guarantee: i32, of: i32, among: i32| {
        if of == WORK_ITEM || !handler.is_granted() {
            real(handler, guarantee, of, among);
        } else if needs_cooperative_launch(guarantee, among) {
            foreign!(symbol!("sycl::handler::setKernelIsCooperative(bool)") => fn(&Handler, bool))(handler, true);
        }
    }
);

macro_rules! queries {
    ($($query:literal among $scope:literal;)*) => {$(
        interpose!(
            [
                "sycl::detail::ABINeutralT<sycl::detail::is_device_info_desc<$0>::return_type>::type ",
                "sycl::device::get_info_impl<experimental::info::device::", $query,
                "<(experimental::execution_scope)", $scope, ">>() const"
            ]
            for<'a> |real, answer: Slot<'a, Vector<i32>>, device: &Device| -> Filled<'a> {
                match grants(device) {
                    true => answer.fill(Vector::give(&GUARANTEES)),
                    false => real(answer, device),
                }
            }
        );
    )*};
}

queries! {
    "work_group_progress_capabilities" among "3";
    "sub_group_progress_capabilities" among "3";
    "sub_group_progress_capabilities" among "2";
}
