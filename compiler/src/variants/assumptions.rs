//! What a variant takes for granted, how that is learnt from launches, and how it is checked.

use std::fmt::{self, Display, Formatter};

use crate::Grid;
use crate::ir::Access;
use crate::kernel::{Field, IRREGULAR, LARGE, word_at};
use crate::scalar::Scalar;

/// An integer up to this is the same with or without a sign, and in 32 bits or 64.
const SMALL: u64 = i32::MAX as u64;

/// Something that is true of some of a kernel's launches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumptions {
    /// No group has more work-items than this.
    pub(crate) most_items: u32,
    group_size: Option<[u32; 3]>,
    /// There is no offset, the grid is not folded, and ids fit 31 bits.
    pub(crate) is_small: bool,
    /// The launch is small, and every thread stands for a work-item.
    pub(crate) is_regular: bool,
    /// The pointers that are [apart](crate::Kernel::pointers_apart) from all that is written.
    pub(crate) apart: u64,
    facts: Vec<Fact>,
}

/// A launch, as its kernel has [packed](crate::Kernel::pack) it.
#[derive(Clone, Copy)]
pub struct Packed<'a> {
    /// Its groups.
    pub grid: &'a Grid,
    /// Its parameter block.
    pub block: &'a [u8],
    /// Gives [`Kernel::pointers_apart`](crate::Kernel::pointers_apart), if that matters.
    pub apart: &'a dyn Fn() -> u64,
}

/// The word at `offset` in the parameter block has these `bits`, where `mask` has ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Fact {
    offset: usize,
    mask: u64,
    bits: u64,
}

/// What a compiler can use of a [`Fact`].
#[derive(Clone, Copy)]
pub(crate) enum Known {
    Value(u64),
    /// It has no other bits than these.
    AtMost(u64),
    Aligned(u64),
}

/// The last word of a parameter block, which has the bits [`IRREGULAR`] and [`LARGE`].
#[inline]
fn flags(block: &[u8]) -> u64 {
    block.last_chunk().map_or(u64::MAX, |word| u64::from_ne_bytes(*word))
}

#[inline]
fn items(grid: &Grid) -> u32 {
    grid.group_size.into_iter().fold(1, u32::saturating_mul)
}

impl Fact {
    /// What it says of a `scalar`, and the bits that this rests on.
    fn known(self, scalar: Scalar) -> Option<(Known, u64)> {
        let are_zero = |mask: u64| self.mask & mask == mask && self.bits & mask == 0;
        let (all, high, low) = (scalar.ones(), scalar.ones() & !SMALL, Access::WIDEST - 1);
        // A larger number may be an address, which the next run would not share.
        let is_modest = scalar.signed(self.bits & all).unsigned_abs() >> 32 == 0;
        match scalar {
            Scalar::Pointer => are_zero(low).then_some((Known::Aligned(Access::WIDEST), low)),
            _ if self.mask & all == all && is_modest => Some((Known::Value(self.bits & all), all)),
            _ => (high != 0 && are_zero(high)).then_some((Known::AtMost(SMALL), high)),
        }
    }
}

impl Assumptions {
    /// They hold of every launch.
    pub const NONE: Self = Self::groups_of_at_most(u32::MAX);

    /// Only that a group has no more than so many work-items.
    pub const fn groups_of_at_most(most_items: u32) -> Self {
        Self {
            most_items,
            group_size: None,
            is_small: false,
            is_regular: false,
            apart: 0,
            facts: Vec::new(),
        }
    }

    /// Whether they are true of a launch.
    #[inline]
    pub fn hold(&self, Packed { grid, block, apart }: Packed<'_>) -> bool {
        let is_true =
            |it: &Fact| word_at(block, it.offset).is_some_and(|word| word & it.mask == it.bits);
        let (small, regular) = (LARGE * self.is_small as u64, IRREGULAR * self.is_regular as u64);
        self.group_size.map_or(items(grid) <= self.most_items, |size| size == grid.group_size)
            && flags(block) & (small | regular) == 0
            && self.facts.iter().all(is_true)
            && (self.apart == 0 || self.apart & !apart() == 0)
    }

    pub(crate) fn group_size(&self) -> Option<[u32; 3]> {
        self.group_size
    }

    pub(crate) fn known(&self, field: Field) -> Option<Known> {
        let mut facts = self.facts.iter().filter(|fact| fact.offset == field.offset);
        facts.find_map(|fact| Some(fact.known(field.scalar)?.0))
    }

    /// All that is true of one launch.
    pub(super) fn of_launch(
        fields: &[Field],
        launch @ Packed { grid, block, .. }: Packed<'_>,
    ) -> Self {
        let fact = |&Field { offset, scalar }: &Field| {
            let bits = word_at(block, offset).expect("the launch comes after every field");
            Fact { offset, mask: scalar.ones(), bits: bits & scalar.ones() }
        };
        let mut all = Self {
            most_items: 0,
            group_size: Some(grid.group_size),
            is_small: true,
            is_regular: true,
            apart: u64::MAX,
            facts: fields.iter().map(fact).collect(),
        };
        all.admit(launch);
        all
    }

    /// Gives up what is not true of another launch.
    pub(super) fn admit(&mut self, Packed { grid, block, apart }: Packed<'_>) {
        self.apart &= apart();
        self.most_items = self.most_items.max(items(grid));
        self.group_size.take_if(|size| *size != grid.group_size);
        self.is_small &= flags(block) & LARGE == 0;
        self.is_regular &= self.is_small && flags(block) & IRREGULAR == 0;
        for fact in &mut self.facts {
            fact.mask &= word_at(block, fact.offset).map_or(0, |word| !(word ^ fact.bits));
            fact.bits &= fact.mask;
        }
    }

