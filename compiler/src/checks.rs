//! The launches of a kernel that checks its own accesses, as `passes/checking` makes it.
//!
//! Such a kernel takes more arguments: the address of a block, and the bounds of its pointer
//! arguments. `prelude/check.h` reads and writes the block, in 64-bit words:
//!
//! | word | contents |
//! |---|---|
//! | 0, 1 | where the table starts, and its number of entries |
//! | 2, 3 | the address and the size of the device globals, which the kernel fills in |
//! | 4 | an entry of zeros, for an address that is in no region |
//! | 32, 64 | what a bad read gets instead, and where a bad write goes |
//! | 96 | a record for each site: a count, and then the first fault there |
//! | after those | the table of regions by address: a base, bounds and an extent each |

use std::ops::Range;
use std::sync::Arc;

use crate::Argument;
use crate::host::MAX_GROUP_SIZE;
use crate::kernel::word_at;

pub(crate) const GLOBALS_OFFSET: u64 = 16;
/// Where a bad read is sent, and where a bad write is.
pub(crate) const ZEROS_OFFSET: u64 = 256;
pub(crate) const SINK_OFFSET: u64 = 512;
/// The size of each of those two.
pub(crate) const SUBSTITUTE_BYTES: u64 = 256;
const FIRST_SITE_WORD: usize = 96;
const SITE_WORDS: usize = 9;
const KIND_SHIFT: u32 = 56;

/// What a checked kernel needs of its launches.
#[derive(Debug, PartialEq, Eq)]
pub struct Checks {
    pub(crate) roots: Vec<Root>,
    pub(crate) sites: Arc<[Site]>,
}

/// Memory whose base and bounds a kernel is told, by the index of the argument that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Root {
    /// The pointer at this offset in the argument.
    Pointer(usize, usize),
    Local(usize),
}

/// A place in a kernel that is checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// What the kernel does there.
    pub manner: Manner,
    /// The user's file and line, if the module has them.
    pub line: Option<(Arc<str>, u32)>,
}

/// What a kernel does at a [`Site`]. The numbers are those of the preludes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Manner {
    Reads,
    Writes,
    IsAtomic,
    /// It reads bytes only to write them elsewhere, so they may be padding that nothing wrote.
    Copies,
    Meets,
}

/// The kind of a [`Region`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Memory {
    /// USM or a buffer.
    Global = 1,
    /// USM that has been freed.
    Freed,
    /// The lowest addresses.
    Null,
    Local,
    Private,
    /// A device global, a constant or an argument.
    Static,
}

impl Memory {
    const ALL: [Self; 6] =
        [Self::Global, Self::Freed, Self::Null, Self::Local, Self::Private, Self::Static];

    /// What a kernel keeps beside a pointer into so many bytes of it.
    pub(crate) fn bounds(self, size: u64) -> u64 {
        let room = if matches!(self, Self::Freed | Self::Null) { 0 } else { size };
        (self as u64) << KIND_SHIFT | room.min((1 << KIND_SHIFT) - 1)
    }
}

/// An array that pointers may point into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Region {
    pub base: usize,
    pub size: usize,
    pub memory: Memory,
}

impl Region {
    const NULL: Self = Self { base: 0, size: 4095, memory: Memory::Null };

    /// Whether a pointer points into it, or to its end.
    pub fn has(&self, pointer: usize) -> bool {
        pointer.wrapping_sub(self.base) <= self.size
    }

    fn entry(&self) -> [u64; 3] {
        [self.base as u64, self.memory.bounds(self.size as u64), self.size as u64]
    }
}

/// What went wrong at one site, first, in one launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault<'a> {
    /// Where.
    pub site: &'a Site,
    /// How many times anything went wrong there.
    pub count: u64,
    /// What.
    pub symptom: Symptom,
    /// The address, or for the last two symptoms the offset in local memory.
    pub address: usize,
    /// The bytes of the access.
    pub size: usize,
    /// The global id.
    pub work_item: [u64; 3],
}

/// What a kernel has noticed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// The access is not within what its pointer came from, if that is known.
    Outside(Option<Region>),
    /// It is, but is not aligned.
    Misaligned,
    /// Not all of a work-group came to a barrier.
    Diverged,
    /// The work-item with this number in the group used the same local memory.
    Raced(u64),
    /// Nothing has written this local memory.
    Unwritten,
}

