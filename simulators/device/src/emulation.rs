//! Kernels are emulated: the same SPIR-V is built for the host, and runs in their place.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use urus_compiler::{Assumptions, Grid, Kernel, Packed, ParameterKind, Recipe, dump};
use urus_cpu::Program;

use crate::memory::{self, Kind, Origin, Region};
use crate::{Device, complain};

/// A module that is built for the host, with global variables of its own.
pub struct EmulatedModule {
    program: Program,
    /// The addresses of the globals that have become a device's memory.
    adopted: Vec<usize>,
}

/// Where a vendor's image says that a kernel's parameters are: each one's offset and size.
pub type Layout = [(usize, usize)];

impl EmulatedModule {
    /// Loads a program on `device`, which makes its globals that device's memory.
    pub fn new(program: Program, device: &'static Device) -> Arc<Self> {
        // One with several names is still one piece of memory.
        let sizes = BTreeMap::from_iter(program.kernels().globals().map(|it| (it.1, it.2)));
        for (&address, &size) in &sizes {
            let (kind, origin) = (Kind::Device, Origin::Global);
            memory::adopt(Region { address, size, kind, origin, device });
        }
        Arc::new(Self { program, adopted: sizes.into_keys().collect() })
    }

    /// Compiles the kernel with this name, if there is one.
    pub fn kernel(self: &Arc<Self>, name: &[u8]) -> Result<Option<EmulatedKernel>> {
        let Some(index) = self.program.kernels().find_kernel(name) else { return Ok(None) };
        self.program.load(index)?;
        Ok(Some(EmulatedKernel {
            module: self.clone(),
            index,
            assumptions: Assumptions::NONE.into(),
        }))
    }

    /// The address and size of the global variable with this name.
    pub fn global(&self, name: &[u8]) -> Option<(usize, usize)> {
        self.program.kernels().find_global(name)
    }
}

impl Drop for EmulatedModule {
    fn drop(&mut self) {
        for &address in &self.adopted {
            memory::release(address, Origin::Global);
        }
    }
}

/// A kernel of an [`EmulatedModule`], which it keeps loaded.
#[derive(Clone)]
pub struct EmulatedKernel {
    module: Arc<EmulatedModule>,
    index: usize,
    /// What the vendor's image takes for granted, and the emulation does not.
    assumptions: Arc<Assumptions>,
}

impl EmulatedKernel {
    /// Emulates the one kernel of a vendor's image, from the SPIR-V that its build left in
    /// `URUS_DUMP`. `None` if we did not build the image for one kernel of SPIR-V.
    ///
    /// Its globals are the adapter's, whose address comes in each launch's parameter block.
    pub fn of_image(image: &[u8], sub_group: u32) -> Result<Option<Self>> {
        let Some(key) = dump::key_of(image) else { return Ok(None) };
        let folder = c_api::env::trusted(dump::VARIABLE).context("URUS_DUMP is not set")?;
        let (Recipe { modules, constants, options }, name) = dump::read(Path::new(&folder), key)
            .with_context(|| format!("cannot read build {key} from URUS_DUMP"))?;
        let Some(name) = name else { return Ok(None) };
        let build = || {
            let program = Program::build(&modules, &constants, &options, sub_group)?;
            Arc::new(EmulatedModule { program, adopted: Vec::new() }).kernel(name.as_bytes())
        };
        let kernel = build().with_context(|| format!("cannot build {key} for the host"))?;
        let assumptions = dump::assumptions(Path::new(&folder), key).into();
        Ok(kernel.map(|kernel| Self { assumptions, ..kernel }))
    }

    /// Its parameters, and how to pack them.
    pub fn description(&self) -> &Kernel {
        self.module.program.kernels().describe(self.index).expect("it has been compiled")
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
        // The host's build cannot tell which pointers the vendor's takes to be apart.
        if !self.assumptions.hold(Packed { grid, block, apart: &|| u64::MAX }) {
            complain!("{} is a variant for other launches", self.description().symbol);
        }
        let run = if is_cooperative { Program::run_together } else { Program::run };
        // SAFETY: the caller vouches for what the kernel touches.
        if let Err(fault) = unsafe { run(&self.module.program, self.index, grid, block) } {
            complain!("{} cannot run: {fault}", self.description().symbol);
        }
    }
}
