//! The smallest adapter that passes the suite; `docs/writing-an-adapter.md` walks through it.
//!
//! Its device is the process's heap. It copies and fills at once, and runs no kernels.

use std::alloc::{self, Layout};
use std::convert::Infallible;
use std::ffi::CStr;
use std::ptr;
use std::time::Instant;

use ur_core::sys::*;
use ur_core::*;

struct Example;
export_adapter!(Example);

impl UrAdapter for Example {
    const IDENTITY: Identity = Identity {
        name: "EXAMPLE",
        backend: UR_BACKEND_NATIVE_CPU,
        native_platform: Some("Example platform"),
        portable_platform: None,
        libraries: &[],
    };

    type Device = ();
    type Context = ();
    type Stream = ();
    type Event = Instant;
    type Module = Infallible;
    type Function = Infallible;
    type Graph = Infallible;
    type NativeError = Infallible;

    fn map_error_ur(error: Infallible, _: Purpose) -> ur_result_t {
        match error {}
    }

    fn discover(findings: &mut Findings) -> Result<Vec<((), DeviceProperties)>> {
        findings.good("the example needs no driver");
        let properties = DeviceProperties {
            kind: UR_DEVICE_TYPE_CPU,
            name: "Example device".into(),
            vendor: "Urus".into(),
            version: "1".into(),
            driver_version: "none".into(),
            integrated: true,
            compute_units: 1,
            max_group_size: 1,
            max_group_extent: [1; 3],
            max_groups: [1; 3],
            global_memory: 1 << 30,
            max_allocation: 1 << 30,
            max_fill_pattern: 1,
            features: Features { shared_memory: true, ..Features::default() },
            ..DeviceProperties::default()
        };
        Ok(vec![((), properties)])
    }

    fn open(_device: &()) -> Result<()> {
        Ok(())
    }

    fn allocate(_context: &(), _: MemoryKind, size: usize) -> Result<Address> {
        // SAFETY: the core never asks for 0 bytes.
        let at = unsafe { alloc::alloc(layout(size)?) };
        require!(!at.is_null(), UR_RESULT_ERROR_OUT_OF_HOST_MEMORY, "the heap is full");
        Ok(at as Address)
    }

    unsafe fn free(_context: &(), _: MemoryKind, at: Address, size: usize) -> Result {
        // SAFETY: the core gives back what `allocate` gave, with its size.
        unsafe { alloc::dealloc(at as *mut u8, layout(size)?) };
        Ok(())
    }

    fn create_stream(_context: &(), _: Priority) -> Result<()> {
        Ok(())
    }

    unsafe fn submit(_stream: &(), command: &Command<'_, Self>) -> Result {
        let Command::Transfer(transfer) = *command else {
            return Err(Error::unsupported("anything but copies and fills"));
        };
        // SAFETY: the core's caller vouches for every address in a command.
        unsafe {
            match transfer {
                Transfer::Copy { to, from, size } => ptr::copy(from as _, to as *mut u8, size),
                Transfer::CopyBox { to, from, extent: [width, height, depth] } => {
                    for (z, y) in (0..depth).flat_map(|z| (0..height).map(move |y| (z, y))) {
                        let row = |of: Pitched| of.at + z * of.slice_pitch + y * of.row_pitch;
                        ptr::copy(row(from) as _, row(to) as *mut u8, width);
                    }
                }
                // The pattern is one byte, since `max_fill_pattern` is 1.
                Transfer::Fill { to, pattern, size } => {
                    (to as *mut u8).write_bytes(pattern[0], size)
                }
                Transfer::Prefetch { .. } | Transfer::Advise { .. } => {}
            }
        }
        Ok(())
    }

    fn synchronize_stream(_stream: &()) -> Result {
        Ok(())
    }

    fn create_event(_context: &(), _timed: bool) -> Result<Instant> {
        Ok(Instant::now())
    }

    fn record_event(_stream: &(), event: &mut Instant) -> Result {
        *event = Instant::now();
        Ok(())
    }

    fn wait_event(_stream: &(), _event: &Instant) -> Result {
        Ok(())
    }

    fn query_event(_event: &Instant) -> Result<bool> {
        Ok(true)
    }

    fn synchronize_event(_event: &Instant) -> Result {
        Ok(())
    }

    fn elapsed(&from: &Instant, &to: &Instant) -> Result<i64> {
        Ok(if from <= to { (to - from).as_nanos() as i64 } else { -Self::elapsed(&to, &from)? })
    }

    fn check_image(_device: &(), _image: &[u8]) -> Result {
        Err(Error::new(UR_RESULT_ERROR_INVALID_BINARY, "the example runs no kernels"))
    }

    fn build(_context: &(), build: &Build<'_>, _log: &mut String) -> Result<Infallible> {
        Err(Error::new(build.failure, "the example runs no kernels"))
    }

    fn kernel_names(module: &Infallible) -> Result<Vec<String>> {
        match *module {}
    }

    fn find_kernel(module: &Infallible, _: &CStr) -> Result<(Infallible, KernelProperties)> {
        match *module {}
    }

    fn find_global(module: &Infallible, _: &CStr) -> Result<(Address, usize)> {
        match *module {}
    }
}

fn layout(size: usize) -> Result<Layout> {
    Layout::from_size_align(size, ALLOCATION_ALIGNMENT)
        .map_err(|error| Error::new(UR_RESULT_ERROR_INVALID_USM_SIZE, error))
}
