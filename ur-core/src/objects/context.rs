//! A context: some devices of one platform, and the memory that they share.

use std::fmt;
use std::ops::Deref;
use std::sync::Weak;

use ur_sys::*;

use super::handle::object;
use super::images::{Bindless, NativeSamplers};
use super::usm::Usm;
use super::virtual_memory::VirtualRanges;
use super::{Handle, OpenClFace, Platform, PlatformDevice, Program, Shared};
use crate::runtime::sync::{Mutex, rank};
use crate::runtime::{Device, Disposal, Memory, OpenDevice, OpenDevices, Retiring};
use crate::{Error, MemoryKind, Result, UrAdapter, require};

type ExposedProgram<A> = (usize, Weak<Handle<Program<A>>>);

pub struct Context<A: UrAdapter> {
    pub(super) usm: Usm<A>,
    pub(super) virtual_ranges: Mutex<VirtualRanges<A>, { rank::DEVICE }>,
    pub(super) bindless: Bindless<A>,
    pub(super) samplers: NativeSamplers<A>,
    pub(super) opencl: OpenClFace,
    /// The programs whose native handles the user has, with those.
    pub(super) exposed_programs: Mutex<Vec<ExposedProgram<A>>>,
    deleters: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
    /// At least one, each once. `opened` has them in the same order.
    pub devices: Vec<Shared<PlatformDevice<A>>>,
    pub opened: OpenDevices<A>,
}
object!(Context, ur_context_handle_t_, "context", UR_RESULT_ERROR_INVALID_CONTEXT, b"CNTX");

impl<A: UrAdapter> Context<A> {
    pub fn create(listed: &[&Handle<PlatformDevice<A>>]) -> Result<Shared<Self>> {
        require!(!listed.is_empty(), UR_RESULT_ERROR_INVALID_SIZE, "a context needs a device");
        let mut devices: Vec<Shared<PlatformDevice<A>>> = Vec::new();
        for device in listed {
            let (first, this) = (listed[0].platform, device.platform);
            require!(
                first.is(this),
                UR_RESULT_ERROR_INVALID_DEVICE,
                "a context cannot have devices of both {} and {}",
                first.name,
                this.name
            );
            if !devices.iter().any(|earlier| earlier.is(device)) {
                devices.push(device.share());
            }
        }
        let opened = devices.iter().map(|device| device.device.opened()).collect::<Result<_>>()?;
        let opened = OpenDevices::new(opened);
        Ok(Handle::new(Self {
            usm: Usm::new(&opened),
            virtual_ranges: Mutex::default(),
            bindless: Bindless::new(),
            samplers: NativeSamplers::new(),
            opencl: OpenClFace::default(),
            exposed_programs: Mutex::default(),
            deleters: Mutex::default(),
            devices,
            opened,
        }))
    }

    pub fn platform(&self) -> &'static Handle<Platform<A>> {
        self.devices[0].platform
    }

    /// The program of ours that has this native handle. Unlike a wrapper, it knows how the kernels
    /// that were translated from SPIR-V are named and called.
    pub fn exposed_program(&self, native: usize) -> Option<Shared<Program<A>>> {
        let exposed = self.exposed_programs.lock();
        exposed.iter().filter(|it| it.0 == native).find_map(|it| it.1.upgrade())
    }

    /// The position of one of the context's devices.
    #[track_caller]
    pub fn index_of(&self, device: &Handle<PlatformDevice<A>>) -> Result<usize> {
        match self.devices.iter().position(|ours| ours.is(device)) {
            Some(index) => Ok(index),
            None => Err(Error::new(
                UR_RESULT_ERROR_INVALID_DEVICE,
                format_args!("{} of {} is not in the context", device.device, device.platform.name),
            )),
        }
    }

    /// Calls `deleter` when the context is destroyed.
    pub fn on_destruction(&self, deleter: impl FnOnce() + Send + 'static) {
        self.deleters.lock().push(Box::new(deleter));
    }
}

impl<A: UrAdapter> Drop for Context<A> {
    fn drop(&mut self) {
        let deleters = std::mem::take(&mut *self.deleters.lock());
        deleters.into_iter().for_each(|deleter| deleter());
        self.close_foreign_memory();
        self.release_virtual_ranges();
    }
}

/// One device within a context: where a queue or a command buffer does its work.
pub struct ContextDevice<A: UrAdapter> {
    pub context: Shared<Context<A>>,
    /// Its position among the context's devices.
    pub index: usize,
    /// At hand for every launch.
    device: &'static Device<A>,
}

impl<A: UrAdapter> ContextDevice<A> {
    pub fn new(context: &Handle<Context<A>>, device: &Handle<PlatformDevice<A>>) -> Result<Self> {
        Ok(Self::at(context, context.index_of(device)?))
    }

    pub fn at(context: &Handle<Context<A>>, index: usize) -> Self {
        Self { context: context.share(), index, device: context.opened[index].device() }
    }

    pub fn opened(&self) -> &OpenDevice<A> {
        &self.context.opened[self.index]
    }

    pub fn handle(&self) -> &Handle<PlatformDevice<A>> {
        &self.context.devices[self.index]
    }

    pub fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Memory<A>> {
        self.context.opened.allocate(self.index, kind, size)
    }

    /// Keeps a module loaded while work may use it.
    pub fn guard<T: Send + Sync + 'static>(&self, module: T) -> Retiring<A, T> {
        self.context.opened.guard(self.index, Disposal::WhenDeviceIsIdle, module)
    }

    /// Fails unless an object that is used here, named `what`, has the same context.
    #[inline(always)]
    pub fn require_context(&self, of: &Handle<Context<A>>, what: &str) -> Result {
        let is_ours = self.context.is(of);
        require!(is_ours, UR_RESULT_ERROR_INVALID_CONTEXT, "the {what} belongs to another context");
        Ok(())
    }
}

impl<A: UrAdapter> Clone for ContextDevice<A> {
    fn clone(&self) -> Self {
        Self::at(&self.context, self.index)
    }
}

impl<A: UrAdapter> Deref for ContextDevice<A> {
    type Target = Device<A>;

    fn deref(&self) -> &Device<A> {
        self.device
    }
}

impl<A: UrAdapter> fmt::Display for ContextDevice<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.device.fmt(f)
    }
}
