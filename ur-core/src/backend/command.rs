//! The work that a stream runs, and the memory that it runs on.

use std::ffi::c_void;
use std::sync::Arc;

use ur_sys::{ur_usm_advice_flags_t, ur_virtual_mem_access_flags_t};
pub use urus_compiler::{Argument, Shape};

use urus_maths::Rows;

use super::UrAdapter;

/// A place in the one address space that the host and all devices share.
pub type Address = usize;

/// What every allocation is aligned to: enough for the widest vector type, twice over.
pub const ALLOCATION_ALIGNMENT: usize = 256;

/// The three kinds of unified shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MemoryKind {
    /// Pinned host memory that devices can reach.
    Host,
    /// Memory on the device.
    Device,
    /// Memory that migrates to whichever side touches it.
    Shared,
}

/// How a stream ranks against others on its device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Priority {
    Low,
    Normal,
    High,
}

/// One piece of work. None is empty: sizes and extents are at least 1.
pub enum Command<'a, A: UrAdapter> {
    /// Moves or prepares memory.
    Transfer(Transfer<'a>),
    /// Runs a kernel.
    Launch(Launch<'a, A>),
    /// Calls a function on the host, in the stream's order ([`Features::host_tasks`]).
    ///
    /// [`Features::host_tasks`]: super::Features::host_tasks
    HostTask(HostTask),
    /// Runs a graph.
    Graph(&'a A::Graph),
}

/// Work on memory alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants say what their fields are")]
pub enum Transfer<'a> {
    /// Copies between any two kinds of memory, the user's pageable memory included.
    Copy { to: Address, from: Address, size: usize },
    /// The same for `extent[2]` slices of `extent[1]` rows of `extent[0]` bytes. Each slice pitch
    /// is a multiple of its row pitch, and each row pitch is at least a row.
    CopyBox { to: Pitched, from: Pitched, extent: [usize; 3] },
    /// Repeats a pattern in USM. Its length is a power of two that is at most
    /// [`max_fill_pattern`](super::DeviceProperties::max_fill_pattern) and divides `to` and `size`.
    Fill { to: Address, pattern: &'a [u8], size: usize },
    /// A hint to move shared memory to the stream's device or to the host.
    Prefetch { at: Address, size: usize, to_host: bool },
    /// A hint on how shared memory will be used. Advice that the driver lacks is ignored.
    Advise { at: Address, size: usize, advice: ur_usm_advice_flags_t },
}

/// The first byte of a box in memory, and the bytes from one row or slice to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Pitched {
    pub at: Address,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

/// A kernel launch that has been checked against the kernel's and the device's properties.
pub struct Launch<'a, A: UrAdapter> {
    /// The kernel.
    pub function: &'a A::Function,
    /// The range and the group size.
    pub shape: Shape,
    /// Every argument, in the kernel's order.
    pub arguments: &'a [Argument<'a>],
    /// Local memory that no argument names ([`Features::work_group_memory`]).
    ///
    /// [`Features::work_group_memory`]: super::Features::work_group_memory
    pub work_group_memory: usize,
    /// Whether all groups must run at once.
    pub cooperative: bool,
}

/// A copy of an [`Argument`], for a launch that is kept.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum OwnedArgument {
    Value(Arc<[u8]>),
    Address(Address),
    Local(usize),
}

impl From<&Argument<'_>> for OwnedArgument {
    fn from(argument: &Argument<'_>) -> Self {
        match *argument {
            Argument::Value(bytes) => Self::Value(bytes.into()),
            Argument::Address(address) => Self::Address(address),
            Argument::Local(size) => Self::Local(size),
        }
    }
}

impl OwnedArgument {
    /// The argument that it is a copy of.
    pub fn borrow(&self) -> Argument<'_> {
        match self {
            Self::Value(bytes) => Argument::Value(bytes),
            Self::Address(address) => Argument::Address(*address),
            Self::Local(size) => Argument::Local(*size),
        }
    }
}

/// The user's function, and its argument.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct HostTask {
    pub function: unsafe extern "C" fn(*mut c_void),
    pub data: Address,
}

impl From<Rows> for Transfer<'static> {
    fn from(Rows { to, to_pitch, from, from_pitch, width, count }: Rows) -> Self {
        let side = |at, row_pitch| Pitched { at, row_pitch, slice_pitch: row_pitch * count };
        Self::CopyBox {
            to: side(to, to_pitch),
            from: side(from, from_pitch),
            extent: [width, count, 1],
        }
    }
}

/// The sizes or the addresses of the memory in which a library's routine works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Workspace {
    /// On the device.
    pub device: usize,
    /// Pinned on the host.
    pub host: usize,
}

/// A command of a graph: a transfer, a launch or a finished draft.
pub struct Node<'a, A: UrAdapter> {
    /// The work.
    pub command: Command<'a, A>,
    /// The indices of the earlier nodes that it waits for, each once.
    pub after: Vec<usize>,
}

/// A step of virtual memory management. Addresses and sizes are multiples of the granularity.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the variants say what their fields are")]
pub enum VirtualMemory {
    /// Gives the smallest or the recommended unit, for an allocation of this size.
    Granularity { recommended: bool, size: usize },
    /// Reserves addresses, at `near` if possible and it is not 0, and gives the first.
    Reserve { near: Address, size: usize },
    /// Gives a whole reservation back.
    Unreserve { at: Address, size: usize },
    /// Creates physical memory on the device, and gives a handle for it.
    CreatePhysical { size: usize },
    /// Releases physical memory that is no longer mapped.
    ReleasePhysical { handle: usize },
    /// Backs reserved addresses with physical memory, with no access yet.
    Map { at: Address, size: usize, handle: usize, offset: usize },
    /// Undoes one whole `Map`.
    Unmap { at: Address, size: usize },
    /// Sets what the device may do with a mapped range.
    SetAccess { at: Address, size: usize, access: ur_virtual_mem_access_flags_t },
}
