//! The launch entry point, and the reading of ranges and arguments that it shares with others.
//!
//! The path from here to the driver is `inline(always)`, with its rare cases kept out of line:
//! separate calls would spend hundreds of instructions on moving the launch from one to the next.

use urus_compiler::Readable;

use super::prelude::*;
use crate::Argument;

impl<A: UrAdapter> Api<A> {
    #[inline(always)]
    pub(super) fn urEnqueueKernelLaunchWithArgsExp(
        queue: &Handle<Queue<A>>,
        kernel: &Handle<Kernel<A>>,
        range: Range,
        given: &[ur_exp_kernel_arg_properties_t],
        properties: Option<&ur_kernel_launch_ext_properties_t>,
        waits: Waits<'_, A>,
    ) -> Result {
        let (cooperative, work_group_memory, cluster) =
            properties.map_or(Ok((false, 0, None)), |it| read_properties(it, range.dimensions))?;
        let (function, mut arguments) = (kernel.function_at(&queue.device)?, Arguments::new());
        let range = cluster.map_or(range, |cluster| function.fit_to_clusters(range, cluster));
        let request = LaunchRequest { range, cooperative, work_group_memory };
        // Most launches give only values and addresses, in order.
        let taken = arguments.extend(given.iter().zip(0..).map_while(read_plain));
        if taken < given.len() {
            let read = read_arguments((&queue.device, function), &given[taken..], &mut arguments);
            read.map_err(|error| error.with("Kernel", Readable(&kernel.name.to_string_lossy())))?;
        }
        let enqueued = waits.blocking(queue.blocks_on_launch).run(
            #[inline(always)]
            |order| {
                const KIND: ur_command_t = UR_COMMAND_KERNEL_LAUNCH;
                let Some(launch) = &function.check(&queue.device, &request, &arguments)? else {
                    return queue.submit(KIND, Command::nothing(), order);
                };
                let command = Command::launch(kernel, function, launch, &arguments);
                if let Some(cluster) = cluster {
                    Function::check_cluster(&queue.device, launch, cluster)?;
                    return queue.submit(KIND, command.in_clusters(cluster), order);
                }
                queue.submit_inline(KIND, command, order)
            },
        );
        enqueued.map_err(|error| function.explain(error, &queue.device, range))
    }
}

/// Gives whether the launch is cooperative, its work-group memory, and its clusters.
#[inline(never)]
fn read_properties(
    properties: &ur_kernel_launch_ext_properties_t,
    dimensions: u32,
) -> Result<(bool, usize, Option<[u32; 3]>)> {
    // The other flag lets launches overlap more, which is only an opportunity.
    let flags = check_flags(properties.flags, UR_KERNEL_LAUNCH_FLAGS_MASK)?;
    let cooperative = flags & UR_KERNEL_LAUNCH_FLAG_COOPERATIVE != 0;
    // SAFETY: the chain is valid, by the spec, and each type goes with its tag.
    let (cluster, memory) = unsafe {
        (
            find_extension::<ur_kernel_launch_cluster_property_t>(
                properties.pNext,
                UR_STRUCTURE_TYPE_KERNEL_LAUNCH_CLUSTER_PROPERTY,
            ),
            find_extension::<ur_kernel_launch_workgroup_property_t>(
                properties.pNext,
                UR_STRUCTURE_TYPE_KERNEL_LAUNCH_WORKGROUP_PROPERTY,
            ),
        )
    };
    // Unlike the range, libsycl gives these in SYCL's order, with the fastest dimension last.
    let cluster = cluster.map(|given| {
        let reversed = |axis| (dimensions as usize).checked_sub(axis + 1);
        std::array::from_fn(|axis| reversed(axis).map_or(1, |axis| given.clusterDim[axis]))
    });
    Ok((cooperative, memory.map_or(0, |memory| memory.workgroup_mem_size), cluster))
}

