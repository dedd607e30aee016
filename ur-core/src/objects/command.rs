//! A command: one checked value, which a queue submits and a command buffer keeps.
//!
//! Either way it reaches the backend through [`Command::add_to`]. A launch borrows its arguments
//! until it is [kept](Command::into_owned), so that submitting one copies and counts nothing.

use std::sync::Arc;

use super::images::ImageSteps;
use super::routines::PlannedRoutine;
use super::transfers::Transfers;
use super::{Arguments, BufferUse, Context, Function, Handle, Kernel, Shared};
use crate::backend::Command as Step;
use crate::runtime::{Retiring, StreamGuard};
use crate::{Argument, HostTask, Launch, OwnedArgument, Result, Shape, Transfer, UrAdapter};

pub struct Command<'a, A: UrAdapter> {
    pub(super) work: Work<'a, A>,
    /// The parts of buffers that must be on its device first.
    pub(super) uses: Vec<BufferUse<A>>,
}

pub(super) enum Work<'a, A: UrAdapter> {
    /// It only keeps its place in the order.
    Nothing,
    Transfer(Transfer<'static>),
    Transfers(Box<Transfers<A>>),
    /// A kernel, its function on the device, and a launch of that which is on the caller's stack.
    Launch(&'a Handle<Kernel<A>>, &'a Arc<Function<A>>, &'a Launch<'a, A>),
    KeptLaunch(Box<KeptLaunch<A>>),
    HostTask(HostTask),
    Graph(Box<NamedGraph<A>>),
    Sequence(Vec<Arc<Command<'static, A>>>),
    Routines(Vec<PlannedRoutine<A>>),
    Images(Box<ImageSteps<A>>),
}

pub(super) struct NamedGraph<A: UrAdapter> {
    pub graph: Retiring<A, A::Graph>,
    /// It stands for the graph's kernels after a fault.
    pub name: Arc<str>,
}

pub(super) struct KeptLaunch<A: UrAdapter> {
    /// It goes before the kernel, which keeps its module loaded.
    function: Arc<Function<A>>,
    kernel: Shared<Kernel<A>>,
    arguments: Box<[OwnedArgument]>,
    shape: Shape,
    work_group_memory: usize,
    cooperative: bool,
    /// How many groups make a cluster.
    cluster: Option<[u32; 3]>,
}

impl<A: UrAdapter> KeptLaunch<A> {
    fn new(
        kernel: &Handle<Kernel<A>>,
        function: &Arc<Function<A>>,
        launch: &Launch<'_, A>,
        more_arguments: Vec<OwnedArgument>,
    ) -> Box<Self> {
        Box::new(Self {
            function: function.clone(),
            kernel: kernel.share(),
            arguments: launch.arguments.iter().map(Into::into).chain(more_arguments).collect(),
            shape: launch.shape,
            work_group_memory: launch.work_group_memory,
            cooperative: launch.cooperative,
            cluster: None,
        })
    }

    pub(super) fn arguments(&self) -> Vec<Argument<'_>> {
        self.arguments.iter().map(OwnedArgument::borrow).collect()
    }

    fn launch<'s>(&'s self, arguments: &'s [Argument<'s>]) -> Launch<'s, A> {
        let &Self { shape, work_group_memory, cooperative, .. } = self;
        let function = &self.function.native;
        Launch { function, shape, arguments, work_group_memory, cooperative }
    }

    #[inline(never)]
    fn add_to(&self, stream: &mut StreamGuard<'_, A>) -> Result {
        let (arguments, name) = (self.arguments(), &self.function.name);
        match self.cluster {
            None => stream.submit(&Step::Launch(self.launch(&arguments)), Some(name)),
            Some(cluster) => stream.submit_in_clusters(&self.launch(&arguments), cluster, name),
        }
    }
}

