//! A kernel's arguments: the caller's, and the hidden ones that LLVM's AMDGPU guide lists.

use std::ffi::c_void;

use urus_comgr::{KernelMetadata, ParameterMetadata};
use urus_compiler::Grid;

/// What the root group's barrier counts in. It follows the arguments, and starts out zeroed but for
/// its number of groups. The layout is that of AMD's device library.
const BARRIER_BYTES: usize = 48;
const BARRIER_GROUPS_AT: usize = 40;

/// The hidden arguments that we fill in. The rest are zero: there is no offset or remainder, and no
/// buffer for calling the host.
#[derive(Clone, Copy)]
enum Hidden {
    Groups(usize),
    GroupSize(usize),
    Dimensions,
    DynamicLocalBytes,
    Barrier,
}

pub struct Layout {
    declared: Vec<ParameterMetadata>,
    hidden: Vec<(Hidden, ParameterMetadata)>,
    barrier_at: usize,
}

impl Layout {
    pub fn of(kernel: &KernelMetadata) -> Self {
        let axis = |name: &str| ["x", "y", "z"].iter().position(|axis| *axis == name);
        let hidden = |kind: &str| match kind.rsplit_once('_')? {
            ("block_count", name) => axis(name).map(Hidden::Groups),
            ("group_size", name) => axis(name).map(Hidden::GroupSize),
            ("grid", "dims") => Some(Hidden::Dimensions),
            ("dynamic_lds", "size") => Some(Hidden::DynamicLocalBytes),
            ("multigrid_sync", "arg") => Some(Hidden::Barrier),
            _ => None,
        };
        let hidden = kernel.hidden.iter().filter_map(|(kind, place)| Some((hidden(kind)?, *place)));
        let barrier_at = kernel.argument_bytes.next_multiple_of(64);
        Self { declared: kernel.parameters.clone(), hidden: hidden.collect(), barrier_at }
    }

    pub fn size(&self) -> usize {
        self.barrier_at + BARRIER_BYTES
    }

    /// Fills `block`, which has our [size](Self::size) and is where the kernel will read it.
    ///
    /// # Safety
    /// `values` must have the address of a value for each declared parameter.
    pub unsafe fn write(
        &self,
        block: &mut [u8],
        values: *const *mut c_void,
        grid: &Grid,
        is_cooperative: bool,
    ) {
        block.fill(0);
        for (index, &ParameterMetadata { offset, size }) in self.declared.iter().enumerate() {
            // SAFETY: the caller's promise.
            let value =
                unsafe { std::slice::from_raw_parts(values.add(index).read().cast(), size) };
            block[offset..][..size].copy_from_slice(value);
        }
        for &(hidden, ParameterMetadata { offset, size }) in &self.hidden {
            let value = match hidden {
                Hidden::Groups(axis) => grid.groups[axis] as usize,
                Hidden::GroupSize(axis) => grid.group_size[axis] as usize,
                Hidden::Dimensions => 3,
                Hidden::DynamicLocalBytes => grid.local_bytes,
                Hidden::Barrier if is_cooperative => {
                    let groups = grid.groups.iter().product::<u32>().to_le_bytes();
                    block[self.barrier_at + BARRIER_GROUPS_AT..][..4].copy_from_slice(&groups);
                    block.as_ptr().addr() + self.barrier_at
                }
                Hidden::Barrier => 0,
            };
            block[offset..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        }
    }
}
