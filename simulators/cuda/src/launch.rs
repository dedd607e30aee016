//! Kernel launches.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use cuda_sys::*;
use simulated_device::memory::{Kind, Origin};
use simulated_device::{Out, complain};
use urus_compiler::Grid;

use crate::body::{Attributes, Body};
use crate::call::*;
use crate::context;
use crate::device::*;
use crate::module::Function;
use crate::stream::{Stream, Work};

const THREADS_PER_MULTIPROCESSOR: u32 = 2048;
const BLOCKS_PER_MULTIPROCESSOR: u32 = 32;

impl Function {
    /// How many blocks one multiprocessor holds at once.
    fn occupancy(&self, threads: u32, shared_bytes: usize) -> u32 {
        if threads > self.max_threads() || shared_bytes > self.dynamic_shared_limit() {
            return 0;
        }
        let room = self.threads_by_registers().min(THREADS_PER_MULTIPROCESSOR);
        let by_threads = room / threads.next_multiple_of(WARP);
        let by_memory = MAX_SHARED_BYTES / (shared_bytes as u32 + self.kernel.shared_bytes).max(1);
        by_threads.min(by_memory).min(BLOCKS_PER_MULTIPROCESSOR)
    }

    fn dynamic_shared_limit(&self) -> usize {
        self.max_dynamic_shared_bytes.load(Relaxed) as usize
    }

    fn check(&self, grid: &Grid) -> Outcome {
        let within = |sizes: [u32; 3], limits: [u32; 3]| {
            sizes.iter().zip(limits).all(|(size, limit)| (1..=limit).contains(size))
        };
        let fits = within(grid.groups, MAX_GRID)
            && within(grid.group_size, MAX_BLOCK)
            && threads(grid) <= self.kernel.max_threads.unwrap_or(MAX_THREADS)
            && self.kernel.required_block.is_none_or(|required| required == grid.group_size)
            && grid.local_bytes <= self.dynamic_shared_limit();
        match fits {
            false => Err(INVALID_VALUE),
            true if threads(grid) > self.max_threads() => Err(LAUNCH_OUT_OF_RESOURCES),
            true => Ok(()),
        }
    }

    fn check_cluster(&self, grid: &Grid, CUclusterSize { x, y, z }: CUclusterSize) -> Outcome {
        let most = if self.takes_large_clusters.load(Relaxed) { 16 } else { 8 };
        let divides = grid.groups.iter().zip([x, y, z]).all(|(it, side)| it.is_multiple_of(side));
        let fits = divides && x.saturating_mul(y).saturating_mul(z) <= most;
        if fits { Ok(()) } else { Err(INVALID_CLUSTER_SIZE) }
    }

    /// Lays the arguments out as the cubin says.
    ///
    /// # Safety
    /// `arguments` must have a pointer to a value for each parameter.
    unsafe fn gather(&self, arguments: *const *const u8) -> Outcome<Vec<u8>> {
        let mut block = Vec::new();
        for (index, &(offset, size)) in self.kernel.parameters.iter().enumerate() {
            demand!(!arguments.is_null(), INVALID_VALUE, "there are no arguments");
            block.resize(offset, 0);
            // SAFETY: the caller vouches for the pointer and its value.
            block.extend(unsafe { std::slice::from_raw_parts(*arguments.add(index), size) });
        }
        Ok(block)
    }

    fn check_reach(&self, block: &[u8]) {
        let Some(Body::Emulated(emulated)) = &self.body else { return };
        for region in emulated.regions_in(block) {
            let is_private = region.kind == Kind::Device && region.origin == Origin::Allocated;
            if is_private && region.device != self.device && !context::sees_peer(self.device) {
                complain!("{} is given another device's memory: {region}", self.kernel.name);
            }
        }
    }
}

fn threads(grid: &Grid) -> u32 {
    grid.group_size.iter().product()
}

/// # Safety
/// As for [`Function::gather`]. The kernel may touch any host memory that its arguments lead to.
unsafe fn launch(
    function: Arc<Function>,
    grid: Grid,
    stream: usize,
    arguments: *const *const u8,
    attributes: Attributes,
) -> Outcome {
    let stream = Stream::for_work(stream)?;
    // SAFETY: the caller's promise.
    unsafe { work_of(function, grid, arguments, attributes) }.map(|work| stream.submit(work))
}

/// # Safety
/// As for [`launch`].
pub unsafe fn work_of_node(node: Option<&CUDA_KERNEL_NODE_PARAMS_v2>) -> Outcome<Work> {
    let node = node.ok_or(INVALID_VALUE)?;
    demand!(node.extra.is_null(), NOT_SUPPORTED, "`extra` is not simulated");
    let grid = Grid {
        groups: [node.gridDimX, node.gridDimY, node.gridDimZ],
        group_size: [node.blockDimX, node.blockDimY, node.blockDimZ],
        local_bytes: node.sharedMemBytes as usize,
    };
    let function = Function::get(node.func.addr())?;
    // SAFETY: the caller's promise.
    unsafe { work_of(function, grid, node.kernelParams.cast(), Attributes::PLAIN) }
}

