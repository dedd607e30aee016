//! Reserving addresses, and backing them with physical memory.

use super::prelude::*;

cases! {
    [SPIRV, USM, VIRTUAL_MEMORY];
    has_a_granularity,
    physical_memory_describes_itself,
    two_mappings_work_as_one_array,
    data_stays_with_the_physical_memory,
    access_can_be_changed,
    another_process_maps_the_physical_memory[IPC_PHYSICAL].child(map_and_write),
    sharing_mistakes[IPC_PHYSICAL],
    mistakes,
}

type Physical = Owned<ur_physical_mem_handle_t_>;
const READ_WRITE: u32 = UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE;
const MINIMUM: ur_virtual_mem_granularity_info_t = UR_VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM;

/// Two reserved pages of the smallest size.
struct Range<'a> {
    rig: &'a Rig<'a>,
    start: *mut c_void,
    page: usize,
}

impl<'a> Range<'a> {
    fn new(rig: &'a Rig) -> Self {
        let page =
            info!(usize, urVirtualMemGranularityGetInfo(&rig.context, rig.device, 1, MINIMUM));
        Self { rig, start: get!(urVirtualMemReserve(&rig.context, Null, 2 * page)), page }
    }

    fn at(&self, page: usize) -> *mut c_void {
        self.start.wrapping_byte_add(page * self.page)
    }

    fn physical_page(&self) -> Physical {
        create!(urPhysicalMemCreate(&self.rig.context, self.rig.device, self.page, Null))
    }

    /// Runs `body` on a page that other processes can open, and the bytes of its handle.
    fn with_shared_page(&self, body: impl FnOnce(&Physical, Vec<u8>)) {
        let (context, mut handle) = (&self.rig.context, std::ptr::null_mut());
        let properties = ur_physical_mem_properties_t {
            stype: UR_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES,
            flags: UR_PHYSICAL_MEM_FLAG_ENABLE_IPC,
            ..Default::default()
        };
        let page = create!(urPhysicalMemCreate(context, self.rig.device, self.page, &properties));
        let size = get!(urIPCGetPhysMemHandleExp(context, &page, Out(&mut handle)));
        body(&page, peek(handle, size));
        ok!(urIPCPutPhysMemHandleExp(context, handle));
    }

    /// Runs `body` while `physical` is mapped to a page.
    fn with_mapping(&self, page: usize, physical: &Physical, body: impl FnOnce()) {
        let context = &self.rig.context;
        ok!(urVirtualMemMap(context, self.at(page), self.page, physical, 0, READ_WRITE));
        body();
        self.rig.queue.finish();
        ok!(urVirtualMemUnmap(context, self.at(page), self.page));
    }
}

impl Drop for Range<'_> {
    fn drop(&mut self) {
        ok!(urVirtualMemFree(&self.rig.context, self.start, 2 * self.page));
    }
}

fn has_a_granularity(rig: &Rig) {
    let range = Range::new(rig);
    let name = UR_VIRTUAL_MEM_GRANULARITY_INFO_RECOMMENDED;
    let recommended =
        info!(usize, urVirtualMemGranularityGetInfo(&rig.context, rig.device, 1, name));
    assert!(range.page.is_power_of_two() && recommended.is_multiple_of(range.page));
    assert!(range.start.addr().is_multiple_of(range.page));
}

fn physical_memory_describes_itself(rig: &Rig) {
    let range = Range::new(rig);
    let physical = range.physical_page();
    assert_eq!(rig.context.raw, physical.info(UR_PHYSICAL_MEM_INFO_CONTEXT));
    assert_eq!(rig.device.raw, physical.info(UR_PHYSICAL_MEM_INFO_DEVICE));
    assert_eq!(physical.info::<usize>(UR_PHYSICAL_MEM_INFO_SIZE), range.page);
    physical.check_counting();
}

fn two_mappings_work_as_one_array(rig: &Rig) {
    let range = Range::new(rig);
    range.with_mapping(0, &range.physical_page(), || {
        range.with_mapping(1, &range.physical_page(), || {
            let across = range.at(1).wrapping_byte_sub(8);
            ok!(urEnqueueUSMFill(&rig.queue, range.start, 4, &1u32, 2 * range.page));
            rig.launch(c"add", &[3], args![across, 2u32]).on(&rig.queue);
            assert_eq!(rig.read_at::<u32>(across, 4), [3, 3, 3, 1]);
        });
    });
}

fn data_stays_with_the_physical_memory(rig: &Rig) {
    let range = Range::new(rig);
    let physical = range.physical_page();
    range.with_mapping(0, &physical, || {
        ok!(urEnqueueUSMFill(&rig.queue, range.at(0), 4, &7u32, 16))
    });
    range.with_mapping(1, &physical, || assert_eq!(rig.read_at::<u32>(range.at(1), 4), [7; 4]));
}

