//! The safe API, on the host adapter.

use std::sync::LazyLock;

use urus::{Arg, Build, Device, DeviceType, Error, Kernel, Place, Program, Queue, Range, Runtime};

const BASICS: &[u8] = include_bytes!("../../conformance/kernels/basics.spv");

fn host() -> Device {
    let devices = Runtime::new().unwrap().devices().unwrap();
    devices.into_iter().find(|it| it.device_type().unwrap() == DeviceType::Cpu).unwrap()
}

static DEVICE: LazyLock<Device> = LazyLock::new(host);
static PROGRAM: LazyLock<Program> = LazyLock::new(|| Program::from_spirv(&DEVICE, BASICS).unwrap());

fn kernel(name: &str) -> Kernel {
    PROGRAM.kernel(name).unwrap()
}

#[test]
fn data_of_any_shape_goes_there_and_back() -> urus::Result {
    let queue = Queue::new(&DEVICE)?;
    let mut triples = queue.zeros::<[u8; 3]>(5)?;
    assert_eq!(queue.download(&triples)?, [[0; 3]; 5]);
    queue.fill(&mut triples, [1, 2, 3])?;
    let mut copy = queue.zeros(5)?;
    let copied = queue.copy(&mut copy, &triples)?;
    let given_back = queue.start_upload(&mut triples, vec![[9; 3]; 5])?.wait()?;
    assert!(copied.has_ended()?);
    assert_eq!(
        (queue.download(&copy)?, queue.download(&triples)?),
        (vec![[1, 2, 3]; 5], given_back)
    );

    let mut empty = queue.upload::<u32>(&[])?;
    // SAFETY: no work-item runs.
    unsafe { queue.launch(&kernel("add"), [0], &[Arg::output(&mut empty), Arg::value(&1u32)]) }?;
    assert!(queue.download(&empty)?.is_empty());
    Ok(())
}

#[test]
fn what_a_failed_kernel_has_left_is_not_downloaded() -> urus::Result {
    let spirv = include_bytes!("../../conformance/kernels/language/assertion.spv");
    let (queue, halve) =
        (Queue::new(&DEVICE)?, Program::from_spirv(&DEVICE, spirv)?.kernel("halve")?);
    let mut odd = queue.upload(&[7u32])?;
    // SAFETY: the one work-item uses the one element.
    unsafe { queue.launch(&halve, [1], &[Arg::output(&mut odd)]) }?;
    assert!(queue.download(&odd).unwrap_err().to_string().contains("halve.cpp:42"));
    Ok(())
}

#[test]
fn a_command_waits_for_another_queues_use_and_outlives_every_handle() -> urus::Result {
    let (slow, quick) = (Queue::new(&DEVICE)?, Queue::new(&DEVICE)?);
    let mut data = slow.zeros::<u32>(64)?;
    let (count, value, spins) = (Arg::value(&64u32), Arg::value(&7u32), Arg::value(&50_000_000u32));
    let (late_fill, add) = (kernel("late_fill"), kernel("add"));
    // SAFETY: each kernel writes the 64 elements once.
    unsafe {
        slow.launch(&late_fill, [1], &[Arg::output(&mut data), count, value, spins])?;
        let range = Range { global: [64], local: Some([16]) };
        quick.launch(&add, range, &[Arg::output(&mut data), Arg::value(&1u32)])?;
    }
    let transfer = quick.start_download(&data)?;
    drop((late_fill, add, data, slow, quick));
    assert_eq!(transfer.wait()?, [8; 64]);
    Ok(())
}

#[test]
fn an_error_carries_the_whole_diagnostic() {
    let Err(Error::Call { result, diagnostic }) = PROGRAM.kernel("sapxy") else { panic!() };
    assert_eq!(result, ur_sys::UR_RESULT_ERROR_INVALID_KERNEL_NAME);
    assert!(diagnostic.starts_with("UR NATIVE_CPU ERROR:") && diagnostic.contains("sapxy"));

    let queue = Queue::new(&DEVICE).unwrap();
    // SAFETY: it is refused before it runs.
    let unlaunched = unsafe { queue.launch(&kernel("saxpy"), [1], &[]) };
    assert!(unlaunched.unwrap_err().to_string().contains("INVALID_KERNEL_ARGS"));
    assert!(Program::from_spirv(&DEVICE, b"not SPIR-V at all...").is_err());
}

