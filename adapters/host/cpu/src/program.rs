//! Kernels loaded into this process.

use std::sync::Arc;

use thiserror::Error;
use urus_compiler::{BuildError, Built, Grid, Module};

use crate::{Cc, CcError};

/// Why a launch did not run.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[expect(missing_docs, reason = "the messages explain the fields")]
pub enum Fault {
    #[error("the parameter block has {given} bytes, but the kernel reads {expected}")]
    BlockSize { expected: usize, given: usize },
    #[error("a work-group of {0:?} is empty or has over {max} work-items", max = crate::MAX_GROUP_SIZE)]
    GroupSize([u32; 3]),
    #[error(
        "there is no room for the {0} bytes of local and private memory that a work-group needs"
    )]
    OutOfMemory(usize),
}

/// A built and loaded program. Each has global variables of its own.
#[derive(Debug)]
pub struct Program {
    built: Built,
}

impl Program {
    /// Builds `modules` with sub-groups of `sub_group` work-items, and loads the result.
    pub fn build(
        modules: &[Arc<Module>],
        constants: &[(u32, Vec<u8>)],
        options: &str,
        sub_group: u32,
    ) -> Result<Self, BuildError<CcError>> {
        let cc = Cc::find(sub_group).map_err(BuildError::Toolchain)?;
        Ok(Self { built: urus_compiler::build(modules, constants, options, &cc)? })
    }

    /// The image, the log, and the lists of kernels and globals.
    pub fn built(&self) -> &Built {
        &self.built
    }

    /// The address of `built().globals[global]`, valid while the program lives.
    pub fn global_address(&self, global: usize) -> usize {
        unreachable!("no program builds yet, so there is no global {global}")
    }

    /// Runs `built().kernels[kernel]` on all cores, and returns when it has finished.
    ///
    /// # Safety
    ///
    /// The kernel is native code. `grid` and `block` must come from its
    /// [`pack`](urus_compiler::Kernel::pack), and all that it touches must be valid memory.
    pub unsafe fn run(&self, kernel: usize, grid: &Grid, block: &[u8]) -> Result<(), Fault> {
        unreachable!("no program builds yet, so there is no kernel {kernel} for {grid:?} {block:?}")
    }
}
