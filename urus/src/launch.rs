//! Running a kernel.

use std::ptr::{null, null_mut};

use ur_sys::*;

use crate::loader::loader_call;
use crate::memory::Allocation;
use crate::{Event, Kernel, Memory, Pod, Queue, Result};

/// One argument of a kernel.
#[derive(Debug)]
pub struct Arg<'a>(Kind<'a>);

#[derive(Debug)]
enum Kind<'a> {
    Value(&'a [u8]),
    /// With the address of its first element.
    Memory(&'a Allocation, usize),
    Local(usize),
}

impl<'a> Arg<'a> {
    /// A number or a struct, passed by value.
    pub fn value<T: Pod>(value: &'a T) -> Self {
        Self(Kind::Value(bytemuck::bytes_of(value)))
    }

    /// Memory that the kernel only reads.
    pub fn input<T>(memory: &'a Memory<T>) -> Self {
        Self(Kind::Memory(&memory.allocation, memory.address() as usize))
    }

    /// Memory that the kernel writes, and may read.
    pub fn output<T>(memory: &'a mut Memory<T>) -> Self {
        Self::input(memory)
    }

    /// Local memory for `length` elements in each work-group.
    pub fn local<T>(length: usize) -> Self {
        Self(Kind::Local(length.saturating_mul(size_of::<T>())))
    }

    fn memory(&self) -> Option<&Allocation> {
        if let Kind::Memory(memory, _) = self.0 { Some(memory) } else { None }
    }

    fn to_c(&self, index: u32) -> ur_exp_kernel_arg_properties_t {
        let (r#type, size, pointer) = match self.0 {
            Kind::Value(bytes) => {
                (UR_EXP_KERNEL_ARG_TYPE_VALUE, bytes.len(), bytes.as_ptr().cast())
            }
            Kind::Memory(_, address) => {
                (UR_EXP_KERNEL_ARG_TYPE_POINTER, size_of::<usize>(), address as *const _)
            }
            Kind::Local(size) => (UR_EXP_KERNEL_ARG_TYPE_LOCAL, size, null()),
        };
        let (stype, value) =
            (UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES, ur_exp_kernel_arg_value_t { pointer });
        ur_exp_kernel_arg_properties_t { stype, pNext: null_mut(), r#type, index, size, value }
    }
}

/// The work-items of a launch, in one to three dimensions. An array of sizes converts to one.
#[derive(Clone, Copy, Debug)]
pub struct Range<const N: usize> {
    /// How many there are.
    pub global: [usize; N],
    /// How many are in a work-group. With `None` the runtime chooses.
    pub local: Option<[usize; N]>,
}

impl<const N: usize> From<[usize; N]> for Range<N> {
    fn from(global: [usize; N]) -> Self {
        Self { global, local: None }
    }
}

impl Queue {
    /// Starts `kernel`. The runtime checks the number and sizes of the arguments.
    ///
    /// # Safety
    /// For this range and these arguments, the kernel stays inside its memory, writes only to
    /// what is passed as [`Arg::output`] or [`Arg::local`], and has no data race.
    pub unsafe fn launch<const N: usize>(
        &self,
        kernel: &Kernel,
        range: impl Into<Range<N>>,
        arguments: &[Arg],
    ) -> Result<Event> {
        const { assert!(matches!(N, 1..=3), "a launch has one to three dimensions") };
        self.owns(&kernel.context, "kernel")?;
        let Range { global, local } = range.into();
        if global.contains(&0) {
            return self.mark();
        }
        let list: Vec<_> = arguments.iter().zip(0..).map(|(it, index)| it.to_c(index)).collect();
        let used: Vec<_> = arguments.iter().filter_map(Arg::memory).collect();
        let local = local.as_ref().map_or(null(), |local| local.as_ptr());
        // SAFETY: the handles are live, the lists outlast the call, and the caller vouches for
        // the kernel.
        self.submit(&used, |(count, waits, event)| unsafe {
            loader_call!(
                self.queue.loader,
                urEnqueueKernelLaunchWithArgsExp(
                    self.queue.handle,
                    kernel.kernel.handle,
                    N as u32,
                    null(),
                    global.as_ptr(),
                    local,
                    list.len() as u32,
                    list.as_ptr(),
                    null(),
                    count,
                    waits,
                    event,
                )
            )
        })
    }
}
