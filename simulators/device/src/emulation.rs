//! Kernels are emulated: the same SPIR-V is built for the host, and runs in their place.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use urus_compiler::{Grid, Kernel, ParameterKind, dump};
use urus_cpu::Program;

use crate::memory::{self, Kind, Origin, Region};
use crate::{Device, complain};

/// A loaded module, built for the host, with global variables of its own.
#[derive(Debug)]
pub struct EmulatedModule {
    program: Program,
}

/// Where a vendor's image says that a kernel's parameters are: each one's offset and size.
pub type Layout = [(usize, usize)];

impl EmulatedModule {
    /// Emulates a vendor's image, from the SPIR-V that its build left in `URUS_DUMP`. `None` if
    /// we did not build the image from SPIR-V.
    pub fn of_image(
        image: &[u8],
        device: &'static Device,
        sub_group: u32,
    ) -> Result<Option<Arc<Self>>> {
        let Some(key) = dump::key_of(image) else { return Ok(None) };
        let folder = c_api::env::trusted(dump::VARIABLE).context("URUS_DUMP is not set")?;
        let recipe = dump::Recipe::read(Path::new(&folder), key)
            .with_context(|| format!("cannot read build {key} from URUS_DUMP"))?;
        let program =
            Program::build(&recipe.modules, &recipe.constants, &recipe.options, sub_group)
                .map_err(|error| anyhow!("cannot build {key} for the host: {error}"))?;
        Ok(Some(Self::new(program, device)))
    }

    /// Loads a program on `device`, which makes its globals that device's memory.
    pub fn new(program: Program, device: &'static Device) -> Arc<Self> {
        let emulated = Self { program };
        for (address, size) in emulated.globals() {
            memory::adopt(Region {
                address,
                size,
                kind: Kind::Device,
                origin: Origin::Global,
                device,
            });
        }
        Arc::new(emulated)
    }

    /// The program, with its lists of kernels and globals.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The kernel with this [symbol](Kernel::symbol).
    pub fn kernel(self: &Arc<Self>, symbol: &str) -> Option<EmulatedKernel> {
        let kernels = &self.program.built().kernels;
        let index = kernels.iter().position(|kernel| kernel.symbol == symbol)?;
        Some(EmulatedKernel { module: self.clone(), index })
    }

    /// The address and size of the global variable with this symbol.
    pub fn global(&self, symbol: &str) -> Option<(usize, usize)> {
        let globals = &self.program.built().globals;
        let index = globals.iter().position(|global| global.symbol == symbol)?;
        Some((self.program.global_address(index), globals[index].size))
    }

    /// Each global's size by its address. One with several names is still one piece of memory.
    fn globals(&self) -> BTreeMap<usize, usize> {
        let globals = self.program.built().globals.iter().enumerate();
        globals.map(|(index, global)| (self.program.global_address(index), global.size)).collect()
    }
}

impl Drop for EmulatedModule {
    fn drop(&mut self) {
        for address in self.globals().into_keys() {
            memory::release(address, Origin::Global);
        }
    }
}

/// A kernel of an [`EmulatedModule`], which it keeps loaded.
#[derive(Clone, Debug)]
pub struct EmulatedKernel {
    module: Arc<EmulatedModule>,
    index: usize,
}

impl EmulatedKernel {
    /// Its parameters, and how to pack them.
    pub fn description(&self) -> &Kernel {
        &self.module.program.built().kernels[self.index]
    }

    /// Complains unless the vendor's compiler put each parameter where the host's build reads it.
    pub fn check_layout(&self, theirs: &Layout) {
        let kernel = self.description();
        let sizes = kernel.interface.parameters.iter().map(|parameter| parameter.size);
        let launch = (kernel.launch_offset, kernel.block_bytes() - kernel.launch_offset);
        let ours: Vec<_> = kernel.offsets.iter().copied().zip(sizes).chain([launch]).collect();
        if ours != theirs {
            complain!("{} has parameters at {theirs:?}, but is packed as {ours:?}", kernel.symbol);
        }
    }

    /// The known memory that the pointer arguments in `block` point into.
    pub fn regions_in(&self, block: &[u8]) -> Vec<Region> {
        let kernel = self.description();
        let parameters = kernel.interface.parameters.iter().zip(&kernel.offsets);
        parameters
            .filter(|(parameter, _)| parameter.kind == ParameterKind::Pointer)
            .filter_map(|(_, &offset)| block.get(offset..)?.first_chunk())
            .filter_map(|bytes| memory::find(usize::from_ne_bytes(*bytes)))
            .collect()
    }

    /// Runs it to its end. Call it in [`Stream::run`](crate::Stream::run). In a cooperative
    /// launch, all work-groups run at once.
    ///
    /// # Safety
    /// The kernel is native code: mapped host memory is not safe from it.
    pub unsafe fn run(&self, grid: &Grid, block: &[u8], is_cooperative: bool) {
        let run = if is_cooperative { Program::run_together } else { Program::run };
        // SAFETY: the caller vouches for what the kernel touches.
        if let Err(fault) = unsafe { run(&self.module.program, self.index, grid, block) } {
            complain!("{} cannot run: {fault}", self.description().symbol);
        }
    }
}
