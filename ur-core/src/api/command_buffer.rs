//! Entry points of command buffers.

use super::launch::{buffer_argument, read_argument, read_extent};
use super::prelude::*;
use crate::Argument;

/// The arguments that every way to append a command ends with.
pub(super) struct Append<'a, A: UrAdapter> {
    after: &'a [u32],
    events: Handles<'a, Event<A>>,
    sync_point: MaybeOut<u32>,
    event: MaybeOut<ur_event_handle_t>,
    command: MaybeOut<ur_exp_command_buffer_command_handle_t>,
}

type RawAppend = (
    (u32, *const u32),
    (u32, *const ur_event_handle_t),
    *mut u32,
    *mut ur_event_handle_t,
    *mut ur_exp_command_buffer_command_handle_t,
);

impl<A: UrAdapter> FromC<RawAppend> for Append<'_, A> {
    unsafe fn from_c(
        ((count, after), (event_count, events), sync_point, event, command): RawAppend,
        name: &'static str,
    ) -> Result<Self> {
        require!(
            (count == 0) == after.is_null(),
            UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_WAIT_LIST_EXP,
            "{name} must be null if and only if its length, {count}, is 0"
        );
        // SAFETY: the trait's contract.
        unsafe {
            Ok(Self {
                after: FromC::from_c((count as usize, after), name)?,
                events: WaitList::from_c((event_count as usize, events), "phEventWaitList")?.0,
                sync_point: MaybeOut::new(sync_point),
                event: MaybeOut::new(event),
                command: MaybeOut::new(command),
            })
        }
    }
}

impl<A: UrAdapter> Append<'_, A> {
    pub fn command(
        self,
        commands: &Commands<A>,
        kind: ur_command_t,
        command: Command<'static, A>,
    ) -> Result {
        self.record(commands, kind, |place| commands.append(command, place))
    }

    fn record(
        self,
        commands: &Commands<A>,
        kind: ur_command_t,
        append: impl FnOnce(&Placement<'_, A>) -> Result<(u32, Option<Shared<Event<A>>>)>,
    ) -> Result {
        let Self { after, events, event: MaybeOut(out), .. } = self;
        require!(
            self.command.0.is_none() || commands.is_updatable,
            UR_RESULT_ERROR_INVALID_OPERATION,
            "only an updatable command buffer has command handles"
        );
        let signals = out.is_some().then_some(kind);
        let (sync_point, event) = append(&Placement { after, events, signals })?;
        self.sync_point.set(sync_point)?;
        out.zip(event).map_or(Ok(()), |(out, event)| out.give(event))?;
        self.command
            .0
            .map_or(Ok(()), |command| command.set(commands.command_handle(sync_point).raw()))
    }
}

