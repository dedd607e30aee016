//! The launch entry point, and the reading of ranges and arguments that it shares with others.

use super::prelude::*;
use crate::Argument;

impl<A: UrAdapter> Api<A> {
    #[inline]
    pub(super) fn urEnqueueKernelLaunchWithArgsExp(
        queue: &Handle<Queue<A>>,
        kernel: &Handle<Kernel<A>>,
        range: Range,
        given: &[ur_exp_kernel_arg_properties_t],
        properties: Option<&ur_kernel_launch_ext_properties_t>,
        waits: Waits<A>,
    ) -> Result {
        let mut request = LaunchRequest { range, cooperative: false, work_group_memory: 0 };
        if let Some(properties) = properties {
            read_properties(properties, &mut request)?;
        }
        let mut arguments = Arguments::new();
        for argument in given {
            let set = read_argument(argument)
                .and_then(|value| arguments.set(&queue.site, argument.index, value));
            set.map_err(|error| error.with("Kernel", kernel.name.to_string_lossy()))?;
        }
        waits.run(|order| kernel.enqueue(queue, &request, &arguments, order))
    }
}

fn read_properties(
    properties: &ur_kernel_launch_ext_properties_t,
    request: &mut LaunchRequest,
) -> Result {
    // The other flag lets launches overlap more, which is only an opportunity.
    let flags = check_flags(properties.flags, UR_KERNEL_LAUNCH_FLAGS_MASK)?;
    request.cooperative = flags & UR_KERNEL_LAUNCH_FLAG_COOPERATIVE != 0;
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
    if cluster.is_some() {
        return Err(Error::unsupported("launches in clusters"));
    }
    request.work_group_memory = memory.map_or(0, |memory| memory.workgroup_mem_size);
    Ok(())
}

/// Reads an argument that the user has given to an entry point.
#[inline]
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
            UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ => return buffer_argument(value.memObjTuple.hMem),
            UR_EXP_KERNEL_ARG_TYPE_SAMPLER => return Err(Error::unsupported("samplers")),
            _ => {
                return Err(Error::new(
                    UR_RESULT_ERROR_INVALID_ENUMERATION,
                    format!("{kind:?} is no kind of argument"),
                ));
            }
        }))
    }
}

/// # Safety
/// `buffer` must be null, which is a null pointer to the kernel, or a handle that outlives `'a`.
pub(super) unsafe fn buffer_argument<'a, A: UrAdapter>(
    buffer: ur_mem_handle_t,
) -> Result<KernelArgument<'a, A>> {
    // SAFETY: our caller's promise.
    let buffer = unsafe { Option::<&Handle<Buffer<A>>>::from_c(buffer, "a buffer argument") }?;
    Ok(buffer.map_or(KernelArgument::Plain(Argument::Address(0)), KernelArgument::Buffer))
}

/// Reads a number for each dimension, if there are any, with `unused` for the rest.
///
/// # Safety
/// `numbers` must be null or have `dimensions` entries.
#[inline]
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
    #[inline]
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