/// # Safety
/// As for [`launch`].
unsafe fn work_of(
    function: Arc<Function>,
    grid: Grid,
    arguments: *const *const u8,
    attributes: Attributes,
) -> Outcome<Work> {
    context::must_own("function", function.device)?;
    function.check(&grid)?;
    // SAFETY: the caller vouches for the arguments.
    let block = unsafe { function.gather(arguments) }?;
    let name = &function.kernel.name;
    demand!(
        function.body.is_some(),
        NOT_SUPPORTED,
        "{name} is not from SPIR-V, so it cannot be emulated"
    );
    function.check_reach(&block);
    Ok(Work::Device(Arc::new(move || {
        if !function.is_loaded.load(Relaxed) {
            return complain!("{} runs after its module was unloaded", function.kernel.name);
        }
        // SAFETY: the caller vouches for what the kernel touches.
        function.body.iter().for_each(|body| unsafe { body.run(&grid, &block, attributes) });
    })))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuLaunchKernel(
    function: usize,
    groups_x: u32,
    groups_y: u32,
    groups_z: u32,
    threads_x: u32,
    threads_y: u32,
    threads_z: u32,
    shared_bytes: u32,
    stream: usize,
    arguments: *const *const u8,
    extra: usize,
) -> CUresult {
    call(|| {
        demand!(extra == 0, NOT_SUPPORTED, "`extra` is not simulated");
        let grid = Grid {
            groups: [groups_x, groups_y, groups_z],
            group_size: [threads_x, threads_y, threads_z],
            local_bytes: shared_bytes as usize,
        };
        // SAFETY: the caller vouches for the arguments.
        unsafe { launch(Function::get(function)?, grid, stream, arguments, Attributes::PLAIN) }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuLaunchKernelEx(
    config: Option<&CUlaunchConfig>,
    function: usize,
    arguments: *const *const u8,
    extra: usize,
) -> CUresult {
    call(|| {
        let config = config.ok_or(INVALID_VALUE)?;
        demand!(extra == 0, NOT_SUPPORTED, "`extra` is not simulated");
        let grid = Grid {
            groups: [config.gridDimX, config.gridDimY, config.gridDimZ],
            group_size: [config.blockDimX, config.blockDimY, config.blockDimZ],
            local_bytes: config.sharedMemBytes as usize,
        };
        let (function, mut attributes) = (Function::get(function)?, Attributes::PLAIN);
        for index in 0..config.numAttrs as usize {
            // SAFETY: the caller passes so many attributes, and any bits are valid for these members.
            let (id, cluster, cooperative) = unsafe {
                let CUlaunchAttribute { id, value, .. } = *config.attrs.add(index);
                (id, value.clusterDim, value.cooperative)
            };
            match id {
                CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => {
                    function.check_cluster(&grid, cluster)?;
                    attributes.cluster = [cluster.x, cluster.y, cluster.z];
                }
                CU_LAUNCH_ATTRIBUTE_COOPERATIVE => attributes.is_cooperative = cooperative != 0,
                _ => return Err(breach!(NOT_SUPPORTED, "{id:?} is not simulated")),
            }
        }
        // SAFETY: the caller vouches for the arguments.
        unsafe { launch(function, grid, config.hStream.addr(), arguments, attributes) }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuLaunchCooperativeKernel(
    function: usize,
    groups_x: u32,
    groups_y: u32,
    groups_z: u32,
    threads_x: u32,
    threads_y: u32,
    threads_z: u32,
    shared_bytes: u32,
    stream: usize,
    arguments: *const *const u8,
) -> CUresult {
    call(|| {
        let function = Function::get(function)?;
        let grid = Grid {
            groups: [groups_x, groups_y, groups_z],
            group_size: [threads_x, threads_y, threads_z],
            local_bytes: shared_bytes as usize,
        };
        function.check(&grid)?;
        let resident = function.occupancy(threads(&grid), grid.local_bytes)
            * simulated_device::compute_units();
        if grid.groups.map(u64::from).iter().product::<u64>() > resident.into() {
            return Err(COOPERATIVE_LAUNCH_TOO_LARGE);
        }
        let attributes = Attributes { is_cooperative: true, ..Attributes::PLAIN };
        // SAFETY: the caller vouches for the arguments.
        unsafe { launch(function, grid, stream, arguments, attributes) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<u32>,
    function: usize,
    threads: i32,
    shared_bytes: usize,
) -> CUresult {
    call(|| {
        demand!(threads > 0, INVALID_VALUE, "a block has {threads} threads");
        let function = Function::get(function)?;
        context::must_own("function", function.device)?;
        blocks.set(function.occupancy(threads as u32, shared_bytes));
        Ok(())
    })
}
