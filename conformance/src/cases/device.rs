//! Finding devices, and what they say of themselves.

use std::ffi::CStr;

use super::prelude::*;

cases! {
    is_listed_under_its_own_type_only,
    selector_accepts_and_discards.child(selected_count_is),
    answers_every_required_query,
    answers_or_declines_every_other_query,
    limits_are_consistent,
    belongs_to_its_platform,
    declines_a_query_that_is_newer_than_it,
    root_device_ignores_retain_and_release,
    selects_a_binary_that_it_can_load[SPIRV],
    partitions_as_advertised,
    clocks_advance_in_nanoseconds[CLOCK],
    free_memory_needs_no_context[FREE_MEMORY].child(query_free_memory),
    wait_covers_every_queue[DEVICE_WAIT, SPIRV, HOST_USM],
    mistakes,
}

fn is_listed_under_its_own_type_only(rig: &Rig) {
    let own: ur_device_type_t = rig.device.info(UR_DEVICE_INFO_TYPE);
    for kind in [UR_DEVICE_TYPE_GPU, UR_DEVICE_TYPE_CPU, UR_DEVICE_TYPE_FPGA] {
        let listed = list!(urDeviceGet(rig.client.platform, kind));
        assert_eq!(listed.contains(&rig.device.raw), kind == own, "under {kind:?}");
    }
    // A list that is longer than needed keeps its tail.
    let mut room = [std::ptr::null_mut(); 256];
    ok!(urDeviceGet(rig.client.platform, UR_DEVICE_TYPE_ALL, 256, &mut room));
    assert_eq!(room.iter().filter(|raw| !raw.is_null()).count(), rig.client.devices().len());
}

fn selected_count_is(client: &Client, expected: &[u8]) {
    let selected: Vec<_> = list!(urDeviceGetSelected(client.platform, UR_DEVICE_TYPE_ALL));
    assert_eq!(selected.len(), usize::from(expected[0]), "the number of selected devices");
}

fn selector_accepts_and_discards(rig: &Rig) {
    let is_gpu = UR_DEVICE_TYPE_GPU == rig.device.info(UR_DEVICE_INFO_TYPE);
    let (own, other) = if is_gpu { ("gpu", "cpu") } else { ("cpu", "gpu") };
    let all = rig.client.devices().len() as u8;
    // Discarding one type of device must not drop a backend that has another.
    let keeps = [format!("!*:{other}"), "!opencl:fpga".into()].map(|selector| (selector, all));
    for (selector, count) in keeps.into_iter().chain([(format!("*:*;!*:{own}"), 0)]) {
        rig.run_child(&[("ONEAPI_DEVICE_SELECTOR", &selector)], &[count]);
    }
}

