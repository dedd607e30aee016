//! What the rows ask of the driver and of a UR loader alike.

use std::ffi::{CStr, c_void};
use std::path::Path;

use anyhow::Result;
use ur_sys::*;

use crate::kernels::Image;

/// A queue, a kernel, an event, a recording or an address.
pub type Handle = usize;

/// Thin enough that it costs every column the same: one indirect call.
///
/// Handles and addresses must be live and this runtime's own. Only `Workspace` makes them, and it
/// keeps them until its queues are idle.
pub trait Runtime: Sync {
    /// Its loader, or `None` for the driver itself.
    fn loader(&self) -> Option<&Path>;
    /// Readies a new thread.
    fn enter(&self) -> Result<()>;

    fn create_queue(&self, in_order: bool) -> Result<Handle>;
    fn allocate(&self, on_host: bool, size: usize) -> Result<Handle>;
    fn build(&self, image: Image<'_>) -> Result<Handle>;
    fn find_kernel(&self, program: Handle, name: &CStr) -> Result<Handle>;
    /// A command buffer of `count` launches. The driver's column has none.
    fn record(&self, launch: &Launch, count: usize) -> Result<Option<Handle>>;
    fn release(&self, object: Object) -> Result<()>;

    fn copy(&self, queue: Handle, to: usize, from: usize, size: usize) -> Result<()>;
    /// Launches after an event, and gives a new one if asked. The driver's column uses no events.
    fn launch(
        &self,
        queue: Handle,
        launch: &Launch,
        after: Option<Handle>,
        wants_event: bool,
    ) -> Result<Option<Handle>>;
    fn replay(&self, queue: Handle, recording: Handle) -> Result<()>;
    fn finish(&self, queue: Handle) -> Result<()>;
}

/// Something to give back.
#[derive(Clone, Copy)]
pub enum Object {
    Queue(Handle),
    Memory { at: Handle, on_host: bool },
    Program(Handle),
    Kernel(Handle),
    Recording(Handle),
    Event(Handle),
}

/// A kernel that takes some addresses and then one number, with its arguments in both APIs' forms.
pub struct Launch {
    pub kernel: Handle,
    pub groups: [usize; 2],
    pub local: [usize; 2],
    pub global: [usize; 2],
    pub for_driver: Vec<*mut c_void>,
    pub for_ur: Vec<ur_exp_kernel_arg_properties_t>,
    _values: Vec<usize>,
}

// SAFETY: its pointers lead only to `_values`, which nothing writes.
unsafe impl Sync for Launch {}

impl Launch {
    pub fn new(
        kernel: Handle,
        [groups, local]: [[usize; 2]; 2],
        addresses: &[usize],
        number: u32,
    ) -> Self {
        // Being little-endian, the last word is the number too.
        let values = [addresses, &[number as usize]].concat();
        let for_driver: Vec<*mut c_void> = values.iter().map(|it| &raw const *it as _).collect();
        let argument = |index: usize| {
            let (r#type, size, value) = match addresses.get(index) {
                Some(&at) => (UR_EXP_KERNEL_ARG_TYPE_POINTER, 8, at as *const c_void),
                None => (UR_EXP_KERNEL_ARG_TYPE_VALUE, 4, for_driver[index].cast_const()),
            };
            let mut argument = ur_exp_kernel_arg_properties_t {
                stype: UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES,
                r#type,
                index: index as u32,
                size,
                ..Default::default()
            };
            argument.value.value = value;
            argument
        };
        let for_ur = (0..values.len()).map(argument).collect();
        let global = [0, 1].map(|axis| groups[axis] * local[axis]);
        Self { kernel, groups, local, global, for_driver, for_ur, _values: values }
    }
}
