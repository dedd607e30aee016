//! A command: one checked value, which a queue submits and a command buffer keeps.
//!
//! Either way it reaches the backend through [`Command::steps`]. A launch borrows its arguments
//! until it is [kept](Command::into_owned), so that submitting one copies and counts nothing.

use std::borrow::Cow;
use std::sync::Arc;

use super::transfers::Transfers;
use super::{BufferUse, Context, Function, Handle, Kernel, Shared};
use crate::backend::{self, Command as Step};
use crate::runtime::{Retiring, StreamGuard};
use crate::{Argument, HostTask, OwnedArgument, Result, Shape, Transfer, UrAdapter};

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
    Launch(Launch<'a, A>),
    HostTask(HostTask),
    /// With the name that stands for its kernels after a fault.
    Graph(Box<Retiring<A, A::Graph>>, Arc<str>),
    Sequence(Vec<Arc<Command<'static, A>>>),
}

pub(super) struct Launch<'a, A: UrAdapter> {
    pub call: Call<'a, A>,
    /// The position of its device in the kernel's context.
    pub index: usize,
    pub shape: Shape,
    pub work_group_memory: usize,
    pub cooperative: bool,
}

/// A kernel and its arguments.
pub(super) enum Call<'a, A: UrAdapter> {
    Borrowed(&'a Handle<Kernel<A>>, &'a Function<A>, &'a [Argument<'a>]),
    Owned(Shared<Kernel<A>>, Box<[OwnedArgument]>),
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

    pub fn host_task(task: HostTask) -> Self {
        Self::of(Work::HostTask(task))
    }

    pub fn into_owned(self) -> Command<'static, A> {
        let work = match self.work {
            Work::Nothing => Work::Nothing,
            Work::Transfer(transfer) => Work::Transfer(transfer),
            Work::Transfers(transfers) => Work::Transfers(transfers),
            Work::HostTask(task) => Work::HostTask(task),
            Work::Graph(graph, name) => Work::Graph(graph, name),
            Work::Sequence(commands) => Work::Sequence(commands),
            Work::Launch(Launch { call, index, shape, work_group_memory, cooperative }) => {
                let call = match call {
                    Call::Borrowed(kernel, _, arguments) => {
                        Call::Owned(kernel.share(), arguments.iter().map(Into::into).collect())
                    }
                    Call::Owned(kernel, arguments) => Call::Owned(kernel, arguments),
                };
                Work::Launch(Launch { call, index, shape, work_group_memory, cooperative })
            }
        };
        Command { work, uses: self.uses }
    }

    /// A launch's arguments as the backend takes them. Other commands have none.
    #[inline(always)]
    pub(super) fn arguments(&self) -> Cow<'_, [Argument<'_>]> {
        match &self.work {
            Work::Launch(Launch { call: Call::Borrowed(.., lent), .. }) => Cow::Borrowed(lent),
            Work::Launch(Launch { call: Call::Owned(_, owned), .. }) => {
                owned.iter().map(OwnedArgument::borrow).collect()
            }
            _ => Cow::Borrowed(&[]),
        }
    }

    /// Gives `take` each of the backend's commands in turn, with its name if it runs kernels.
    /// `arguments` are [its own](Self::arguments). A sequence has no steps but those of its commands.
    #[inline(always)]
    pub(super) fn steps<'s>(
        &'s self,
        arguments: &'s [Argument<'s>],
        mut take: impl FnMut(Step<'s, A>, Option<&'s Arc<str>>) -> Result,
    ) -> Result {
        match &self.work {
            Work::Nothing | Work::Sequence(_) => Ok(()),
            &Work::Transfer(transfer) => take(Step::Transfer(transfer), None),
            Work::Transfers(all) => all.iter().try_for_each(|it| take(Step::Transfer(it), None)),
            &Work::HostTask(task) => take(Step::HostTask(task), None),
            Work::Graph(graph, name) => take(Step::Graph(&***graph), Some(name)),
            &Work::Launch(Launch { ref call, index, shape, work_group_memory, cooperative }) => {
                let Function { native: function, name, .. } = match call {
                    Call::Borrowed(_, function, _) => function,
                    Call::Owned(kernel, _) => kernel.function(index)?,
                };
                let launch =
                    backend::Launch { function, shape, arguments, work_group_memory, cooperative };
                take(Step::Launch(launch), Some(name))
            }
        }
    }

    /// False if dropping it would do nothing.
    #[inline(always)]
    pub(super) fn owns_anything(&self) -> bool {
        let is_plain = matches!(
            self.work,
            Work::Nothing
                | Work::Transfer(_)
                | Work::Launch(Launch { call: Call::Borrowed(..), .. })
        );
        !is_plain || self.uses.capacity() > 0
    }

    /// Whether it may be added again after a failure, since no part of it can have run.
    #[inline(always)]
    pub(super) fn is_one_step(&self) -> bool {
        matches!(self.work, Work::Launch(_) | Work::Graph(..))
    }

    #[inline(always)]
    pub(super) fn add_to(&self, stream: &mut StreamGuard<'_, A>) -> Result {
        if let Work::Sequence(commands) = &self.work {
            return add_each(commands, stream);
        }
        self.steps(
            &self.arguments(),
            #[inline(always)]
            |step, kernel| stream.submit(&step, kernel),
        )
    }

    /// For a command that was kept: fails if it names memory that has been freed since.
    pub(super) fn check_memory(&self, context: &Context<A>) -> Result {
        self.steps(&self.arguments(), |step, _| match step {
            Step::Launch(launch) => context.check_arguments(launch.arguments),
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

#[inline(never)]
fn add_each<A: UrAdapter>(
    commands: &[Arc<Command<'static, A>>],
    stream: &mut StreamGuard<'_, A>,
) -> Result {
    commands.iter().try_for_each(|command| command.add_to(stream))
}
