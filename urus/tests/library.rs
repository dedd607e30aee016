//! The safe API, on the host adapter.

use std::sync::LazyLock;

use urus::{Arg, Device, DeviceType, Error, Kernel, Program, Queue, Range, Runtime};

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
