//! The types of the table's parameters. Each says what C++ passes, and checks it.

use std::marker::PhantomData;

use urus_maths::{Address, Element, Operation, Precision, Scalar, Side, Triangle, Vector};

pub use crate::exceptions::Cause;
use crate::numbers::Number;
use crate::staging::Staging;
use crate::sycl::Queue;

pub type Result<T = ()> = std::result::Result<T, Cause>;

/// A parameter's name, and its place, in which the queue is 1.
#[derive(Clone, Copy)]
pub struct Name {
    pub text: &'static str,
    pub position: usize,
}

impl Name {
    pub fn invalid<T>(self, fault: impl Into<String>) -> Result<T> {
        Err(Cause::Argument(self, fault.into()))
    }
}

pub trait Parameter: Sized {
    /// What C++ passes.
    type Raw: Copy;
    fn new(raw: Self::Raw, name: Name) -> Result<Self>;
    /// What the real oneMKL gets when it computes on the CPU.
    fn staged(raw: Self::Raw, _: &Staging<'_>) -> Self::Raw {
        raw
    }
}

/// A size, a count, or the stride of a batch.
impl Parameter for usize {
    type Raw = i64;
    fn new(raw: i64, name: Name) -> Result<Self> {
        raw.try_into().or_else(|_| name.invalid(format!("is {raw}, which is negative")))
    }
}

/// The step of a vector.
impl Parameter for isize {
    type Raw = i64;
    fn new(raw: i64, _: Name) -> Result<Self> {
        Ok(raw as isize)
    }
}

/// A matrix's leading dimension.
#[derive(Clone, Copy)]
pub struct Leading(pub usize, pub Name);

impl Parameter for Leading {
    type Raw = i64;
    fn new(raw: i64, name: Name) -> Result<Self> {
        usize::new(raw, name).map(|value| Self(value, name))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Diagonal {
    Stored,
    Unit,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Eigenvectors {
    None,
    All,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SingularVectors {
    None,
    All,
    /// The first `min(m, n)`, over the matrix itself.
    InPlace,
    /// The first `min(m, n)`.
    Some,
}

macro_rules! enums {
    ($($ty:ident { $($variant:ident = $value:literal),* })*) => {$(
        impl Parameter for $ty {
            type Raw = u8;
            fn new(raw: u8, name: Name) -> Result<Self> {
                match raw {
                    $($value => Ok(Self::$variant),)*
                    _ => name.invalid(format!("is {raw}, which this routine does not know")),
                }
            }
        }
    )*};
}

enums! {
    Operation { None = 0, Transpose = 1, Adjoint = 3 }
    Triangle { Upper = 0, Lower = 1 }
    Side { Left = 0, Right = 1 }
    Diagonal { Stored = 0, Unit = 1 }
    Eigenvectors { None = 0, All = 1 }
    SingularVectors { None = 0, All = 1, InPlace = 2, Some = 3 }
}

/// `compute_mode`, whose flags only permit.
impl Parameter for Precision {
    type Raw = u64;
    fn new(raw: u64, _: Name) -> Result<Self> {
        let permitted =
            [(0x10, Self::Tf32), (0x1, Self::Bf16)].into_iter().find(|it| raw & it.0 != 0);
        Ok(permitted.map_or(Self::Full, |(_, precision)| precision))
    }
}

/// An array of `T`, or with `IS_INDIRECT` an array of pointers to such.
#[derive(Clone, Copy)]
pub struct Pointer<T, const IS_INDIRECT: bool>(Address, Name, PhantomData<T>);

/// An array that the routine reads.
pub type In<T> = Pointer<T, false>;
/// An array that it writes.
pub type Out<T> = Pointer<T, false>;
/// An array with a pointer for each matrix of a batch.
pub type Each<P> = Pointer<P, true>;

impl<T, const IS_INDIRECT: bool> Parameter for Pointer<T, IS_INDIRECT> {
    type Raw = Address;
    fn new(raw: Address, name: Name) -> Result<Self> {
        Ok(Self(raw, name, PhantomData))
    }

    fn staged(raw: Address, staging: &Staging<'_>) -> Address {
        staging.copy_of(raw)
    }
}

/// Where matrices are, but not yet their shape.
#[derive(Clone, Copy)]
pub struct Place {
    pub at: Address,
    pub name: Name,
    pub element: Element,
    pub is_indirect: bool,
}

impl<T: Number> From<In<T>> for Place {
    fn from(Pointer(at, name, _): In<T>) -> Self {
        Self { at, name, element: T::ELEMENT, is_indirect: false }
    }
}

impl<T: Number> In<T> {
    pub fn vector(self, length: usize, step: isize) -> Result<Vector> {
        match self.0 {
            0 if length > 0 => self.1.invalid("is null"),
            at => Ok(Vector { at, element: T::ELEMENT, length, step }),
        }
    }
}

impl<T: Number> Each<In<T>> {
    /// The pointers from this one on.
    pub fn starting_at(self, first: usize) -> Place {
        let at = if self.0 == 0 { 0 } else { self.0 + first * size_of::<Address>() };
        Place { at, name: self.1, element: T::ELEMENT, is_indirect: true }
    }
}

/// oneMKL's `value_or_pointer`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Factor<S>(S, *const S);

impl<S: Number> Parameter for Factor<S> {
    type Raw = Self;
    fn new(raw: Self, _: Name) -> Result<Self> {
        Ok(raw)
    }

    fn staged(Self(value, at): Self, staging: &Staging<'_>) -> Self {
        Self(value, staging.copy_of(at.addr()) as _)
    }
}

impl<S: Number> Factor<S> {
    pub fn scalar(self, queue: &Queue) -> Scalar {
        match self {
            Self(value, at) if at.is_null() => Scalar::Value(value.parts()),
            Self(_, at) if queue.is_usm(at.addr()) => Scalar::At(at.addr(), S::ELEMENT),
            // SAFETY: oneMKL reads any other pointer at the call.
            Self(_, at) => Scalar::Value(unsafe { at.read() }.parts()),
        }
    }
}

/// An array on the host, with a value for each group of a batch. It is read at the call.
pub struct List<X>(Address, Name, PhantomData<X>);

impl<X> Parameter for List<X> {
    type Raw = Address;
    fn new(raw: Address, name: Name) -> Result<Self> {
        Ok(Self(raw, name, PhantomData))
    }
}

impl<X> List<X> {
    /// `Raw` is what C++ has for an `X`, and `group` is below the caller's count of groups.
    fn read<Raw: Copy>(&self, group: usize) -> Result<Raw> {
        if self.0 == 0 {
            return self.1.invalid("is null");
        }
        // SAFETY: oneMKL requires its caller to give an element for each group.
        Ok(unsafe { (self.0 as *const Raw).add(group).read() })
    }

    pub fn choice(&self, group: usize) -> Result<X>
    where
        X: Parameter,
    {
        X::new(self.read(group)?, self.1)
    }

    /// A size or a leading dimension.
    pub fn size<P: Parameter<Raw = i64>>(&self, group: usize) -> Result<P>
    where
        X: Copy + Into<i64>,
    {
        P::new(self.read::<X>(group)?.into(), self.1)
    }

    pub fn scalar(&self, group: usize) -> Result<Scalar>
    where
        X: Number,
    {
        Ok(Scalar::Value(self.read::<X>(group)?.parts()))
    }
}
