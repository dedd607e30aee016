//! A built kernel, and the parameter block that launches it. Every target reads the same block.

use std::sync::Arc;

use smallvec::SmallVec;
use thiserror::Error;

use crate::checks::Checks;
use crate::passes::pointer_uses::PointerUses;
use crate::scalar::Scalar;
use crate::{KernelInterface, ParameterKind, host};

/// The size of `Launch` in the prelude, which ends every parameter block.
const LAUNCH_BYTES: usize = 80;
/// The size of its 64-bit fields, which come first.
const LAUNCH_WIDE_BYTES: usize = 64;
/// Where it has the global size.
pub(crate) const GLOBAL_SIZE_OFFSET: usize = 24;
/// The bits of its last word that are its `irregular`, and its `large`.
pub(crate) const IRREGULAR: u64 = 0xffff_ffff;
pub(crate) const LARGE: u64 = 0xff << 56;
/// The alignment of each local argument: that of the widest vector.
pub(crate) const LOCAL_ALIGN: usize = 128;
/// Some kernels read a little past their local arguments, which Intel's devices forgive.
const SPARE_LOCAL_BYTES_PER_ITEM: usize = 16;
/// The most groups that a GPU's grid has in x, and in y or z.
const GRID_LIMITS: (usize, usize) = (i32::MAX as usize, 65_535);

/// One argument of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument<'a> {
    /// Bytes, passed by value.
    Value(&'a [u8]),
    /// An address that the device can reach, or 0.
    Address(usize),
    /// This many bytes of local memory.
    Local(usize),
}

/// The work-items of a launch. Unused dimensions have offset 0 and sizes of 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// 1, 2 or 3.
    pub dimensions: u32,
    /// The global id of the first work-item.
    pub offset: [usize; 3],
    /// The number of work-items.
    pub global: [usize; 3],
    /// The work-group size. It divides `global`, unless the kernel [rounds up](Kernel::rounds_up).
    pub local: [usize; 3],
}

/// What to pass to the driver beside the parameter block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// Blocks in each dimension. More than 65,535 in y or z have been folded to fit.
    pub groups: [u32; 3],
    /// Threads in a block.
    pub group_size: [u32; 3],
    /// Dynamic shared memory. It holds the kernel's own local variables too.
    pub local_bytes: usize,
}

/// A kernel of a built program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// Its name, parameters and required sizes.
    pub interface: KernelInterface,
    /// The C identifier to look up in the image. It is the name, where that is safe.
    pub symbol: String,
    /// Where each parameter is in the parameter block.
    pub offsets: Vec<usize>,
    /// Where the block's last, hidden parameter is: the launch's shape and its report buffer.
    pub launch_offset: usize,
    /// The sub-group size that it was built for.
    pub sub_group_size: u32,
    /// The size of its own local variables.
    pub static_local_bytes: usize,
    /// The device's address of its program's [`Globals`](crate::Globals), which the adapter sets.
    pub globals: usize,
    /// What it takes to run it, if it was built for the host.
    pub host: host::Needs,
    /// It cannot see its work-group, so any local size will do: work-items past the global size
    /// do nothing.
    pub rounds_up: bool,
    /// It can print or assert, and so needs a [report buffer](crate::report).
    pub reports: bool,
    /// It has the root group's barrier, so all its work-groups must run at once.
    pub awaits_groups: bool,
    /// If it is checked, what its launches need for that. Its last parameters are theirs.
    pub checks: Option<Arc<Checks>>,
    /// What its variants may assume something of.
    pub(crate) fields: Vec<Field>,
    /// Its variants may assume no sizes, and no values but those of its `fields`.
    pub(crate) is_fragile: bool,
    pub(crate) pointers: PointerUses,
}

/// An integer or a pointer in the parameter block, at a multiple of its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Field {
    pub offset: usize,
    pub scalar: Scalar,
}

/// A variable in the device's global memory that the host can name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// Its name in the module.
    pub name: String,
    /// Where it is in the block of [`Globals`](crate::Globals).
    pub offset: usize,
    /// In bytes.
    pub size: usize,
}

/// Why a launch cannot be packed.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[expect(missing_docs, reason = "the messages explain the fields")]
pub enum PackError {
    #[error("the kernel takes {expected} arguments, but {given} were given")]
    Count { expected: usize, given: usize },
    #[error("argument {index} has {given} bytes, but the kernel takes {expected}")]
    Size { index: usize, expected: usize, given: usize },
    #[error("argument {index} is of the wrong kind: the kernel takes a {expected:?} argument")]
    Kind { index: usize, expected: ParameterKind },
    #[error("the local size {local:?} does not divide the global size {global:?}")]
    GroupSize { global: [usize; 3], local: [usize; 3] },
    #[error("the local size is {local:?}, but the kernel requires {required:?}")]
    RequiredGroupSize { required: [u32; 3], local: [usize; 3] },
    #[error("{groups:?} work-groups are more than one launch can have")]
    TooManyGroups { groups: [usize; 3] },
}

