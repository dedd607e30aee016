//! What a command buffer knows of a launch in order to update it.

use std::collections::BTreeMap;

use ur_sys::*;

use super::{
    Arguments, Buffer, Command, CommandHandle, ContextDevice, Handle, Kernel, KernelArgument,
    LaunchRequest, Range, Sampler, Shared,
};
use crate::{Argument, Error, OwnedArgument, Parameter, Result, UrAdapter, require};

/// A launch as the user gave it, with every update so far.
pub struct RecordedLaunch<A: UrAdapter> {
    /// All the kernels that an update may choose.
    choices: Vec<Shared<Kernel<A>>>,
    chosen: usize,
    request: LaunchRequest,
    /// By the kernel's position among the choices, then by index: a kernel that is chosen again
    /// has the arguments that it had.
    arguments: BTreeMap<(usize, u32), Given<A>>,
}

enum Given<A: UrAdapter> {
    Plain(OwnedArgument),
    Buffer(Shared<Buffer<A>>, ur_mem_flags_t),
    Sampler(Shared<Sampler<A>>),
}

/// Changes to a recorded launch.
pub struct LaunchUpdate<'a, A: UrAdapter> {
    pub command: &'a Handle<CommandHandle<A>>,
    pub kernel: Option<&'a Handle<Kernel<A>>>,
    pub dimensions: u32,
    pub offset: Option<[usize; 3]>,
    pub global: Option<[usize; 3]>,
    pub local: Option<[usize; 3]>,
    pub arguments: Vec<(u32, KernelArgument<'a, A>)>,
}

impl<A: UrAdapter> RecordedLaunch<A> {
    pub fn new(
        kernel: &Handle<Kernel<A>>,
        alternatives: &[&Handle<Kernel<A>>],
        range: Range,
        arguments: Vec<(u32, KernelArgument<'_, A>)>,
    ) -> Result<Self> {
        let is_apart = !alternatives.iter().any(|alternative| alternative.is(kernel));
        require!(
            is_apart,
            UR_RESULT_ERROR_INVALID_VALUE,
            "the kernel is among its own alternatives"
        );
        let choices =
            [&kernel].into_iter().chain(alternatives).map(|kernel| kernel.share()).collect();
        Ok(Self::of(
            choices,
            0,
            range,
            arguments.into_iter().map(|(index, argument)| ((0, index), argument)),
        ))
    }

    fn of<'a>(
        choices: Vec<Shared<Kernel<A>>>,
        chosen: usize,
        range: Range,
        arguments: impl Iterator<Item = ((usize, u32), KernelArgument<'a, A>)>,
    ) -> Self {
        let request = LaunchRequest { range, cooperative: false, work_group_memory: 0 };
        let arguments = arguments.map(|(key, argument)| (key, Given::new(argument))).collect();
        Self { chosen, choices, request, arguments }
    }

    fn kernel(&self) -> &Handle<Kernel<A>> {
        &self.choices[self.chosen]
    }

    pub(super) fn updated(&self, update: LaunchUpdate<'_, A>) -> Result<Self> {
        const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_VALUE;
        let kernel = update.kernel.unwrap_or(self.kernel());
        let chosen = self.choices.iter().position(|choice| choice.is(kernel));
        let chosen = chosen.ok_or_else(|| {
            Error::new(INVALID, "the new kernel was not recorded as an alternative")
        })?;
        let old = self.request.range;
        require!(
            update.dimensions == old.dimensions
                || (update.offset.is_some() && update.global.is_some()),
            INVALID,
            "a new number of dimensions needs a new offset and a new global size"
        );
        let range = Range {
            dimensions: update.dimensions,
            offset: update.offset.unwrap_or(old.offset),
            global: update.global.unwrap_or(old.global),
            local: update.local.or(old.local.filter(|_| update.global.is_none())),
        };
        let kept = self.arguments.iter().map(|(key, argument)| (*key, argument.borrow()));
        let new = update.arguments.into_iter().map(|(index, argument)| ((chosen, index), argument));
        Ok(Self::of(self.choices.clone(), chosen, range, kept.chain(new)))
    }

    pub(super) fn command(&self, device: &ContextDevice<A>) -> Result<Command<'static, A>> {
        let (function, mut arguments) = (self.kernel().function_at(device)?, Arguments::new());
        for ((_, index), argument) in self.arguments.range((self.chosen, 0)..(self.chosen + 1, 0)) {
            let parameter =
                function.properties.parameters.as_ref().and_then(|it| it.get(*index as usize));
            arguments.set((device, function), *index, narrowed(argument.borrow(), parameter))?;
        }
        let checked = function.check(device, &self.request, &arguments);
        let checked =
            checked.map_err(|error| function.explain(error, device, self.request.range))?;
        Ok(checked.map_or_else(Command::nothing, |launch| {
            Command::launch(self.kernel(), function, &launch, &arguments).into_owned()
        }))
    }
}

/// CUDA reads only what a parameter takes, so programs record a `size_t` for a 32-bit parameter.
/// That is let through where nothing is lost.
fn narrowed<'a, A: UrAdapter>(
    argument: KernelArgument<'a, A>,
    parameter: Option<&Parameter>,
) -> KernelArgument<'a, A> {
    match (argument, parameter) {
        (
            KernelArgument::Plain(Argument::Value([low @ .., 0, 0, 0, 0])),
            Some(Parameter::Value(4) | Parameter::Sized(4)),
        ) if low.len() == 4 => KernelArgument::Plain(Argument::Value(low)),
        (argument, _) => argument,
    }
}

impl<A: UrAdapter> Given<A> {
    fn new(argument: KernelArgument<'_, A>) -> Self {
        match argument {
            KernelArgument::Plain(plain) => Self::Plain((&plain).into()),
            KernelArgument::Buffer(buffer, access) => Self::Buffer(buffer.share(), access),
            KernelArgument::Sampler(sampler) => Self::Sampler(sampler.share()),
        }
    }

    fn borrow(&self) -> KernelArgument<'_, A> {
        match self {
            Self::Plain(plain) => KernelArgument::Plain(plain.borrow()),
            Self::Buffer(buffer, access) => KernelArgument::Buffer(buffer, *access),
            Self::Sampler(sampler) => KernelArgument::Sampler(sampler),
        }
    }
}
