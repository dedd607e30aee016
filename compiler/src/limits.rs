//! What the compiler refuses to exceed. Each limit is far above real modules.

/// The size of one module.
pub const MODULE_BYTES: usize = 256 << 20;
/// The id bound in a module's header. This is SPIR-V's own universal limit.
pub const ID_BOUND: u32 = 4_194_303;
/// The depth of types within types, and of constants within constants.
pub const NESTING: u32 = 255;
/// The size of one type.
pub const TYPE_BYTES: u64 = 1 << 40;
/// The parameters of one kernel.
pub const PARAMETERS: usize = 4096;
