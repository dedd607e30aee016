//! Handles, and owners that release them.

use std::ops::Deref;

use ur_sys::*;

use super::convert::conversions;
use super::{Answer, Arg, Call, Null, Query};

/// A handle that someone else keeps alive.
pub struct Handle<T> {
    pub raw: *mut T,
}

/// One reference to an object.
pub struct Owned<T: Counted>(Handle<T>);

pub type Adapter = Owned<ur_adapter_handle_t_>;
pub type Platform = Handle<ur_platform_handle_t_>;
pub type Device = Handle<ur_device_handle_t_>;
pub type Context = Owned<ur_context_handle_t_>;
pub type Queue = Owned<ur_queue_handle_t_>;
pub type Event = Owned<ur_event_handle_t_>;
pub type Buffer = Owned<ur_mem_handle_t_>;
pub type Program = Owned<ur_program_handle_t_>;
pub type CommandBuffer = Owned<ur_exp_command_buffer_handle_t_>;
pub type Sampler = Owned<ur_sampler_handle_t_>;
pub type Kernel = Owned<ur_kernel_handle_t_>;

// SAFETY: any thread may use a UR handle.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: several may use it at once.
unsafe impl<T> Sync for Handle<T> {}

impl<T> Copy for Handle<T> {}
impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

conversions! {
    [T] Handle<T> => *mut T: |handle| handle.raw;
    [T: Counted] &Owned<T> => *mut T: |owned| owned.raw;
}

/// A kind of object that answers queries.
pub trait Described {
    type Name;
    fn query(handle: *mut Self, name: Self::Name) -> impl Query;
}

/// A kind of object that has a reference count.
pub trait Counted: Described {
    const COUNT: Self::Name;
    fn retain(handle: *mut Self) -> impl Call;
    fn release(handle: *mut Self) -> impl Call;
}

macro_rules! kinds {
    ($($kind:ty: $query:ident($name:ty) $(, $count:ident, $retain:ident, $release:ident)?;)*) => {$(
        impl Described for $kind {
            type Name = $name;
            fn query(handle: *mut Self, name: $name) -> impl Query {
                call!($query(handle, name))
            }
        }
        $(impl Counted for $kind {
            const COUNT: Self::Name = $count;
            fn retain(handle: *mut Self) -> impl Call {
                call!($retain(handle))
            }
            fn release(handle: *mut Self) -> impl Call {
                call!($release(handle))
            }
        })?
    )*};
}

kinds! {
    ur_platform_handle_t_: urPlatformGetInfo(ur_platform_info_t);
    ur_loader_config_handle_t_: urLoaderConfigGetInfo(ur_loader_config_info_t),
        UR_LOADER_CONFIG_INFO_REFERENCE_COUNT, urLoaderConfigRetain, urLoaderConfigRelease;
    ur_adapter_handle_t_: urAdapterGetInfo(ur_adapter_info_t),
        UR_ADAPTER_INFO_REFERENCE_COUNT, urAdapterRetain, urAdapterRelease;
    ur_device_handle_t_: urDeviceGetInfo(ur_device_info_t),
        UR_DEVICE_INFO_REFERENCE_COUNT, urDeviceRetain, urDeviceRelease;
    ur_context_handle_t_: urContextGetInfo(ur_context_info_t),
        UR_CONTEXT_INFO_REFERENCE_COUNT, urContextRetain, urContextRelease;
    ur_queue_handle_t_: urQueueGetInfo(ur_queue_info_t),
        UR_QUEUE_INFO_REFERENCE_COUNT, urQueueRetain, urQueueRelease;
    ur_event_handle_t_: urEventGetInfo(ur_event_info_t),
        UR_EVENT_INFO_REFERENCE_COUNT, urEventRetain, urEventRelease;
    ur_mem_handle_t_: urMemGetInfo(ur_mem_info_t),
        UR_MEM_INFO_REFERENCE_COUNT, urMemRetain, urMemRelease;
    ur_sampler_handle_t_: urSamplerGetInfo(ur_sampler_info_t),
        UR_SAMPLER_INFO_REFERENCE_COUNT, urSamplerRetain, urSamplerRelease;
    ur_usm_pool_handle_t_: urUSMPoolGetInfo(ur_usm_pool_info_t),
        UR_USM_POOL_INFO_REFERENCE_COUNT, urUSMPoolRetain, urUSMPoolRelease;
    ur_physical_mem_handle_t_: urPhysicalMemGetInfo(ur_physical_mem_info_t),
        UR_PHYSICAL_MEM_INFO_REFERENCE_COUNT, urPhysicalMemRetain, urPhysicalMemRelease;
    ur_program_handle_t_: urProgramGetInfo(ur_program_info_t),
        UR_PROGRAM_INFO_REFERENCE_COUNT, urProgramRetain, urProgramRelease;
    ur_kernel_handle_t_: urKernelGetInfo(ur_kernel_info_t),
        UR_KERNEL_INFO_REFERENCE_COUNT, urKernelRetain, urKernelRelease;
    ur_exp_command_buffer_handle_t_: urCommandBufferGetInfoExp(ur_exp_command_buffer_info_t),
        UR_EXP_COMMAND_BUFFER_INFO_REFERENCE_COUNT, urCommandBufferRetainExp,
        urCommandBufferReleaseExp;
}

impl<T: Described> Handle<T> {
    #[track_caller]
    pub fn info<A: Answer>(&self, name: T::Name) -> A {
        T::query(self.raw, name).answer()
    }

    #[track_caller]
    pub fn optional_info<A: Answer>(&self, name: T::Name) -> Option<A> {
        T::query(self.raw, name).optional()
    }
}

impl<T: Counted> Owned<T> {
    /// Takes over a reference that a call has just given.
    #[track_caller]
    pub fn new(raw: *mut T) -> Self {
        assert!(!raw.is_null(), "the call succeeded, but gave a null handle");
        Self(Handle { raw })
    }

    /// Checks that the count follows retains and releases, and that both refuse a null handle.
    #[track_caller]
    pub fn check_counting(&self) {
        let before: u32 = self.info(T::COUNT);
        assert!(before >= 1, "a live object has a count of 0");
        let second = self.clone();
        assert_eq!(self.info::<u32>(T::COUNT), before + 1, "the count after a retain");
        drop(second);
        assert_eq!(self.info::<u32>(T::COUNT), before, "the count after a release");
        let refusal = [UR_RESULT_ERROR_INVALID_NULL_HANDLE];
        super::expect_refusal(T::retain(Null.convert()), "a null handle", &refusal);
        super::expect_refusal(T::release(Null.convert()), "a null handle", &refusal);
    }
}

impl<T: Counted> Deref for Owned<T> {
    type Target = Handle<T>;

    fn deref(&self) -> &Handle<T> {
        &self.0
    }
}

impl<T: Counted> Clone for Owned<T> {
    fn clone(&self) -> Self {
        T::retain(self.raw).succeed();
        Self(self.0)
    }
}

impl<T: Counted> Drop for Owned<T> {
    fn drop(&mut self) {
        T::release(self.raw).release();
    }
}

impl Queue {
    #[track_caller]
    pub fn finish(&self) {
        ok!(urQueueFinish(self));
    }
}

impl CommandBuffer {
    #[track_caller]
    pub fn finalize(&self) {
        ok!(urCommandBufferFinalizeExp(self));
    }

    /// Runs it to its end.
    #[track_caller]
    pub fn run(&self, queue: &Queue) {
        enqueue!(urEnqueueCommandBufferExp(queue, self)).wait();
    }
}