/// The queries that the spec lets no device decline, with the sizes of their answers.
const REQUIRED: [(usize, &str); 3] = [
    (
        1,
        "IMAGE_SUPPORT ERROR_CORRECTION_SUPPORT HOST_UNIFIED_MEMORY ENDIAN_LITTLE AVAILABLE
        COMPILER_AVAILABLE LINKER_AVAILABLE PREFERRED_INTEROP_USER_SYNC IMAGE_SRGB ATOMIC_64
        SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS BUILD_ON_SUBDEVICE ASYNC_BARRIER ESIMD_SUPPORT
        KERNEL_SET_SPECIALIZATION_CONSTANTS PROGRAM_SET_SPECIALIZATION_CONSTANTS USM_POOL_SUPPORT
        MEM_CHANNEL_SUPPORT HOST_PIPE_READ_WRITE_SUPPORT VIRTUAL_MEMORY_SUPPORT USE_NATIVE_ASSERT
        GLOBAL_VARIABLE_SUPPORT BFLOAT16_CONVERSIONS_NATIVE",
    ),
    (
        4,
        "TYPE VENDOR_ID MAX_COMPUTE_UNITS NUM_COMPUTE_UNITS MAX_WORK_ITEM_DIMENSIONS ADDRESS_BITS
        SINGLE_FP_CONFIG HALF_FP_CONFIG DOUBLE_FP_CONFIG QUEUE_PROPERTIES MAX_CLOCK_FREQUENCY
        QUEUE_ON_DEVICE_PROPERTIES QUEUE_ON_HOST_PROPERTIES MAX_READ_IMAGE_ARGS MAX_SAMPLERS
        MAX_WRITE_IMAGE_ARGS MEM_BASE_ADDR_ALIGN GLOBAL_MEM_CACHE_TYPE GLOBAL_MEM_CACHELINE_SIZE
        MAX_CONSTANT_ARGS LOCAL_MEM_TYPE EXECUTION_CAPABILITIES REFERENCE_COUNT MAX_NUM_SUB_GROUPS
        PARTITION_MAX_SUB_DEVICES PARTITION_AFFINITY_DOMAIN USM_HOST_SUPPORT USM_DEVICE_SUPPORT
        USM_SINGLE_SHARED_SUPPORT USM_CROSS_SHARED_SUPPORT USM_SYSTEM_SHARED_SUPPORT
        ATOMIC_MEMORY_ORDER_CAPABILITIES ATOMIC_MEMORY_SCOPE_CAPABILITIES MAX_COMPUTE_QUEUE_INDICES
        ATOMIC_FENCE_ORDER_CAPABILITIES ATOMIC_FENCE_SCOPE_CAPABILITIES KERNEL_LAUNCH_CAPABILITIES
        PREFERRED_VECTOR_WIDTH_CHAR PREFERRED_VECTOR_WIDTH_SHORT PREFERRED_VECTOR_WIDTH_INT
        PREFERRED_VECTOR_WIDTH_LONG PREFERRED_VECTOR_WIDTH_FLOAT PREFERRED_VECTOR_WIDTH_DOUBLE
        PREFERRED_VECTOR_WIDTH_HALF NATIVE_VECTOR_WIDTH_CHAR NATIVE_VECTOR_WIDTH_SHORT
        NATIVE_VECTOR_WIDTH_INT NATIVE_VECTOR_WIDTH_LONG NATIVE_VECTOR_WIDTH_FLOAT
        NATIVE_VECTOR_WIDTH_DOUBLE NATIVE_VECTOR_WIDTH_HALF",
    ),
    (
        8,
        "MAX_WORK_GROUP_SIZE MAX_MEM_ALLOC_SIZE MAX_PARAMETER_SIZE GLOBAL_MEM_CACHE_SIZE PLATFORM
        GLOBAL_MEM_SIZE MAX_CONSTANT_BUFFER_SIZE LOCAL_MEM_SIZE PROFILING_TIMER_RESOLUTION
        PRINTF_BUFFER_SIZE PARENT_DEVICE IMAGE2D_MAX_WIDTH IMAGE2D_MAX_HEIGHT IMAGE3D_MAX_WIDTH
        IMAGE3D_MAX_HEIGHT IMAGE3D_MAX_DEPTH IMAGE_MAX_BUFFER_SIZE IMAGE_MAX_ARRAY_SIZE",
    ),
];

fn answers_every_required_query(rig: &Rig) {
    for (size, names) in REQUIRED {
        for name in names.split_whitespace().map(|name| format!("UR_DEVICE_INFO_{name}")) {
            let (query, _) = ur_device_info_t::ALL.iter().find(|(_, n)| *n == name).unwrap();
            let found = call!(urDeviceGetInfo(rig.device, *query)).bytes().map(|bytes| bytes.len());
            if found != Ok(size) {
                complain(format!("{name} gave {found:?}, not {size} bytes"));
            }
        }
    }
    for name in [
        UR_DEVICE_INFO_NAME,
        UR_DEVICE_INFO_VENDOR,
        UR_DEVICE_INFO_VERSION,
        UR_DEVICE_INFO_PROFILE,
        UR_DEVICE_INFO_DRIVER_VERSION,
        UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION,
    ] {
        assert_ne!(rig.device.info::<String>(name), "", "{name:?}");
    }
    rig.device.info::<String>(UR_DEVICE_INFO_EXTENSIONS);
    rig.device.info::<String>(UR_DEVICE_INFO_BUILT_IN_KERNELS);
}

fn answers_or_declines_every_other_query(rig: &Rig) {
    for &(query, name) in ur_device_info_t::ALL {
        match call!(urDeviceGetInfo(rig.device, query)).bytes() {
            Ok(bytes) if name.ends_with("_SUPPORT_EXP") && !matches!(bytes[..], [0 | 1]) => {
                complain(format!("{name} gave {bytes:?}, which is no boolean"));
            }
            Ok(_) | Err(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION) => {}
            Err(result) => complain(format!("{name} gave {result:?}")),
        }
    }
}