impl Kernel {
    /// The size of the parameter block.
    pub fn block_bytes(&self) -> usize {
        self.launch_offset + LAUNCH_BYTES
    }

    /// Writes the parameter block of a launch into `block`, which allocates only to grow.
    ///
    /// `report` is the device's address of a [report buffer](crate::report). With 0, output and
    /// failed assertions are dropped.
    pub fn pack(
        &self,
        arguments: &[Argument<'_>],
        shape: &Shape,
        report: usize,
        block: &mut Vec<u8>,
    ) -> Result<Grid, PackError> {
        let parameters = &self.interface.parameters;
        if arguments.len() != parameters.len() {
            return Err(PackError::Count { expected: parameters.len(), given: arguments.len() });
        }
        let groups = self.groups(shape)?;
        let (folded, shifts) = fold(groups).ok_or(PackError::TooManyGroups { groups })?;
        block.clear();
        block.resize(self.block_bytes(), 0);

        let (mut local_bytes, mut spare_bytes) = (self.static_local_bytes, 0);
        for (index, (argument, parameter)) in arguments.iter().zip(parameters).enumerate() {
            let word;
            let bytes = match (*argument, parameter.kind) {
                (Argument::Local(size), ParameterKind::Local) => {
                    let start = local_bytes.checked_next_multiple_of(LOCAL_ALIGN);
                    let start = start.unwrap_or(usize::MAX);
                    local_bytes = start.saturating_add(size);
                    spare_bytes = SPARE_LOCAL_BYTES_PER_ITEM;
                    word = start.to_ne_bytes();
                    &word
                }
                (Argument::Local(_), expected) | (_, expected @ ParameterKind::Local) => {
                    return Err(PackError::Kind { index, expected });
                }
                (Argument::Address(address), _) => {
                    word = address.to_ne_bytes();
                    &word
                }
                (Argument::Value(bytes), _) => bytes,
            };
            if bytes.len() != parameter.size {
                return Err(PackError::Size {
                    index,
                    expected: parameter.size,
                    given: bytes.len(),
                });
            }
            block[self.offsets[index]..][..bytes.len()].copy_from_slice(bytes);
        }

        let addresses = [report, self.globals];
        write_launch(&mut block[self.launch_offset..], shape, addresses, groups, folded, shifts);

        let spare_bytes = shape.local.into_iter().fold(spare_bytes, usize::saturating_mul);
        Ok(Grid {
            groups: folded,
            group_size: shape.local.map(|size| u32::try_from(size).unwrap_or(u32::MAX)),
            local_bytes: local_bytes.saturating_add(spare_bytes),
        })
    }

    /// A bit for each pointer that the kernel only reads through, which is set if this launch
    /// writes nothing in its allocation. `size_at` gives the size of one that starts at an address.
    ///
    /// A pointer may lie outside its array, so only the start of an allocation is taken to say which
    /// is meant, and not even that if it is also the end of another.
    pub fn pointers_apart(&self, block: &[u8], size_at: impl Fn(usize) -> Option<usize>) -> u64 {
        let PointerUses { only_read, written } = &self.pointers;
        let bounds = |&place: &usize| match word_at(block, place)? as usize {
            0 => Some([0, 0]),
            start => Some([start, start + size_at(start)?]),
        };
        let Some(written) = written.iter().map(bounds).collect::<Option<SmallVec<[_; 8]>>>() else {
            return 0;
        };
        let is_apart =
            |[start, end]: [usize; 2]| written.iter().all(|it| it[1] < start || end < it[0]);
        let bits = only_read.iter().map(|place| u64::from(bounds(place).is_some_and(is_apart)));
        bits.rfold(0, |all, bit| all << 1 | bit)
    }

    /// The true number of groups in each dimension and the global size, from a packed launch.
    pub fn unpack_shape(&self, grid: &Grid, block: &[u8]) -> ([u32; 3], [usize; 3]) {
        let (wide, narrow) = block[self.launch_offset..].split_at(LAUNCH_WIDE_BYTES);
        let groups = |slot: usize| u32::from_ne_bytes(narrow.as_chunks().0[slot]);
        let global = [3, 4, 5].map(|slot| usize::from_ne_bytes(wide.as_chunks().0[slot]));
        ([grid.groups[0], groups(0), groups(1)], global)
    }

    fn groups(&self, &Shape { global, local, .. }: &Shape) -> Result<[usize; 3], PackError> {
        if let Some(required) = self.interface.required_group_size
            && required.map(|size| size as usize) != local
        {
            return Err(PackError::RequiredGroupSize { required, local });
        }
        let fits = |axis: usize| {
            local[axis] != 0 && (self.rounds_up || global[axis].is_multiple_of(local[axis]))
        };
        if !(0..3).all(fits) {
            return Err(PackError::GroupSize { global, local });
        }
        Ok([0, 1, 2].map(|axis| global[axis].div_ceil(local[axis])))
    }
}

/// The eight bytes at `offset` in a parameter block or an argument, if it has so many.
#[inline]
pub(crate) fn word_at(block: &[u8], offset: usize) -> Option<u64> {
    Some(u64::from_ne_bytes(*block.get(offset..)?.first_chunk()?))
}

/// Fills in the prelude's `Launch`, field by field.
#[inline]
fn write_launch(
    launch: &mut [u8],
    shape: &Shape,
    addresses: [usize; 2],
    groups: [usize; 3],
    folded: [u32; 3],
    shifts: Shifts,
) {
    let (wide, narrow) = launch.split_at_mut(LAUNCH_WIDE_BYTES);
    let addresses = shape.offset.into_iter().chain(shape.global).chain(addresses);
    for (slot, value) in wide.as_chunks_mut().0.iter_mut().zip(addresses) {
        *slot = value.to_ne_bytes();
    }
    let items = |axis: usize| folded[axis] as usize * shape.local[axis].min(1 << 31);
    let fit =
        |most| shifts == UNFOLDED && (0..3).all(|it| shape.offset[it] == 0 && items(it) <= most);
    let is_irregular = !fit(1 << 32) || (0..3).any(|axis| items(axis) != shape.global[axis]);
    let bytes = [shifts.row_bits, shifts.y_bits, shape.dimensions as u8, !fit(1 << 31) as u8];
    let counts =
        [groups[1] as u32, groups[2] as u32, is_irregular.into(), u32::from_ne_bytes(bytes)];
    for (slot, value) in narrow.as_chunks_mut().0.iter_mut().zip(counts) {
        *slot = value.to_ne_bytes();
    }
}

/// How a GPU kernel finds its group: `block y + (block z << row_bits)` has the group's y in its
/// low `y_bits`, and the group's z above them.
#[derive(PartialEq)]
struct Shifts {
    row_bits: u8,
    y_bits: u8,
}

const UNFOLDED: Shifts = Shifts { row_bits: 16, y_bits: 16 };

/// Fits groups into a GPU's grid. If y or z is too long, the two share the bits of both, and the
/// kernel skips the blocks that stand for no group.
fn fold([x, y, z]: [usize; 3]) -> Option<([u32; 3], Shifts)> {
    let (long, short) = GRID_LIMITS;
    let ([y, z], shifts) = if y <= short && z <= short {
        ([y, z], UNFOLDED)
    } else {
        let (row, padded) = (1 << 15, y.checked_next_power_of_two()?);
        let blocks = padded.checked_mul(z.max(1) - 1)?.checked_add(y)?;
        (
            [row, blocks.div_ceil(row)],
            Shifts { row_bits: row.ilog2() as u8, y_bits: padded.ilog2() as u8 },
        )
    };
    (x <= long && z <= short).then_some(([x as u32, y as u32, z as u32], shifts))
}

#[test]
fn a_pointer_is_apart_only_at_the_start_of_an_allocation_that_touches_none_that_is_written() {
    let program = crate::ir::parse("kernel \"k\" {\nblock0:\nreturn\n}");
    let emitted = crate::emit::emit(program, crate::Target::Cuda, &crate::Assumptions::NONE);
    let pointers = PointerUses { only_read: vec![8, 16], written: vec![0] };
    let kernel = Kernel { pointers, ..emitted.unwrap().kernels.remove(0) };
    let size_at = |at| [0x1000, 0x1100, 0x3000].contains(&at).then_some(0x100);
    let apart = |words: [usize; 3]| {
        kernel.pointers_apart(words.map(usize::to_ne_bytes).as_flattened(), size_at)
    };
    assert_eq!(apart([0x1000, 0x3000, 0]), 0b11);
    assert_eq!(apart([0x1000, 0x1000, 0x3000]), 0b10);
    assert_eq!(apart([0x1000, 0x3000, 0x1100]), 0b01);
    assert_eq!(apart([0x1100, 0x1000, 0x3010]), 0);
    assert_eq!(apart([0x1010, 0x3000, 0x3000]), 0);
}
