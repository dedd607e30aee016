//! The native handles of a portable platform, which reports OpenCL.
//!
//! Its users pass them to `libOpenCL.so`, which calls through the table that a handle starts with.
//! Ours has what it takes to build SPIR-V and find its kernels, as `dpctl.program` does. Each such
//! handle is a part of a UR object, and shares its reference count.

pub(super) mod sharing;
mod table;

use std::ffi::c_char;
use std::sync::OnceLock;

use super::prelude::*;
use crate::diagnostics::guard;

type Raw = *const OpenClFace;
/// `cl_int`.
type Status = i32;

const INVALID_VALUE: Status = -30;
const PROGRAM_BUILD_STATUS: u32 = 0x1181;
const PROGRAM_BUILD_LOG: u32 = 0x1183;

impl<T: Object + HasOpenClFace> Handle<T> {
    /// The object as OpenCL's callers take it.
    pub(super) fn to_opencl<A: UrAdapter>(&self) -> usize {
        static TABLE: OnceLock<table::Table> = OnceLock::new();
        let table = TABLE.get_or_init(|| table::with(&functions::<A>()));
        self.face().show(table.as_ptr().addr(), self.raw().cast())
    }

    /// The object behind such a handle.
    ///
    /// # Safety
    /// `native` must be 0, or an OpenCL handle of any platform that outlives `'a`.
    pub(super) unsafe fn from_opencl<'a, A: UrAdapter>(
        native: usize,
        like: &Handle<Platform<A>>,
    ) -> Result<&'a Self> {
        // SAFETY: every OpenCL object starts with its table, and those with ours are faces.
        unsafe {
            let table_of = |handle: usize| (handle as *const usize).as_ref().copied();
            let is_ours = table_of(native) == table_of(like.to_opencl::<A>());
            require!(is_ours, T::INVALID, "{native:#x} is not an OpenCL handle of {}", like.name);
            object(native as Raw)
        }
    }

    /// Gives the user this object, with the reference of its OpenCL handle if that is `owned`.
    pub(super) fn give_back(&self, out: Out<*mut T::Opaque>, owned: bool) -> Result {
        if owned { out.set(self.raw()) } else { out.give(self.share()) }
    }
}

/// # Safety
/// `raw` must be null or a face of ours that outlives `'a`.
unsafe fn object<'a, T: Object>(raw: Raw) -> Result<&'a Handle<T>> {
    // SAFETY: our caller's promise, and a face names the handle that it is part of.
    unsafe {
        let owner = raw.as_ref().map_or(std::ptr::null_mut(), OpenClFace::owner);
        Handle::borrow(owner.cast(), "the OpenCL handle")
    }
}

