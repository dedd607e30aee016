//! A graph is a closed command list, which an immediate one runs as a single command.

use std::ptr;

use ur_core::{Node, Result};
use ze_sys::*;

use crate::LevelZero;
use crate::api::{Api, owned, ze_call};
use crate::command_list::CommandList;
use crate::context::Context;
use crate::detour::Detour;

/// Records `nodes`, if the driver can run the result. Commands run together until one depends on
/// another since the last barrier, which takes a new barrier.
///
/// # Safety
/// Every address in the commands must be valid whenever the graph runs.
pub unsafe fn record(
    context: &Context,
    nodes: &[Node<'_, LevelZero>],
) -> Result<Option<CommandList>> {
    if !context.device.driver.has(ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME)
        || Api::get().ze.zeCommandListImmediateAppendCommandListsExp.is_none()
    {
        return Ok(None);
    }
    for node in nodes {
        if Detour::of(&node.command, context)?.is_some() {
            return Ok(None);
        }
    }
    let description = ze_command_list_desc_t {
        commandQueueGroupOrdinal: context.device.queue_group,
        ..Tagged::tagged()
    };
    let (native, device) = (context.handle(), context.device_handle());
    let mut handle = ptr::null_mut();
    // SAFETY: the context and device are live, and the new list is ours.
    let mut list = unsafe {
        ze_call!(zeCommandListCreate(native, device, &description, &mut handle))?;
        CommandList::new(owned!(handle, zeCommandListDestroy), context)
    };
    let mut first_unordered = 0;
    for (index, node) in nodes.iter().enumerate() {
        if node.after.iter().any(|&earlier| earlier >= first_unordered) {
            list.barrier()?;
            first_unordered = index;
        }
        // SAFETY: the caller vouches for the addresses.
        unsafe { list.append(&node.command) }?;
    }
    list.barrier()?;
    // SAFETY: the list is live, and ours alone.
    unsafe { ze_call!(zeCommandListClose(handle)) }?;
    Ok(Some(list))
}
