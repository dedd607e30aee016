//! Whether a C compiler may be told that the trips of a loop over work-items are independent.
//!
//! gcc then also ignores the order within a trip: to join neighbouring accesses into one vector, it
//! moves a load up to an earlier one, and a store down to a later one, past whatever lies between.

use crate::ir::{Blocks, Effect, Op, Space};

/// Whether such a move could pass an access to the same memory, with one of the two a store.
pub(super) fn may_go_wrong(blocks: &Blocks) -> bool {
    [Space::Global, Space::Local, Space::Private].into_iter().any(|space| {
        let may_reach = |other| other == space || other == Space::Generic;
        let instructions = blocks.iter().flat_map(|block| &block.instructions);
        let accesses = instructions.flat_map(|it| match it.op {
            Op::Load(access) if may_reach(access.space) => &[Kind::Load][..],
            Op::Store(access) if may_reach(access.space) => &[Kind::Store],
            Op::Load(_) | Op::Store(_) => &[],
            other if other.effect() == Effect::Writes => &[Kind::Load, Kind::Store],
            _ => &[],
        });
        has_access_in_the_way(&Vec::from_iter(accesses.copied()))
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Load,
    Store,
}

fn has_access_in_the_way(accesses: &[Kind]) -> bool {
    let between_two = |kind| {
        let ends = accesses
            .iter()
            .position(|it| *it == kind)
            .zip(accesses.iter().rposition(|it| *it == kind));
        ends.and_then(|(first, last)| accesses.get(first + 1..last)).unwrap_or_default()
    };
    between_two(Kind::Load).contains(&Kind::Store) || !between_two(Kind::Store).is_empty()
}

#[cfg(test)]
mod tests {
    use super::Kind::{Load as L, Store as S};
    use super::has_access_in_the_way;

    #[test]
    fn only_an_access_between_two_of_a_kind_can_be_passed() {
        for safe in [&[][..], &[L, L, L, S], &[L, L, S, S], &[S, L, L]] {
            assert!(!has_access_in_the_way(safe));
        }
        for risky in [[L, S, L], [S, L, S], [S, S, S]] {
            assert!(has_access_in_the_way(&risky));
        }
    }
}
