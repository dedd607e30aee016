//! Linked programs and their kernels.
//!
//! A kernel is translated when it is created, and compiled at its first launch.

use std::ffi::CStr;
use std::sync::Arc;

use ur_core::sys::*;
use ur_core::{Address, Build, Code, Detail, Error, Result};
use urus_compiler::{BuildError, Kernel, Readable};
use urus_cpu::{CcError, HostVariants, Program, SUB_GROUP_SIZE};

pub fn build(build: &Build<'_>, log: &mut String) -> Result<Arc<Program>> {
    let Code::Spirv { modules, constants } = build.code else { return Err(not_spirv()) };
    match Program::build(modules, constants, build.options, SUB_GROUP_SIZE) {
        Ok(program) => Ok(Arc::new(program)),
        Err(BuildError::Translate(error)) => Err(build.untranslatable(&error, log)),
        Err(BuildError::Toolchain(error)) => Err(cc_error(error, build.failure)),
    }
}

#[track_caller]
fn cc_error(error: CcError, failure: ur_result_t) -> Error {
    match error {
        CcError::Missing(_) => Error::new(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE, error),
        CcError::Globals(_) => Error::new(UR_RESULT_ERROR_OUT_OF_HOST_MEMORY, error),
        _ => Error::new(failure, error),
    }
}

#[track_caller]
pub fn not_spirv() -> Error {
    let description =
        "the binary is neither SPIR-V nor a Urus program binary, and the host takes no other";
    Error::new(UR_RESULT_ERROR_INVALID_BINARY, description)
        .advise("compile with -fsycl-targets=spir64")
}

pub fn find_global(program: &Program, name: &CStr) -> Result<(Address, usize)> {
    let found = program.kernels().find_global(name.to_bytes());
    found.ok_or_else(|| Error::new(UR_RESULT_ERROR_INVALID_VALUE, "the program has no such global"))
}

#[derive(Clone)]
pub struct Function {
    pub program: Arc<Program>,
    pub index: usize,
    pub variants: Arc<HostVariants>,
}

impl Function {
    pub fn find(program: &Arc<Program>, name: &CStr) -> Result<Self> {
        let index = program.kernels().find_kernel(name.to_bytes()).ok_or_else(|| {
            Error::new(UR_RESULT_ERROR_INVALID_KERNEL_NAME, "the program has no such kernel")
        })?;
        let variants = program.variants(index).map_err(|it| ur_core::untranslatable_kernel(&it))?;
        Ok(Self { program: program.clone(), index, variants: variants.into() })
    }

    pub fn kernel(&self) -> &Kernel {
        self.program.kernels().describe(self.index).expect("`find` has translated it")
    }

    pub fn load(&self) -> Result {
        let loaded = self.program.load(self.index).map_err(|error| match error {
            BuildError::Translate(error) => ur_core::untranslatable_kernel(&error),
            BuildError::Toolchain(error) => cc_error(error, UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE),
        });
        loaded.detail("Kernel", || self.name())
    }

    pub fn name(&self) -> Readable<'_> {
        Readable(&self.kernel().interface.name)
    }
}
