//! A small program of the kind that a test's child is: UR calls, and commands to the test driver.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use c_api::Library;
use ur_sys::urus::LastResult;
use ur_sys::*;

use crate::simulated::vendors::{Vendor, loader_file};

static LOADER: LazyLock<Library> = LazyLock::new(|| Library::open([loader_file()]).unwrap());
pub static UR: LazyLock<Functions> = LazyLock::new(|| Functions::load(&LOADER).unwrap());

pub const KERNELS: &[u8] = include_bytes!("../../conformance/kernels/basics.spv");

/// Makes a UR call, and gives its result.
macro_rules! ur {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: the tests pass live handles, and pointers to locals of the right types.
        unsafe { ($crate::simulated::client::UR.$function)($($argument),*) }
    };
}

/// Makes a UR call, which must succeed.
macro_rules! ok {
    ($($call:tt)*) => { assert_eq!(ur!($($call)*), UR_RESULT_SUCCESS, stringify!($($call)*)) };
}

/// Makes a UR call with one more argument, through which it must succeed in giving a handle.
macro_rules! create {
    ($function:ident($($argument:expr),*)) => {{
        let mut handle = std::ptr::null_mut();
        ok!($function($($argument,)* &mut handle));
        handle
    }};
}

/// The handles from a call whose next arguments are a capacity, a list and a count.
macro_rules! list {
    ($function:ident($($argument:expr),*)) => {{
        let mut count = 0;
        ok!($function($($argument,)* 0, null_mut(), &mut count));
        let mut handles = vec![null_mut(); count as usize];
        if count > 0 {
            ok!($function($($argument,)* count, handles.as_mut_ptr(), null_mut()));
        }
        handles
    }};
}

/// What a call has made, if it succeeded.
fn checked<T>(result: ur_result_t, made: impl FnOnce() -> T) -> Result<T, ur_result_t> {
    if result == UR_RESULT_SUCCESS { Ok(made()) } else { Err(result) }
}

impl Vendor {
    /// Gives the test driver in this process a command, and returns its reply.
    pub fn control(&self, command: &str) -> String {
        type Control = unsafe extern "C" fn(*const c_char) -> *const c_char;
        let (driver, command) =
            (Library::open([self.driver_file()]), CString::new(command).unwrap());
        // SAFETY: this is the function's type, and it takes and gives C strings.
        unsafe {
            let control: Control = driver.unwrap().function("urus_sim_control").unwrap();
            CStr::from_ptr(control(command.as_ptr())).to_string_lossy().into_owned()
        }
    }

    /// The same for a command whose reply is a number.
    pub fn count(&self, command: &str) -> usize {
        self.control(command).parse().unwrap()
    }
}

/// The loader with one adapter, and the devices of the platform that takes SPIR-V.
pub struct Client {
    pub adapter: ur_adapter_handle_t,
    pub platform: ur_platform_handle_t,
    pub devices: Vec<ur_device_handle_t>,
}

// SAFETY: UR's handles may be used from any thread.
unsafe impl Sync for Client {}

impl Client {
    pub fn start() -> Self {
        ok!(urLoaderInit(0, null_mut()));
        let adapter = list!(urAdapterGet())[0];
        let platform = *list!(urPlatformGet(adapter)).last().unwrap();
        Self { adapter, platform, devices: list!(urDeviceGet(platform, UR_DEVICE_TYPE_ALL)) }
    }

    pub fn free_memory(&self, device: usize) -> Result<u64, ur_result_t> {
        let (device, mut bytes) = (self.devices[device], 0_u64);
        let query = UR_DEVICE_INFO_GLOBAL_MEM_FREE;
        checked(ur!(urDeviceGetInfo(device, query, 8, (&raw mut bytes).cast(), null_mut())), || {
            bytes
        })
    }

    /// This thread's last message, and the vendor's code.
    pub fn last_error(&self) -> (String, i64) {
        let (mut message, mut code) = (null(), 0);
        ok!(urAdapterGetLastError(self.adapter, &mut message, &mut code));
        // SAFETY: the call gives a C string.
        (unsafe { CStr::from_ptr(message) }.to_str().unwrap().to_owned(), code.into())
    }

    /// This thread's last result and message.
    pub fn last_result(&self) -> (ur_result_t, String) {
        let (functions, mut message) = (LastResult::load(&LOADER).unwrap(), null());
        // SAFETY: the platform is live, and the call gives a C string.
        unsafe {
            let result = (functions.urGetLastResult)(self.platform, &mut message);
            (result, CStr::from_ptr(message).to_str().unwrap().to_owned())
        }
    }

    /// A context and an in-order queue.
    pub fn open(&self, device: usize) -> Gpu {
        Gpu::open(self.devices[device])
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        ok!(urAdapterRelease(self.adapter));
        ok!(urLoaderTearDown());
    }
}

/// A device with a context and a queue.
pub struct Gpu {
    pub device: ur_device_handle_t,
    pub context: ur_context_handle_t,
    pub queue: ur_queue_handle_t,
}

// SAFETY: UR's handles may be used from any thread.
unsafe impl Sync for Gpu {}

impl Gpu {
    pub fn open(device: ur_device_handle_t) -> Self {
        let context = create!(urContextCreate(1, &device, null()));
        Self { device, context, queue: create!(urQueueCreate(context, device, null())) }
    }

    /// Replaces the queue with a new one that is out of order.
    pub fn go_out_of_order(&mut self) {
        let stype = UR_STRUCTURE_TYPE_QUEUE_PROPERTIES;
        let flags = UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        let properties = ur_queue_properties_t { stype, flags, ..Default::default() };
        ok!(urQueueRelease(self.queue));
        self.queue = create!(urQueueCreate(self.context, self.device, &properties));
    }