#[inline(never)]
fn add_sequence<A: UrAdapter>(
    commands: &[Arc<Command<'static, A>>],
    stream: &mut StreamGuard<'_, A>,
) -> Result {
    commands.iter().try_for_each(|command| command.add_to(stream))
}

impl<'a, A: UrAdapter> Command<'a, A> {
    #[inline(always)]
    pub(super) fn of(work: Work<'a, A>) -> Self {
        Self { work, uses: Vec::new() }
    }

    #[inline(always)]
    pub fn nothing() -> Self {
        Self::of(Work::Nothing)
    }

    /// `launch` is what the function has [made](Function::check) of `arguments`.
    #[inline(always)]
    pub fn launch(
        kernel: &'a Handle<Kernel<A>>,
        function: &'a Arc<Function<A>>,
        launch: &'a Launch<'a, A>,
        arguments: &Arguments<'_, A>,
    ) -> Self {
        let uses = if arguments.buffers.is_empty() { Vec::new() } else { arguments.buffer_uses() };
        Self { work: Work::Launch(kernel, function, launch), uses }
    }

    /// The transfer must have been checked, and name no buffer.
    #[inline(always)]
    pub fn transfer(transfer: Transfer<'static>) -> Self {
        Self::of(Work::Transfer(transfer))
    }

    pub fn host_task(task: HostTask) -> Self {
        Self::of(Work::HostTask(task))
    }

    pub fn into_owned(self) -> Command<'static, A> {
        let work = match self.work {
            Work::Nothing => Work::Nothing,
            Work::Transfer(transfer) => Work::Transfer(transfer),
            Work::Transfers(transfers) => Work::Transfers(transfers),
            Work::HostTask(task) => Work::HostTask(task),
            Work::Graph(graph) => Work::Graph(graph),
            Work::Sequence(commands) => Work::Sequence(commands),
            Work::Routines(routines) => Work::Routines(routines),
            Work::Images(steps) => Work::Images(steps),
            Work::KeptLaunch(launch) => Work::KeptLaunch(launch),
            Work::Launch(kernel, function, launch) => {
                Work::KeptLaunch(KeptLaunch::new(kernel, function, launch, Vec::new()))
            }
        };
        Command { work, uses: self.uses }
    }

    /// The same launch in clusters of so many groups.
    pub fn in_clusters(self, cluster: [u32; 3]) -> Command<'static, A> {
        let mut owned = self.into_owned();
        if let Work::KeptLaunch(kept) = &mut owned.work {
            kept.cluster = Some(cluster);
        }
        owned
    }

    fn cluster(&self) -> Option<[u32; 3]> {
        if let Work::KeptLaunch(kept) = &self.work { kept.cluster } else { None }
    }

    /// A copy of a launch, with `more` of its arguments added after those. It names no buffer.
    pub(super) fn launch_with(
        &self,
        more: impl FnOnce(&[Argument<'_>]) -> Vec<OwnedArgument>,
    ) -> Option<Command<'static, A>> {
        let copy = |kernel, function, launch: &Launch<'_, A>| {
            let mut kept = KeptLaunch::new(kernel, function, launch, more(launch.arguments));
            kept.cluster = self.cluster();
            Some(Command::of(Work::KeptLaunch(kept)))
        };
        match &self.work {
            &Work::Launch(kernel, function, launch) => copy(kernel, function, launch),
            Work::KeptLaunch(it) => copy(&it.kernel, &it.function, &it.launch(&it.arguments())),
            _ => None,
        }
    }

    /// The kernel that it launches, if it is a launch.
    pub(super) fn function(&self) -> Option<&Arc<Function<A>>> {
        match &self.work {
            &Work::Launch(_, function, _) => Some(function),
            Work::KeptLaunch(kept) => Some(&kept.function),
            _ => None,
        }
    }

    /// The arguments of a kept launch, as the backend takes them. Other commands need none.
    pub(super) fn arguments(&self) -> Vec<Argument<'_>> {
        if let Work::KeptLaunch(kept) = &self.work { kept.arguments() } else { Vec::new() }
    }

    /// Gives `take` each of the backend's commands in turn, with its name if it runs kernels.
    /// `arguments` are [its own](Self::arguments). It has none unless it [is made of them](Self::has_steps).
    #[inline(always)]
    pub(super) fn steps<'s>(
        &'s self,
        arguments: &'s [Argument<'s>],
        mut take: impl FnMut(Step<'s, A>, Option<&'s Arc<str>>) -> Result,
    ) -> Result {
        match &self.work {
            Work::Nothing | Work::Sequence(_) | Work::Routines(_) | Work::Images(_) => Ok(()),
            &Work::Transfer(transfer) => take(Step::Transfer(transfer), None),
            Work::Transfers(all) => all.iter().try_for_each(|it| take(Step::Transfer(it), None)),
            &Work::HostTask(task) => take(Step::HostTask(task), None),
            Work::Graph(named) => take(Step::Graph(&*named.graph), Some(&named.name)),
            &Work::Launch(_, function, launch) => {
                take(Step::Launch(Launch { ..*launch }), Some(&function.name))
            }
            Work::KeptLaunch(kept) => {
                take(Step::Launch(kept.launch(arguments)), Some(&kept.function.name))
            }
        }
    }

    /// Whether its [`steps`](Self::steps) are all of it, so that a native graph can stand for it.
    pub(super) fn has_steps(&self) -> bool {
        use Work::*;
        // A checked launch gets more arguments at each run.
        !matches!(self.work, Sequence(_) | Routines(_) | Images(_) | HostTask(_))
            && self.cluster().is_none()
            && self.function().is_none_or(|it| A::checks(&it.native).is_none())
    }

    /// False if dropping it would do nothing.
    #[inline(always)]
    pub(super) fn owns_anything(&self) -> bool {
        let is_plain = matches!(self.work, Work::Nothing | Work::Transfer(_) | Work::Launch(..));
        !is_plain || self.uses.capacity() > 0
    }

    /// Whether it may be added again after a failure, since no part of it can have run.
    #[inline(always)]
    pub(super) fn is_one_step(&self) -> bool {
        matches!(self.work, Work::Launch(..) | Work::Graph(..))
    }

    /// What is out of line gets only what the command owns, so the command can stay in registers.
    #[inline(always)]
    pub(super) fn add_to(&self, stream: &mut StreamGuard<'_, A>) -> Result {
        match &self.work {
            Work::Sequence(commands) => add_sequence(commands, stream),
            Work::Routines(routines) => routines.iter().try_for_each(|it| it.add_to(stream)),
            Work::Images(steps) => steps.add_to(stream),
            Work::KeptLaunch(kept) => kept.add_to(stream),
            _ => self.steps(
                &[],
                #[inline(always)]
                |step, kernel| stream.submit(&step, kernel),
            ),
        }
    }

    /// For a command that was kept: fails if it names memory that has been freed since.
    pub(super) fn check_memory(&self, context: &Context<A>) -> Result {
        match &self.work {
            Work::Routines(all) => {
                all.iter().try_for_each(|it| context.check_operands(&it.routine))
            }
            Work::Sequence(all) => all.iter().try_for_each(|it| it.check_memory(context)),
            _ => Ok(()),
        }?;
        self.steps(&self.arguments(), |step, _| match step {
            Step::Launch(launch) => {
                context.check_arguments(launch.arguments, A::checks(launch.function).is_some())
            }
            Step::Transfer(Transfer::Copy { to, from, .. }) => context.check_use([to, from], 0),
            Step::Transfer(Transfer::CopyBox { to, from, .. }) => {
                context.check_use([to.at, from.at], 0)
            }
            Step::Transfer(
                Transfer::Fill { to: at, .. }
                | Transfer::Prefetch { at, .. }
                | Transfer::Advise { at, .. },
            ) => context.check_use([at], 0),
            Step::HostTask(_) | Step::Graph(_) => Ok(()),
        })
    }
}
