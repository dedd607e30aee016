//! The table of what is timed, against what, and with what target.

use anyhow::Result;

use crate::probe;
use crate::work::compute::Algorithm::*;
use crate::work::compute::kernel;
use crate::work::launches;
use crate::work::memory::{self, Route};
use crate::workspace::{Batch, Workspace};

type Prepare = for<'a> fn(&'a Workspace<'_>) -> Result<Batch<'a>>;

pub struct Row {
    pub name: &'static str,
    /// What the first column does.
    pub baseline: &'static str,
    /// The most that our time should be, as a multiple of the baseline's.
    pub target: Option<f64>,
    /// The row runs one round for every so many of the others'.
    pub slowness: usize,
    pub prepare: Prepare,
}

const fn row(name: &'static str, baseline: &'static str, target: f64, prepare: Prepare) -> Row {
    Row { target: Some(target), ..untargeted(name, baseline, prepare) }
}

const fn untargeted(name: &'static str, baseline: &'static str, prepare: Prepare) -> Row {
    Row { name, baseline, target: None, slowness: 1, prepare }
}

const fn slow(slowness: usize, row: Row) -> Row {
    Row { slowness, ..row }
}

const ALLOCATE: &str = "cuMemAlloc and cuMemFree";
const COPY: &str = "cuMemcpyAsync";
const CUDA: &str = "the same algorithm in CUDA C++";
const OPENCL: &str = "the same SPIR-V on the OpenCL CPU device";

#[rustfmt::skip]
pub const GPU_ROWS: &[Row] = &[
    row("launch", "cuLaunchKernel", 1.03, launches::plain),
    row("launch-chain", "cuLaunchKernel", 0.5, launches::chain),
    row("launch-event", "cuLaunchKernel with no event", 1.08, launches::with_events),
    row("launch-dependent", "the same chain on one stream", 1.10, launches::dependent),
    row("launch-independent", "one stream for each kernel", 1.05, launches::independent),
    row("launch-4-threads", "the driver from 4 threads", 1.03, launches::from_threads),
    row("launch-wait", "cuLaunchKernel and cuStreamSynchronize", 1.02, launches::waiting),
    row("command-buffer", "1,000 launches", 0.25, launches::recorded),
    row("allocate-4k", ALLOCATE, 0.04, |it| memory::allocation(it, 4 << 10)),
    row("allocate-1m", ALLOCATE, 0.01, |it| memory::allocation(it, 1 << 20)),
    slow(3, row("allocate-256m", ALLOCATE, 0.01, |it| memory::allocation(it, 256 << 20))),
    row("copy-64", COPY, 1.03, memory::small_copies),
    slow(5, row("copy-from-pinned", COPY, 1.03, |it| memory::large_copy(it, Route::FromPinned))),
    slow(5, row("copy-from-pageable", COPY, 0.25, |it| memory::large_copy(it, Route::FromPageable))),
    slow(5, row("copy-to-pageable", COPY, 0.25, |it| memory::large_copy(it, Route::ToPageable))),
    slow(3, row("spirv-saxpy", CUDA, 1.05, |it| kernel(it, Saxpy, 1 << 26))),
    slow(3, row("spirv-reduction", CUDA, 1.05, |it| kernel(it, Reduction, 1 << 26))),
    slow(3, row("spirv-stencil", CUDA, 1.05, |it| kernel(it, Stencil, 8192))),
    slow(3, row("spirv-matmul", CUDA, 1.05, |it| kernel(it, Matmul, 2048))),
    slow(3, row("spirv-registers", CUDA, 1.10, |it| kernel(it, Registers, 1 << 20))),
    slow(3, row("spirv-wide-loads", CUDA, 1.10, |it| kernel(it, WideLoads, 1 << 24))),
    slow(3, row("spirv-contraction", CUDA, 1.10, |it| kernel(it, Contraction, 1 << 23))),
    slow(3, row("spirv-fast-maths", CUDA, 1.10, |it| kernel(it, FastMaths, 1 << 22))),
    slow(3, row("spirv-collectives", CUDA, 1.10, |it| kernel(it, Collectives, 1 << 23))),
    slow(3, row("spirv-divisors", CUDA, 1.0, |it| kernel(it, Divisors, 1 << 23))),
    slow(11, row("build-cached", "the same build with an empty cache", 0.05, probe::build)),
    slow(7, row("start", "the driver alone", 1.03, probe::start)),
];

pub const HOST_ROWS: &[Row] = &[
    row("host-saxpy", OPENCL, 1.5, |it| kernel(it, Saxpy, 1 << 25)),
    row("host-stencil", OPENCL, 1.5, |it| kernel(it, Stencil, 4096)),
    untargeted("host-reduction", OPENCL, |it| kernel(it, Reduction, 1 << 24)),
    untargeted("host-matmul", OPENCL, |it| kernel(it, Matmul, 512)),
];