fn functions<A: UrAdapter>() -> [(&'static str, usize); 15] {
    [
        ("RetainDevice", uncounted as *const ()),
        ("ReleaseDevice", uncounted as _),
        ("RetainContext", retain::<Context<A>> as _),
        ("ReleaseContext", release::<Context<A>> as _),
        ("RetainProgram", retain::<Program<A>> as _),
        ("ReleaseProgram", release::<Program<A>> as _),
        ("RetainKernel", retain::<Kernel<A>> as _),
        ("ReleaseKernel", release::<Kernel<A>> as _),
        ("RetainMemObject", retain::<Buffer<A>> as _),
        ("ReleaseMemObject", release::<Buffer<A>> as _),
        ("CreateProgramWithIL", create_program::<A> as _),
        ("BuildProgram", build_program::<A> as _),
        ("GetProgramBuildInfo", build_info::<A> as _),
        ("CreateKernel", create_kernel::<A> as _),
        ("GetExtensionFunctionAddressForPlatform", sharing::address_of::<A> as _),
    ]
    .map(|(name, function)| (name, function.addr()))
}

/// Runs a function as an entry point, and gives its result in OpenCL's numbers.
fn call(name: &'static str, body: impl FnOnce() -> Result) -> Status {
    match guard(name, || crate::runtime::fork::check().and_then(|()| body())) {
        UR_RESULT_SUCCESS => 0,
        UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE => -3,
        UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY | UR_RESULT_ERROR_OUT_OF_RESOURCES => -5,
        UR_RESULT_ERROR_OUT_OF_HOST_MEMORY => -6,
        UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE => -11,
        UR_RESULT_ERROR_INVALID_DEVICE => -33,
        UR_RESULT_ERROR_INVALID_CONTEXT => -34,
        UR_RESULT_ERROR_INVALID_PROGRAM => -44,
        UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE => -45,
        UR_RESULT_ERROR_INVALID_KERNEL_NAME => -46,
        UR_RESULT_ERROR_INVALID_KERNEL => -48,
        _ => INVALID_VALUE,
    }
}

/// The same for one that makes an object.
///
/// # Safety
/// `error` must be null or writable.
unsafe fn create<A: UrAdapter, T: Object + HasOpenClFace>(
    name: &'static str,
    error: *mut Status,
    make: impl FnOnce() -> Result<Shared<T>>,
) -> usize {
    let mut made = 0;
    let status = call(name, || {
        let object = make()?;
        made = object.to_opencl::<A>();
        object.retain();
        Ok(())
    });
    // SAFETY: our caller's promise.
    _ = unsafe { MaybeOut::new(error) }.set(status);
    made
}

extern "C" fn uncounted() -> Status {
    0
}

unsafe extern "C" fn retain<T: Object>(raw: Raw) -> Status {
    // SAFETY: the caller has it from us.
    call("clRetain", || unsafe { object::<T>(raw) }.map(Handle::retain))
}

unsafe extern "C" fn release<T: Object>(raw: Raw) -> Status {
    // SAFETY: the caller has it from us.
    call("clRelease", || unsafe { object::<T>(raw) }?.release().map(drop))
}

unsafe extern "C" fn create_program<A: UrAdapter>(
    context: Raw,
    il: *const c_void,
    size: usize,
    error: *mut Status,
) -> usize {
    // SAFETY: the arguments are as OpenCL's spec says.
    unsafe {
        create::<A, _>("clCreateProgramWithIL", error, || {
            let il = FromC::from_c((size, il), "il")?;
            Program::<A>::from_il(object(context)?, il, Metadata::default())
        })
    }
}

unsafe extern "C" fn build_program<A: UrAdapter>(
    raw: Raw,
    count: u32,
    devices: *const Raw,
    options: *const c_char,
    notify: Option<unsafe extern "C" fn(Raw, *mut c_void)>,
    data: *mut c_void,
) -> Status {
    // SAFETY: the arguments are as OpenCL's spec says.
    unsafe {
        let status = call("clBuildProgram", || {
            let program = object::<Program<A>>(raw)?;
            let devices = <&[Raw]>::from_c((count as usize, devices), "device_list")?;
            let index = |&device| program.context.index_of(object(device)?);
            let indices = devices.iter().map(index).collect::<Result<Vec<_>>>()?;
            let indices = if count == 0 { &program.indices } else { &indices };
            program.build(indices, &String::from_c(options, "options")?)
        });
        notify.into_iter().for_each(|notify| notify(raw, data));
        status
    }
}

unsafe extern "C" fn build_info<A: UrAdapter>(
    program: Raw,
    device: Raw,
    name: u32,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> Status {
    // SAFETY: the arguments are as OpenCL's spec says.
    call("clGetProgramBuildInfo", || unsafe {
        let (program, query) =
            (object::<Program<A>>(program)?, Query::unchecked(room, value, size));
        let target = program.target(program.context.index_of(object(device)?)?)?;
        match (name, target.status) {
            (PROGRAM_BUILD_LOG, _) => query.text(&target.log),
            (PROGRAM_BUILD_STATUS, UR_PROGRAM_BUILD_STATUS_SUCCESS) => query.value(0i32),
            (PROGRAM_BUILD_STATUS, UR_PROGRAM_BUILD_STATUS_NONE) => query.value(-1i32),
            (PROGRAM_BUILD_STATUS, _) => query.value(-2i32),
            _ => unanswered(name, name),
        }
    })
}

unsafe extern "C" fn create_kernel<A: UrAdapter>(
    program: Raw,
    name: *const c_char,
    error: *mut Status,
) -> usize {
    // SAFETY: the arguments are as OpenCL's spec says.
    unsafe {
        create::<A, _>("clCreateKernel", error, || {
            let found = Kernel::<A>::create(object(program)?, FromC::from_c(name, "kernel_name")?);
            // This is also how a caller asks whether there is such a kernel.
            let is_absent = |it: &Error| it.result() == UR_RESULT_ERROR_INVALID_KERNEL_NAME;
            found.map_err(|error| if is_absent(&error) { error.probe() } else { error })
        })
    }
}
