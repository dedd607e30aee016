//! Built programs and their kernels.

use std::ffi::CStr;
use std::sync::Arc;

use ur_core::sys::*;
use ur_core::{Address, Build, Code, Error, Result};
use urus_compiler::{BuildError, Kernel};
use urus_cpu::{CcError, Program, SUB_GROUP_SIZE};

pub fn build(build: &Build<'_>, log: &mut String) -> Result<Arc<Program>> {
    let Code::Spirv { modules, constants } = build.code else { return Err(not_spirv()) };
    match Program::build(modules, constants, build.options, SUB_GROUP_SIZE) {
        Ok(program) => {
            log.push_str(&program.built().log);
            Ok(Arc::new(program))
        }
        Err(BuildError::Translate(error)) => Err(build.untranslatable(&error, log)),
        Err(BuildError::Toolchain(error @ CcError::Missing(_))) => {
            Err(Error::new(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE, error))
        }
        Err(BuildError::Toolchain(error)) => Err(Error::new(build.failure, error)),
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
    let globals = &program.built().globals;
    let index = globals.iter().position(|global| global.name.as_bytes() == name.to_bytes());
    let index = index.ok_or_else(|| {
        Error::new(UR_RESULT_ERROR_INVALID_VALUE, "the program has no such global")
    })?;
    Ok((program.global_address(index), globals[index].size))
}

#[derive(Clone)]
pub struct Function {
    pub program: Arc<Program>,
    pub index: usize,
}

impl Function {
    pub fn find(program: &Arc<Program>, name: &CStr) -> Result<Self> {
        let index = program
            .built()
            .kernels
            .iter()
            .position(|kernel| kernel.interface.name.as_bytes() == name.to_bytes());
        let index = index.ok_or_else(|| {
            Error::new(UR_RESULT_ERROR_INVALID_KERNEL_NAME, "the program has no such kernel")
        })?;
        Ok(Self { program: program.clone(), index })
    }

    pub fn kernel(&self) -> &Kernel {
        &self.program.built().kernels[self.index]
    }
}
