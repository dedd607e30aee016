//! Where one virtual mapping may end and the next begin.
//!
//! To the user, neighbouring mappings are one array. HIP checks a copy or a fill against the
//! mapping that it starts in, so one that crosses a seam is made in pieces.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::RwLock;
use ur_core::{Address, Result};

/// The first address of every mapping.
static SEAMS: RwLock<BTreeSet<Address>> = RwLock::new(BTreeSet::new());
/// Spares the lock for the many programs that never map anything.
static HAS_MAPPED: AtomicBool = AtomicBool::new(false);

pub fn add(at: Address) {
    SEAMS.write().insert(at);
    HAS_MAPPED.store(true, Ordering::Release);
}

pub fn remove(at: Address) {
    SEAMS.write().remove(&at);
}

/// How many of `size` bytes from `at` come before the next seam.
#[inline]
pub fn room(at: Address, size: usize) -> usize {
    if !HAS_MAPPED.load(Ordering::Acquire) {
        return size;
    }
    SEAMS.read().range(at + 1..).next().map_or(size, |seam| size.min(seam - at))
}

/// Calls `piece` with the offset and size of each stretch in which none of the ranges has a seam.
#[inline]
pub fn in_pieces(
    starts: &[Address],
    size: usize,
    mut piece: impl FnMut(usize, usize) -> Result,
) -> Result {
    let mut done = 0;
    while done < size {
        let length = starts.iter().fold(size - done, |length, start| room(start + done, length));
        piece(done, length)?;
        done += length;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_cut_at_the_seams_of_both_sides() {
        [1000, 1100, 2000, 2100].into_iter().for_each(add);
        let mut pieces = Vec::new();
        let note = |offset, size| {
            pieces.push((offset, size));
            Ok(())
        };
        in_pieces(&[1000, 2070], 150, note).unwrap();
        assert_eq!(pieces, [(0, 30), (30, 70), (100, 50)]);
    }
}
