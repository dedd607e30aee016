//! The adapter for the host CPU. It needs no driver: streams share a pool of threads, all memory
//! is the process's own, and kernels are SPIR-V that the system's `cc` builds.

mod crash;
mod job;
mod memory;
mod module;
mod processor;
mod stream;
mod workers;

use std::convert::Infallible;
use std::ffi::CStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;

use ur_core::sys::*;
use ur_core::*;

use crate::job::Job;
use crate::module::Function;
use crate::stream::{Point, Stream};

struct Host;
export_adapter!(Host);

impl UrAdapter for Host {
    const IDENTITY: Identity = Identity {
        name: "NATIVE_CPU",
        backend: UR_BACKEND_NATIVE_CPU,
        native_platform: None,
        portable_platform: Some("Urus host CPU"),
        libraries: &[],
    };
    const FREEING_WAITS_FOR_DEVICE: bool = false;
    const SURVIVES_FORK: bool = true;

    type NativeError = Infallible;
    type Device = ();
    type Context = ();
    type Stream = Stream;
    type Event = Point;
    type Module = Arc<urus_cpu::Program>;
    type Function = Function;
    type Graph = Infallible;

    fn map_error_ur(error: Infallible, _: Purpose) -> ur_result_t {
        match error {}
    }

    fn discover(findings: &mut Findings) -> Result<Vec<((), DeviceProperties)>> {
        let device = processor::describe();
        findings.good(format_args!("{} with {} threads", device.name, device.compute_units));
        Ok(vec![((), device)])
    }

    /// Starting `cc` is too slow for every run, and a run that builds no kernel does not need it.
    fn investigate(findings: &mut Findings) {
        match urus_cpu::Cc::find(urus_cpu::SUB_GROUP_SIZE) {
            Ok(cc) => findings.good(format!("the C compiler `{}` works", cc.command().join(" "))),
            Err(error) => {
                findings.problem(error, "put a C compiler on PATH as `cc`, or name it in CC")
            }
        }
    }

    fn extras((): &()) -> Extras {
        let images = Some(ImageLimits::IN_SOFTWARE);
        Extras { images, shared_physical_memory: true, ..Extras::default() }
    }

    fn open((): &()) -> Result {
        Ok(())
    }

    fn allocate((): &(), _: MemoryKind, size: usize) -> Result<Address> {
        memory::allocate(size)
    }

    unsafe fn free((): &(), _: MemoryKind, at: Address, _: usize) -> Result {
        // SAFETY: the trait's contract.
        unsafe { memory::free(at) };
        Ok(())
    }

    fn free_memory((): &()) -> Result<Option<u64>> {
        Ok(processor::available_memory())
    }

    /// All streams share the same cores, on which priorities would not hold.
    fn create_stream((): &(), _: Priority) -> Result<Stream> {
        Ok(Stream::default())
    }

    fn report_to(stream: &mut Stream, failures: Failures) {
        stream.failures = Some(failures);
    }

    unsafe fn submit(stream: &Stream, command: &Command<'_, Self>) -> Result {
        // SAFETY: the trait's contract.
        stream.submit(unsafe { Job::new(command) }?)
    }

    fn synchronize_stream(stream: &Stream) -> Result {
        stream.end(false).map(|end| end.wait())
    }

    fn create_event((): &(), timed: bool) -> Result<Point> {
        Ok(Point::unrecorded(timed))
    }

    fn record_event(stream: &Stream, event: &mut Point) -> Result {
        *event = stream.end(event.is_timed())?;
        Ok(())
    }

    fn wait_event(stream: &Stream, event: &Point) -> Result {
        stream.wait_for(event)
    }

    fn query_event(event: &Point) -> Result<bool> {
        Ok(event.is_reached())
    }

    fn synchronize_event(event: &Point) -> Result {
        event.wait();
        Ok(())
    }

    fn elapsed(from: &Point, to: &Point) -> Result<i64> {
        Ok(to.nanoseconds_since(from))
    }

    fn check_image((): &(), _: &[u8]) -> Result {
        Err(module::not_spirv())
    }

    fn build((): &(), build: &Build<'_>, log: &mut String) -> Result<Self::Module> {
        module::build(build, log)
    }

    fn kernel_names(module: &Self::Module) -> Result<Vec<String>> {
        Ok(module.kernels().kernel_names().map(String::from).collect())
    }

    fn find_kernel(module: &Self::Module, name: &CStr) -> Result<(Function, KernelProperties)> {
        let function = Function::find(module, name)?;
        let properties =
            KernelProperties::of_translated(function.kernel(), urus_cpu::MAX_GROUP_SIZE);
        Ok((function, properties))
    }

    fn checks(function: &Function) -> Option<&Arc<urus_compiler::checks::Checks>> {
        function.kernel().checks.as_ref()
    }

    fn ready_kernel(function: &Function) -> Result {
        urus_cpu::watch_for_crashes(crash::report);
        function.load()
    }

    /// Each group of a cooperative launch has a thread, and more than the cores would gain nothing.
    fn max_cooperative_groups(_: &Function, _: [usize; 3], _: usize) -> Result<u32> {
        Ok(urus_cpu::threads() as u32)
    }

    fn find_global(module: &Self::Module, name: &CStr) -> Result<(Address, usize)> {
        module::find_global(module, name)
    }

    /// Kernels and copies reach all of the process's memory as it is.
    unsafe fn register_host((): &(), _: Address, _: usize) -> Result {
        Ok(())
    }

    fn unregister_host((): &(), _: Address) -> Result {
        Ok(())
    }

    fn create_shared_physical((): &(), size: usize) -> Result<(usize, OwnedFd)> {
        let file = memory::create_physical(size)?;
        Ok((memory::open_physical(file.as_fd())?, file))
    }

    fn open_shared_physical((): &(), descriptor: BorrowedFd<'_>) -> Result<usize> {
        memory::open_physical(descriptor)
    }

    unsafe fn virtual_memory((): &(), step: VirtualMemory) -> Result<usize> {
        // SAFETY: the trait's contract.
        unsafe { memory::virtual_step(step) }
    }
}
