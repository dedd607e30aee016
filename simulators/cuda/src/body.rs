//! What runs in a kernel's place.

use simulated_device::{EmulatedKernel, Variables};
use urus_compiler::Grid;

use crate::cubin::Kernel;

pub enum Body {
    Emulated(EmulatedKernel),
    /// The suite's PTX kernel `scale(data, factor)`, with the address of its `bias`.
    Scale(usize),
    /// The suite's PTX kernel `report_cluster(data)`.
    ReportCluster,
}

/// How a launch's groups run together.
#[derive(Clone, Copy)]
pub struct Attributes {
    pub is_cooperative: bool,
    pub cluster: [u32; 3],
}

impl Attributes {
    pub const PLAIN: Self = Self { is_cooperative: false, cluster: [1; 3] };
}

impl Body {
    pub fn of(
        kernel: &Kernel,
        emulated: Option<EmulatedKernel>,
        variables: &Variables,
    ) -> Option<Self> {
        if let Some(emulated) = emulated {
            emulated.check_layout(&kernel.parameters);
            return Some(Self::Emulated(emulated));
        }
        if kernel.name == "report_cluster" && kernel.parameters == [(0, 8)] {
            return Some(Self::ReportCluster);
        }
        let is_scale = kernel.name == "scale" && kernel.parameters == [(0, 8), (8, 4)];
        variables.get("bias").filter(|_| is_scale).map(|(bias, _)| Self::Scale(bias))
    }

    /// # Safety
    /// The kernel may touch any host memory that the arguments in `block` lead to.
    pub unsafe fn run(&self, grid: &Grid, block: &[u8], attributes: Attributes) {
        // SAFETY: the caller vouches for the memory, and `of` has checked the block's layout.
        unsafe {
            match self {
                Self::Emulated(emulated) => emulated.run(grid, block, attributes.is_cooperative),
                Self::ReportCluster => {
                    let [width, height, _] = attributes.cluster;
                    *block.as_ptr().cast::<*mut [u32; 2]>().read_unaligned() = [width, height];
                }
                Self::Scale(bias) => {
                    let data = block.as_ptr().cast::<*mut u32>().read_unaligned();
                    let factor = block[8..].as_ptr().cast::<u32>().read_unaligned();
                    for index in 0..grid.groups[0] as usize * grid.group_size[0] as usize {
                        let word = data.wrapping_add(index);
                        *word = (*word).wrapping_mul(factor).wrapping_add(*(*bias as *const u32));
                    }
                }
            }
        }
    }
}
