//! The types of number in oneMKL's signatures.

use urus_maths::Element;

/// A type that arrays and scalars have.
pub trait Number: Copy {
    const ELEMENT: Element;
    /// Its real and imaginary parts.
    fn parts(self) -> [f64; 2];
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Complex<T>(T, T);

pub type C32 = Complex<f32>;
pub type C64 = Complex<f64>;
pub use half::{bf16 as Bfloat16, f16 as Half};

macro_rules! numbers {
    ($($ty:ty => $element:ident, |$it:pat_param| $parts:expr;)*) => {$(
        impl Number for $ty {
            const ELEMENT: Element = Element::$element;
            fn parts(self) -> [f64; 2] {
                let $it = self;
                $parts
            }
        }
    )*};
}

numbers! {
    f32 => F32, |it| [it.into(), 0.0];
    f64 => F64, |it| [it, 0.0];
    C32 => C32, |Complex(real, imaginary)| [real.into(), imaginary.into()];
    C64 => C64, |Complex(real, imaginary)| [real, imaginary];
    Half => F16, |it| [it.into(), 0.0];
    Bfloat16 => Bf16, |it| [it.into(), 0.0];
    i8 => I8, |it| [it.into(), 0.0];
    i32 => I32, |it| [it.into(), 0.0];
    i64 => I64, |it| [it as f64, 0.0];
}
