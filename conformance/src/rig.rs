//! What every case starts from: an open device, and shorthands for making things on it.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_void};
use std::sync::OnceLock;

use ur_sys::*;

use crate::kernels::{CALLEE, CALLER, MODULES};
use crate::ur::*;
use crate::worker;

thread_local! {
    /// The name of the case that this thread runs.
    pub static CURRENT_CASE: RefCell<String> = const { RefCell::new(String::new()) };
}

/// A context with an in-order queue. The cases of a worker share one, since opening a GPU is slow.
pub struct Rig<'a> {
    programs: [OnceLock<Program>; MODULES.len()],
    pub queue: Queue,
    pub context: Context,
    pub device: Device,
    pub client: &'a Client,
}

impl<'a> Rig<'a> {
    pub fn new(client: &'a Client) -> Self {
        let context = create!(urContextCreate(1, &[client.device.raw], Null));
        Self::within(client, context, client.device)
    }

    /// A rig for one device of a context.
    pub fn within(client: &'a Client, context: Context, device: Device) -> Self {
        let queue = create!(urQueueCreate(&context, device, Null));
        Self { programs: Default::default(), queue, context, device, client }
    }

    #[track_caller]
    pub fn new_queue(&self, flags: ur_queue_flags_t) -> Queue {
        create!(urQueueCreate(&self.context, self.device, &queue_properties(flags)))
    }