    pub fn try_allocate(&self, size: usize) -> Result<*mut c_void, ur_result_t> {
        let mut at = null_mut();
        checked(
            ur!(urUSMDeviceAlloc(self.context, self.device, null(), null_mut(), size, &mut at)),
            || at,
        )
    }

    /// Device memory that holds `count` zeros of 32 bits.
    pub fn zeros(&self, count: usize) -> *mut c_void {
        let (at, zero) = (self.try_allocate(4 * count).unwrap(), c"".as_ptr().cast());
        ok!(urEnqueueUSMFill(self.queue, at, 1, zero, 4 * count, 0, null(), null_mut()));
        ok!(urQueueFinish(self.queue));
        at
    }

    /// Enqueues a copy of `count` words.
    pub fn copy(&self, to: *mut c_void, from: *const c_void, count: usize) {
        ok!(urEnqueueUSMMemcpy(self.queue, false, to, from, 4 * count, 0, null(), null_mut()));
    }

    /// Waits for the queue, reads `count` words, and frees them.
    pub fn take(&self, at: *mut c_void, count: usize) -> Vec<u32> {
        let mut words = vec![0; count];
        let to = words.as_mut_ptr().cast();
        ok!(urQueueFinish(self.queue));
        ok!(urEnqueueUSMMemcpy(self.queue, true, to, at, 4 * count, 0, null(), null_mut()));
        ok!(urUSMFree(self.context, at));
        words
    }

    /// A program from a native image.
    pub fn try_load(&self, image: &[u8]) -> Result<ur_program_handle_t, ur_result_t> {
        let (device, size, bytes) = (&mut { self.device }, &mut image.len(), &mut image.as_ptr());
        let (context, mut made) = (self.context, null_mut());
        let result =
            ur!(urProgramCreateWithBinary(context, 1, device, size, bytes, null(), &mut made));
        checked(result, || made)
    }

    /// The kernel `add(global uint *data, uint value)`.
    pub fn try_build(&self) -> Result<Add, ur_result_t> {
        let spirv = KERNELS.as_ptr().cast();
        let program = create!(urProgramCreateWithIL(self.context, spirv, KERNELS.len(), null()));
        self.build_add(program)
    }

    /// Builds and releases a program, and gives its kernel `add`.
    pub fn build_add(&self, program: ur_program_handle_t) -> Result<Add, ur_result_t> {
        let mut made = null_mut();
        let kernel =
            checked(ur!(urProgramBuild(self.context, program, null())), || ()).and_then(|()| {
                checked(ur!(urKernelCreate(program, c"add".as_ptr(), &mut made)), || Add(made))
            });
        ok!(urProgramRelease(program));
        kernel
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // A queue on a dead device may say so as it goes.
        ur!(urQueueRelease(self.queue));
        ok!(urContextRelease(self.context));
    }
}

/// The kernel that [`Gpu::try_build`] gives.
pub struct Add(ur_kernel_handle_t);

// SAFETY: UR's handles may be used from any thread.
unsafe impl Sync for Add {}

impl Add {
    /// Adds 1 to the word at `at`.
    #[track_caller]
    pub fn launch(&self, gpu: &Gpu, at: usize) {
        assert_eq!(self.try_launch(gpu, at, null_mut()), UR_RESULT_SUCCESS);
    }

    /// The same, and gives the launch's event.
    #[track_caller]
    pub fn launch_with_event(&self, gpu: &Gpu, at: usize) -> ur_event_handle_t {
        let mut event = null_mut();
        assert_eq!(self.try_launch(gpu, at, &mut event), UR_RESULT_SUCCESS);
        event
    }

    pub fn try_launch(&self, gpu: &Gpu, at: usize, event: *mut ur_event_handle_t) -> ur_result_t {
        self.try_range(gpu, at, [1, 1], event)
    }

    /// Launches so many work-items, in groups of such a size.
    pub fn try_range(
        &self,
        gpu: &Gpu,
        at: usize,
        [global, local]: [usize; 2],
        event: *mut ur_event_handle_t,
    ) -> ur_result_t {
        let argument = |index, r#type, size, value| ur_exp_kernel_arg_properties_t {
            stype: UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES,
            pNext: null_mut(),
            r#type,
            index,
            size,
            value,
        };
        let pointer = ur_exp_kernel_arg_value_t { pointer: at as _ };
        let one = ur_exp_kernel_arg_value_t { value: std::ptr::from_ref(&1_u32).cast() };
        let arguments = [
            argument(0, UR_EXP_KERNEL_ARG_TYPE_POINTER, 8, pointer),
            argument(1, UR_EXP_KERNEL_ARG_TYPE_VALUE, 4, one),
        ];
        let (queue, arguments) = (gpu.queue, arguments.as_ptr());
        ur!(urEnqueueKernelLaunchWithArgsExp(
            queue,
            self.0,
            1,
            null(),
            &global,
            &local,
            2,
            arguments,
            null(),
            0,
            null(),
            event
        ))
    }
}

impl Drop for Add {
    fn drop(&mut self) {
        ok!(urKernelRelease(self.0));
    }
}

/// A device's answer to a query.
pub fn device_info<T: Default>(device: ur_device_handle_t, name: ur_device_info_t) -> T {
    let mut answer = T::default();
    ok!(urDeviceGetInfo(device, name, size_of::<T>(), (&raw mut answer).cast(), null_mut()));
    answer
}