fn limits_are_consistent(rig: &Rig) {
    let device = rig.device;
    let group: usize = device.info(UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE);
    let sides: [usize; 3] = device.info(UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES);
    assert!(sides.iter().all(|side| (1..=group).contains(side)), "{sides:?} in {group}");
    assert!(!device.info::<[usize; 3]>(UR_DEVICE_INFO_MAX_WORK_GROUPS_3D).contains(&0));
    assert_eq!(device.info::<u32>(UR_DEVICE_INFO_MAX_WORK_ITEM_DIMENSIONS), 3);
    assert_eq!(device.info::<u32>(UR_DEVICE_INFO_ADDRESS_BITS), 64);
    assert!(device.info::<u32>(UR_DEVICE_INFO_MAX_COMPUTE_UNITS) > 0);
    assert!(device.info::<u32>(UR_DEVICE_INFO_MEM_BASE_ADDR_ALIGN).is_power_of_two());
    assert!(device.info::<bool>(UR_DEVICE_INFO_AVAILABLE));

    let memory: u64 = device.info(UR_DEVICE_INFO_GLOBAL_MEM_SIZE);
    assert!((1..=memory).contains(&device.info(UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE)));
    for size in device.info::<Vec<u32>>(UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL) {
        assert!(size.is_power_of_two() && size as usize <= group, "sub-groups of {size}");
    }
    let has_fp64 = device.info::<String>(UR_DEVICE_INFO_EXTENSIONS).contains("cl_khr_fp64");
    assert_eq!(bits(rig, UR_DEVICE_INFO_DOUBLE_FP_CONFIG) != 0, has_fp64);
}

fn belongs_to_its_platform(rig: &Rig) {
    assert_eq!(rig.client.platform.raw, rig.device.info(UR_DEVICE_INFO_PLATFORM));
    assert!(rig.device.info::<ur_device_handle_t>(UR_DEVICE_INFO_PARENT_DEVICE).is_null());
}

fn declines_a_query_that_is_newer_than_it(rig: &Rig) {
    let next = ur_device_info_t(UR_DEVICE_INFO_MAX_LANES_PER_HW_THREAD.0 + 50);
    refuses! { call!(urDeviceGetInfo(rig.device, UR_DEVICE_INFO_NAME, 0, Null, Unread));
        UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION: (propName = next);
    }
}

fn root_device_ignores_retain_and_release(rig: &Rig) {
    let count = || rig.device.info::<u32>(UR_DEVICE_INFO_REFERENCE_COUNT);
    let before = count();
    ok!(urDeviceRetain(rig.device));
    assert_eq!(count(), before);
    ok!(urDeviceRelease(rig.device));
    assert_eq!(count(), before);
}

fn binary(target: &'static CStr) -> ur_device_binary_t {
    let stype = UR_STRUCTURE_TYPE_DEVICE_BINARY;
    ur_device_binary_t { stype, pDeviceTargetSpec: target.as_ptr(), ..Default::default() }
}

fn selects_a_binary_that_it_can_load(rig: &Rig) {
    let binaries = [c"z80", c"spir64", c"nvptx64", c"amdgcn"].map(binary);
    let selected: u32 = get!(urDeviceSelectBinary(rig.device, &binaries, 4));
    let expected = match rig.client.platform.info(UR_PLATFORM_INFO_BACKEND) {
        UR_BACKEND_CUDA => 2,
        UR_BACKEND_HIP => 3,
        _ => 1,
    };
    assert_eq!(selected, expected);
    assert_eq!(
        result!(urDeviceSelectBinary(rig.device, &binaries, 1, Unread)),
        UR_RESULT_ERROR_INVALID_BINARY
    );
}

