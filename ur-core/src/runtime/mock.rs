//! A GPU for the unit tests, whose work runs only when a test says so or waits for it.

use std::convert::Infallible;
use std::ffi::CStr;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ur_sys::*;

use super::{Device, Memory, OpenDevice, OpenDevices, Probe, Stream};
use crate::*;

pub const MIB: usize = 1 << 20;
const CAPACITY: usize = 256 * MIB;
pub const LAUNCH: Command<'static, Mock> = Command::Graph(&Outcome::Succeeds);

pub struct Mock;

pub enum Outcome {
    Succeeds,
    Fails,
}

#[derive(Default)]
pub struct Gpu {
    used: AtomicUsize,
    next_address: AtomicUsize,
    records: AtomicUsize,
    frees: AtomicUsize,
    refusals: AtomicUsize,
}

impl Gpu {
    pub fn records(&self) -> usize {
        self.records.load(SeqCst)
    }

    pub fn frees(&self) -> usize {
        self.frees.load(SeqCst)
    }

    pub fn take(&self, size: usize) -> Result<Address> {
        let fits = |used| Some(used + size).filter(|&sum| sum <= CAPACITY);
        if self.used.fetch_update(SeqCst, SeqCst, fits).is_err() {
            self.refusals.fetch_add(1, SeqCst);
            return Err(Error::new(UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "full"));
        }
        Ok(MIB + self.next_address.fetch_add(size, SeqCst))
    }

    pub fn wait_for_refusal(&self) {
        while self.refusals.load(SeqCst) == 0 {
            std::thread::yield_now();
        }
    }
}

pub struct MockStream {
    gpu: &'static Gpu,
    added: AtomicUsize,
    pub ended: Arc<AtomicUsize>,
    /// How many of the next waits fail.
    pub failing_waits: AtomicUsize,
    failures: OnceLock<Failures>,
}

impl MockStream {
    pub fn add(&self) {
        self.added.fetch_add(1, SeqCst);
    }

    pub fn run(&self, commands: usize) {
        let added = self.added.load(SeqCst);
        self.ended.fetch_max(added.min(self.ended.load(SeqCst) + commands), SeqCst);
    }

    pub fn unfinished(&self) -> usize {
        self.added.load(SeqCst) - self.ended.load(SeqCst)
    }
}

/// A stream's count of ended commands, and the count that the event waits for.
pub type MockEvent = (Arc<AtomicUsize>, usize);

impl UrAdapter for Mock {
    const IDENTITY: Identity = Identity {
        name: "MOCK",
        backend: UR_BACKEND_CUDA,
        native_platform: Some("Mock platform"),
        portable_platform: None,
        libraries: &[],
    };

    type NativeError = Infallible;
    type Device = Gpu;
    type Context = &'static Gpu;
    type Stream = MockStream;
    type Event = MockEvent;
    type Module = Infallible;
    type Function = Infallible;
    type Graph = Outcome;

    fn map_error_ur(error: Infallible, _: Purpose) -> ur_result_t {
        match error {}
    }

    fn discover(_: &mut Findings) -> Result<Vec<(Gpu, DeviceProperties)>> {
        let (kind, global_memory) = (UR_DEVICE_TYPE_GPU, CAPACITY as u64);
        let properties = DeviceProperties {
            kind,
            global_memory,
            max_allocation: global_memory,
            ..Default::default()
        };
        Ok(vec![(Gpu::default(), properties)])
    }

