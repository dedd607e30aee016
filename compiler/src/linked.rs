//! Linked modules, from which kernels are translated one at a time.

use std::sync::Arc;

use crate::ir::Program;
use crate::limits::Budget;
use crate::{
    Assumptions, Globals, KernelInterface, Module, Options, Target, TranslateError, Translation,
    emit, lower, passes,
};

/// Modules that have been linked and specialised. Many threads may translate from it at once.
pub struct Linked {
    program: Program,
    kernels: Vec<KernelInterface>,
    globals: Globals,
    /// The size of the modules, which bounds how far a kernel may grow.
    words: usize,
    options: Options,
}

impl Linked {
    /// Finds every link error and malformed instruction. What is valid but not supported only
    /// fails the kernels that reach it, when they are translated.
    pub fn new(
        modules: &[Arc<Module>],
        constants: &[(u32, Vec<u8>)],
    ) -> Result<Self, TranslateError> {
        let words = modules.iter().map(|it| it.bytes().len() / 4).sum();
        let mut program = lower::lower(modules, constants, &mut Budget::new(words))?;
        let globals = Globals::gather(&mut program)?;
        let kernels = program.entries.iter().map(|entry| entry.interface.clone()).collect();
        Ok(Self { program, kernels, globals, words, options: Options::default() })
    }

    /// The same modules, to be translated with the liberties that `options` give.
    pub fn with(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// The kernels, those that cannot be translated included.
    pub fn kernels(&self) -> &[KernelInterface] {
        &self.kernels
    }

    /// The variables that the kernels share.
    pub fn globals(&self) -> &Globals {
        &self.globals
    }

    /// Writes `kernels()[index]` alone as source for `target`.
    pub fn translate(&self, index: usize, target: Target) -> Result<Translation, TranslateError> {
        self.translate_variant(index, target, &Assumptions::NONE)
    }

    /// The same for only those launches of which `assumptions` hold.
    pub fn translate_variant(
        &self,
        index: usize,
        target: Target,
        assumptions: &Assumptions,
    ) -> Result<Translation, TranslateError> {
        self.translate_together(&[index], target, assumptions).map_err(|reason| {
            TranslateError::Kernel { name: self.kernels[index].name.clone(), reason: reason.into() }
        })
    }

    /// Writes all the kernels as one source for `target`.
    pub fn translate_all(&self, target: Target) -> Result<Translation, TranslateError> {
        self.translate_together(&Vec::from_iter(0..self.kernels.len()), target, &Assumptions::NONE)
    }

    /// All the kernels in the intermediate form, as text, just before they would be written as
    /// source for `target`. It is for reading: its form may change in any release.
    pub fn print_ir(&self, target: Target) -> Result<String, TranslateError> {
        let all = Vec::from_iter(0..self.kernels.len());
        Ok(self.prepare(&all, target, &Assumptions::NONE)?.to_string())
    }

    fn translate_together(
        &self,
        kernels: &[usize],
        target: Target,
        assumptions: &Assumptions,
    ) -> Result<Translation, TranslateError> {
        emit::emit(self.prepare(kernels, target, assumptions)?, target, assumptions)
    }

    fn prepare(
        &self,
        kernels: &[usize],
        target: Target,
        assumptions: &Assumptions,
    ) -> Result<Program, TranslateError> {
        let mut program = passes::extract(&self.program, kernels)?;
        passes::run(&mut program, target, self.options, assumptions, &mut Budget::new(self.words))?;
        Ok(program)
    }
}

impl std::fmt::Debug for Linked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Linked").field("kernels", &self.kernels).finish_non_exhaustive()
    }
}
