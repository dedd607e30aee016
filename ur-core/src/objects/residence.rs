//! Which device has each part of a buffer, and what must end before that part may move.
//!
//! Only the bytes that a command names move to its device. So devices can work on different parts
//! at once, and commands that name the same part on different devices take turns.

use std::ops::Range;

use rangemap::RangeMap;

/// With more unfinished uses than this, those of one stream become one.
const MAX_USES: usize = 64;

/// The end of some work.
pub(super) trait End: Clone {
    fn is_known_reached(&self) -> bool;
    /// Whether reaching it means that `other` has been reached too.
    fn follows(&self, other: &Self) -> bool;
}

pub(super) struct Residence<E> {
    /// The device that has the current bytes. No device has those that nothing has named.
    homes: RangeMap<usize, usize>,
    uses: Vec<Use<E>>,
}

struct Use<E> {
    bytes: Range<usize>,
    is_move: bool,
    end: E,
}

impl<E: End> Residence<E> {
    pub fn new() -> Self {
        Self { homes: RangeMap::new(), uses: Vec::new() }
    }

    /// The parts of a range that other devices have, each with its device.
    pub fn away_from(&self, device: usize, bytes: &Range<usize>) -> Vec<(Range<usize>, usize)> {
        let away = self.homes.overlapping(bytes).filter(|&(_, &home)| home != device);
        away.map(|(part, &home)| (overlap(part, bytes), home)).collect()
    }

    /// What must end before these bytes may move.
    pub fn users(&self, bytes: &Range<usize>) -> impl Iterator<Item = &E> {
        self.uses_of(bytes).map(|it| &it.end)
    }

    /// What must end before they may be used where they are.
    pub fn arrivals(&self, bytes: &Range<usize>) -> impl Iterator<Item = &E> {
        self.uses_of(bytes).filter(|it| it.is_move).map(|it| &it.end)
    }

    fn uses_of(&self, bytes: &Range<usize>) -> impl Iterator<Item = &Use<E>> {
        self.uses.iter().filter(|it| !overlap(&it.bytes, bytes).is_empty())
    }

    pub fn settle(&mut self, bytes: Range<usize>, device: usize) {
        self.homes.insert(bytes, device);
    }

    pub fn note_move(&mut self, bytes: Range<usize>, to: usize, end: E) {
        self.settle(bytes.clone(), to);
        self.note(Use { bytes, is_move: true, end });
    }

    pub fn note_use(&mut self, bytes: Range<usize>, end: E) {
        self.note(Use { bytes, is_move: false, end });
    }

    fn note(&mut self, mut new: Use<E>) {
        let is_crowded = self.uses.len() >= MAX_USES;
        self.uses.retain(|old| {
            let is_implied = old.is_move == new.is_move && new.end.follows(&old.end);
            let both = old.bytes.start.min(new.bytes.start)..old.bytes.end.max(new.bytes.end);
            let is_absorbed = is_implied && (is_crowded || both == new.bytes);
            if is_absorbed && !old.end.is_known_reached() {
                new.bytes = both;
            }
            !is_absorbed && !old.end.is_known_reached()
        });
        self.uses.push(new);
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A stream and a position in it. Position 0 has been reached.
    impl End for (char, usize) {
        fn is_known_reached(&self) -> bool {
            self.1 == 0
        }

        fn follows(&self, other: &Self) -> bool {
            self.0 == other.0 && self.1 >= other.1
        }
    }

    #[test]
    fn only_the_named_bytes_that_another_device_has_move() {
        let mut residence = Residence::new();
        residence.settle(0..100, 0);
        residence.note_move(40..60, 1, ('m', 1));
        assert_eq!(residence.away_from(1, &(30..200)), [(30..40, 0), (60..100, 0)]);
        assert_eq!(residence.away_from(0, &(50..70)), [(50..60, 1)]);
    }

    #[test]
    fn a_move_waits_for_the_users_of_its_bytes_and_a_user_only_for_their_move() {
        let mut residence = Residence::new();
        residence.note_use(0..100, ('a', 0));
        residence.note_move(0..100, 0, ('m', 1));
        residence.note_use(0..50, ('a', 1));
        residence.note_use(50..100, ('b', 1));
        assert!(residence.users(&(50..60)).eq(&[('m', 1), ('b', 1)]));
        assert!(residence.arrivals(&(50..60)).eq(&[('m', 1)]));
    }

    #[test]
    fn many_uses_are_merged_and_none_is_forgotten() {
        let mut residence = Residence::new();
        (1..=1000).for_each(|at| residence.note_use(at..at + 1, ('a', at)));
        assert!(residence.uses.len() <= MAX_USES);
        for at in 1..=1000 {
            assert!(residence.users(&(at..at + 1)).any(|end| end.follows(&('a', at))));
        }
    }
}