#[test]
fn a_misuse_never_reaches_the_device() -> urus::Result {
    let (queue, other) = (Queue::new(&DEVICE)?, Queue::new(&host())?);
    let mut memory = queue.zeros::<u64>(4)?;
    assert!(matches!(queue.start_upload(&mut memory, vec![0; 5]), Err(Error::Misuse(_))));
    assert!(matches!(other.download(&memory), Err(Error::Misuse(_))));
    assert!(matches!(queue.zeros::<u64>(usize::MAX), Err(Error::Misuse(_))));
    assert!(matches!(PROGRAM.kernel("a\0b"), Err(Error::Misuse(_))));
    Ok(())
}

#[test]
fn a_view_stands_for_its_part_in_every_command() -> urus::Result {
    let queue = Queue::new(&DEVICE)?;
    let (mut data, source) = (queue.zeros::<u32>(8)?, queue.upload(&[1, 2, 3, 4])?);
    queue.fill(&mut *data.view_mut(6..)?, 9)?;
    let mut middle = data.view_mut(1..=4)?;
    queue.copy(&mut *middle.view_mut(1..3)?, &*source.view(2..)?)?;
    // SAFETY: each work-item uses one of the four elements.
    unsafe { queue.launch(&kernel("add"), [4], &[Arg::output(&mut middle), Arg::value(&10u32)]) }?;
    assert_eq!(queue.download(&*middle.view(..2)?)?, [10, 13]);
    assert_eq!(queue.download(&data)?, [0, 10, 13, 14, 10, 0, 9, 9]);
    assert!(data.view(8..)?.is_empty());
    assert!(data.view(2..9).unwrap_err().to_string().contains("2..9 is no part of 8"));
    Ok(())
}

#[test]
fn the_host_sees_pinned_and_shared_memory_once_commands_have_ended() -> urus::Result {
    let (queue, late_fill) = (Queue::new(&DEVICE)?, kernel("late_fill"));
    for place in [Place::Pinned, Place::Shared] {
        let mut data = queue.zeros_in::<u32>(place, 3)?;
        data.as_mut_slice()?[2] = 5;
        let [count, value, spins] = [&2u32, &7, &20_000_000].map(Arg::value);
        // SAFETY: it fills two of the three elements.
        unsafe { queue.launch(&late_fill, [1], &[Arg::output(&mut data), count, value, spins]) }?;
        assert_eq!(data.as_slice()?, [7, 7, 5]);

        let escaped = std::mem::replace(&mut *data.view_mut(..)?, queue.zeros(1)?);
        assert!(data.as_slice().is_err());
        drop(escaped);
        assert!(data.as_slice().is_ok());
    }
    assert!(queue.zeros::<u32>(1)?.as_slice().unwrap_err().to_string().contains("download"));
    Ok(())
}

#[test]
fn a_timed_queue_knows_how_long_a_command_ran() -> urus::Result {
    let start = std::time::Instant::now();
    let (timed, plain) = (Queue::timed(&DEVICE)?, Queue::new(&DEVICE)?);
    let mut data = timed.zeros::<u32>(1 << 20)?;
    let duration = timed.fill(&mut data, 1)?.duration()?;
    assert!(!duration.is_zero() && duration < start.elapsed());
    assert!(plain.fill(&mut data, 2)?.duration().is_err());
    Ok(())
}

#[test]
fn a_build_takes_options_and_constants() -> urus::Result {
    let build = |it| {
        Program::from_spirv_with(
            &DEVICE,
            include_bytes!("../../conformance/kernels/state.spv"),
            &it,
        )
    };
    let echo = build(Build::new().options("-g").options("-O0").constant(7, 5u64))?
        .kernel("echo_constants")?;
    let queue = Queue::new(&DEVICE)?;
    let mut constants = queue.zeros::<u64>(2)?;
    // SAFETY: the one work-item writes the two elements.
    unsafe { queue.launch(&echo, [1], &[Arg::output(&mut constants)]) }?;
    assert_eq!(queue.download(&constants)?, [11, 5]);
    assert!(build(Build::new().options("-no-such")).unwrap_err().to_string().contains("-no-such"));
    Ok(())
}

#[test]
fn the_limits_are_those_that_launches_meet() -> urus::Result {
    let (queue, limits) = (Queue::new(&DEVICE)?, DEVICE.limits()?);
    let mut data = queue.zeros::<u32>(limits.group_size + 1)?;
    let mut launch = |size| {
        let range = Range { global: [size], local: Some([size]) };
        // SAFETY: each work-item has an element.
        unsafe { queue.launch(&kernel("add"), range, &[Arg::output(&mut data), Arg::value(&1u32)]) }
    };
    assert!(launch(limits.group_extent[0]).is_ok() && launch(limits.group_size + 1).is_err());
    assert!(limits.sub_group_sizes.contains(&16));
    assert!(queue.zeros::<u8>(limits.allocation + 1).is_err());
    Ok(())
}
