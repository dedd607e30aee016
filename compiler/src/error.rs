//! Why a module cannot be read, translated or built.

use thiserror::Error;

use crate::Readable;

/// A module that breaks SPIR-V's rules or one of our [limits](crate::limits).
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("malformed SPIR-V at word {word}: {reason}")]
pub struct Malformed {
    /// The offset of the fault, in 32-bit words from the start of the module.
    pub word: usize,
    /// What is wrong there.
    pub reason: String,
}

/// Why modules cannot become source. The message is fit to be the build log.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum TranslateError {
    /// A fault inside a function, which reading alone does not find.
    #[error(transparent)]
    Malformed(#[from] Malformed),
    /// A valid feature that we do not translate, by name.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// One kernel cannot be translated. The others of its program may be.
    #[error("kernel \"{}\": {reason}", Readable(name))]
    Kernel {
        /// The kernel's name.
        name: String,
        /// What it reaches that we cannot translate.
        reason: Box<TranslateError>,
    },
    /// An import that is used and that no module exports.
    #[error("undefined symbol {0:?}: no linked module exports it")]
    Unresolved(String),
    /// A symbol or kernel that two modules define.
    #[error("duplicate symbol {0:?}: it is defined more than once")]
    Duplicate(String),
    /// A build option that we do not know.
    #[error("unknown build option {0:?}")]
    BadOption(String),
    /// A value for a specialisation constant that has the wrong size.
    #[error("specialisation constant {id} has {expected} bytes, but its value has {given}")]
    ConstantSize {
        /// The constant's `SpecId`.
        id: u32,
        /// Its size in the module.
        expected: usize,
        /// The size of the value.
        given: usize,
    },
}

/// Why [`build`](crate::build) failed.
#[derive(Debug, Error)]
pub enum BuildError<E> {
    /// There is no source to compile.
    #[error(transparent)]
    Translate(#[from] TranslateError),
    /// The toolchain's own error, which holds its log.
    #[error(transparent)]
    Toolchain(E),
}
