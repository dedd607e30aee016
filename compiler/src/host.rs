//! How a kernel built for [`Target::Host`](crate::Target::Host) is called.
//!
//! These are the structs of `prelude/host_team.h`.

use std::ffi::c_void;

/// The most work-items in a work-group.
pub const MAX_GROUP_SIZE: usize = 1024;
/// The widest sub-group: a ballot has a bit for each lane.
pub(crate) const MAX_SUB_GROUP_SIZE: u32 = 64;

/// Runs one work-group. The parameter block must be aligned like its widest parameter.
pub type KernelFunction = unsafe extern "C" fn(parameters: *const u8, group: *const Group);

/// What one kernel asks of its caller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// The memory that keeps its work-items' values between barriers.
    pub team_bytes: usize,
    /// No [`Run`] may go past a linear local id that is a multiple of this.
    pub run_span: u32,
}

/// Work-items that are next to each other in x.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// The linear local id of the first.
    pub first: u32,
    /// How many there are.
    pub count: u32,
    /// The local id of the first.
    pub id: [u32; 3],
}

/// A work-group, and the memory that it may use while it runs.
#[repr(C)]
#[derive(Debug)]
pub struct Group {
    /// Its position among the groups.
    pub id: [u32; 3],
    /// The number of groups.
    pub count: [u32; 3],
    /// The local size.
    pub size: [u32; 3],
    /// Its work-items in order, without those past the global size. There is at least one.
    pub runs: *const Run,
    /// The end of `runs`.
    pub runs_end: *const Run,
    /// Local memory, aligned to a page.
    pub local: *mut u8,
    /// The size of local memory.
    pub local_bytes: usize,
    /// [`Needs::team_bytes`] of memory, aligned to a page.
    pub team: *mut u8,
    /// The size of team memory.
    pub team_bytes: usize,
    /// Given `meeting`, it returns once every other group has called it as often, or has ended.
    pub await_groups: unsafe extern "C" fn(meeting: *const c_void),
    /// What `await_groups` takes.
    pub meeting: *const c_void,
}