/// The argument, if it is a sound value or an address, and has this index.
#[inline(always)]
fn read_plain((argument, index): (&ur_exp_kernel_arg_properties_t, u32)) -> Option<Argument<'_>> {
    let &ur_exp_kernel_arg_properties_t { r#type: kind, size, ref value, .. } = argument;
    // SAFETY: the type says which member of the union is set, and what that points to is valid.
    unsafe {
        match kind {
            _ if argument.index != index => None,
            UR_EXP_KERNEL_ARG_TYPE_POINTER => Some(Argument::Address(value.pointer as Address)),
            UR_EXP_KERNEL_ARG_TYPE_VALUE if !value.value.is_null() && size as isize > 0 => {
                Some(Argument::Value(std::slice::from_raw_parts(value.value.cast(), size)))
            }
            _ => None,
        }
    }
}

#[inline(never)]
fn read_arguments<'a, A: UrAdapter>(
    target: (&ContextDevice<A>, &Function<A>),
    given: &'a [ur_exp_kernel_arg_properties_t],
    arguments: &mut Arguments<'a, A>,
) -> Result {
    given.iter().try_for_each(|it| arguments.set(target, it.index, read_argument(it)?))
}

/// Reads an argument that the user has given to an entry point.
pub(super) fn read_argument<A: UrAdapter>(
    argument: &ur_exp_kernel_arg_properties_t,
) -> Result<KernelArgument<'_, A>> {
    let &ur_exp_kernel_arg_properties_t { r#type: kind, size, ref value, .. } = argument;
    // SAFETY: the type says which member of the union is set, and what that points to is valid.
    unsafe {
        Ok(KernelArgument::Plain(match kind {
            UR_EXP_KERNEL_ARG_TYPE_VALUE => {
                Argument::Value(FromC::from_c((size, value.value), "an argument's value")?)
            }
            UR_EXP_KERNEL_ARG_TYPE_POINTER => Argument::Address(value.pointer as Address),
            UR_EXP_KERNEL_ARG_TYPE_LOCAL => Argument::Local(size),
            UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ => {
                return buffer_argument(value.memObjTuple.hMem, value.memObjTuple.flags);
            }
            UR_EXP_KERNEL_ARG_TYPE_SAMPLER => {
                return FromC::from_c(value.sampler, "a sampler argument")
                    .map(KernelArgument::Sampler);
            }
            _ => {
                let description = format!("{kind:?} is no kind of argument");
                return Err(Error::new(UR_RESULT_ERROR_INVALID_ENUMERATION, description));
            }
        }))
    }
}

/// # Safety
/// `buffer` must be null, which is a null pointer to the kernel, or a handle that outlives `'a`.
pub(super) unsafe fn buffer_argument<'a, A: UrAdapter>(
    buffer: ur_mem_handle_t,
    access: ur_mem_flags_t,
) -> Result<KernelArgument<'a, A>> {
    // SAFETY: our caller's promise.
    let buffer = unsafe { Option::<&Handle<Buffer<A>>>::from_c(buffer, "a buffer argument") }?;
    Ok(buffer.map_or(KernelArgument::Plain(Argument::Address(0)), |it| {
        KernelArgument::Buffer(it, access)
    }))
}

/// Reads a number for each dimension, if there are any, with `unused` for the rest.
///
/// # Safety
/// `numbers` must be null or have `dimensions` entries.
#[inline(always)]
pub(super) unsafe fn read_extent(
    dimensions: u32,
    numbers: *const usize,
    unused: usize,
) -> Result<Option<[usize; 3]>> {
    require!(
        (1..=3).contains(&dimensions),
        UR_RESULT_ERROR_INVALID_WORK_DIMENSION,
        "a range has 1 to 3 dimensions, not {dimensions}"
    );
    // SAFETY: our caller's promise.
    let given = (!numbers.is_null())
        .then(|| unsafe { std::slice::from_raw_parts(numbers, dimensions as usize) });
    Ok(given.map(|given| std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(unused))))
}

impl FromC<(u32, *const usize, *const usize, *const usize)> for Range {
    #[inline(always)]
    unsafe fn from_c(
        (dimensions, offset, global, local): (u32, *const usize, *const usize, *const usize),
        name: &'static str,
    ) -> Result<Self> {
        // SAFETY: the trait's contract.
        unsafe {
            Ok(Self {
                dimensions,
                offset: read_extent(dimensions, offset, 0)?.unwrap_or_default(),
                global: required(read_extent(dimensions, global, 1)?, name)?,
                local: read_extent(dimensions, local, 1)?,
            })
        }
    }
}
