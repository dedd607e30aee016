//! What goes into a build, and what is known of the kernels that come out.

use std::sync::Arc;

/// A request to turn code into one executable module.
#[derive(Clone, Copy)]
pub struct Build<'a> {
    /// The code. All of its parts are linked together.
    pub code: Code<'a>,
    /// The user's compile and link options, as text that nothing has checked.
    pub options: &'a str,
    /// The result for code that does not build: `PROGRAM_BUILD_FAILURE` or `PROGRAM_LINK_FAILURE`.
    pub failure: ur_sys::ur_result_t,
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
