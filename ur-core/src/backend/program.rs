//! What goes into a build, and what is known of the kernels that come out.

use std::io::Write;
use std::sync::Arc;

use ur_sys::*;
use urus_compiler::TranslateError;
use urus_compiler::report::{self, Report};

use crate::{Error, Result, Shape};

/// A request to turn code into one executable module.
#[derive(Clone, Copy)]
pub struct Build<'a> {
    /// The code. All of its parts are linked together.
    pub code: Code<'a>,
    /// The user's compile and link options, as text that nothing has checked.
    pub options: &'a str,
    /// The result for code that does not build: `PROGRAM_BUILD_FAILURE` or `PROGRAM_LINK_FAILURE`.
    pub failure: ur_result_t,
}

impl Build<'_> {
    /// The failure of this build for SPIR-V that cannot become source. It is the log too.
    #[track_caller]
    pub fn untranslatable(&self, error: &TranslateError, log: &mut String) -> Error {
        log.push_str(&error.to_string());
        match error {
            TranslateError::Malformed(_) => Error::new(UR_RESULT_ERROR_INVALID_BINARY, error),
            _ => Error::new(self.failure, error),
        }
    }
}

/// The failure of one kernel, whose program has been built, to become source.
#[track_caller]
pub fn untranslatable_kernel(error: &TranslateError) -> Error {
    Error::new(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE, error)
}

/// An option of the SYCL compiler's that libsycl asks an adapter to put in its driver's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrontendOption {
    /// `-O0`.
    Unoptimised,
    /// `-O1`, `-O2` or `-O3`.
    Optimised,
    /// `-ftarget-compile-fast`.
    CompileFast,
    /// `-foffload-fp32-prec-div` or `-foffload-fp32-prec-sqrt`.
    ExactDivideAndRoot,
}

impl FrontendOption {
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        Some(match text {
            b"-O0" => Self::Unoptimised,
            b"-O1" | b"-O2" | b"-O3" => Self::Optimised,
            b"-ftarget-compile-fast" => Self::CompileFast,
            b"-foffload-fp32-prec-div" | b"-foffload-fp32-prec-sqrt" => Self::ExactDivideAndRoot,
            _ => return None,
        })
    }
}

/// Prints what a translated kernel printed, and fails if one of its assertions did. In a SYCL
/// program that aborts the process.
pub fn deliver(report: Report) -> Result {
    deliver_from(report, None)
}

/// [`deliver`] with the launch's shape, by which a failed assertion also gives its local id.
pub fn deliver_from(report: Report, shape: Option<&Shape>) -> Result {
    let mut stdout = std::io::stdout().lock();
    // Like `printf`, a kernel's output is lost quietly if there is nowhere for it to go.
    let _ = stdout.write_all(&report.text).and_then(|()| stdout.flush());
    if report.overflowed {
        tracing::warn!("kernels printed more than {} bytes, and the rest is lost", report::BYTES);
    }
    let Some(assertion) = report.assertion else { return Ok(()) };
    let local = shape.map_or_else(String::new, |Shape { offset, local, .. }| {
        let id = |axis: usize| {
            (assertion.work_item[axis] as usize).wrapping_sub(offset[axis]) % local[axis]
        };
        format!(", local id {:?}", [0, 1, 2].map(id))
    });
    let error = Error::new(UR_RESULT_ERROR_ADAPTER_SPECIFIC, format!("{assertion}{local}"));
    crate::diagnostics::sycl::abort_for_assertion(&error);
    Err(error)
}

/// One or more parts of a program.
#[derive(Clone, Copy)]
pub enum Code<'a> {
    /// Well-formed SPIR-V, for a device with [`Features::spirv`](super::Features::spirv).
    Spirv {
        /// The modules.
        modules: &'a [Arc<urus_compiler::Module>],
        /// Specialisation constants by id. Each is in at least one module, with this size.
        constants: &'a [(u32, Vec<u8>)],
    },
    /// The user's exact bytes, which passed [`check_image`](super::UrAdapter::check_image).
    Native(&'a [Arc<[u8]>]),
}

/// What the core checks a launch against, and answers queries from.
#[derive(Clone, Debug, Default)]
pub struct KernelProperties {
    /// The parameters that the user must pass, without hidden ones; `None` if the driver cannot
    /// tell. For SPIR-V the core reads them from the module, so a backend need not.
    pub parameters: Option<Vec<Parameter>>,
    /// The most work-items in a group, given the kernel's use of registers.
    pub max_group_size: usize,
    /// The group size that the kernel was compiled for.
    pub required_group_size: Option<[usize; 3]>,
    /// The sub-group size that it runs with.
    pub sub_group_size: u32,
    /// The sub-group size that its source asked for.
    pub required_sub_group_size: Option<u32>,
    /// The local memory that it declares itself, in bytes.
    pub local_memory: usize,
    /// The private memory of one work-item, in bytes.
    pub private_memory: usize,
    /// The registers of one work-item.
    pub registers: Option<u32>,
    /// The kernel cannot see its group and skips work-items past the range, so a group size that
    /// the core chooses need not divide the range.
    pub accepts_partial_groups: bool,
    /// The backend can run more groups of this kernel than the device's `max_groups`.
    pub accepts_any_group_count: bool,
}

impl KernelProperties {
    /// What the translator knows of one of its kernels.
    pub fn of_translated(kernel: &urus_compiler::Kernel, max_group_size: usize) -> Self {
        Self {
            max_group_size,
            required_group_size: kernel
                .interface
                .required_group_size
                .map(|sizes| sizes.map(|size| size as usize)),
            sub_group_size: kernel.sub_group_size,
            required_sub_group_size: kernel.interface.required_sub_group_size,
            local_memory: kernel.static_local_bytes,
            accepts_partial_groups: kernel.rounds_up,
            accepts_any_group_count: true,
            ..Self::default()
        }
    }
}

/// What is known of a kernel's parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// A pointer to global memory.
    Pointer,
    /// A pointer to local memory.
    Local,
    /// A value of this many bytes.
    Value(usize),
    /// It takes this many bytes, and may be of any of the kinds above.
    Sized(usize),
    /// It exists.
    Unknown,
}
