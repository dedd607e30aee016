//! Keeps the real oneMKL off its GPU code, which wants an OpenCL device of ours.
//!
//! It would throw with a spin lock held, and hang at its next call. But it asks `is_gpu` first.

use std::ffi::{CStr, c_char, c_int, c_void};

use urus_maths::request::HOST_EXTENSION;
use urus_onemkl_macros::symbol;

use crate::devices::{adapter_of, obstacle, poses_as_cpu};
use crate::exceptions::{Cause, throw};
use crate::linker::{Object, foreign, interpose};
use crate::sycl::{Device, Queue};

/// oneMKL's other libraries have only SPIR-V kernels, which run.
const NEED_OPENCL: [&str; 4] = ["blas", "lapack", "dft", "sparse"];

interpose!(["sycl::device::is_cpu() const"] |real, device: &Device| -> bool {
    poses_as_cpu() || real(device)
});

interpose!(["sycl::device::is_gpu() const"] |real, device: &Device| -> bool {
    if !poses_as_cpu() && adapter_of(device).is_some() {
        refuse_onemkl();
    }
    !poses_as_cpu() && real(device)
});

// LAPACK asks this even of a CPU, to tune itself for one of Intel's GPUs.
interpose!(["mkl::gpu::get_architecture(int*, sycl::queue*)"] |real, status: usize, queue: &Queue| -> c_int {
    const UNKNOWN: c_int = 0;
    let is_ours = |it: &Device| adapter_of(it).is_some() || it.has_extension(HOST_EXTENSION);
    if queue.with_device(is_ours) { UNKNOWN } else { real(status, queue) }
});

/// Throws if the program's call into oneMKL, which is on the stack, is one that cannot run.
fn refuse_onemkl() {
    let mut frames = [std::ptr::null_mut(); 32];
    // SAFETY: it writes at most as many as there is room for.
    let count = unsafe { libc::backtrace(frames.as_mut_ptr(), frames.len() as c_int) };
    let objects = Object::others();
    let library_of = |frame: *mut c_void| objects.iter().find(|it| it.holds(frame.addr()));
    let callers =
        frames[..count as usize].iter().filter_map(|&it| Some((it, library_of(it)?.name())));
    let in_onemkl = callers.map_while(|(frame, library)| {
        Some((frame, library, library.strip_prefix("libmkl_sycl_")?.split('.').next()?))
    });
    let Some((entry, library, domain)) = in_onemkl.last() else { return };
    if !NEED_OPENCL.contains(&domain) {
        return;
    }
    let lacking = "Urus does not run this routine or overload on this GPU; use a CPU device for it";
    let routine = function_at(entry).unwrap_or("(a routine)".into());
    throw([domain, &routine], Cause::Unimplemented(obstacle(library).unwrap_or(lacking.into())));
}

/// The plain name of the exported C++ function that an address is in.
fn function_at(address: *mut c_void) -> Option<String> {
    let demangle =
        foreign!("__cxa_demangle" => fn(*const c_char, usize, usize, &mut c_int) -> *mut c_char);
    // SAFETY: all zeros is an empty answer. The names are C strings, and the second is ours to free.
    let declaration = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(address, &mut info);
        let text = demangle(info.dli_sname.as_ref()?, 0, 0, &mut 0).as_mut()?;
        let declaration = CStr::from_ptr(text).to_string_lossy().into_owned();
        libc::free(std::ptr::from_mut(text).cast());
        declaration
    };
    let name = declaration.split(['(', '<']).next()?;
    name.rsplit("::").next().map(str::to_owned)
}
