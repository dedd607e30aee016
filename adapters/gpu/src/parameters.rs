//! Lays a launch's arguments out as drivers take them: as a list of the addresses of their values.

use std::cell::UnsafeCell;

use ur_core::sys::*;
use ur_core::{Address, Argument, Error, Launch, Result, Shape, UrAdapter, require};
use urus_compiler::{Grid, Kernel, PackError};

/// The most that a native kernel's local argument is aligned to: the size of the widest vector.
const MAX_LOCAL_ALIGNMENT: usize = 128;
const WORD: usize = size_of::<usize>();

/// The arguments of the launch that a stream is making. Its buffers serve the next one too.
#[derive(Default)]
pub struct Parameters {
    /// The address of each parameter's value.
    pub addresses: Vec<Address>,
    /// The values that the caller does not hold in the form that the kernel takes.
    block: Vec<u8>,
}

/// A stream's [`Parameters`]. They need no lock, since launches on one stream never overlap.
#[derive(Default)]
pub struct StreamParameters(UnsafeCell<Parameters>);

// SAFETY: only a launch touches them, and the core's lock orders the launches of a stream.
unsafe impl Sync for StreamParameters {}

impl StreamParameters {
    pub fn get(&self) -> *mut Parameters {
        self.0.get()
    }
}

impl Parameters {
    /// For a native kernel. With `offset_width`, the global offset is one more parameter: three
    /// numbers of that many bytes.
    #[inline(always)]
    pub fn lay_out_native<A: UrAdapter>(
        &mut self,
        &Launch { ref shape, arguments, work_group_memory, .. }: &Launch<'_, A>,
        offset_width: Option<usize>,
    ) -> Result<Grid> {
        let Self { addresses, block } = self;
        if addresses.len() != arguments.len() {
            addresses.resize(arguments.len(), 0);
        }
        block.clear();
        // With room for everything, the block stays where the addresses say it is.
        block.reserve((arguments.len() + shape.offset.len()) * WORD);
        let mut local_bytes = work_group_memory;
        for (address, argument) in addresses.iter_mut().zip(arguments) {
            *address = match argument {
                Argument::Value(bytes) => bytes.as_ptr() as Address,
                Argument::Address(address) => std::ptr::from_ref(address) as Address,
                &Argument::Local(size) => add_local(block, &mut local_bytes, size),
            };
        }
        if let Some(width) = offset_width {
            addresses.push(add_offset(block, shape.offset, width)?);
        }
        let groups = |axis: usize| match shape.local[axis] {
            1 => shape.global[axis] as u32,
            side => (shape.global[axis] / side) as u32,
        };
        Ok(Grid {
            groups: [groups(0), groups(1), groups(2)],
            group_size: [shape.local[0] as u32, shape.local[1] as u32, shape.local[2] as u32],
            local_bytes,
        })
    }

    /// For a kernel that was SPIR-V. `report` is the address of its report buffer, or 0.
    #[inline(never)]
    pub fn lay_out_translated(
        &mut self,
        kernel: &Kernel,
        arguments: &[Argument<'_>],
        shape: Shape,
        report: Address,
    ) -> Result<Grid> {
        let grid = kernel.pack(arguments, &shape, report, &mut self.block);
        let grid = grid.map_err(unpackable)?;
        let start = self.block.as_ptr() as Address;
        self.addresses.clear();
        self.addresses.extend(kernel.offsets.iter().map(|offset| start + offset));
        self.addresses.push(start + kernel.launch_offset);
        Ok(grid)
    }

    /// The values of the parameters that were just laid out from `arguments`.
    ///
    /// # Safety
    /// They must be the very same.
    pub unsafe fn values<'a>(
        &'a self,
        arguments: &'a [Argument<'_>],
    ) -> impl Iterator<Item = &'a [u8]> {
        self.addresses.iter().enumerate().map(|(index, &address)| {
            let size = match arguments.get(index) {
                Some(Argument::Value(bytes)) => bytes.len(),
                Some(_) => WORD,
                // A hidden parameter comes last in the block.
                None => self.block.as_ptr_range().end as Address - address,
            };
            // SAFETY: it is in the block, or in the argument.
            unsafe { std::slice::from_raw_parts(address as *const u8, size) }
        })
    }

    /// The parameter block of the translated kernel that was just laid out.
    pub fn block(&self) -> &[u8] {
        &self.block
    }

    /// Where the local memory that was just laid out for `kernel` ends, without spare bytes.
    pub fn local_end(&self, kernel: &Kernel, arguments: &[Argument<'_>]) -> usize {
        let end = |(argument, &at): (&Argument<'_>, &usize)| {
            let &Argument::Local(size) = argument else { return None };
            Some(usize::from_ne_bytes(*self.block[at..].first_chunk()?).saturating_add(size))
        };
        let ends = arguments.iter().zip(&kernel.offsets).filter_map(end);
        ends.max().unwrap_or(kernel.static_local_bytes)
    }
}

/// Makes room in local memory, and gives the address of its offset there.
#[inline(never)]
fn add_local(block: &mut Vec<u8>, local_bytes: &mut usize, size: usize) -> Address {
    let alignment = size.min(MAX_LOCAL_ALIGNMENT).next_power_of_two();
    let start = local_bytes.checked_next_multiple_of(alignment).unwrap_or(usize::MAX);
    *local_bytes = start.saturating_add(size);
    let at = block.as_ptr_range().end as Address;
    // Being little-endian, it serves a kernel that takes 32 bits too.
    block.extend(start.to_le_bytes());
    at
}

#[cold]
fn add_offset(block: &mut Vec<u8>, offsets: [usize; 3], width: usize) -> Result<Address> {
    let at = block.as_ptr_range().end as Address;
    for offset in offsets {
        require!(
            width == WORD || u32::try_from(offset).is_ok(),
            UR_RESULT_ERROR_INVALID_VALUE,
            "the global offset {offset} does not fit the 32 bits that the kernel takes"
        );
        block.extend(&offset.to_le_bytes()[..width]);
    }
    Ok(at)
}

#[cold]
fn unpackable(error: PackError) -> Error {
    let result = match error {
        PackError::Count { .. } | PackError::Kind { .. } => UR_RESULT_ERROR_INVALID_KERNEL_ARGS,
        PackError::Size { .. } => UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
        _ => UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE,
    };
    Error::new(result, error)
}
