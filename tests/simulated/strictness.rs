//! The simulated device catches the mistakes that it is there for. Each is planted with plain
//! driver calls on the simulated CUDA driver, which needs no outside package.

use std::fs;
use std::ptr::null_mut;
use std::sync::LazyLock;

use c_api::Library;
use cuda_sys::*;

use crate::simulated::machine::{Ended, Machine, be_child, mentions};
use crate::simulated::vendors::CUDA;

static API: LazyLock<Cuda> =
    LazyLock::new(|| Cuda::load(&Library::open([CUDA.driver]).unwrap()).unwrap());

/// Makes a driver call, and gives its result. With `=>`, gives its first argument instead.
macro_rules! cu {
    (=> $function:ident($($argument:expr),*)) => {{
        let mut made = Default::default();
        assert_eq!(cu!($function(&mut made, $($argument),*)), CUDA_SUCCESS);
        made
    }};
    ($function:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: the test driver checks handles and device addresses before it uses them.
        unsafe { (API.$function)($($argument),*) }
    };
}

/// Runs `program` with a context, a stream and 256 bytes, all of which are then given back.
fn run(program: impl FnOnce(CUstream, CUdeviceptr)) -> Ended {
    be_child(|| {
        cu!(cuInit(0));
        let context = cu!(=> cuDevicePrimaryCtxRetain(0));
        cu!(cuCtxSetCurrent(context));
        let (stream, memory) = (new_stream(), cu!(=> cuMemAlloc_v2(256)));
        program(stream, memory);
        cu!(cuCtxSetCurrent(context));
        cu!(cuMemFree_v2(memory));
        cu!(cuStreamDestroy_v2(stream));
        cu!(cuDevicePrimaryCtxRelease_v2(0));
    });
    Machine::bare(&CUDA).steer("devices 2; delay 50").run_child()
}

fn new_stream() -> CUstream {
    cu!(=> cuStreamCreateWithPriority(CU_STREAM_NON_BLOCKING, 0))
}

/// The program ignores every result, and still fails with this complaint.
#[track_caller]
fn is_caught(complaint: &str, program: impl FnOnce(CUstream, CUdeviceptr)) {
    let ended = run(program);
    assert_eq!(ended.status.code(), Some(86), "{ended:?}");
    mentions(&ended.stderr, &[complaint]);
    mentions(&ended.complaints, &[complaint]);
}

/// How many of 64 reads on one stream miss a write that was queued earlier on another.
fn stale_reads(writer: CUstream, memory: CUdeviceptr, waits: bool) -> usize {
    let (reader, event) = (new_stream(), cu!(=> cuEventCreate(0)));
    let is_stale = |&round: &u32| {
        cu!(cuMemsetD32Async(memory, round, 1, writer));
        cu!(cuEventRecord(event, writer));
        if waits {
            cu!(cuStreamWaitEvent(reader, event, 0));
        }
        let mut read = 0_u32;
        cu!(cuMemcpyAsync(&raw mut read as _, memory, 4, reader));
        cu!(cuStreamSynchronize(writer));
        read != round
    };
    let stale = (0..64).filter(is_stale).count();
    cu!(cuEventDestroy_v2(event));
    cu!(cuStreamDestroy_v2(reader));
    stale
}

#[test]
fn a_missing_wait_gives_a_wrong_answer() {
    run(|stream, memory| {
        assert_eq!(stale_reads(stream, memory, true), 0);
        assert_ne!(stale_reads(stream, memory, false), 0);
    })
    .well();
}

#[test]
fn a_double_free() {
    is_caught("is freed twice", |_, memory| _ = cu!(cuMemFree_v2(memory)));
}

#[test]
fn a_leak() {
    is_caught("exits with 1 event", |_, _| _ = cu!(cuEventCreate(&mut null_mut(), 0)));
}

#[test]
fn a_destroyed_handle() {
    is_caught("cuStreamSynchronize: 0x", |_, _| {
        let stream = new_stream();
        cu!(cuStreamDestroy_v2(stream));
        cu!(cuStreamSynchronize(stream));
    });
}

#[test]
fn an_overrun_by_one_byte() {
    is_caught("overrun", |stream, memory| _ = cu!(cuMemsetD8Async(memory + 1, 0, 256, stream)));
}

#[test]
fn no_current_context() {
    is_caught("no context is current", |stream, memory| {
        cu!(cuCtxSetCurrent(null_mut()));
        cu!(cuMemsetD8Async(memory, 0, 1, stream));
    });
}

#[test]
fn another_devices_context() {
    is_caught("device 1's context is current", |stream, memory| {
        let other = cu!(=> cuDevicePrimaryCtxRetain(1));
        cu!(cuCtxSetCurrent(other));
        cu!(cuMemsetD8Async(memory, 0, 1, stream));
        cu!(cuDevicePrimaryCtxRelease_v2(1));
    });
}

/// Only a CPU with protection keys lets this be seen.
#[test]
fn the_host_touching_device_memory() {
    // SAFETY: the address is mapped. At worst the process ends, as it is meant to.
    let ended = run(|_, memory| _ = unsafe { (memory as *const u8).read_volatile() });
    let has_keys = fs::read_to_string("/proc/cpuinfo").unwrap().contains(" ospke");
    assert_eq!(ended.complaints.contains("the host touched device memory"), has_keys, "{ended:?}");
}

#[test]
fn a_wild_access_kills_the_context_and_not_the_process() {
    const ILLEGAL_ADDRESS: CUresult = CUresult(700);
    run(|stream, memory| {
        let unmapped = 0x10_0000;
        assert_eq!(cu!(cuMemcpyAsync(unmapped, memory, 4, stream)), ILLEGAL_ADDRESS);
        assert_eq!(cu!(cuStreamSynchronize(stream)), ILLEGAL_ADDRESS);
        assert_eq!(cu!(cuMemAlloc_v2(&mut 0, 4)), ILLEGAL_ADDRESS);
    })
    .well();
}

#[test]
fn a_test_can_count_objects_fail_a_later_call_and_kill_a_device() {
    run(|stream, _| {
        assert_eq!(CUDA.control("live"), "1 context-0, 1 device-memory, 1 stream");
        assert_eq!(["live stream", "live event", "complaints"].map(|it| CUDA.count(it)), [1, 0, 0]);
        CUDA.control("fail cuStreamSynchronize 304 2");
        assert_eq!([(); 3].map(|()| cu!(cuStreamSynchronize(stream)).0), [0, 304, 0]);
        CUDA.control("fault 0 719");
        assert_eq!([(); 2].map(|()| cu!(cuStreamSynchronize(stream)).0), [719; 2]);
    })
    .well();
}

#[test]
fn a_command_that_is_not_understood() {
    is_caught("cannot obey `fail cuInit soon`", |_, _| _ = CUDA.control("fail cuInit soon"));
}
