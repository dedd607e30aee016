//! What the compiler refuses to exceed. Each limit is far above real modules.

use crate::TranslateError;

/// The size of one module.
pub const MODULE_BYTES: usize = 256 << 20;
/// The id bound in a module's header. This is SPIR-V's own universal limit.
pub const ID_BOUND: u32 = 4_194_303;
/// The depth of types within types, of constants within constants, and of calls.
pub const NESTING: u32 = 128;
/// The size of one type.
pub const TYPE_BYTES: u64 = 1 << 40;
/// The size of a program's global variables that have initialisers.
pub const INITIALISED_BYTES: u64 = 1 << 30;
/// The parameters of one kernel.
pub const PARAMETERS: usize = 4096;
/// The size of all parameters of one kernel. A device may allow less.
pub const PARAMETER_BYTES: u64 = 1 << 20;
/// The scalar operations that a program may grow to, as its aggregates are taken apart and its
/// calls inlined, beyond [`GROWTH_PER_WORD`] for each word of its modules.
pub const GROWTH: usize = 2 << 20;
/// See [`GROWTH`].
pub const GROWTH_PER_WORD: usize = 32;

/// What is left of [`GROWTH`]. It keeps time and memory linear in the size of the input.
pub(crate) struct Budget(Option<usize>);

impl Budget {
    pub fn new(words: usize) -> Self {
        Self(Some(GROWTH + GROWTH_PER_WORD * words))
    }

    pub fn is_spent(&self) -> bool {
        self.0.is_none()
    }

    pub fn spend(&mut self, operations: usize) -> Result<(), TranslateError> {
        self.0 = self.0.and_then(|left| left.checked_sub(operations));
        self.0.ok_or_else(|| {
            let limit = format!("{GROWTH} operations and {GROWTH_PER_WORD} more for each word");
            TranslateError::Unsupported(format!("a program that expands to over {limit}"))
        })?;
        Ok(())
    }
}
