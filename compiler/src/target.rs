//! What source is written for, and the compiler that takes it from there.

use crate::Options;

/// The kind of device that source is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// GNU C for this machine's `cc`.
    Host {
        /// The sub-group size: a power of two up to 64. A kernel that requires another gets it.
        sub_group: u32,
    },
    /// CUDA C++ for NVRTC.
    Cuda,
    /// HIP C++ for comgr. It needs the device libraries and no headers.
    Hip {
        /// The device's wavefront size: 32 or 64.
        wavefront: u32,
    },
}

impl Target {
    /// The sub-group size of kernels that require none.
    pub fn sub_group_size(self) -> u32 {
        match self {
            Self::Host { sub_group: width } | Self::Hip { wavefront: width } => width,
            Self::Cuda => 32,
        }
    }

    /// The usual extension of a source file, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Host { .. } => "c",
            Self::Cuda => "cu",
            Self::Hip { .. } => "hip",
        }
    }
}

/// A compiler from generated source to a loadable image.
pub trait Toolchain {
    /// A failure, with the compiler's log.
    type Error;

    /// The source that it takes.
    fn target(&self) -> Target;

    /// Everything beside source and options that decides the image: the compiler's name and
    /// version, and the architecture. It is part of the cache key.
    fn identity(&self) -> String;

    /// Compiles with [`Options::flags`] and the flag for its own architecture. Many threads may
    /// call it at once.
    fn compile(&self, source: &str, options: &Options) -> Result<Compiled, Self::Error>;
}

impl<T: Toolchain> Toolchain for &T {
    type Error = T::Error;

    fn target(&self) -> Target {
        T::target(self)
    }

    fn identity(&self) -> String {
        T::identity(self)
    }

    fn compile(&self, source: &str, options: &Options) -> Result<Compiled, T::Error> {
        T::compile(self, source, options)
    }
}

/// What a [`Toolchain`] makes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiled {
    /// A shared library, a cubin or a code object.
    pub image: Vec<u8>,
    /// The compiler's warnings.
    pub log: String,
}
