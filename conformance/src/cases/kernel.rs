//! Kernels, and what they say of themselves.

use super::prelude::*;

cases! {
    [SPIRV, USM];
    describes_itself,
    counts_references,
    outlives_its_program[LINKER],
    knows_its_group_limits,
    knows_its_required_group,
    suggests_a_group_that_divides_the_range,
    follows_pointers_that_it_finds_in_memory,
    mistakes,
}

fn describes_itself(rig: &Rig) {
    let kernel = rig.kernel(c"saxpy");
    assert_eq!(kernel.info::<String>(UR_KERNEL_INFO_FUNCTION_NAME), "saxpy");
    assert_eq!(kernel.info::<u32>(UR_KERNEL_INFO_NUM_ARGS), 3);
    assert_eq!(rig.context.raw, kernel.info(UR_KERNEL_INFO_CONTEXT));
    assert_eq!(rig.program_with(c"saxpy").raw, kernel.info(UR_KERNEL_INFO_PROGRAM));
    kernel.info::<String>(UR_KERNEL_INFO_ATTRIBUTES);
    assert_ne!(kernel.optional_info::<u32>(UR_KERNEL_INFO_NUM_REGS), Some(0));
}

fn counts_references(rig: &Rig) {
    rig.kernel(c"saxpy").check_counting();
}

fn outlives_its_program(rig: &Rig) {
    let kernel = create!(urKernelCreate(&rig.linked_program(), c"triple_all"));
    let data = rig.upload(&[2u32]);
    // The launch in its turn outlives the kernel.
    rig.late_fill(&data, 1, 5).on(&rig.queue);
    Launch::new(&kernel, &[1], args![&data]).on(&rig.queue);
    drop(kernel);
    assert_eq!(rig.read::<u32>(&data), [15]);
}

fn knows_its_group_limits(rig: &Rig) {
    let kernel = rig.kernel(c"three_locals");
    let size = |name| info!(usize, urKernelGetGroupInfo(&kernel, rig.device, name));
    let largest = rig.largest_group(&kernel);
    assert!((1..=rig.device.info(UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE)).contains(&largest));
    assert!((1..=largest).contains(&size(UR_KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)));
    assert!(size(UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE) >= size_of::<[u32; 64]>());
    size(UR_KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE);
}

fn knows_its_required_group(rig: &Rig) {
    let name = UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE;
    let required = |kernel| info!([usize; 3], urKernelGetGroupInfo(&kernel, rig.device, name));
    assert_eq!(required(rig.kernel(c"fixed_group")), [8, 4, 2]);
    assert_eq!(required(rig.kernel(c"saxpy")), [0; 3]);
}

fn suggests_a_group_that_divides_the_range(rig: &Rig) {
    let (kernel, visits) = (rig.kernel(c"count_visits"), rig.zeros(1));
    let arguments = &Launch::new(&kernel, &[1], args![&visits]).arguments;
    for range in [[4096, 1, 1], [7, 1021, 67], [48, 48, 48]] {
        let (queue, mut plain, mut informed) = (&rig.queue, [0; 3], [0; 3]);
        ok!(urKernelGetSuggestedLocalWorkSizeWithArgs(
            &kernel,
            queue,
            3,
            &[0; 3],
            &range,
            1,
            &arguments[0],
            &mut informed
        ));
        ok!(urKernelGetSuggestedLocalWorkSize(&kernel, queue, 3, &[0; 3], &range, &mut plain));
        for group in [plain, informed] {
            let divides =
                range.iter().zip(group).all(|(all, one): (&usize, _)| all.is_multiple_of(one));
            let fits = group.iter().product::<usize>() <= rig.largest_group(&kernel);
            assert!(divides && fits, "{group:?} for {range:?}");
        }
    }
}

fn follows_pointers_that_it_finds_in_memory(rig: &Rig) {
    let (target, out) = (rig.upload(&[7u32]), rig.zeros(1));
    let address = rig.upload(&[target.at(0)]);
    let launch = rig.launch(c"read_indirectly", &[1], args![&out, &address]);
    let name = UR_KERNEL_EXEC_INFO_USM_INDIRECT_ACCESS;
    ok!(urKernelSetExecInfo(&launch.kernel, name, 1, Null, &1u8));
    launch.on(&rig.queue);
    assert_eq!(rig.read::<u32>(&out), [7]);
}

fn mistakes(rig: &Rig) {
    let (kernel, device) = (rig.kernel(c"saxpy"), rig.device);
    refuses! { call!(urKernelCreate(rig.program_with(c"saxpy"), c"saxpy", Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hProgram;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pKernelName, phKernel;
        UR_RESULT_ERROR_INVALID_KERNEL_NAME: (pKernelName = c"sax"), (pKernelName = c"linear_id");
        UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE:
            (hProgram = &rig.program(crate::kernels::BASICS.spirv));
    }
    let name = UR_KERNEL_EXEC_INFO_USM_INDIRECT_ACCESS;
    refuses! { call!(urKernelSetExecInfo(&kernel, name, 1, Null, &1u8));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hKernel;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pPropValue;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (propName = ur_kernel_exec_info_t(i32::MAX as u32));
    }
    refuses! { call!(urKernelGetSuggestedLocalWorkSize(&kernel, &rig.queue, 1, &[0], &[64], Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hKernel, hQueue;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pGlobalWorkSize, pSuggestedLocalWorkSize;
    }
    let (group, sub_group) =
        (UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE, UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE);
    check_query!(urKernelGetGroupInfo(&kernel, device, group), hKernel, hDevice);
    check_query!(urKernelGetSubGroupInfo(&kernel, device, sub_group), hKernel, hDevice);
    check_query_buffers(check_query!(urKernelGetInfo(&kernel, UR_KERNEL_INFO_CONTEXT), hKernel));
}