    /// A queue that orders nothing that it need not.
    #[track_caller]
    pub fn out_of_order_queue(&self) -> Queue {
        self.new_queue(UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    }

    /// An event that has completed.
    #[track_caller]
    pub fn past_event(&self) -> Event {
        let event = enqueue!(urEnqueueEventsWait(&self.queue));
        event.wait();
        event
    }

    #[track_caller]
    pub fn allocate(&self, kind: ur_usm_type_t, size: usize) -> Usm {
        self.allocate_with(kind, size, Null.convert(), Null.convert())
    }

    #[track_caller]
    pub fn allocate_with(
        &self,
        kind: ur_usm_type_t,
        size: usize,
        description: *const ur_usm_desc_t,
        pool: ur_usm_pool_handle_t,
    ) -> Usm {
        let (context, device) = (&self.context, self.device);
        let pointer = match kind {
            UR_USM_TYPE_HOST => get!(urUSMHostAlloc(context, description, pool, size)),
            UR_USM_TYPE_DEVICE => get!(urUSMDeviceAlloc(context, device, description, pool, size)),
            _ => get!(urUSMSharedAlloc(context, device, description, pool, size)),
        };
        Usm::new(context, pointer, size)
    }

    /// The kinds of USM that the device has.
    pub fn usm_kinds(&self) -> Vec<ur_usm_type_t> {
        let kinds = [
            (UR_USM_TYPE_HOST, UR_DEVICE_INFO_USM_HOST_SUPPORT),
            (UR_USM_TYPE_DEVICE, UR_DEVICE_INFO_USM_DEVICE_SUPPORT),
            (UR_USM_TYPE_SHARED, UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT),
        ];
        let has = |&(kind, query)| (self.device.info::<u32>(query) != 0).then_some(kind);
        kinds.iter().filter_map(has).collect()
    }

    /// Memory of any kind that holds `values`.
    #[track_caller]
    pub fn upload_to<T: Plain>(&self, kind: ur_usm_type_t, values: &[T]) -> Usm {
        let memory = self.allocate(kind, size_of_val(values));
        ok!(urEnqueueUSMMemcpy(&self.queue, true, &memory, values, memory.size));
        memory
    }

    /// Device memory that holds `values`.
    #[track_caller]
    pub fn upload<T: Plain>(&self, values: &[T]) -> Usm {
        self.upload_to(UR_USM_TYPE_DEVICE, values)
    }

    /// Device memory that holds `count` zeros of 32 bits.
    #[track_caller]
    pub fn zeros(&self, count: usize) -> Usm {
        self.upload(&vec![0u32; count])
    }

    /// Reads memory through the rig's queue, and so after all that is on that queue.
    #[track_caller]
    pub fn read<T: Plain>(&self, memory: &Usm) -> Vec<T> {
        self.read_at(memory.at(0), memory.size / size_of::<T>())
    }

    #[track_caller]
    pub fn read_at<T: Plain>(&self, at: *mut c_void, count: usize) -> Vec<T> {
        let mut bytes = vec![0xeeu8; count * size_of::<T>()];
        let size = bytes.len();
        ok!(urEnqueueUSMMemcpy(&self.queue, true, &mut bytes[..], at, size));
        values_of(&bytes)
    }

    /// A buffer that holds `values`.
    #[track_caller]
    pub fn buffer<T: Plain>(&self, values: &[T]) -> Buffer {
        let size = size_of_val(values);
        let buffer = create!(urMemBufferCreate(&self.context, UR_MEM_FLAG_READ_WRITE, size, Null));
        ok!(urEnqueueMemBufferWrite(&self.queue, &buffer, true, 0, size, values));
        buffer
    }

    /// Reads a buffer through the rig's queue.
    #[track_caller]
    pub fn read_buffer<T: Plain>(&self, buffer: &Buffer) -> Vec<T> {
        let size = buffer.info(UR_MEM_INFO_SIZE);
        let mut bytes = vec![0xeeu8; size];
        ok!(urEnqueueMemBufferRead(&self.queue, buffer, true, 0, size, &mut bytes[..]));
        values_of(&bytes)
    }

    /// Maps a range of a buffer, and waits for that.
    #[track_caller]
    pub fn map(&self, buffer: &Buffer, flags: u32, offset: usize, size: usize) -> *mut c_void {
        get!(urEnqueueMemBufferMap(&self.queue, buffer, true, flags, offset, size, 0, Null, Null))
    }

    /// A program that has not been built.
    #[track_caller]
    pub fn program(&self, spirv: &[u8]) -> Program {
        create!(urProgramCreateWithIL(&self.context, spirv, spirv.len(), Null))
    }

    /// The same from a native image.
    #[track_caller]
    pub fn native_program(&self, image: &[u8]) -> Program {
        let (devices, sizes) = (&mut [self.device.raw], &mut [image.len()]);
        let images = &mut [image.as_ptr()];
        create!(urProgramCreateWithBinary(&self.context, 1, devices, sizes, images, Null))
    }

    #[track_caller]
    pub fn build(&self, program: Program) -> Program {
        let result = result!(urProgramBuild(&self.context, &program));
        assert!(result == UR_RESULT_SUCCESS, "the build gave {result:?}: {}", self.log(&program));
        program
    }

    #[track_caller]
    pub fn compile(&self, spirv: &[u8]) -> Program {
        let program = self.program(spirv);
        ok!(urProgramCompile(&self.context, &program));
        program
    }

    /// A new program with the kernel `triple_all`, from two parts that have been released.
    #[track_caller]
    pub fn linked_program(&self) -> Program {
        let parts = [CALLER, CALLEE].map(|spirv| self.compile(spirv));
        create!(urProgramLink(&self.context, 2, &[parts[0].raw, parts[1].raw], Null))
    }

    /// The binary of a program that has one device.
    #[track_caller]
    pub fn binary_of(&self, program: &Program) -> Vec<u8> {
        let mut binary = vec![0u8; program.info(UR_PROGRAM_INFO_BINARY_SIZES)];
        let mut pointers = [binary.as_mut_ptr()];
        ok!(urProgramGetInfo(
            program,
            UR_PROGRAM_INFO_BINARIES,
            size_of_val(&pointers),
            &mut pointers
        ));
        binary
    }

    #[track_caller]
    pub fn log(&self, program: &Program) -> String {
        info!(String, urProgramGetBuildInfo(program, self.device, UR_PROGRAM_BUILD_INFO_LOG))
    }

    /// The built program that has this kernel. All cases share it, so none may change it.
    #[track_caller]
    pub fn program_with(&self, kernel: &CStr) -> &Program {
        let index = MODULES.iter().position(|module| module.kernels.contains(&kernel));
        let index = index.expect("no module has this kernel");
        self.programs[index].get_or_init(|| self.build(self.program(MODULES[index].spirv)))
    }

    #[track_caller]
    pub fn kernel(&self, name: &CStr) -> Kernel {
        create!(urKernelCreate(self.program_with(name), name))
    }

    /// A kernel of a program of its own, for a module that not every device can build.
    #[track_caller]
    pub fn kernel_of(&self, spirv: &[u8], name: &str) -> Kernel {
        let (program, name) = (self.build(self.program(spirv)), CString::new(name).unwrap());
        create!(urKernelCreate(&program, name.as_c_str()))
    }

    /// The most work-items that a group of this kernel may have.
    #[track_caller]
    pub fn largest_group(&self, kernel: &Kernel) -> usize {
        let name = UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE;
        info!(usize, urKernelGetGroupInfo(kernel, self.device, name))
    }

    #[track_caller]
    pub fn launch(&self, name: &CStr, range: &[usize], arguments: Vec<Argument>) -> Launch {
        Launch::new(&self.kernel(name), range, arguments)
    }

    /// A launch that idles, and then sets `count` words of memory or of a buffer to `value`. The
    /// length of the pause decides only how surely a missing wait is caught.
    #[track_caller]
    pub fn late_fill(&self, data: impl Into<Argument>, count: usize, value: u32) -> Launch {
        // About ten milliseconds on either.
        let is_gpu = UR_DEVICE_TYPE_GPU == self.device.info(UR_DEVICE_INFO_TYPE);
        let spins: u32 = if is_gpu { 1 << 20 } else { 1 << 22 };
        self.launch(c"late_fill", &[1], args![data.into(), count as u32, value, spins])
    }

    #[track_caller]
    pub fn command_buffer(&self, is_in_order: bool, is_updatable: bool) -> CommandBuffer {
        let description = ur_exp_command_buffer_desc_t {
            stype: UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC,
            isInOrder: is_in_order.into(),
            isUpdatable: is_updatable.into(),
            ..Default::default()
        };
        create!(urCommandBufferCreateExp(&self.context, self.device, &description))
    }

    /// Runs the case's [`child`](crate::case::Case::child) in a new process, which must end well.
    #[track_caller]
    pub fn run_child(&self, variables: &[(&str, &str)], input: &[u8]) {
        let case = CURRENT_CASE.with_borrow(String::clone);
        if let Err(failure) = worker::run_child(&self.client.subject, variables, case, input) {
            panic!("in a child process: {failure}");
        }
    }
}

pub fn queue_properties(flags: ur_queue_flags_t) -> ur_queue_properties_t {
    let stype = UR_STRUCTURE_TYPE_QUEUE_PROPERTIES;
    ur_queue_properties_t { stype, flags, ..Default::default() }
}
