//! HIP's calls.

use std::ffi::{CStr, CString, c_int, c_void};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{ptr, thread};

use hip_sys::*;
use ur_core::sys::UR_BACKEND_HIP;
use ur_core::*;
use ur_gpu::*;
use ur_rocm::{compiler, kernel};
use urus_comgr::KernelMetadata;
use urus_compiler::Grid;

use crate::api::{Status, check, forget_failure, status};
use crate::{codes, discovery, image, maths, seams, textures, virtual_memory};

/// AMD's HIP runtime.
pub struct Hip;

/// HIP has a current device where CUDA has a current context, so the handle is the device's number.
fn device_of(context: ContextHandle) -> c_int {
    context.get::<()>().addr() as c_int
}

impl Driver for Hip {
    const IDENTITY: Identity = Identity {
        name: "HIP",
        backend: UR_BACKEND_HIP,
        native_platform: Some("AMD HIP BACKEND"),
        portable_platform: Some("Urus SPIR-V on HIP"),
        libraries: &[
            &codes::HIP,
            &ur_rocm::COMGR,
            &maths::HIPBLAS,
            &maths::HIPSOLVER,
            &maths::HIPFFT,
        ],
    };
    const HAS_NATIVE_CONTEXTS: bool = false;
    const DEFAULT_LOCAL_MEMORY: usize = usize::MAX;
    const KEEPS_STREAMS: bool = true;
    // The thread that completes commands uses what the exit handlers destroy. A program built by
    // `hipcc` is safe only because it waits for its streams as it unregisters its code.
    const MAY_EXIT_WHILE_BUSY: bool = false;

    type Status = Status;
    /// The processor and its features.
    type Architecture = String;
    type Metadata = Vec<KernelMetadata>;
    type Compiler = urus_comgr::Compiler<'static>;

    fn discover(findings: &mut Findings) -> Result<Vec<(Device<Self>, DeviceProperties)>> {
        discovery::discover(findings)
    }

    fn investigate(findings: &mut Findings) {
        discovery::investigate(findings);
    }

    fn peer_support(id: i32, peer: i32) -> Result<PeerSupport> {
        let has = |which| ask!(hipDeviceGetP2PAttribute(_, which, id, peer)).map(|it| it != 0);
        let access = has(hipDevP2PAttrAccessSupported)?;
        Ok(PeerSupport { access, atomics: access && has(hipDevP2PAttrNativeAtomicSupported)? })
    }

    fn check_image(architecture: &String, image: &[u8]) -> Result {
        ur_rocm::image::check::<Self>(architecture, image)
    }

    fn compiler(architecture: &String) -> Result<Self::Compiler> {
        Ok(compiler::comgr::<Self>()?.for_architecture(architecture))
    }

    fn compiler_error(error: urus_comgr::Error, purpose: Purpose, log: &mut String) -> Error {
        compiler::comgr_error::<Self>(error, purpose, log)
    }

