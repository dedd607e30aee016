//! Sharing device memory with another process.

use super::prelude::*;

cases! {
    [USM, IPC];
    another_process_reads_and_writes_the_memory.child(open_and_write),
    mistakes,
}

/// Runs `body` on the bytes of a handle to `memory`.
fn with_handle(rig: &Rig, memory: &Usm, body: impl FnOnce(Vec<u8>)) {
    let mut handle = std::ptr::null_mut();
    let size = get!(urIPCGetMemHandleExp(&rig.context, memory, Out(&mut handle)));
    body(peek(handle, size));
    ok!(urIPCPutMemHandleExp(&rig.context, handle));
}

fn another_process_reads_and_writes_the_memory(rig: &Rig) {
    // An allocator may put the second inside the same block of the driver's as the first.
    let (neighbour, data) = (rig.upload(&[9u32; 4]), rig.upload(&[1u32, 2, 3, 4]));
    with_handle(rig, &data, |handle| rig.run_child(&[], &handle));
    assert_eq!(rig.read::<u32>(&data), [1, 7, 7, 4]);
    assert_eq!(rig.read::<u32>(&neighbour), [9; 4]);
}

fn open_and_write(client: &Client, handle: &[u8]) {
    let (rig, size) = (Rig::new(client), handle.len());
    let open =
        || get!(urIPCOpenMemHandleExp(&rig.context, rig.device, &mut handle.to_vec()[..], size));
    // Each opening has a closing of its own.
    let (first, data): (_, *mut c_void) = (open(), open());
    ok!(urIPCCloseMemHandleExp(&rig.context, first));
    assert_eq!(rig.read_at::<u32>(data, 4), [1, 2, 3, 4]);
    enqueue!(urEnqueueUSMFill(&rig.queue, data.wrapping_byte_add(4), 4, &7u32, 8)).wait();
    ok!(urIPCCloseMemHandleExp(&rig.context, data));
}

fn mistakes(rig: &Rig) {
    let (context, data) = (&rig.context, rig.zeros(4));
    refuses! { call!(urIPCGetMemHandleExp(context, &data, Unread, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
    }
    with_handle(rig, &data, |mut handle| {
        let size = handle.len();
        refuses! { call!(urIPCOpenMemHandleExp(context, rig.device, &mut handle[..], size, Unread));
            UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hDevice;
            UR_RESULT_ERROR_INVALID_NULL_POINTER: pIPCMemHandleData, ppMem;
            UR_RESULT_ERROR_INVALID_VALUE: (ipcMemHandleDataSize = size - 1);
        }
    });
    refuses! { call!(urIPCPutMemHandleExp(context));
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pIPCMemHandleData;
    }
    refuses! { call!(urIPCCloseMemHandleExp(context, &data));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pMem;
    }
}