fn partitions_as_advertised(rig: &Rig) {
    let value = ur_device_partition_value_t { equally: 1 };
    let property = ur_device_partition_property_t { r#type: UR_DEVICE_PARTITION_EQUALLY, value };
    let properties = ur_device_partition_properties_t {
        stype: UR_STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES,
        pProperties: &property,
        PropCount: 1,
        ..Default::default()
    };
    let count_parts = call!(urDevicePartition(rig.device, &properties, 0, Null, Unread));
    refuses! { count_parts; UR_RESULT_ERROR_INVALID_NULL_HANDLE: hDevice; }
    let ways: Vec<ur_device_partition_t> = rig.device.info(UR_DEVICE_INFO_SUPPORTED_PARTITIONS);
    if !ways.contains(&UR_DEVICE_PARTITION_EQUALLY) {
        return assert_ne!(count_parts.result(), UR_RESULT_SUCCESS);
    }
    let parts = list!(urDevicePartition(rig.device, &properties));
    assert_eq!(parts.len() as u32, rig.device.info::<u32>(UR_DEVICE_INFO_MAX_COMPUTE_UNITS));
    for part in parts.into_iter().map(Owned::new) {
        assert_eq!(rig.device.raw, part.info(UR_DEVICE_INFO_PARENT_DEVICE));
        part.check_counting();
    }
}

fn clocks_advance_in_nanoseconds(rig: &Rig) {
    let read = || {
        let (mut device, mut host) = (0u64, 0u64);
        ok!(urDeviceGetGlobalTimestamps(rig.device, &mut device, &mut host));
        [device, host]
    };
    let outer = std::time::Instant::now();
    let first = read();
    std::thread::sleep(std::time::Duration::from_millis(20));
    let host_alone: u64 = get!(urDeviceGetGlobalTimestamps(rig.device, Null));
    let second = read();
    // The margins are for clocks that tick at slightly different rates, not for a slow machine.
    let plausible = 10_000_000..outer.elapsed().as_nanos() as u64 * 2;
    for (first, second) in first.into_iter().zip(second) {
        assert!(plausible.contains(&second.wrapping_sub(first)), "from {first} to {second}");
    }
    assert!((first[1]..=second[1]).contains(&host_alone), "the host alone has another clock");
}

fn free_memory_needs_no_context(rig: &Rig) {
    rig.run_child(&[], &[]);
}

fn query_free_memory(client: &Client, _: &[u8]) {
    let query = || {
        let all: u64 = client.device.info(UR_DEVICE_INFO_GLOBAL_MEM_SIZE);
        for _ in 0..2 {
            let free: u64 = client.device.info(UR_DEVICE_INFO_GLOBAL_MEM_FREE);
            assert!((1..=all).contains(&free), "{free} of {all} bytes are free");
        }
    };
    on_threads(1, |_| query());
    // Again, just after this thread has used another device.
    if let Some(other) = client.other_device() {
        let rig = Rig::within(client, create!(urContextCreate(1, &[other.raw], Null)), other);
        rig.past_event();
        query();
    }
}

fn wait_covers_every_queue(rig: &Rig) {
    let (data, queue) = (rig.upload_to(UR_USM_TYPE_HOST, &[0u32]), rig.new_queue(0));
    rig.late_fill(&data, 1, 7).on(&queue);
    ok!(urDeviceWaitExp(rig.device));
    assert_eq!(data.peek::<u32>(), [7]);
}

fn mistakes(rig: &Rig) {
    let (platform, no_such_type) = (rig.client.platform, ur_device_type_t(99));
    refuses! { call!(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 1, Unread, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hPlatform;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phDevices;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (DeviceType = no_such_type);
        UR_RESULT_ERROR_INVALID_SIZE: NumEntries;
    }
    refuses! { call!(urDeviceGetSelected(platform, UR_DEVICE_TYPE_ALL, 1, Unread, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hPlatform;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (DeviceType = no_such_type);
    }
    refuses! { call!(urDeviceSelectBinary(rig.device, &binary(c"spir64"), 1, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hDevice;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pBinaries, pSelectedBinary;
        UR_RESULT_ERROR_INVALID_SIZE: NumBinaries;
    }
    refuses! { call!(urDeviceRetain(rig.device)); UR_RESULT_ERROR_INVALID_NULL_HANDLE: hDevice; }
    refuses! { call!(urDeviceRelease(rig.device)); UR_RESULT_ERROR_INVALID_NULL_HANDLE: hDevice; }
    refuses! { call!(urDeviceWaitExp(rig.device)); UR_RESULT_ERROR_INVALID_NULL_HANDLE: hDevice; }
    refuses! { call!(urDeviceGetGlobalTimestamps(rig.device, Unread, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hDevice;
    }
    check_query_buffers(check_query!(urDeviceGetInfo(rig.device, UR_DEVICE_INFO_TYPE), hDevice));
}