impl Checks {
    /// The block for a launch that may use `regions`.
    pub fn block(&self, regions: impl Iterator<Item = Region>) -> Vec<u64> {
        let mut table = Vec::from_iter(regions.chain([Region::NULL]));
        table.sort_by_key(|region| region.base);
        // Nothing tells which of two buffers that touch a pointer is meant for.
        table.dedup_by(|next, last| {
            let touches = last.has(next.base) && last.memory == next.memory;
            if touches {
                last.size = last.size.max(next.base + next.size - last.base);
            }
            touches
        });
        let mut block = vec![0; self.records().end];
        (block[0], block[1]) = (block.len() as u64, table.len() as u64);
        block.extend(table.iter().flat_map(Region::entry));
        block
    }

    /// The words of the block in which a launch notes its faults.
    pub fn records(&self) -> Range<usize> {
        FIRST_SITE_WORD..FIRST_SITE_WORD + SITE_WORDS * self.sites.len()
    }

    /// The words that follow the block's address, as the last arguments after those `given`.
    pub fn bounds(
        &self,
        given: &[Argument<'_>],
        region_of: impl Fn(usize) -> Option<Region>,
    ) -> Vec<u64> {
        let region = |root: &Root| {
            let (Root::Pointer(index, _) | Root::Local(index)) = *root;
            let pointer = match (*given.get(index)?, *root) {
                (Argument::Local(size), _) => {
                    return Some(Region { base: 0, size, memory: Memory::Local });
                }
                (Argument::Address(address), _) => address,
                (Argument::Value(bytes), Root::Pointer(_, offset)) => {
                    word_at(bytes, offset)? as usize
                }
                (Argument::Value(_), Root::Local(_)) => return None,
            };
            if Region::NULL.has(pointer) { Some(Region::NULL) } else { region_of(pointer) }
        };
        let entries = self.roots.iter().map(|root| region(root).map_or([0; 3], |it| it.entry()));
        entries.flat_map(|[base, bounds, _]| [base, bounds]).collect()
    }

    /// Reads the [`records`](Self::records) of a launch that has ended.
    pub fn faults<'a>(&'a self, records: &'a [u64]) -> impl Iterator<Item = Fault<'a>> {
        let sites = self.sites.iter().zip(records.as_chunks::<SITE_WORDS>().0);
        sites.filter(|(_, record)| record[0] > 0).map(|(site, record)| {
            let [count, symptom, address, size, base, bounds, x, y, z] = *record;
            let memory = Memory::ALL.into_iter().find(|&it| it as u64 == bounds >> KIND_SHIFT);
            let room = (bounds % (1 << KIND_SHIFT)) as usize;
            let region = memory.map(|memory| Region { base: base as usize, size: room, memory });
            let symptom = match symptom {
                0 => Symptom::Outside(region),
                1 => Symptom::Misaligned,
                2 => Symptom::Diverged,
                3 => Symptom::Raced(bounds),
                _ => Symptom::Unwritten,
            };
            let (address, size) = (address as usize, size as usize);
            Fault { site, count, symptom, address, size, work_item: [x, y, z] }
        })
    }
}

/// The size of a host group's local memory together with the `Shadow` of `prelude/host_check.h`.
pub fn shadowed_local_bytes(local_bytes: usize) -> usize {
    // Each byte has two uses of a word each. The rest is padding, a header, and a use for each
    // work-item.
    local_bytes.saturating_mul(17).saturating_add(24 + 8 * MAX_GROUP_SIZE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn global(base: usize, size: usize) -> Region {
        Region { base, size, memory: Memory::Global }
    }

    #[test]
    fn the_table_is_sorted_and_joins_what_touches() {
        let checks = Checks { roots: Vec::new(), sites: [].into() };
        let freed = Region { memory: Memory::Freed, ..global(9000, 10) };
        let regions =
            [freed, global(8100, 50), global(8000, 100), global(8010, 4), global(8151, 1)];
        let block = checks.block(regions.into_iter());
        let expected = [Region::NULL, global(8000, 150), global(8151, 1), freed];
        assert_eq!(block[block[0] as usize..], expected.map(|it| it.entry()).concat());
        assert_eq!(block[1], 4);
    }

    #[test]
    fn each_root_gets_the_bounds_of_what_it_points_into() {
        let roots = [Root::Pointer(1, 8), Root::Local(2), Root::Pointer(0, 0), Root::Pointer(1, 0)];
        let checks = Checks { roots: roots.into(), sites: [].into() };
        let both = [70_000usize, 8004].map(usize::to_ne_bytes).concat();
        let given = [Argument::Address(0), Argument::Value(&both), Argument::Local(64)];
        let bounds = checks.bounds(&given, |at| Some(global(8000, 8)).filter(|it| it.has(at)));
        let [global, local, null] =
            [Memory::Global.bounds(8), Memory::Local.bounds(64), Memory::Null.bounds(0)];
        assert_eq!(bounds, [8000, global, 0, local, 0, null, 0, 0]);
    }
}