    fn open(gpu: &'static Gpu) -> Result<&'static Gpu> {
        Ok(gpu)
    }

    fn allocate(gpu: &&'static Gpu, _: MemoryKind, size: usize) -> Result<Address> {
        gpu.take(size)
    }

    unsafe fn free(gpu: &&'static Gpu, _: MemoryKind, _: Address, size: usize) -> Result {
        gpu.used.fetch_sub(size, SeqCst);
        gpu.frees.fetch_add(1, SeqCst);
        Ok(())
    }

    fn free_memory(gpu: &&'static Gpu) -> Result<Option<u64>> {
        Ok(Some((CAPACITY - gpu.used.load(SeqCst)) as u64))
    }

    fn create_stream(gpu: &&'static Gpu, _: Priority) -> Result<MockStream> {
        let (added, ended, failing_waits, failures) = Default::default();
        Ok(MockStream { gpu, added, ended, failing_waits, failures })
    }

    fn report_to(stream: &mut MockStream, failures: Failures) {
        stream.failures = failures.into();
    }

    unsafe fn submit(stream: &MockStream, command: &Command<'_, Self>) -> Result {
        if let Command::Graph(Outcome::Fails) = command {
            let fail = stream.failures.get().unwrap().of_this_command();
            fail(Error::new(UR_RESULT_ERROR_ADAPTER_SPECIFIC, "on purpose"));
        }
        stream.add();
        Ok(())
    }

    fn synchronize_stream(stream: &MockStream) -> Result {
        if stream.failing_waits.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok() {
            return Err(Error::new(UR_RESULT_ERROR_ADAPTER_SPECIFIC, "on purpose"));
        }
        stream.run(stream.unfinished());
        Ok(())
    }

    fn create_event(_: &&'static Gpu, _: bool) -> Result<MockEvent> {
        Ok(MockEvent::default())
    }

    fn record_event(stream: &MockStream, event: &mut MockEvent) -> Result {
        stream.gpu.records.fetch_add(1, SeqCst);
        *event = (stream.ended.clone(), stream.added.load(SeqCst));
        Ok(())
    }

    fn wait_event(_: &MockStream, _: &MockEvent) -> Result {
        Err(Error::unsupported("waits between streams"))
    }

    fn query_event((ended, count): &MockEvent) -> Result<bool> {
        Ok(ended.load(SeqCst) >= *count)
    }

    fn synchronize_event((ended, count): &MockEvent) -> Result {
        ended.fetch_max(*count, SeqCst);
        Ok(())
    }

    fn elapsed(_: &MockEvent, _: &MockEvent) -> Result<i64> {
        Err(Error::unsupported("times"))
    }

    fn check_image(_: &Gpu, _: &[u8]) -> Result {
        Err(Error::unsupported("programs"))
    }

    fn build(_: &&'static Gpu, _: &Build<'_>, _: &mut String) -> Result<Infallible> {
        Err(Error::unsupported("programs"))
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

/// An open mock GPU of 256 MiB.
pub struct Bench {
    pub gpu: &'static Gpu,
    pub device: Arc<OpenDevice<Mock>>,
    pub devices: OpenDevices<Mock>,
}

impl Bench {
    /// It has no thread, so the test decides when to [`tidy`](Self::tidy).
    pub fn new() -> Self {
        let bench = Self::with_housekeeper();
        bench.device.reclaimer.housekeeper.stop(Duration::ZERO);
        bench
    }

    pub fn with_housekeeper() -> Self {
        let (gpu, properties) = Mock::discover(&mut Findings::default()).unwrap().remove(0);
        let found = Device::<Mock>::leak(0, gpu, properties);
        let device = OpenDevice::open(found).unwrap();
        Self { gpu: &found.native, devices: OpenDevices::new(vec![device.clone()]), device }
    }

    pub fn stream(&self) -> Arc<Stream<Mock>> {
        Stream::create(&self.device.driver, Priority::Normal).unwrap()
    }

    pub fn allocate(&self, size: usize) -> Result<Memory<Mock>> {
        self.devices.allocate(0, MemoryKind::Device, size)
    }

    pub fn launch(&self, stream: &Stream<Mock>) {
        stream.lock().submit(&LAUNCH, None).unwrap();
    }

    pub fn launch_failing(&self, stream: &Stream<Mock>) {
        stream.lock().submit(&Command::Graph(&Outcome::Fails), None).unwrap();
    }

    pub fn host_task(&self, stream: &Stream<Mock>) {
        unsafe extern "C" fn nothing(_: *mut std::ffi::c_void) {}
        stream
            .lock()
            .submit(&Command::HostTask(HostTask { function: nothing, data: 0 }), None)
            .unwrap();
    }

    pub fn tidy(&self) {
        self.device.reclaimer.collect(Probe::Record).unwrap();
        self.device.reclaimer.give_back(usize::MAX);
    }
}
