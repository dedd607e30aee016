//! Integer types, and the places that hold integers.

use std::fmt;

use super::{Generator, Spread};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Int {
    pub bits: u32,
    pub is_signed: bool,
}

impl Int {
    pub const U32: Self = Self::unsigned(32);
    pub const U64: Self = Self::unsigned(64);

    pub const fn unsigned(bits: u32) -> Self {
        Self { bits, is_signed: false }
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.bits, self.is_signed) {
            (bits @ (8 | 16 | 32 | 64), true) => write!(f, "i{bits}"),
            (bits @ (8 | 16 | 32 | 64), false) => write!(f, "u{bits}"),
            (bits, true) => write!(f, "sbits<{bits}>"),
            (bits, false) => write!(f, "ubits<{bits}>"),
        }
    }
}

/// A variable, a field or the elements of an array.
#[derive(Clone)]
pub struct Place {
    /// It has a `#` for each index.
    pub path: String,
    /// The range of each index.
    pub extents: Vec<u32>,
    pub ty: Int,
    pub spread: Spread,
    pub is_writable: bool,
    /// A plain pointer to it is aligned, and breaks no aliasing rule.
    pub is_addressable: bool,
}

impl Place {
    /// One that each work-item has for itself.
    pub fn own(path: impl Into<String>, ty: Int) -> Self {
        let (path, extents, spread) = (path.into(), Vec::new(), Spread::Item);
        Self { path, extents, ty, spread, is_writable: true, is_addressable: true }
    }

    pub fn read_only(path: impl Into<String>, ty: Int, spread: Spread) -> Self {
        Self { spread, is_writable: false, is_addressable: false, ..Self::own(path, ty) }
    }

    pub fn unaddressable(self) -> Self {
        Self { is_addressable: false, ..self }
    }

    /// The elements of an array of this.
    pub fn times(mut self, extent: u32) -> Self {
        self.path += "[#]";
        self.extents.push(extent);
        self
    }

    /// This field of `record`, whose indices have the ranges `extents`.
    pub fn within(&self, record: &str, extents: &[u32]) -> Self {
        let (path, extents) =
            (format!("{record}.{}", self.path), [extents, &self.extents].concat());
        Self { path, extents, ..self.clone() }
    }

    /// A statement that runs `statement` on each element.
    pub fn for_each(&self, statement: impl FnOnce(&str) -> String) -> String {
        let (mut loops, mut element) = (String::new(), self.path.clone());
        for (extent, index) in self.extents.iter().zip('a'..) {
            loops += &format!("for (u32 {index} = 0; {index} < {extent}; ++{index}) ");
            element = element.replacen('#', &index.to_string(), 1);
        }
        loops + &statement(&element)
    }
}

impl Generator {
    /// One of C's own integer types.
    pub(super) fn standard_type(&mut self) -> Int {
        Int { bits: self.pick(&[8, 16, 32, 32, 64, 64]), is_signed: self.random.bool() }
    }

    pub(super) fn any_type(&mut self) -> Int {
        let standard = self.standard_type();
        match self.has_odd_widths && self.one_in(3) {
            true => Int { bits: self.random.u32(5..64), ..standard },
            false => standard,
        }
    }
}