    fn maths() -> Option<&'static ur_gpu::maths::Maths<Status>> {
        Some(&maths::MATHS)
    }

    fn images() -> Option<&'static dyn NativeImages<Gpu<Self>>> {
        textures::are_in_use().then_some(&Textures)
    }

    fn retain_context(id: i32) -> Result<ContextHandle> {
        Ok(ContextHandle::new(ptr::without_provenance_mut::<()>(id as usize)))
    }

    /// HIP keeps its devices open for as long as the process lives.
    fn release_context(_: i32, _: ContextHandle) -> Result {
        virtual_memory::free_spares();
        Ok(())
    }

    #[inline(always)]
    fn make_current(context: ContextHandle) -> Result {
        if ask!(hipGetDevice(_))? == device_of(context) {
            return Ok(());
        }
        driver_call!(hipSetDevice(device_of(context)))
    }

    fn priority_range() -> Result<(i32, i32)> {
        let mut greatest = 0;
        Ok((ask!(hipDeviceGetStreamPriorityRange(_, &mut greatest))?, greatest))
    }

    fn set_peer_access(peer: ContextHandle, enabled: bool) -> Result {
        let peer = device_of(peer);
        let (status, function) = match enabled {
            true => (status!(hipDeviceEnablePeerAccess(peer, 0)), "hipDeviceEnablePeerAccess"),
            false => (status!(hipDeviceDisablePeerAccess(peer)), "hipDeviceDisablePeerAccess"),
        };
        if [hipErrorPeerAccessAlreadyEnabled, hipErrorPeerAccessNotEnabled].contains(&status) {
            forget_failure();
            return Ok(());
        }
        check(status, function, Purpose::General)
    }

    fn destroy(object: Object) -> Result {
        match object {
            Object::Stream(stream) => driver_call!(hipStreamDestroy(stream.get())),
            Object::Event(event) => driver_call!(hipEventDestroy(event.get())),
            Object::Module(module) => image::unload(module),
            Object::Graph(graph) => driver_call!(hipGraphDestroy(graph.get())),
            Object::Executable(graph) => driver_call!(hipGraphExecDestroy(graph.get())),
        }
    }

    fn allocate(kind: MemoryKind, size: usize) -> Result<Address> {
        let everywhere = hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent;
        let at = match kind {
            MemoryKind::Host => ask!(hipHostMalloc(_, size, everywhere), Purpose::HostMemory),
            MemoryKind::Device => ask!(hipMalloc(_, size), Purpose::DeviceMemory),
            MemoryKind::Shared => {
                ask!(hipMallocManaged(_, size, hipMemAttachGlobal), Purpose::DeviceMemory)
            }
        };
        Ok(at? as Address)
    }

    unsafe fn free(kind: MemoryKind, at: Address) -> Result {
        match kind {
            MemoryKind::Host => driver_call!(hipHostFree(at as _)),
            MemoryKind::Device | MemoryKind::Shared => driver_call!(hipFree(at as _)),
        }
    }

    fn free_memory() -> Result<usize> {
        ask!(hipMemGetInfo(_, &mut 0))
    }

    fn locate(at: Address) -> Result<Place> {
        let mut memory = hipPointerAttribute_t::default();
        let status = status!(hipPointerGetAttributes(&mut memory, at as _));
        // Some releases fail for memory that they do not know, and some call it unregistered.
        if status == hipErrorInvalidValue {
            forget_failure();
            return Ok(Place::Pageable);
        }
        check(status, "hipPointerGetAttributes", Purpose::General)?;
        Ok(match memory.r#type {
            _ if memory.isManaged != 0 => Place::Shared,
            side if side == hipMemoryTypeUnregistered => Place::Pageable,
            side if side == hipMemoryTypeHost => Place::Pinned,
            _ => Place::Device,
        })
    }

    fn allocation_around(at: Address) -> Result<(Address, usize)> {
        let mut size = 0;
        Ok((ask!(hipMemGetAddressRange(_, &mut size, at as _))? as Address, size))
    }

    unsafe fn register_host(at: Address, size: usize) -> Result {
        let everywhere = hipHostRegisterPortable | hipHostRegisterMapped;
        driver_call!(hipHostRegister(at as _, size, everywhere), Purpose::HostMemory)
    }

    fn unregister_host(at: Address) -> Result {
        driver_call!(hipHostUnregister(at as _))
    }

    fn export_memory(at: Address) -> Result<IpcHandle> {
        let handle: hipIpcMemHandle_t = ask!(hipIpcGetMemHandle(_, at as _))?;
        Ok(handle.reserved.map(|byte| byte as u8))
    }

    fn import_memory(handle: IpcHandle) -> Result<Address> {
        let handle = hipIpcMemHandle_t { reserved: handle.map(|byte| byte as _) };
        Ok(ask!(hipIpcOpenMemHandle(_, handle, hipIpcMemLazyEnablePeerAccess))? as Address)
    }

    fn close_imported_memory(at: Address) -> Result {
        driver_call!(hipIpcCloseMemHandle(at as _))
    }

    unsafe fn virtual_memory(id: i32, step: VirtualMemory) -> Result<usize> {
        virtual_memory::carry_out(id, step)
    }

    unsafe fn advise(at: Address, size: usize, advice: Advice, id: Option<i32>) -> Result {
        let advice = match advice {
            Advice::ReadMostly(true) => hipMemAdviseSetReadMostly,
            Advice::ReadMostly(false) => hipMemAdviseUnsetReadMostly,
            Advice::PreferredLocation(true) => hipMemAdviseSetPreferredLocation,
            Advice::PreferredLocation(false) => hipMemAdviseUnsetPreferredLocation,
            Advice::AccessedBy(true) => hipMemAdviseSetAccessedBy,
            Advice::AccessedBy(false) => hipMemAdviseUnsetAccessedBy,
        };
        driver_call!(hipMemAdvise(at as _, size, advice, id.unwrap_or(hipCpuDeviceId)))
    }

    fn create_stream(priority: i32) -> Result<StreamHandle> {
        ask!(hipStreamCreateWithPriority(_, hipStreamNonBlocking, priority)).map(StreamHandle::new)
    }

    fn create_blocking_stream() -> Result<StreamHandle> {
        ask!(hipStreamCreateWithPriority(_, hipStreamDefault, 0)).map(StreamHandle::new)
    }

    fn synchronize_stream(stream: StreamHandle) -> Result {
        driver_call!(hipStreamSynchronize(stream.get()))
    }

    unsafe fn copy(stream: StreamHandle, to: Address, from: Address, size: usize) -> Result {
        seams::in_pieces(&[to, from], size, |offset, size| {
            let (to, from) = ((to + offset) as _, (from + offset) as _);
            driver_call!(hipMemcpyAsync(to, from, size, hipMemcpyDefault, stream.get()))
        })
    }

    unsafe fn copy_rows(
        stream: StreamHandle,
        Pitched { at: to, row_pitch: to_pitch, .. }: Pitched,
        Pitched { at: from, row_pitch: from_pitch, .. }: Pitched,
        width: usize,
        rows: usize,
    ) -> Result {
        let has_seam = |at, pitch| {
            let span = pitch * (rows - 1) + width;
            seams::room(at, span) < span
        };
        // ROCm 6.0 adds the offset into pinned or managed memory twice.
        let is_faulty = discovery::VERSION.get() == Some(&(6, 0));
        if is_faulty || has_seam(to, to_pitch) || has_seam(from, from_pitch) {
            // SAFETY: these are the caller's rows.
            return (0..rows).try_for_each(|row| unsafe {
                Self::copy(stream, to + row * to_pitch, from + row * from_pitch, width)
            });
        }
        let (to, from, kind, on) = (to as _, from as _, hipMemcpyDefault, stream.get());
        driver_call!(hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, rows, kind, on))
    }

    unsafe fn fill(stream: StreamHandle, to: Address, pattern: Pattern, size: usize) -> Result {
        seams::in_pieces(&[to], size, |offset, size| {
            let (to, on) = ((to + offset) as _, stream.get());
            match pattern {
                Pattern::U8(value) => driver_call!(hipMemsetD8Async(to, value, size, on)),
                Pattern::U16(value) => driver_call!(hipMemsetD16Async(to, value, size / 2, on)),
                Pattern::U32(value) => {
                    driver_call!(hipMemsetD32Async(to, value as c_int, size / 4, on))
                }
            }
        })
    }

    unsafe fn prefetch(stream: StreamHandle, at: Address, size: usize, id: Option<i32>) -> Result {
        driver_call!(hipMemPrefetchAsync(at as _, size, id.unwrap_or(hipCpuDeviceId), stream.get()))
    }

    #[inline(always)]
    unsafe fn launch(
        stream: StreamHandle,
        function: FunctionHandle,
        grid: &Grid,
        values: *mut *mut c_void,
        cooperative: bool,
    ) -> Result {
        // HIP 7 would run what is left after wrapping.
        kernel::items(grid)?;
        let &Grid { groups: [gx, gy, gz], group_size: [x, y, z], local_bytes } = grid;
        let (f, local, on, none) =
            (function.get(), local_bytes as _, stream.get(), ptr::null_mut());
        let purpose = Purpose::Launch;
        match cooperative {
            false => driver_call!(
                hipModuleLaunchKernel(f, gx, gy, gz, x, y, z, local, on, values, none),
                purpose
            ),
            true => driver_call!(
                hipModuleLaunchCooperativeKernel(f, gx, gy, gz, x, y, z, local, on, values),
                purpose
            ),
        }
    }

    unsafe fn call_host(stream: StreamHandle, task: HostTask) -> Result {
        driver_call!(hipLaunchHostFunc(stream.get(), Some(task.function), task.data as _))
    }

    fn create_event(timed: bool) -> Result<EventHandle> {
        let flags = if timed { hipEventDefault } else { hipEventDisableTiming };
        ask!(hipEventCreateWithFlags(_, flags)).map(EventHandle::new)
    }

    fn record_event(stream: StreamHandle, event: EventHandle) -> Result {
        driver_call!(hipEventRecord(event.get(), stream.get()))
    }

    fn wait_event(stream: StreamHandle, event: EventHandle) -> Result {
        driver_call!(hipStreamWaitEvent(stream.get(), event.get(), 0))
    }

    fn query_event(event: EventHandle) -> Result<bool> {
        match status!(hipEventQuery(event.get())) {
            status if status == hipErrorNotReady => Ok(false),
            status => check(status, "hipEventQuery", Purpose::General).map(|()| true),
        }
    }

    /// It polls, because `hipEventSynchronize` keeps the event locked: until it returned, no other
    /// thread could query the event or have a stream wait for it.
    fn synchronize_event(event: EventHandle) -> Result {
        const BRISK: Duration = Duration::from_millis(1);
        let start = Instant::now();
        while !Self::query_event(event)? {
            match start.elapsed() {
                waited if waited < BRISK => thread::yield_now(),
                waited => thread::sleep((waited / 64).min(BRISK)),
            }
        }
        Ok(())
    }

    fn elapsed(from: EventHandle, to: EventHandle) -> Result<f32> {
        ask!(hipEventElapsedTime(_, from.get(), to.get()))
    }

    fn begin_capture(stream: StreamHandle) -> Result {
        driver_call!(hipStreamBeginCapture(stream.get(), hipStreamCaptureModeRelaxed))
    }

    fn end_capture(stream: StreamHandle) -> Result<GraphHandle> {
        let mut graph = ptr::null_mut();
        driver_call!(hipStreamEndCapture(stream.get(), &mut graph))
            .map(|()| GraphHandle::new(graph))
    }

    fn instantiate(graph: GraphHandle) -> Result<ExecutableHandle> {
        ask!(hipGraphInstantiateWithFlags(_, graph.get(), 0)).map(ExecutableHandle::new)
    }

    unsafe fn launch_graph(stream: StreamHandle, graph: ExecutableHandle) -> Result {
        driver_call!(hipGraphLaunch(graph.get(), stream.get()))
    }

    fn load_compiled(image: &[u8], _: &mut String) -> Result<ModuleHandle> {
        image::load(image.into(), Purpose::LoadImage)
    }

    fn load_native(
        architecture: &String,
        images: &[Arc<[u8]>],
        _: &str,
        purpose: Purpose,
        log: &mut String,
    ) -> Result<(ModuleHandle, Self::Metadata)> {
        let (linked, kernels) = ur_rocm::image::link::<Self>(architecture, images, purpose, log)?;
        Ok((image::load(linked, purpose)?, kernels))
    }

    fn kernel_names(_: ModuleHandle, kernels: &Self::Metadata) -> Result<Vec<String>> {
        Ok(kernels.iter().map(|kernel| kernel.name.clone()).collect())
    }

    fn find_function(module: ModuleHandle, name: &CStr) -> Result<FunctionHandle> {
        ask!(hipModuleGetFunction(_, module.get(), name.as_ptr()), Purpose::FindKernel)
            .map(FunctionHandle::new)
    }

    fn function_name(function: FunctionHandle) -> Result<CString> {
        // SAFETY: it is a function of this driver.
        let name = unsafe { (crate::api::api().hipKernelNameRef)(function.get()) };
        require!(!name.is_null(), sys::UR_RESULT_ERROR_INVALID_KERNEL, "HIP knows no such kernel");
        // SAFETY: it is a C string that lives as long as the module.
        Ok(unsafe { CStr::from_ptr(name) }.to_owned())
    }

    fn find_global(module: ModuleHandle, name: &CStr) -> Result<(Address, usize)> {
        let (mut size, name) = (0, name.as_ptr());
        let at = ask!(hipModuleGetGlobal(_, &mut size, module.get(), name), Purpose::FindGlobal)?;
        Ok((at as Address, size))
    }

    fn signature(_: FunctionHandle, name: &CStr, kernels: &Self::Metadata) -> Result<Signature> {
        Ok(kernel::signature(name, kernels))
    }

    fn function_attribute(function: FunctionHandle, attribute: Attribute) -> Result<usize> {
        let attribute = match attribute {
            Attribute::MaxGroupSize => HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
            Attribute::LocalMemory => HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
            Attribute::PrivateMemory => HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
            Attribute::Registers => HIP_FUNC_ATTRIBUTE_NUM_REGS,
        };
        Ok(ask!(hipFuncGetAttribute(_, attribute, function.get()))? as usize)
    }

    fn occupancy(function: FunctionHandle, group_size: usize, local_bytes: usize) -> Result<u32> {
        let (function, size) = (function.get(), group_size as c_int);
        let groups = ask!(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
            _,
            function,
            size,
            local_bytes
        ));
        Ok(groups? as u32)
    }
}
