//! Spreads the work-groups of one launch over the pool.

use std::sync::atomic::{AtomicUsize, Ordering};

use thiserror::Error;
use urus_compiler::host::{Group, KernelFunction, MAX_GROUP_SIZE, Run};
use urus_compiler::{Grid, Kernel};

use crate::pool;
use crate::workspace::Workspace;

/// Groups are claimed in batches, about this many for each thread: few enough to be cheap, and
/// enough for the threads to finish together.
const BATCHES_PER_THREAD: usize = 16;

/// Why a launch did not run.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[expect(missing_docs, reason = "the messages explain the fields")]
pub enum Fault {
    #[error("the parameter block has {given} bytes, but the kernel reads {expected}")]
    BlockSize { expected: usize, given: usize },
    #[error("a work-group of {0:?} is empty or has over {MAX_GROUP_SIZE} work-items")]
    GroupSize([u32; 3]),
    #[error(
        "there is no room for the {0} bytes of local and private memory that a work-group needs"
    )]
    OutOfMemory(usize),
}

/// Which threads run the groups.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Threads {
    Pool,
    OneForEachGroup,
}

/// See [`Program::run`](crate::Program::run).
pub(crate) unsafe fn run(
    function: KernelFunction,
    kernel: &Kernel,
    grid: &Grid,
    block: &[u8],
    threads: Threads,
) -> Result<(), Fault> {
    if block.len() < kernel.block_bytes() {
        return Err(Fault::BlockSize { expected: kernel.block_bytes(), given: block.len() });
    }
    let size = grid.group_size;
    if !(1..=MAX_GROUP_SIZE as u32).contains(&size.into_iter().fold(1, u32::saturating_mul)) {
        return Err(Fault::GroupSize(size));
    }
    let (count, global) = kernel.unpack_shape(grid, block);
    let groups: usize = count.iter().map(|&along| along as usize).product();
    let batch = match threads {
        Threads::Pool => groups.div_ceil(pool::threads() * BATCHES_PER_THREAD),
        Threads::OneForEachGroup => 1,
    };
    let (whole, next) = (runs(size, size, kernel.host.run_span), AtomicUsize::new(0));

    // Local memory comes first, so a kernel that reads a little past it stays inside the block.
    let parts = [block.len(), grid.local_bytes, kernel.host.team_bytes];
    let work = || {
        let Some((_workspace, [parameters, local, team])) = Workspace::lend(parts) else { return };
        // SAFETY: the first part of the workspace has room for the block.
        unsafe { parameters.copy_from_nonoverlapping(block.as_ptr(), block.len()) };
        while let first = next.fetch_add(batch, Ordering::Relaxed)
            && first < groups
        {
            let mut id = position(first, count);
            for _ in first..groups.min(first + batch) {
                let present = |axis: usize| {
                    let start = id[axis] as usize * size[axis] as usize;
                    global[axis].saturating_sub(start).min(size[axis] as usize) as u32
                };
                let present = [present(0), present(1), present(2)];
                let edge = (present != size).then(|| runs(size, present, kernel.host.run_span));
                let runs = edge.as_ref().unwrap_or(&whole).as_ptr_range();
                let group = Group {
                    id,
                    count,
                    size,
                    runs: runs.start,
                    runs_end: runs.end,
                    local,
                    local_bytes: grid.local_bytes,
                    team,
                    team_bytes: kernel.host.team_bytes,
                };
                // SAFETY: the group is as `KernelFunction` asks, and the caller vouches for the rest.
                unsafe { function(parameters, &group) };
                advance(&mut id, count);
            }
        }
    };
    match threads {
        Threads::Pool => pool::share(groups.min(pool::threads()).saturating_sub(1), &work),
        Threads::OneForEachGroup => {
            std::thread::scope(|scope| (0..groups).for_each(|_| _ = scope.spawn(work)))
        }
    }
    if next.into_inner() < groups {
        return Err(Fault::OutOfMemory(parts.into_iter().fold(0, usize::saturating_add)));
    }
    Ok(())
}

fn position(index: usize, count: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = count.map(|along| along as usize);
    [index % x, index / x % y, index / x / y].map(|along| along as u32)
}

fn advance(id: &mut [u32; 3], count: [u32; 3]) {
    for (along, count) in id.iter_mut().zip(count) {
        *along += 1;
        if *along < count {
            return;
        }
        *along = 0;
    }
}

/// The `present` corner of a group of `size`, cut wherever a row or a span ends.
fn runs(size: [u32; 3], present: [u32; 3], span: u32) -> Vec<Run> {
    let mut runs = Vec::new();
    for (y, z) in (0..present[2]).flat_map(|z| (0..present[1]).map(move |y| (y, z))) {
        let mut x = 0;
        while x < present[0] {
            let first = (z * size[1] + y) * size[0] + x;
            let count = (present[0] - x).min(span - first % span);
            runs.push(Run { first, count, id: [x, y, z] });
            x += count;
        }
    }
    runs
}
