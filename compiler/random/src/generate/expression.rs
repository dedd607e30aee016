//! Expressions. They have no effects, so the order in which they are evaluated cannot matter.

use super::types::{Int, Place};
use super::{Generator, Spread};
use crate::inputs::{EQUAL, VARIED};

pub const UNARY: [&str; 8] = [
    "negate",
    "invert",
    "magnitude",
    "ones",
    "leading_zeros",
    "trailing_zeros",
    "swap_bytes",
    "reverse_bits",
];

pub const BINARY: [&str; 24] = [
    "add",
    "subtract",
    "multiply",
    "differ",
    "divide",
    "modulo",
    "both",
    "either",
    "shift_left",
    "shift_right",
    "rotate",
    "funnel",
    "least",
    "most",
    "distance",
    "order",
    "high_half",
    "average",
    "small_product",
    "add_saturated",
    "subtract_saturated",
    "add_checked",
    "subtract_checked",
    "multiply_checked",
];

/// The first few of [`BINARY`] lose no information, so they are chosen more often.
const MIXING: usize = 4;

impl Generator {
    /// An integer of any type, on which at least `spread` agrees.
    pub(super) fn expression(&mut self, spread: Spread, depth: u32) -> String {
        if depth == 0 {
            return self.leaf(spread);
        }
        let ty = self.any_type();
        let operand = |this: &mut Self| {
            let depth = this.random.u32(..depth);
            this.expression(spread, depth)
        };
        let first = operand(self);
        match self.random.u32(..12) {
            0 | 1 => format!("{}<{ty}>({first})", self.pick(&UNARY)),
            2 => {
                let condition = self.condition(spread, 0);
                format!("({condition} ? {ty}({first}) : {ty}({}))", operand(self))
            }
            kind => {
                let name = self.pick(if kind < 6 { &BINARY[..MIXING] } else { &BINARY });
                let second = if self.one_in(4) { self.constant() } else { operand(self) };
                format!("{name}<{ty}>({first}, {second})")
            }
        }
    }

    pub(super) fn condition(&mut self, spread: Spread, depth: u32) -> String {
        let (ty, first) = (self.any_type(), self.expression(spread, depth));
        match self.random.u32(..8) {
            0 if depth > 0 => {
                let [first, second] = [0; 2].map(|depth| self.condition(spread, depth));
                format!("({first} {} {second})", self.pick(&["&&", "||", "!="]))
            }
            0..3 => format!("(u32({first}) % {} != 0)", self.random.u32(2..6)),
            3 | 4 => format!("bool(u32({first}) & {})", 1 << self.random.u32(..6)),
            _ => {
                let (relation, second) = (self.pick(&["<", "<=", ">", ">="]), self.leaf(spread));
                format!("({ty}({first}) {relation} {ty}({second}))")
            }
        }
    }

    /// Often one at the edge of some width.
    pub(super) fn constant(&mut self) -> String {
        format!("{:#x}ul", crate::inputs::number(&mut self.random))
    }

    /// A number from the kernel's input, which the optimiser knows nothing about.
    pub(super) fn input(&mut self, spread: Spread) -> String {
        let start = self.random.usize(..VARIED);
        match spread {
            Spread::Item if self.one_in(4) => format!("in[(id + {start}) % {VARIED}]"),
            Spread::Item => format!("in[id + {}]", start % EQUAL),
            Spread::SubGroup => format!("in[(sub_group_id() + {start}) % {VARIED}]"),
            // All agree, though no analysis can tell.
            Spread::Group if self.one_in(3) => format!("in[{VARIED} + id % {EQUAL}]"),
            Spread::Group => format!("in[{start}]"),
        }
    }

    /// One element of `place`.
    pub(super) fn element(&mut self, place: &Place, spread: Spread) -> String {
        place.extents.iter().fold(place.path.clone(), |path, &extent| {
            path.replacen('#', &self.index(extent, spread), 1)
        })
    }

    pub(super) fn index(&mut self, extent: u32, spread: Spread) -> String {
        match self.place(|place| place.extents.is_empty() && place.spread <= spread) {
            Some(place) if self.random.bool() => format!("u32({}) % {extent}", place.path),
            _ => self.random.u32(..extent).to_string(),
        }
    }

    fn leaf(&mut self, spread: Spread) -> String {
        // Kernels without collectives have no sub-groups, but may still have uniform values.
        let narrower = if self.one_in(5) { Spread::Group } else { spread };
        let wants_scalar = self.random.bool();
        let fits =
            |place: &Place| place.spread <= narrower && (place.extents.is_empty() || !wants_scalar);
        match self.place(fits) {
            Some(place) if !self.one_in(8) => self.element(&place, narrower),
            _ => self.input(narrower),
        }
    }

    /// An expression of exactly the type `ty`.
    pub(super) fn value(&mut self, ty: Int, spread: Spread) -> String {
        format!("{ty}({})", self.expression(spread, 1))
    }
}
