//! Copies of pageable memory: staged when large, and in order behind host tasks.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::mpsc::{Receiver, channel};

use ur_sys::*;

use crate::simulated::client::Client;
use crate::simulated::machine::Machine;
use crate::simulated::vendors::{CUDA, Vendor};

for_cuda_hip_and_hsa!(
    a_staged_copy_keeps_its_place_and_every_byte,
    copies_behind_a_host_task_neither_block_nor_run_early,
);

/// Enough for several turns of every staging buffer, and no whole number of them.
const WORDS: usize = (13 << 18) + 3;

fn staging_machine(vendor: &'static Vendor, child: impl FnOnce()) -> Machine {
    let mut machine = Machine::with_child(vendor, child);
    machine.set("URUS_STAGING_THREADS", "3").set("URUS_STAGING_CHUNK_MIB", "1").steer("delay 5");
    machine
}

fn a_staged_copy_keeps_its_place_and_every_byte(vendor: &'static Vendor) {
    let machine = staging_machine(vendor, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (add, device) = (gpu.try_build().unwrap(), gpu.zeros(WORDS));
        let add_to = |word: usize| add.launch(&gpu, device as usize + 4 * word);
        let mut words: Vec<_> = (0..WORDS as u32).collect();
        add_to(0);
        gpu.copy(device, words.as_ptr().cast(), WORDS);
        add_to(WORDS - 1);
        let mut received = vec![0u32; WORDS];
        gpu.copy(received.as_mut_ptr().cast(), device, WORDS);
        add_to(1);
        ok!(urQueueFinish(gpu.queue));
        words[WORDS - 1] += 1;
        assert!(received == words);
        ok!(urUSMFree(gpu.context, device));
    });
    machine.run_child().well();
}

fn copies_behind_a_host_task_neither_block_nor_run_early(vendor: &'static Vendor) {
    struct Task {
        gate: Receiver<()>,
        words: *mut u32,
        count: usize,
    }
    unsafe extern "C" fn write_when_let(task: *mut c_void) {
        // SAFETY: the test keeps the task and its words until the queue has finished.
        unsafe {
            let Task { gate, words, count } = &*task.cast();
            gate.recv().unwrap();
            (0..*count).for_each(|index| words.add(index).write(index as u32));
        }
    }
    let machine = staging_machine(vendor, || {
        let client = Client::start();
        let gpu = client.open(0);
        for count in [4, WORDS] {
            let (device, (opener, gate)) = (gpu.zeros(count), channel());
            let [mut sent, mut received, mut copied] = [(); 3].map(|()| vec![u32::MAX; count]);
            let mut task = Task { gate, words: sent.as_mut_ptr(), count };
            let (write, data) = (Some(write_when_let as _), (&raw mut task).cast());
            ok!(urEnqueueHostTaskExp(gpu.queue, write, data, null(), 0, null(), null_mut()));
            gpu.copy(device, task.words.cast(), count);
            gpu.copy(received.as_mut_ptr().cast(), device, count);
            gpu.copy(copied.as_mut_ptr().cast(), received.as_ptr().cast(), count);
            opener.send(()).unwrap();
            ok!(urQueueFinish(gpu.queue));
            assert!(copied.into_iter().eq(0..count as u32));
            ok!(urUSMFree(gpu.context, device));
        }
    });
    machine.run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn staging_is_bounded_and_small_work_is_one_driver_call() {
    let machine = staging_machine(&CUDA, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (add, device, words) = (gpu.try_build().unwrap(), gpu.zeros(WORDS), vec![1u32; WORDS]);
        let watched = [
            "cuLaunchKernelEx",
            "cuMemcpyAsync",
            "cuMemHostAlloc",
            "cuPointerGetAttributes",
            "cuCtxSetCurrent",
            "cuFuncSetAttribute",
        ];
        let calls_of = |work: &dyn Fn()| {
            let counts = || watched.map(|call| CUDA.count(&format!("calls {call}")));
            let before = counts();
            work();
            counts().iter().zip(before).map(|(after, before)| after - before).collect::<Vec<_>>()
        };
        let launch = || add.launch(&gpu, device as usize);
        assert_eq!(calls_of(&launch), [1, 0, 0, 0, 0, 0]);
        assert_eq!(calls_of(&|| gpu.copy(device, words.as_ptr().cast(), 16)), [0, 1, 0, 0, 0, 0]);
        // Fourteen chunks, through two buffers for each of three threads, which are kept.
        let upload = || gpu.copy(device, words.as_ptr().cast(), WORDS);
        assert_eq!(calls_of(&upload)[1..3], [14, 6]);
        assert_eq!(calls_of(&upload)[1..3], [14, 0]);
        assert!(gpu.take(device, WORDS) == words);
    });
    machine.run_child().well();
}
