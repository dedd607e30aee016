//! An adapter is a guest in the user's process, and leaves its habits alone.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::prelude::*;
use super::stress::{fill_in_child, in_forked_child};

cases! {
    [USM, LAST_RESULT];
    our_threads_take_no_signals[SPIRV, HOST_TASKS],
    kernels_ignore_the_callers_float_mode[SPIRV, CPU].child(compute_in_an_odd_mode),
    host_tasks_have_a_full_stack[HOST_TASKS, CPU],
    queues_do_not_each_hold_a_thread[HOST_TASKS, CPU].alone(),
    waiting_launches_that_print_are_small[SPIRV, HOST_TASKS, CPU].alone(),
    child_of_a_process_that_only_listed_devices_computes_or_says_why_not.child(fork_after_listing),
}

/// A number from a process's or a thread's status file.
fn field(status: &str, name: &str, radix: u32) -> u64 {
    let value = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    u64::from_str_radix(value.trim_end_matches("kB").trim(), radix).unwrap()
}

pub fn process_status(name: &str) -> u64 {
    field(&fs::read_to_string("/proc/self/status").unwrap(), name, 10)
}

fn our_threads_take_no_signals(rig: &Rig) {
    let data = rig.zeros(1 << 16);
    rig.launch(c"add", &[1 << 16], args![&data, 1u32]).on(&rig.queue);
    let _gate = Gate::on(&rig.queue);
    drop(data);
    let mut ours = Vec::new();
    // A thread names itself once it runs.
    while ours.is_empty() {
        let threads = fs::read_dir("/proc/self/task").unwrap();
        let statuses =
            threads.filter_map(|it| fs::read_to_string(it.ok()?.path().join("status")).ok());
        // One that is just ending counts no threads, and no longer has a mask of signals.
        let live = statuses.filter(|status| field(status, "Threads:", 10) > 0);
        ours.extend(live.filter(|status| status.starts_with("Name:\turus-")));
    }
    // A program's own threads may be named after it.
    for status in ours.iter().filter(|it| field(it, "Pid:", 10) != field(it, "Tgid:", 10)) {
        let blocks = |signal: i32| field(status, "SigBlk:", 16) >> (signal - 1) & 1 == 1;
        assert!([libc::SIGINT, libc::SIGALRM, libc::SIGCHLD].into_iter().all(blocks), "{status}");
    }
}

fn kernels_ignore_the_callers_float_mode(rig: &Rig) {
    rig.run_child(&[], &[]);
}

fn compute_in_an_odd_mode(client: &Client, _: &[u8]) {
    const FLUSH_TO_ZERO_AND_ROUND_UP: u32 = 0xc040;
    const PAIRS: usize = 1 << 18;
    let set_mode = |mode: u32| {
        // SAFETY: this thread does no arithmetic on floats until the mode is set back.
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &mode, options(nostack, readonly)) }
    };
    let (x, y) = ([1e-40f32, 1e-10].repeat(PAIRS), [0f32, 1.0].repeat(PAIRS));
    set_mode(0x1f80 | FLUSH_TO_ZERO_AND_ROUND_UP);
    let rig = Rig::new(client);
    let (x, y) = (rig.upload(&x), rig.upload(&y));
    rig.launch(c"saxpy", &[2 * PAIRS], args![&y, &x, 1f32]).on(&rig.queue).wait();
    set_mode(0x1f80);
    assert_same("the sums", &rig.read::<u32>(&y), &[1e-40f32, 1.0].map(f32::to_bits).repeat(PAIRS));
}

fn host_tasks_have_a_full_stack(rig: &Rig) {
    unsafe extern "C" fn measure(out: *mut c_void) {
        let (mut attributes, mut size) = (std::mem::MaybeUninit::uninit(), 0);
        // SAFETY: the attributes are initialised first, and `out` is the number below.
        unsafe {
            libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr());
            libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            (*out.cast::<AtomicUsize>()).store(size, Relaxed);
        }
    }
    let size = AtomicUsize::new(0);
    let out = size.as_ptr().cast::<c_void>();
    enqueue!(urEnqueueHostTaskExp(&rig.queue, Some(measure as _), out, Null)).wait();
    assert!(size.load(Relaxed) >= 8 << 20, "a host task has {size:?} bytes of stack");
}

fn queues_do_not_each_hold_a_thread(rig: &Rig) {
    const QUEUES: usize = 2000;
    let (words, gate) = (rig.zeros(QUEUES), Gate::shut());
    let shut = gate.task(&rig.queue).after(&[]);
    let queues = Vec::from_iter((0..QUEUES).map(|_| rig.new_queue(0)));
    for (index, queue) in queues.iter().enumerate() {
        enqueue!(urEnqueueUSMFill(queue, words.at(4 * index), 4, &1u32, 4)).wait();
        enqueue!(urEnqueueUSMFill(queue, words.at(4 * index), 4, &2u32, 4), [&shut]);
    }
    let cores = rig.device.info::<u32>(UR_DEVICE_INFO_MAX_COMPUTE_UNITS);
    let threads = process_status("Threads:");
    assert!(threads <= 48 + u64::from(cores), "{QUEUES} waiting queues have {threads} threads");
    drop((gate, queues));
    assert_eq!(rig.read::<u32>(&words), [2; QUEUES]);
}

fn waiting_launches_that_print_are_small(rig: &Rig) {
    const LAUNCHES: u64 = 500;
    let greet = rig.launch(c"greet", &[1], args![1u32]);
    // SAFETY: this process prints nothing else, and the kernel's lines are of no interest.
    unsafe { libc::dup2(libc::open(c"/dev/null".as_ptr(), libc::O_WRONLY), libc::STDOUT_FILENO) };
    greet.on(&rig.queue).wait();
    let (_gate, before) = (Gate::on(&rig.queue), process_status("VmData:"));
    (0..LAUNCHES).for_each(|_| greet.call(&rig.queue).succeed());
    let each = process_status("VmData:").saturating_sub(before) / LAUNCHES;
    assert!(each < 16, "each waiting launch takes {each} KiB");
}

fn child_of_a_process_that_only_listed_devices_computes_or_says_why_not(rig: &Rig) {
    rig.run_child(&[], &[]);
}

/// Vendors' drivers do not work in the child. The host has no such excuse.
fn fork_after_listing(client: &Client, _: &[u8]) {
    let has_driver =
        client.adapter.info::<ur_backend_t>(UR_ADAPTER_INFO_BACKEND) != UR_BACKEND_NATIVE_CPU;
    let is_host =
        !has_driver && client.device.info::<u32>(UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT) != 0;
    in_forked_child(!is_host, || {
        client.device.info::<String>(UR_DEVICE_INFO_NAME);
        let mut context = Null.convert();
        let made = result!(urContextCreate(1, &[client.device.raw], Null, Out(&mut context)));
        (made == UR_RESULT_SUCCESS).then(|| fill_in_child(context, client.device))?
    });
}
