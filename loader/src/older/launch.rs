//! Launches that take their arguments from the kernel.

use std::ptr::{null, null_mut};

use ur_core::Error;
use ur_loader_sys::older::*;
use ur_sys::*;

use crate::arguments::Arguments;
use crate::{entry, last_result};

/// `urEnqueueKernelLaunch` of 2026.0 and 2026.1.
pub unsafe fn enqueue(
    queue: ur_queue_handle_t,
    kernel: ur_kernel_handle_t,
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    properties: *const ur_kernel_launch_ext_properties_t,
    wait_count: u32,
    waits: *const ur_event_handle_t,
    event: *mut ur_event_handle_t,
) -> ur_result_t {
    let arguments = Arguments::of(kernel);
    let (count, list) = arguments.as_list();
    // SAFETY: the caller's launch, with a list that outlives it.
    unsafe {
        entry::urEnqueueKernelLaunchWithArgsExp(
            queue, kernel, dimensions, offset, global, local, count, list, properties, wait_count,
            waits, event,
        )
    }
}

/// `urEnqueueKernelLaunch` of 2025.3, whose properties are an array where today's are a chain.
pub unsafe fn enqueue_2025_3(
    queue: ur_queue_handle_t,
    kernel: ur_kernel_handle_t,
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    property_count: u32,
    properties: *const ur_kernel_launch_property_t,
    wait_count: u32,
    waits: *const ur_event_handle_t,
    event: *mut ur_event_handle_t,
) -> ur_result_t {
    let refuse = |result, why| last_result::fail("urEnqueueKernelLaunch", Error::new(result, why));
    if properties.is_null() && property_count > 0 {
        return refuse(UR_RESULT_ERROR_INVALID_NULL_POINTER, "launchPropList is null".to_owned());
    }
    let (mut flags, mut cluster_size, mut group_memory) = (0, None, None);
    // SAFETY: the list has this many entries, and each one's id says which member is set.
    unsafe {
        for ur_kernel_launch_property_t { id, value } in
            (0..property_count as usize).map(|at| *properties.add(at))
        {
            let flag_if = |is_set: i32, flag: u32| if is_set != 0 { flag } else { 0 };
            match id {
                UR_KERNEL_LAUNCH_PROPERTY_ID_IGNORE => {}
                UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE => {
                    flags |= flag_if(value.cooperative, UR_KERNEL_LAUNCH_FLAG_COOPERATIVE);
                }
                UR_KERNEL_LAUNCH_PROPERTY_ID_OPPORTUNISTIC_QUEUE_SERIALIZE => {
                    let flag = UR_KERNEL_LAUNCH_FLAG_OPPORTUNISTIC_QUEUE_SERIALIZE;
                    flags |= flag_if(value.opportunistic_queue_serialize, flag);
                }
                UR_KERNEL_LAUNCH_PROPERTY_ID_CLUSTER_DIMENSION => {
                    cluster_size = Some(value.clusterDim)
                }
                UR_KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY => {
                    group_memory = Some(value.workgroup_mem_size);
                }
                _ => {
                    return refuse(
                        UR_RESULT_ERROR_INVALID_ENUMERATION,
                        format!("{id:?} is unknown"),
                    );
                }
            }
        }
    }

    let mut memory = group_memory.map(|workgroup_mem_size| ur_kernel_launch_workgroup_property_t {
        stype: UR_STRUCTURE_TYPE_KERNEL_LAUNCH_WORKGROUP_PROPERTY,
        pNext: null_mut(),
        workgroup_mem_size,
    });
    let pNext = memory.as_mut().map_or(null_mut(), |memory| (&raw mut *memory).cast());
    let mut cluster = cluster_size.map(|clusterDim| ur_kernel_launch_cluster_property_t {
        stype: UR_STRUCTURE_TYPE_KERNEL_LAUNCH_CLUSTER_PROPERTY,
        pNext,
        clusterDim,
    });
    let pNext = cluster.as_mut().map_or(pNext, |cluster| (&raw mut *cluster).cast());
    let stype = UR_STRUCTURE_TYPE_KERNEL_LAUNCH_EXT_PROPERTIES;
    let head = ur_kernel_launch_ext_properties_t { stype, pNext, flags };
    let chain = if property_count == 0 { null() } else { &raw const head };
    // SAFETY: the caller's launch, with a chain that outlives it.
    unsafe {
        enqueue(queue, kernel, dimensions, offset, global, local, chain, wait_count, waits, event)
    }
}

/// `urCommandBufferAppendKernelLaunchExp`, which 2026.2 has too, with no way to set an argument.
pub unsafe fn append(
    buffer: ur_exp_command_buffer_handle_t,
    kernel: ur_kernel_handle_t,
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    other_count: u32,
    others: *mut ur_kernel_handle_t,
    point_count: u32,
    points: *const ur_exp_command_buffer_sync_point_t,
    wait_count: u32,
    waits: *const ur_event_handle_t,
    point: *mut ur_exp_command_buffer_sync_point_t,
    event: *mut ur_event_handle_t,
    command: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    let arguments = Arguments::of(kernel);
    // SAFETY: the caller's launch, with a list that outlives it.
    unsafe {
        match arguments.as_list() {
            (0, _) => entry::urCommandBufferAppendKernelLaunchExp(
                buffer,
                kernel,
                dimensions,
                offset,
                global,
                local,
                other_count,
                others,
                point_count,
                points,
                wait_count,
                waits,
                point,
                event,
                command,
            ),
            (count, list) => entry::urCommandBufferAppendKernelLaunchWithArgsExp(
                buffer,
                kernel,
                dimensions,
                offset,
                global,
                local,
                count,
                list,
                other_count,
                others,
                point_count,
                points,
                wait_count,
                waits,
                point,
                event,
                command,
            ),
        }
    }
}
