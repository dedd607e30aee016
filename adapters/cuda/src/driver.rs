//! The driver's calls.

use std::ffi::{CStr, CString, c_int, c_uint, c_void};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::ptr;
use std::sync::Arc;

use cuda_sys::*;
use ur_core::sys::UR_BACKEND_CUDA;
use ur_core::*;
use ur_gpu::*;
use urus_compiler::Grid;

use crate::api::{Status, api, call_if_present, check, status};
use crate::{Adapter, codes, discovery, image, jit, launch, maths, virtual_memory};

/// NVIDIA's driver API.
pub struct Cuda;

/// The device `id`, or the host.
pub fn location(id: Option<CUdevice>) -> CUmemLocation {
    let side = if id.is_some() { CU_MEM_LOCATION_TYPE_DEVICE } else { CU_MEM_LOCATION_TYPE_HOST };
    CUmemLocation { r#type: side, id: id.unwrap_or(0) }
}

impl Driver for Cuda {
    const IDENTITY: Identity = Identity {
        name: "CUDA",
        backend: UR_BACKEND_CUDA,
        native_platform: Some("NVIDIA CUDA BACKEND"),
        portable_platform: Some("Urus SPIR-V on CUDA"),
        libraries: &[&codes::CUDA, &codes::NVRTC, &maths::CUBLAS, &maths::CUSOLVER, &maths::CUFFT],
    };
    const HAS_NATIVE_CONTEXTS: bool = true;
    const DEFAULT_LOCAL_MEMORY: usize = 48 << 10;
    const UPDATES_GRAPHS: bool = true;
    const LISTS_KERNELS: bool = true;

    type Status = Status;
    /// The compute capability as one number.
    type Architecture = u32;
    type Metadata = ();
    type Compiler = urus_nvrtc::Compiler<'static>;

    fn discover(findings: &mut Findings) -> Result<Vec<(Device<Self>, DeviceProperties)>> {
        discovery::discover(findings)
    }

    fn investigate(findings: &mut Findings) {
        discovery::investigate(findings);
    }

    fn peer_support(id: i32, peer: i32) -> Result<PeerSupport> {
        let has = |which| ask!(cuDeviceGetP2PAttribute(_, which, id, peer)).map(|it| it != 0);
        Ok(PeerSupport {
            access: has(CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED)?,
            atomics: has(CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED)?,
        })
    }

    fn check_image(&architecture: &u32, image: &[u8]) -> Result {
        image::check(architecture, image)
    }

    fn compiler(&architecture: &u32) -> Result<Self::Compiler> {
        Ok(discovery::nvrtc(architecture)?.for_architecture(architecture))
    }

    fn compiler_error(error: urus_nvrtc::Error, purpose: Purpose, log: &mut String) -> Error {
        match error {
            urus_nvrtc::Error::Load(error) => discovery::no_compiler(&error),
            urus_nvrtc::Error::Call { function, status, log: output, .. } => {
                log.push_str(&output);
                Error::native::<Adapter>(Status::Compiler(status), function, purpose)
            }
            urus_nvrtc::Error::TooSlow(limit) => {
                Error::new(sys::UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE, limit)
            }
            urus_nvrtc::Error::Nul(_) => unreachable!("generated source holds no NUL"),
        }
    }

    fn maths() -> Option<&'static ur_gpu::maths::Maths<Status>> {
        Some(&maths::MATHS)
    }

    fn images() -> Option<&'static dyn NativeImages<Adapter>> {
        Some(&Textures)
    }

    fn retain_context(id: i32) -> Result<ContextHandle> {
        ask!(cuDevicePrimaryCtxRetain(_, id)).map(ContextHandle::new)
    }

    fn release_context(id: i32, context: ContextHandle) -> Result {
        let left = ask!(cuCtxGetCurrent(_)).and_then(|current| match current == context.get() {
            true => driver_call!(cuCtxSetCurrent(ptr::null_mut())),
            false => Ok(()),
        });
        left.and(driver_call!(cuDevicePrimaryCtxRelease_v2(id)))
    }

    /// Asks every time, since any other library on this thread may have switched.
    #[inline(always)]
    fn make_current(context: ContextHandle) -> Result {
        if ask!(cuCtxGetCurrent(_))? == context.get() {
            return Ok(());
        }
        driver_call!(cuCtxSetCurrent(context.get()))
    }

    fn priority_range() -> Result<(i32, i32)> {
        let mut greatest = 0;
        Ok((ask!(cuCtxGetStreamPriorityRange(_, &mut greatest))?, greatest))
    }

    fn set_peer_access(peer: ContextHandle, enabled: bool) -> Result {
        let (status, function) = match enabled {
            true => (status!(cuCtxEnablePeerAccess(peer.get(), 0)), "cuCtxEnablePeerAccess"),
            false => (status!(cuCtxDisablePeerAccess(peer.get())), "cuCtxDisablePeerAccess"),
        };
        match status {
            CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED | CUDA_ERROR_PEER_ACCESS_NOT_ENABLED => Ok(()),
            _ => check(status, function, Purpose::General),
        }
    }

    fn destroy(object: Object) -> Result {
        match object {
            Object::Stream(stream) => driver_call!(cuStreamDestroy_v2(stream.get())),
            Object::Event(event) => driver_call!(cuEventDestroy_v2(event.get())),
            Object::Module(module) => driver_call!(cuModuleUnload(module.get())),
            Object::Graph(graph) => driver_call!(cuGraphDestroy(graph.get())),
            Object::Executable(graph) => driver_call!(cuGraphExecDestroy(graph.get())),
        }
    }

    fn allocate(kind: MemoryKind, size: usize) -> Result<Address> {
        let everywhere = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
        Ok(match kind {
            MemoryKind::Host => {
                ask!(cuMemHostAlloc(_, size, everywhere), Purpose::HostMemory)? as Address
            }
            MemoryKind::Device => ask!(cuMemAlloc_v2(_, size), Purpose::DeviceMemory)? as Address,
            MemoryKind::Shared => {
                ask!(cuMemAllocManaged(_, size, CU_MEM_ATTACH_GLOBAL), Purpose::DeviceMemory)? as _
            }
        })
    }

    unsafe fn free(kind: MemoryKind, at: Address) -> Result {
        match kind {
            MemoryKind::Host => driver_call!(cuMemFreeHost(at as _)),
            MemoryKind::Device | MemoryKind::Shared => driver_call!(cuMemFree_v2(at as _)),
        }
    }

    fn free_memory() -> Result<usize> {
        ask!(cuMemGetInfo_v2(_, &mut 0))
    }

    fn locate(at: Address) -> Result<Place> {
        let (mut side, mut is_managed) = (CUmemorytype(0), 0 as c_uint);
        let mut which = [CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED];
        let mut outputs = [(&raw mut side).cast(), (&raw mut is_managed).cast()];
        driver_call!(cuPointerGetAttributes(2, which.as_mut_ptr(), outputs.as_mut_ptr(), at as _))?;
        Ok(match side {
            _ if is_managed != 0 => Place::Shared,
            CU_MEMORYTYPE_HOST => Place::Pinned,
            CU_MEMORYTYPE_DEVICE => Place::Device,
            _ => Place::Pageable,
        })
    }

    fn allocation_around(at: Address) -> Result<(Address, usize)> {
        let mut size = 0;
        Ok((ask!(cuMemGetAddressRange_v2(_, &mut size, at as _))? as Address, size))
    }

    unsafe fn register_host(at: Address, size: usize) -> Result {
        let everywhere = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
        driver_call!(cuMemHostRegister_v2(at as _, size, everywhere), Purpose::HostMemory)
    }

    fn unregister_host(at: Address) -> Result {
        driver_call!(cuMemHostUnregister(at as _))
    }

    fn export_memory(at: Address) -> Result<IpcHandle> {
        let handle: CUipcMemHandle = ask!(cuIpcGetMemHandle(_, at as _))?;
        Ok(handle.reserved.map(|byte| byte as u8))
    }

    fn import_memory(handle: IpcHandle) -> Result<Address> {
        let handle = CUipcMemHandle { reserved: handle.map(|byte| byte as _) };
        Ok(ask!(cuIpcOpenMemHandle_v2(_, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS))? as Address)
    }

    fn close_imported_memory(at: Address) -> Result {
        driver_call!(cuIpcCloseMemHandle(at as _))
    }

    unsafe fn virtual_memory(id: i32, step: VirtualMemory) -> Result<usize> {
        virtual_memory::carry_out(id, step)
    }

    fn create_shared_physical(id: i32, size: usize) -> Result<(usize, OwnedFd)> {
        virtual_memory::create_shared(id, size)
    }

    fn open_shared_physical(descriptor: BorrowedFd<'_>) -> Result<usize> {
        virtual_memory::open_shared(descriptor)
    }

    unsafe fn advise(at: Address, size: usize, advice: Advice, id: Option<i32>) -> Result {
        let advice = match advice {
            Advice::ReadMostly(true) => CU_MEM_ADVISE_SET_READ_MOSTLY,
            Advice::ReadMostly(false) => CU_MEM_ADVISE_UNSET_READ_MOSTLY,
            Advice::PreferredLocation(true) => CU_MEM_ADVISE_SET_PREFERRED_LOCATION,
            Advice::PreferredLocation(false) => CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION,
            Advice::AccessedBy(true) => CU_MEM_ADVISE_SET_ACCESSED_BY,
            Advice::AccessedBy(false) => CU_MEM_ADVISE_UNSET_ACCESSED_BY,
        };
        call_if_present!(cuMemAdvise_v2(at as _, size, advice, location(id))).unwrap_or(Ok(()))
    }

    fn create_stream(priority: i32) -> Result<StreamHandle> {
        ask!(cuStreamCreateWithPriority(_, CU_STREAM_NON_BLOCKING, priority)).map(StreamHandle::new)
    }

    fn create_blocking_stream() -> Result<StreamHandle> {
        ask!(cuStreamCreateWithPriority(_, CU_STREAM_DEFAULT, 0)).map(StreamHandle::new)
    }

    fn synchronize_stream(stream: StreamHandle) -> Result {
        driver_call!(cuStreamSynchronize(stream.get()))
    }

    unsafe fn copy(stream: StreamHandle, to: Address, from: Address, size: usize) -> Result {
        driver_call!(cuMemcpyAsync(to as _, from as _, size, stream.get()))
    }

    unsafe fn copy_rows(
        stream: StreamHandle,
        to: Pitched,
        from: Pitched,
        width: usize,
        rows: usize,
    ) -> Result {
        let side = |at| {
            let is_host = Self::locate(at)?.is_host();
            Result::Ok(if is_host { CU_MEMORYTYPE_HOST } else { CU_MEMORYTYPE_DEVICE })
        };
        // Of each side's two addresses, the driver reads the one that its type names.
        let copy = CUDA_MEMCPY2D {
            srcMemoryType: side(from.at)?,
            srcHost: from.at as _,
            srcDevice: from.at as _,
            srcPitch: from.row_pitch,
            dstMemoryType: side(to.at)?,
            dstHost: to.at as _,
            dstDevice: to.at as _,
            dstPitch: to.row_pitch,
            WidthInBytes: width,
            Height: rows,
            ..Default::default()
        };
        driver_call!(cuMemcpy2DAsync_v2(&copy, stream.get()))
    }

    unsafe fn fill(stream: StreamHandle, to: Address, pattern: Pattern, size: usize) -> Result {
        match pattern {
            Pattern::U8(value) => driver_call!(cuMemsetD8Async(to as _, value, size, stream.get())),
            Pattern::U16(value) => {
                driver_call!(cuMemsetD16Async(to as _, value, size / 2, stream.get()))
            }
            Pattern::U32(value) => {
                driver_call!(cuMemsetD32Async(to as _, value, size / 4, stream.get()))
            }
        }
    }

    unsafe fn prefetch(stream: StreamHandle, at: Address, size: usize, id: Option<i32>) -> Result {
        call_if_present!(cuMemPrefetchAsync_v2(at as _, size, location(id), 0, stream.get()))
            .unwrap_or(Ok(()))
    }

    #[inline(always)]
    unsafe fn launch(
        stream: StreamHandle,
        function: FunctionHandle,
        grid: &Grid,
        values: *mut *mut c_void,
        cooperative: bool,
    ) -> Result {
        let (f, purpose) = (function.get(), Purpose::Launch);
        if cooperative {
            let &Grid { groups: [gx, gy, gz], group_size: [x, y, z], local_bytes } = grid;
            let (local, on) = (local_bytes as _, stream.get());
            return driver_call!(
                cuLaunchCooperativeKernel(f, gx, gy, gz, x, y, z, local, on, values),
                purpose
            );
        }
        // The driver spends some 20 ns less on this than on `cuLaunchKernel`.
        let config = launch::config(stream, grid);
        driver_call!(cuLaunchKernelEx(&config, f, values, ptr::null_mut()), purpose)
    }

    unsafe fn launch_in_clusters(
        stream: StreamHandle,
        function: FunctionHandle,
        grid: &Grid,
        values: *mut *mut c_void,
        cooperative: bool,
        cluster: [u32; 3],
    ) -> Result {
        // SAFETY: our caller's promise.
        unsafe {
            launch::in_clusters(
                launch::config(stream, grid),
                function,
                values,
                cooperative,
                cluster,
            )
        }
    }

    unsafe fn call_host(stream: StreamHandle, task: HostTask) -> Result {
        driver_call!(cuLaunchHostFunc(stream.get(), Some(task.function), task.data as _))
    }

    fn create_event(timed: bool) -> Result<EventHandle> {
        let flags = if timed { CU_EVENT_DEFAULT } else { CU_EVENT_DISABLE_TIMING };
        ask!(cuEventCreate(_, flags)).map(EventHandle::new)
    }

    fn create_shared_event() -> Result<EventHandle> {
        ask!(cuEventCreate(_, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING))
            .map(EventHandle::new)
    }

    fn export_event(event: EventHandle) -> Result<IpcHandle> {
        let handle: CUipcEventHandle = ask!(cuIpcGetEventHandle(_, event.get()))?;
        Ok(handle.reserved.map(|byte| byte as u8))
    }

    fn import_event(handle: IpcHandle) -> Result<EventHandle> {
        let handle = CUipcEventHandle { reserved: handle.map(|byte| byte as _) };
        ask!(cuIpcOpenEventHandle(_, handle)).map(EventHandle::new)
    }

    fn record_event(stream: StreamHandle, event: EventHandle) -> Result {
        driver_call!(cuEventRecord(event.get(), stream.get()))
    }

    fn wait_event(stream: StreamHandle, event: EventHandle) -> Result {
        driver_call!(cuStreamWaitEvent(stream.get(), event.get(), 0))
    }

    fn query_event(event: EventHandle) -> Result<bool> {
        match status!(cuEventQuery(event.get())) {
            CUDA_ERROR_NOT_READY => Ok(false),
            status => check(status, "cuEventQuery", Purpose::General).map(|()| true),
        }
    }

    fn synchronize_event(event: EventHandle) -> Result {
        driver_call!(cuEventSynchronize(event.get()))
    }

    fn elapsed(from: EventHandle, to: EventHandle) -> Result<f32> {
        ask!(cuEventElapsedTime(_, from.get(), to.get()))
    }

    fn begin_capture(stream: StreamHandle) -> Result {
        driver_call!(cuStreamBeginCapture_v2(stream.get(), CU_STREAM_CAPTURE_MODE_RELAXED))
    }

    fn end_capture(stream: StreamHandle) -> Result<GraphHandle> {
        let mut graph = ptr::null_mut();
        driver_call!(cuStreamEndCapture(stream.get(), &mut graph)).map(|()| GraphHandle::new(graph))
    }

    fn last_captured(stream: StreamHandle) -> Result<Option<NodeHandle>> {
        let (mut status, mut nodes, mut count) = (Default::default(), ptr::null(), 0);
        let (id, graph, edges) = (ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
        let on = stream.get();
        call_if_present!(cuStreamGetCaptureInfo_v3(
            on,
            &mut status,
            id,
            graph,
            &mut nodes,
            edges,
            &mut count
        ))
        .transpose()?;
        // SAFETY: the driver gave so many nodes, which stay until the stream's next call.
        Ok((count == 1).then(|| NodeHandle::new(unsafe { *nodes })))
    }

    fn create_graph() -> Result<GraphHandle> {
        ask!(cuGraphCreate(_, 0)).map(GraphHandle::new)
    }

    unsafe fn add_launch(
        graph: GraphHandle,
        after: Option<NodeHandle>,
        function: FunctionHandle,
        grid: &Grid,
        values: *mut *mut c_void,
    ) -> Result<NodeHandle> {
        let (after, node) = (after.map(NodeHandle::get), launch::node_of(function, grid, values));
        let (count, after) =
            (after.iter().len(), after.as_ref().map_or(ptr::null(), ptr::from_ref));
        ask!(cuGraphAddKernelNode_v2(_, graph.get(), after, count, &node), Purpose::Launch)
            .map(NodeHandle::new)
    }

    unsafe fn update_launch(
        graph: ExecutableHandle,
        node: NodeHandle,
        function: FunctionHandle,
        grid: &Grid,
        values: *mut *mut c_void,
    ) -> Result {
        let launch = launch::node_of(function, grid, values);
        driver_call!(
            cuGraphExecKernelNodeSetParams_v2(graph.get(), node.get(), &launch),
            Purpose::Launch
        )
    }

    fn instantiate(graph: GraphHandle) -> Result<ExecutableHandle> {
        ask!(cuGraphInstantiateWithFlags(_, graph.get(), 0)).map(ExecutableHandle::new)
    }

    unsafe fn launch_graph(stream: StreamHandle, graph: ExecutableHandle) -> Result {
        driver_call!(cuGraphLaunch(graph.get(), stream.get()))
    }

    fn load_compiled(image: &[u8], log: &mut String) -> Result<ModuleHandle> {
        jit::load(image, "", Purpose::LoadImage, log)
    }

    fn load_native(
        _: &u32,
        images: &[Arc<[u8]>],
        options: &str,
        purpose: Purpose,
        log: &mut String,
    ) -> Result<(ModuleHandle, ())> {
        Ok((jit::link_and_load(images, options, purpose, log)?, ()))
    }

    fn kernel_names(module: ModuleHandle, (): &()) -> Result<Vec<String>> {
        let too_old = || Err(Error::unsupported("listing native kernels before CUDA 12.4"));
        let mut count = 0;
        call_if_present!(cuModuleGetFunctionCount(&mut count, module.get()))
            .unwrap_or_else(too_old)?;
        let mut functions = vec![ptr::null_mut(); count as usize];
        if count > 0 {
            call_if_present!(cuModuleEnumerateFunctions(
                functions.as_mut_ptr(),
                count,
                module.get()
            ))
            .unwrap_or_else(too_old)?;
        }
        let name_of = |function| {
            Ok(Self::function_name(FunctionHandle::new(function))?.to_string_lossy().into_owned())
        };
        functions.into_iter().map(name_of).collect()
    }

    fn find_function(module: ModuleHandle, name: &CStr) -> Result<FunctionHandle> {
        ask!(cuModuleGetFunction(_, module.get(), name.as_ptr()), Purpose::FindKernel)
            .map(FunctionHandle::new)
    }

    fn function_name(function: FunctionHandle) -> Result<CString> {
        let mut name = ptr::null();
        call_if_present!(cuFuncGetName(&mut name, function.get()))
            .unwrap_or_else(|| Err(Error::unsupported("naming native kernels before CUDA 12.4")))?;
        // SAFETY: the driver gave a C string that lives as long as the module.
        Ok(unsafe { CStr::from_ptr(name) }.to_owned())
    }

    fn find_global(module: ModuleHandle, name: &CStr) -> Result<(Address, usize)> {
        let (mut size, name) = (0, name.as_ptr());
        let at = ask!(cuModuleGetGlobal_v2(_, &mut size, module.get(), name), Purpose::FindGlobal)?;
        Ok((at as Address, size))
    }

    fn signature(function: FunctionHandle, _: &CStr, (): &()) -> Result<Signature> {
        let Some(get) = api().cuFuncGetParamInfo else { return Ok(Signature::default()) };
        let (mut sizes, mut size) = (Vec::new(), 0);
        // The only way to learn the count is to ask for one too many.
        loop {
            match status!(get => (function.get(), sizes.len(), &mut 0, &mut size)) {
                CUDA_ERROR_INVALID_VALUE => break,
                status => check(status, "cuFuncGetParamInfo", Purpose::General)?,
            }
            sizes.push(size);
        }
        Ok(Signature { parameter_sizes: Some(sizes), required_group_size: None })
    }

    fn function_attribute(function: FunctionHandle, attribute: Attribute) -> Result<usize> {
        let attribute = match attribute {
            Attribute::MaxGroupSize => CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
            Attribute::LocalMemory => CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
            Attribute::PrivateMemory => CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
            Attribute::Registers => CU_FUNC_ATTRIBUTE_NUM_REGS,
        };
        Ok(ask!(cuFuncGetAttribute(_, attribute, function.get()))? as usize)
    }

    fn allow_local_memory(function: FunctionHandle, bytes: usize) -> Result {
        let limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        driver_call!(cuFuncSetAttribute(function.get(), limit, bytes as c_int))
    }

    fn occupancy(function: FunctionHandle, group_size: usize, local_bytes: usize) -> Result<u32> {
        let (function, size) = (function.get(), group_size as c_int);
        Ok(ask!(cuOccupancyMaxActiveBlocksPerMultiprocessor(_, function, size, local_bytes))?
            as u32)
    }
}