pub(super) type Commands<A> = Handle<CommandBuffer<A>>;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urCommandBufferCreateExp(
        context: &Handle<Context<A>>,
        device: &Handle<PlatformDevice<A>>,
        description: &ur_exp_command_buffer_desc_t,
        out: Out<ur_exp_command_buffer_handle_t>,
    ) -> Result {
        out.give(CommandBuffer::create(ContextDevice::new(context, device)?, description))
    }

    pub(super) fn urCommandBufferRetainExp(_: Retain<CommandBuffer<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urCommandBufferReleaseExp(_: Release<CommandBuffer<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urCommandBufferFinalizeExp(commands: &Commands<A>) -> Result {
        commands.finalize()
    }

    pub(super) fn urEnqueueCommandBufferExp(
        queue: &Handle<Queue<A>>,
        commands: &Commands<A>,
        waits: Waits<'_, A>,
    ) -> Result {
        waits.run(|order| commands.submit(queue, UR_COMMAND_ENQUEUE_COMMAND_BUFFER_EXP, order))
    }

    pub(super) fn urCommandBufferGetInfoExp(
        commands: &Commands<A>,
        name: ur_exp_command_buffer_info_t,
        query: Query,
    ) -> Result {
        match name {
            UR_EXP_COMMAND_BUFFER_INFO_REFERENCE_COUNT => query.value(commands.references()),
            UR_EXP_COMMAND_BUFFER_INFO_DESCRIPTOR => query.value(ur_exp_command_buffer_desc_t {
                stype: UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC,
                pNext: std::ptr::null(),
                isUpdatable: commands.is_updatable.into(),
                isInOrder: commands.is_in_order.into(),
                enableProfiling: commands.is_profiled.into(),
            }),
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urCommandBufferGetNativeHandleExp(
        commands: &Commands<A>,
        native: Out<usize>,
    ) -> Result {
        commands.device.context.platform().require_native_handles()?;
        native.set(commands.native_handle()?)
    }

    /// `fill` adds the user's own work to the native graph of `child`.
    pub(super) fn urCommandBufferAppendNativeCommandExp(
        commands: &Commands<A>,
        fill: ur_exp_command_buffer_native_command_function_t,
        data: *mut c_void,
        child: Option<&Commands<A>>,
        after: &[u32],
        sync_point: MaybeOut<u32>,
    ) -> Result {
        let fill = required(fill, "pfnNativeCommand")?;
        commands.device.context.platform().require_native_handles()?;
        if !commands.device.properties.features.draft_graphs {
            return Err(Error::unsupported("native commands in command buffers"));
        }
        let child = child.filter(|child| commands.is_at(&child.device)).ok_or_else(|| {
            let cause =
                "hChildCommandBuffer must be a command buffer of the same context and device";
            Error::new(UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_EXP, cause)
        })?;
        // SAFETY: the user gave the callback and its data together.
        unsafe { fill(data) };
        sync_point.set(commands.append_draft_of(child, after)?)
    }

    /// Kernels have no arguments of their own in this ABI, so this is for those that take none.
    pub(super) fn urCommandBufferAppendKernelLaunchExp(
        commands: &Commands<A>,
        kernel: &Handle<Kernel<A>>,
        range: Range,
        alternatives: Handles<'_, Kernel<A>>,
        append: Append<'_, A>,
    ) -> Result {
        Self::urCommandBufferAppendKernelLaunchWithArgsExp(
            commands,
            kernel,
            range,
            &[],
            alternatives,
            append,
        )
    }

    pub(super) fn urCommandBufferAppendKernelLaunchWithArgsExp(
        commands: &Commands<A>,
        kernel: &Handle<Kernel<A>>,
        range: Range,
        arguments: &[ur_exp_kernel_arg_properties_t],
        alternatives: Handles<'_, Kernel<A>>,
        append: Append<'_, A>,
    ) -> Result {
        let arguments =
            arguments.iter().map(|argument| Ok((argument.index, read_argument(argument)?)));
        let launch =
            RecordedLaunch::new(kernel, alternatives, range, arguments.collect::<Result<_>>()?)?;
        append.record(commands, UR_COMMAND_KERNEL_LAUNCH, |place| {
            commands.append_launch(launch, place)
        })
    }

    pub(super) fn urCommandBufferUpdateKernelLaunchExp(
        commands: &Commands<A>,
        updates: &[ur_exp_command_buffer_update_kernel_launch_desc_t],
    ) -> Result {
        require!(!updates.is_empty(), UR_RESULT_ERROR_INVALID_SIZE, "there are no updates");
        commands.update(updates.iter().map(read_update).collect::<Result<_>>()?)
    }

    pub(super) fn urCommandBufferUpdateSignalEventExp(
        command: &Handle<CommandHandle<A>>,
        event: Out<ur_event_handle_t>,
    ) -> Result {
        event.give(command.replace_signal()?)
    }

    pub(super) fn urCommandBufferUpdateWaitEventsExp(
        command: &Handle<CommandHandle<A>>,
        WaitList(events): WaitList<'_, A>,
    ) -> Result {
        command.replace_waits(events)
    }
}

/// Reads an update that the user has given to an entry point.
fn read_update<A: UrAdapter>(
    update: &ur_exp_command_buffer_update_kernel_launch_desc_t,
) -> Result<LaunchUpdate<'_, A>> {
    let (dimensions, mut arguments) = (update.newWorkDim, Vec::new());
    // SAFETY: the spec makes each list as long as its count, and all that they point to valid.
    unsafe {
        let buffers: &[_] = FromC::from_c(
            (update.numNewMemObjArgs as usize, update.pNewMemObjArgList),
            "pNewMemObjArgList",
        )?;
        let pointers: &[_] = FromC::from_c(
            (update.numNewPointerArgs as usize, update.pNewPointerArgList),
            "pNewPointerArgList",
        )?;
        let values: &[_] = FromC::from_c(
            (update.numNewValueArgs as usize, update.pNewValueArgList),
            "pNewValueArgList",
        )?;
        for new in buffers {
            let access = new.pProperties.as_ref().map_or(0, |properties| properties.memoryAccess);
            arguments.push((new.argIndex, buffer_argument(new.hNewMemObjArg, access)?));
        }
        for new in pointers {
            // Unlike at a launch, this is a pointer to the pointer.
            let address = new.pNewPointerArg.cast::<Address>().as_ref().copied().unwrap_or(0);
            arguments.push((new.argIndex, KernelArgument::Plain(Argument::Address(address))));
        }
        for new in values {
            let argument = match new.pNewValueArg.is_null() {
                true => Argument::Local(new.argSize),
                false => {
                    Argument::Value(FromC::from_c((new.argSize, new.pNewValueArg), "pNewValueArg")?)
                }
            };
            arguments.push((new.argIndex, KernelArgument::Plain(argument)));
        }
        Ok(LaunchUpdate {
            command: FromC::from_c(update.hCommand, "hCommand")?,
            kernel: FromC::from_c(update.hNewKernel, "hNewKernel")?,
            dimensions,
            offset: read_extent(dimensions, update.pNewGlobalWorkOffset, 0)?,
            global: read_extent(dimensions, update.pNewGlobalWorkSize, 1)?,
            local: read_extent(dimensions, update.pNewLocalWorkSize, 1)?,
            arguments,
        })
    }
}
