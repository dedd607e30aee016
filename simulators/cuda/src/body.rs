//! What runs in a kernel's place.

use simulated_device::{EmulatedKernel, Variables};
use urus_compiler::Grid;

use crate::cubin::Kernel;

pub enum Body {
    Emulated(EmulatedKernel),
    /// The suite's one kernel in PTX, `scale(data, factor)`, with the address of its `bias`.
    Scale(usize),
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
        let is_scale = kernel.name == "scale" && kernel.parameters == [(0, 8), (8, 4)];
        variables.get("bias").filter(|_| is_scale).map(|(bias, _)| Self::Scale(bias))
    }

    /// # Safety
    /// The kernel may touch any host memory that the arguments in `block` lead to.
    pub unsafe fn run(&self, grid: &Grid, block: &[u8], is_cooperative: bool) {
        // SAFETY: the caller vouches for the memory, and `of` has checked the block's layout.
        unsafe {
            match self {
                Self::Emulated(emulated) => emulated.run(grid, block, is_cooperative),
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
