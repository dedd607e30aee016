//! Loaded code objects, and their kernels' packets.

use std::ffi::{CStr, CString, c_void};
use std::ptr::null;

use hsa_sys::*;
use ur_core::sys::UR_RESULT_ERROR_INVALID_KERNEL_NAME;
use ur_core::{Address, Error, Purpose, Result};
use ur_gpu::{driver_call, missing};
use urus_comgr::KernelMetadata;
use urus_compiler::Grid;

use crate::agent::Gpu;
use crate::api::{check, get, status};
use crate::arguments::Layout;
use crate::queue::Dispatch;
use crate::stream::Stream;

/// The private memory of a work-item whose calls may recurse. It is the most that HIP gives one.
const STACK_BYTES: usize = 16 << 10;

pub struct Module {
    executable: Option<hsa_executable_t>,
    reader: hsa_code_object_reader_t,
    agent: hsa_agent_t,
    kernels: Vec<Kernel>,
    /// HSA keeps pointers into it.
    _image: Vec<u8>,
}

pub struct Kernel {
    pub metadata: KernelMetadata,
    object: u64,
    private_bytes: usize,
    layout: Layout,
}

impl Module {
    pub fn load(image: Vec<u8>, kernels: &[KernelMetadata], purpose: Purpose) -> Result<Self> {
        let (agent, bytes) = (Gpu::current().agent, image.as_ptr().cast());
        let reader = get!(
            hsa_code_object_reader_t,
            hsa_code_object_reader_create_from_memory(bytes, image.len()),
            purpose
        )?;
        let mut module =
            Self { executable: None, reader, agent, kernels: Vec::new(), _image: image };
        let rounding = HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT;
        let made =
            get!(hsa_executable_t, hsa_executable_create_alt(HSA_PROFILE_FULL, rounding, null()))?;
        module.executable = Some(made);
        get!(
            hsa_loaded_code_object_t,
            hsa_executable_load_agent_code_object(made, agent, reader, null()),
            purpose
        )?;
        driver_call!(hsa_executable_freeze(made, null()), purpose)?;
        module.kernels = kernels.iter().map(|it| module.describe(it)).collect::<Result<_>>()?;
        Ok(module)
    }

    fn symbol(&self, name: &CStr, purpose: Purpose) -> Result<hsa_executable_symbol_t> {
        let (executable, name) = (self.executable.expect("it has been loaded"), name.as_ptr());
        get!(
            hsa_executable_symbol_t,
            hsa_executable_get_symbol_by_name(executable, name, &self.agent),
            purpose
        )
    }

    fn describe(&self, metadata: &KernelMetadata) -> Result<Kernel> {
        let descriptor = CString::new(format!("{}.kd", metadata.name)).unwrap_or_default();
        let symbol = self.symbol(&descriptor, Purpose::LoadImage)?;
        let (object, stack) = (
            HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
            HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK,
        );
        let may_recurse = get!(bool, hsa_executable_symbol_get_info(symbol, stack))?;
        Ok(Kernel {
            object: get!(u64, hsa_executable_symbol_get_info(symbol, object))?,
            private_bytes: metadata.private_bytes.max(if may_recurse { STACK_BYTES } else { 0 }),
            layout: Layout::of(metadata),
            metadata: metadata.clone(),
        })
    }

    pub fn kernel(&self, name: &CStr) -> Result<&Kernel> {
        let found = self.kernels.iter().find(|it| it.metadata.name.as_bytes() == name.to_bytes());
        found.ok_or_else(|| missing(UR_RESULT_ERROR_INVALID_KERNEL_NAME, "kernel", name))
    }

    pub fn variable(&self, name: &CStr) -> Result<(Address, usize)> {
        let symbol = self.symbol(name, Purpose::FindGlobal)?;
        let (address, size) =
            (HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE);
        let size = get!(u32, hsa_executable_symbol_get_info(symbol, size))?;
        Ok((get!(Address, hsa_executable_symbol_get_info(symbol, address))?, size as usize))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        if let Some(executable) = self.executable {
            driver_call!(hsa_executable_destroy(executable)).unwrap_or_else(Error::report);
        }
        driver_call!(hsa_code_object_reader_destroy(self.reader)).unwrap_or_else(Error::report);
    }
}

impl Kernel {
    /// # Safety
    /// As for [`Layout::write`].
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        grid: &Grid,
        values: *const *mut c_void,
        is_cooperative: bool,
    ) -> Result {
        let [grid_size_x, grid_size_y, grid_size_z] = ur_rocm::kernel::items(grid)?;
        let packet = hsa_kernel_dispatch_packet_t {
            setup: 3,
            workgroup_size_x: grid.group_size[0] as u16,
            workgroup_size_y: grid.group_size[1] as u16,
            workgroup_size_z: grid.group_size[2] as u16,
            grid_size_x,
            grid_size_y,
            grid_size_z,
            private_segment_size: self.private_bytes as u32,
            group_segment_size: (self.metadata.local_bytes + grid.local_bytes) as u32,
            kernel_object: self.object,
            ..Default::default()
        };
        // SAFETY: the caller's promise.
        let write_arguments =
            &|block: &mut [u8]| unsafe { self.layout.write(block, values, grid, is_cooperative) };
        let dispatch = Dispatch { packet, argument_bytes: self.layout.size(), write_arguments };
        stream.add_packet(Some(dispatch), is_cooperative).map(drop)
    }
}
