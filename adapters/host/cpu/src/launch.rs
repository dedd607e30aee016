//! Spreads the work-groups of one launch over the pool.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use thiserror::Error;
use urus_compiler::host::{Group, KernelFunction, MAX_GROUP_SIZE, Run};
use urus_compiler::{Grid, Kernel, checks};

use crate::crash::Running;
use crate::meeting::Meeting;
use crate::pool;
use crate::workspace::Workspace;

/// Groups are claimed in batches, about this many for each thread: few enough to be cheap, and
/// enough for the threads to finish together.
const BATCHES_PER_THREAD: usize = 16;

/// The most groups that may wait for each other. Each takes a thread.
const MAX_GROUPS_TOGETHER: usize = 1024;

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
    #[error("{0} work-groups wait for each other, and so many cannot run at once")]
    TooManyTogether(usize),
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
    let launch = Launch {
        function,
        kernel,
        grid,
        block,
        count,
        global,
        whole: runs(size, size, kernel.host.run_span),
        meeting: Meeting::of(groups),
    };
    if threads == Threads::OneForEachGroup || kernel.awaits_groups {
        launch.together(groups)
    } else {
        launch.in_batches(groups)
    }
}

/// One launch, whose safety the caller of [`run`] has vouched for.
struct Launch<'a> {
    function: KernelFunction,
    kernel: &'a Kernel,
    grid: &'a Grid,
    block: &'a [u8],
    count: [u32; 3],
    global: [usize; 3],
    /// The work-items of a group that is not at an edge.
    whole: Vec<Run>,
    meeting: Meeting,
}

/// A thread's workspace, and its copy of the parameters, its local memory and its team memory.
type Memory = (Workspace, [*mut u8; 3]);

impl Launch<'_> {
    fn in_batches(&self, groups: usize) -> Result<(), Fault> {
        let (batch, next) =
            (groups.div_ceil(pool::threads() * BATCHES_PER_THREAD), AtomicUsize::new(0));
        pool::share(groups.min(pool::threads()).saturating_sub(1), &|| {
            let Some(memory) = self.memory() else { return };
            let running = self.running([0; 3]);
            let _blame = running.take_blame();
            while let first = next.fetch_add(batch, Ordering::Relaxed)
                && first < groups
            {
                let mut id = position(first, self.count);
                for _ in first..groups.min(first + batch) {
                    running.group.set(id);
                    self.run_group(id, &memory);
                    advance(&mut id, self.count);
                }
            }
        });
        if next.into_inner() < groups { Err(self.out_of_memory()) } else { Ok(()) }
    }

    /// Runs all groups or none, since those that ran would wait for the others for ever.
    fn together(&self, groups: usize) -> Result<(), Fault> {
        if groups > MAX_GROUPS_TOGETHER.max(pool::threads()) {
            return Err(Fault::TooManyTogether(groups));
        }
        let (lacks_memory, lacks_thread) = (AtomicBool::new(false), AtomicBool::new(false));
        let work = |index| {
            let memory = self.memory();
            lacks_memory.fetch_or(memory.is_none(), Ordering::Relaxed);
            self.meeting.wait();
            let all_can_run =
                [&lacks_memory, &lacks_thread].iter().all(|it| !it.load(Ordering::Relaxed));
            if let Some(memory) = memory.filter(|_| all_can_run) {
                let running = self.running(position(index, self.count));
                let _blame = running.take_blame();
                self.run_group(running.group.get(), &memory);
            }
            self.meeting.leave();
        };
        std::thread::scope(|scope| {
            for index in 1..groups {
                if c_api::thread::spawn_scoped(scope, "urus-group", move || work(index)).is_err() {
                    lacks_thread.store(true, Ordering::Relaxed);
                    self.meeting.leave();
                }
            }
            (0..groups.min(1)).for_each(work);
        });
        match (lacks_memory.into_inner(), lacks_thread.into_inner()) {
            (true, _) => Err(self.out_of_memory()),
            (_, true) => Err(Fault::TooManyTogether(groups)),
            _ => Ok(()),
        }
    }

    fn running(&self, group: [u32; 3]) -> Running<'_> {
        Running { kernel: self.kernel, group_size: self.grid.group_size, group: group.into() }
    }

    /// Local memory comes before team memory, so a kernel that reads a little past it stays inside.
    fn part_bytes(&self) -> [usize; 3] {
        let local = match self.kernel.checks {
            Some(_) => checks::shadowed_local_bytes(self.grid.local_bytes),
            None => self.grid.local_bytes,
        };
        [self.block.len(), local, self.kernel.host.team_bytes]
    }

    fn out_of_memory(&self) -> Fault {
        Fault::OutOfMemory(self.part_bytes().into_iter().fold(0, usize::saturating_add))
    }

    fn memory(&self) -> Option<Memory> {
        let (workspace, parts @ [parameters, ..]) = Workspace::lend(self.part_bytes())?;
        // SAFETY: the first part of the workspace has room for the block.
        unsafe { parameters.copy_from_nonoverlapping(self.block.as_ptr(), self.block.len()) };
        Some((workspace, parts))
    }

    #[inline]
    fn run_group(&self, id: [u32; 3], &(_, [parameters, local, team]): &Memory) {
        let size = self.grid.group_size;
        let present = |axis: usize| {
            let start = id[axis] as usize * size[axis] as usize;
            self.global[axis].saturating_sub(start).min(size[axis] as usize) as u32
        };
        let present = [present(0), present(1), present(2)];
        let edge = (present != size).then(|| runs(size, present, self.kernel.host.run_span));
        let runs = edge.as_ref().unwrap_or(&self.whole).as_ptr_range();
        let group = Group {
            id,
            count: self.count,
            size,
            runs: runs.start,
            runs_end: runs.end,
            local,
            local_bytes: self.grid.local_bytes,
            team,
            team_bytes: self.kernel.host.team_bytes,
            await_groups: Meeting::wait_at,
            meeting: (&raw const self.meeting).cast(),
        };
        if self.kernel.checks.is_some() && self.grid.local_bytes > 0 {
            // SAFETY: the second part of the workspace has this size, and is this thread's.
            unsafe { local.write_bytes(0, self.part_bytes()[1]) };
        }
        // SAFETY: the group is as `KernelFunction` asks, and `run`'s caller vouches for the rest.
        unsafe { (self.function)(parameters, &group) };
    }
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