fn access_can_be_changed(rig: &Rig) {
    let (range, mode) = (Range::new(rig), UR_VIRTUAL_MEM_INFO_ACCESS_MODE);
    let access = || info!(u32, urVirtualMemGetInfo(&rig.context, range.start, range.page, mode));
    range.with_mapping(0, &range.physical_page(), || {
        assert_eq!(access(), READ_WRITE);
        for flags in [UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY, READ_WRITE] {
            ok!(urVirtualMemSetAccess(&rig.context, range.start, range.page, flags));
            assert_eq!(access(), flags);
        }
    });
}

fn another_process_maps_the_physical_memory(rig: &Rig) {
    let range = Range::new(rig);
    range.with_shared_page(|page, handle| {
        range.with_mapping(0, page, || {
            enqueue!(urEnqueueUSMFill(&rig.queue, range.start, 4, &1u32, 16)).wait();
            // A handle opens any number of times.
            (0..2).for_each(|_| rig.run_child(&[], &handle));
            assert_eq!(rig.read_at::<u32>(range.start, 4), [15, 15, 1, 1]);
        });
    });
}

fn map_and_write(client: &Client, handle: &[u8]) {
    let rig = &Rig::new(client);
    let (context, range) = (&rig.context, Range::new(rig));
    let raw = get!(urIPCOpenPhysMemHandleExp(context, rig.device, handle, handle.len()));
    // It is closed, not released.
    let page = std::mem::ManuallyDrop::new(Physical::new(raw));
    assert_eq!(page.info::<usize>(UR_PHYSICAL_MEM_INFO_SIZE), range.page);
    range.with_mapping(1, &page, || {
        _ = rig.launch(c"add", &[2], args![range.at(1), 7u32]).on(&rig.queue)
    });
    ok!(urIPCClosePhysMemHandleExp(context, raw));
}

fn sharing_mistakes(rig: &Rig) {
    let (context, range) = (&rig.context, Range::new(rig));
    let private = range.physical_page();
    range.with_shared_page(|page, handle| {
        refuses! { call!(urIPCGetPhysMemHandleExp(context, page, Unread, Unread));
            UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hPhysMem;
            UR_RESULT_ERROR_INVALID_NULL_POINTER: ppIPCPhysMemHandleData, pIPCPhysMemHandleDataSizeRet;
            UR_RESULT_ERROR_INVALID_ARGUMENT: (hPhysMem = &private);
        }
        let size = handle.len();
        refuses! { call!(urIPCOpenPhysMemHandleExp(context, rig.device, &handle[..], size, Unread));
            UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hDevice;
            UR_RESULT_ERROR_INVALID_NULL_POINTER: pIPCPhysMemHandleData, phPhysMem;
            UR_RESULT_ERROR_INVALID_VALUE: (ipcPhysMemHandleDataSize = size - 1);
        }
    });
}

fn mistakes(rig: &Rig) {
    let (range, context) = (Range::new(rig), &rig.context);
    let (physical, start, page) = (range.physical_page(), range.start, range.page);
    let stype = UR_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES;
    let odd = ur_physical_mem_properties_t { stype, flags: NO_SUCH_FLAG, ..Default::default() };
    refuses! { call!(urPhysicalMemCreate(context, rig.device, page, Null, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hDevice;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phPhysicalMem;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (pProperties = &odd);
        UR_RESULT_ERROR_INVALID_SIZE: (size = page + 1);
    }
    refuses! { call!(urVirtualMemReserve(context, Null, page, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: ppStart;
    }
    refuses! { call!(urVirtualMemFree(context, start, 2 * page));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pStart;
    }
    refuses! { call!(urVirtualMemMap(context, start, page, &physical, 0, READ_WRITE));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hPhysicalMem;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pStart;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (flags = NO_SUCH_FLAG);
    }
    refuses! { call!(urVirtualMemUnmap(context, start, page));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pStart;
    }
    refuses! { call!(urVirtualMemSetAccess(context, start, page, READ_WRITE));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pStart;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (flags = NO_SUCH_FLAG);
    }
    check_query!(urVirtualMemGetInfo(context, start, page), hContext);
    check_query!(urPhysicalMemGetInfo(&physical, UR_PHYSICAL_MEM_INFO_SIZE), hPhysicalMem);
    check_query_buffers(check_query!(
        urVirtualMemGranularityGetInfo(context, rig.device, 1, MINIMUM),
        hContext
    ));
}
