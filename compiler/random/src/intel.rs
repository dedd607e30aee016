//! Intel's CPU device, through OpenCL, so that none of our code is in the reference's path.
//!
//! It runs in a short-lived child process, which releases nothing.

use std::ffi::{CString, c_char, c_void};
use std::path::PathBuf;
use std::ptr::{null, null_mut};

use anyhow::{Result, ensure};
use c_api::Library;

use crate::device::Launcher;
use crate::inputs::{GROUPS, OUTPUTS, inputs};

type Handle = *mut c_void;
type Unused = *const c_void;

const CL_DEVICE_TYPE_CPU: u64 = 2;
const CL_MEM_COPY_HOST_PTR: u64 = 32;

c_api::functions! {
    struct OpenCl {
        fn clGetPlatformIDs(room: u32, platforms: *mut Handle, count: Unused) -> i32;
        fn clGetDeviceIDs(platform: Handle, kind: u64, room: u32, devices: *mut Handle, count: Unused) -> i32;
        fn clCreateContext(
            properties: Unused, count: u32, devices: *const Handle, notify: Unused, data: Unused, status: *mut i32,
        ) -> Handle;
        fn clCreateCommandQueueWithProperties(
            context: Handle, device: Handle, properties: Unused, status: *mut i32,
        ) -> Handle;
        fn clCreateProgramWithIL(context: Handle, il: *const u8, size: usize, status: *mut i32) -> Handle;
        fn clBuildProgram(
            program: Handle, count: u32, devices: Unused, options: Unused, notify: Unused, data: Unused,
        ) -> i32;
        fn clCreateKernel(program: Handle, name: *const c_char, status: *mut i32) -> Handle;
        fn clCreateBuffer(context: Handle, flags: u64, size: usize, from: *const u64, status: *mut i32) -> Handle;
        fn clSetKernelArg(kernel: Handle, index: u32, size: usize, value: *const Handle) -> i32;
        fn clEnqueueNDRangeKernel(
            queue: Handle, kernel: Handle, dimensions: u32, offset: Unused, global: *const usize,
            local: *const usize, count: u32, waits: Unused, event: Unused,
        ) -> i32;
        fn clEnqueueReadBuffer(
            queue: Handle, buffer: Handle, blocks: u32, offset: usize, size: usize, to: *mut u64,
            count: u32, waits: Unused, event: Unused,
        ) -> i32;
    }
}

/// Calls a function that returns its status, or, after `new`, one that takes it last.
macro_rules! cl_call {
    (new $cl:ident.$function:ident($($argument:expr),*)) => {{
        let mut status = 0;
        // SAFETY: each use passes live handles, and buffers with their true sizes.
        let handle = unsafe { ($cl.$function)($($argument,)* &mut status) };
        check(stringify!($function), status).map(|()| handle)
    }};
    ($cl:ident.$function:ident($($argument:expr),*)) => {
        // SAFETY: as above.
        check(stringify!($function), unsafe { ($cl.$function)($($argument),*) })
    };
}

fn check(function: &str, status: i32) -> Result<()> {
    ensure!(status == 0, "{function} gave {status}");
    Ok(())
}

fn folder() -> PathBuf {
    c_api::packages::folder("sycl").join("lib")
}

/// What a process needs in order to find the device.
pub fn environment() -> [(&'static str, PathBuf); 2] {
    [("LD_LIBRARY_PATH", folder()), ("OCL_ICD_FILENAMES", folder().join("libintelocl.so"))]
}

pub fn build(spirv: &[u8]) -> Result<Launcher> {
    let cl = OpenCl::load(&Library::open([folder().join("libOpenCL.so.1")])?)?;
    let (mut platform, mut device, none) = (null_mut(), null_mut(), null());
    cl_call!(cl.clGetPlatformIDs(1, &mut platform, none))?;
    cl_call!(cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &mut device, none))?;
    let context = cl_call!(new cl.clCreateContext(none, 1, &device, none, none))?;
    let queue = cl_call!(new cl.clCreateCommandQueueWithProperties(context, device, none))?;
    let program = cl_call!(new cl.clCreateProgramWithIL(context, spirv.as_ptr(), spirv.len()))?;
    cl_call!(cl.clBuildProgram(program, 0, none, none, none, none))?;

    Ok(Box::new(move |symbol, [x, y]| {
        let (name, mut outputs) = (CString::new(symbol)?, vec![0; OUTPUTS * GROUPS * x * y]);
        let kernel = cl_call!(new cl.clCreateKernel(program, name.as_ptr()))?;
        let argument = |index, words: &[u64]| {
            let (flags, size) = (CL_MEM_COPY_HOST_PTR, size_of_val(words));
            let buffer = cl_call!(new cl.clCreateBuffer(context, flags, size, words.as_ptr()))?;
            cl_call!(cl.clSetKernelArg(kernel, index, size_of::<Handle>(), &buffer))
                .map(|()| buffer)
        };
        argument(0, &inputs())?;
        let written = argument(1, &outputs)?;
        let sizes = [[GROUPS * x, y], [x, y]];
        let (global, local) = (sizes[0].as_ptr(), sizes[1].as_ptr());
        cl_call!(cl.clEnqueueNDRangeKernel(queue, kernel, 2, none, global, local, 0, none, none))?;
        let (size, to) = (size_of_val(&*outputs), outputs.as_mut_ptr());
        cl_call!(cl.clEnqueueReadBuffer(queue, written, 1, 0, size, to, 0, none, none))?;
        Ok(outputs)
    }))
}