    /// Only what a compiler can use, so that no launch is turned away for less. `fields` are those
    /// that they were [made of](Self::of_launch).
    pub(super) fn useful(&self, fields: &[Field], may_know_sizes: bool) -> Self {
        let useful = |(fact, field): (&Fact, &Field)| {
            let (_, mask) = fact.known(field.scalar)?;
            Some(Fact { mask, bits: fact.bits & mask, ..*fact })
        };
        Self {
            group_size: self.group_size.filter(|_| may_know_sizes),
            facts: self.facts.iter().zip(fields).filter_map(useful).collect(),
            ..*self
        }
    }

    /// Reads what [`Display`] wrote.
    pub fn parse(line: &str) -> Option<Self> {
        let numbers = line.split_whitespace().map(|word| u64::from_str_radix(word, 16).ok());
        let numbers = numbers.collect::<Option<Vec<_>>>()?;
        let (&[most_items, x, y, z, small, regular, apart], facts) = numbers.split_first_chunk()?;
        let (facts, []) = facts.as_chunks() else { return None };
        let fact = |&[offset, mask, bits]: &[u64; 3]| Fact { offset: offset as usize, mask, bits };
        Some(Self {
            most_items: most_items as u32,
            group_size: (x != 0).then_some([x, y, z].map(|size| size as u32)),
            is_small: small != 0,
            is_regular: regular != 0,
            apart,
            facts: facts.iter().map(fact).collect(),
        })
    }
}

/// One line of hexadecimal numbers.
impl Display for Assumptions {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let ([x, y, z], most) = (self.group_size.unwrap_or_default(), self.most_items);
        let [small, regular] = [self.is_small, self.is_regular].map(u8::from);
        write!(f, "{most:x}  {x:x} {y:x} {z:x}  {small} {regular}  {:x}", self.apart)?;
        self.facts
            .iter()
            .try_for_each(|it| write!(f, "  {:x} {:x} {:x}", it.offset, it.mask, it.bits))
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    const FIELDS: [Field; 3] = [
        Field { offset: 0, scalar: Scalar::Pointer },
        Field { offset: 8, scalar: Scalar::U64 },
        Field { offset: 16, scalar: Scalar::U32 },
    ];

    /// A regular launch with these words as its arguments.
    fn launch(group: u32, words: &[u64]) -> (Grid, Vec<u8>) {
        let block = words.iter().chain(&[0; 10]).flat_map(|word| word.to_ne_bytes()).collect();
        (Grid { groups: [1; 3], group_size: [group, 1, 1], local_bytes: 0 }, block)
    }

    fn packed((grid, block): &(Grid, Vec<u8>)) -> Packed<'_> {
        Packed { grid, block, apart: &|| 0b11 }
    }

    /// What is learnt from launches, each with its group size and its arguments.
    pub(crate) fn learn(fields: &[Field], launches: &[(u32, [u64; 3])]) -> Assumptions {
        let launches = Vec::from_iter(launches.iter().map(|(group, words)| launch(*group, words)));
        let mut seen = Assumptions::of_launch(fields, packed(&launches[0]));
        launches.iter().for_each(|launch| seen.admit(packed(launch)));
        seen.useful(fields, true)
    }

    fn holds(assumptions: &Assumptions, group: u32, words: [u64; 3]) -> bool {
        assumptions.hold(packed(&launch(group, &words)))
    }

    #[test]
    fn a_launch_is_turned_away_for_what_the_compiler_was_told_and_for_nothing_else() {
        let learnt = learn(&FIELDS, &[(64, [0x1000, 5, 7]), (64, [0x3000, 7, 7])]);
        assert!(holds(&learnt, 64, [0x7_0000_0010, SMALL, 0xbeef << 32 | 7]));
        for (group, words) in
            [(32, [0, 0, 7]), (64, [8, 0, 7]), (64, [0, SMALL + 1, 7]), (64, [0, 0, 6])]
        {
            assert!(!holds(&learnt, group, words), "{group} {words:?}");
        }
        for flag in [IRREGULAR & 1, LARGE & 1 << 56] {
            let (grid, mut block) = launch(64, &[0, 0, 7]);
            *block.last_chunk_mut().unwrap() = flag.to_ne_bytes();
            assert!(!learnt.hold(packed(&(grid, block))));
        }
        assert!(!learnt.hold(Packed { apart: &|| 0b110, ..packed(&launch(64, &[0, 0, 7])) }));
    }

    #[test]
    fn groups_that_differ_leave_a_bound_and_an_address_is_no_constant() {
        let address = 0x7f12_3456_7000;
        let learnt = learn(&FIELDS, &[(64, [1, address, 1]), (128, [1, address, 1 << 31])]);
        assert!(holds(&learnt, 96, [3, u64::MAX, 9]) && !holds(&learnt, 129, [1, address, 1]));
    }

    #[test]
    fn they_come_back_from_their_text_and_damaged_text_is_refused() {
        let learnt = learn(&FIELDS, &[(64, [0x1000, u64::MAX, 7])]);
        for it in [learnt.clone(), Assumptions::NONE] {
            assert_eq!(Assumptions::parse(&it.to_string()), Some(it));
        }
        for damaged in [String::new(), format!("{learnt} 1"), format!("{learnt} 1 2 x")] {
            assert_eq!(Assumptions::parse(&damaged), None);
        }
    }
}
