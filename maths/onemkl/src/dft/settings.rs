//! What a real DFT descriptor has been told, and how one is made for the CPU.

use std::cell::Cell;

use urus_maths::{Address, Element, Fft, FftKind, FftSide};

use crate::cxx::{Filled, Slot, Vector, returned};
use crate::devices::Release;
use crate::exceptions::Cause;
use crate::linker::Symbol;
use crate::parameters::{Name, Result};
use crate::sycl::{Event, Events, Queue};

/// A `descriptor`, which starts with a handle that stays the same when it is moved.
#[repr(C)]
pub struct Descriptor(Cell<usize>);

impl Descriptor {
    pub fn handle(&self) -> usize {
        self.0.get()
    }
}

/// The members of one of oneMKL's four descriptor classes.
pub struct Class {
    pub element: Element,
    pub is_real: bool,
    pub construct: Symbol,
    pub destruct: Symbol,
    pub commit: Symbol,
    /// For an enum, an integer, a scale and a list.
    pub get: [Symbol; 4],
    pub set: [Symbol; 4],
}

/// oneMKL's `config_param` and `config_value`, which 2026 numbered anew. Pairs are forward and
/// backward.
pub struct Numbers {
    rank: i32,
    lengths: i32,
    count: i32,
    storage: i32,
    placement: i32,
    scales: [i32; 2],
    distances: [i32; 2],
    strides: [i32; 2],
    pub status: i32,
    interleaved: i32,
    in_place: i32,
    pub committed: i32,
}

#[rustfmt::skip]
const NUMBERS: [Numbers; 2] = [
    Numbers {
        rank: 1, lengths: 2, count: 7, storage: 8, placement: 11, scales: [4, 5], distances: [58, 59],
        strides: [31, 32], status: 22, interleaved: 39, in_place: 43, committed: 30,
    },
    Numbers {
        rank: 1, lengths: 2, count: 6, storage: 7, placement: 8, scales: [4, 5], distances: [9, 10],
        strides: [17, 18], status: 12, interleaved: 2, in_place: 4, committed: 0,
    },
];

/// Pairs are of the forward and the backward domain.
#[derive(Clone, PartialEq)]
pub struct Settings {
    lengths: Vec<i64>,
    count: i64,
    is_interleaved: bool,
    placement: i32,
    scales: [f64; 2],
    distances: [i64; 2],
    /// Each starts with the offset.
    strides: [Vec<i64>; 2],
}

/// The one array of a transform in place, or its input and its output.
#[derive(Clone, Copy)]
pub enum Arrays {
    InPlace(Address),
    Apart(Address, Address),
}

impl Class {
    pub fn numbers(&self) -> &'static Numbers {
        &NUMBERS[usize::from(Release::of(self.commit.library()) != Some(Release::Of2025))]
    }

    fn call<T>(symbol: &Symbol, descriptor: &Descriptor, which: i32, value: T) {
        // SAFETY: every use below passes the type that its member takes.
        let member: extern "C-unwind" fn(&Descriptor, i32, T) = unsafe { symbol.function() };
        member(descriptor, which, value);
    }

    pub fn settings(&self, descriptor: &Descriptor) -> Settings {
        fn get<T: Default>(symbol: &Symbol, descriptor: &Descriptor, which: i32) -> T {
            let mut value = T::default();
            Class::call(symbol, descriptor, which, &mut value);
            value
        }
        let (numbers, [choice, integer, scale, list]) = (self.numbers(), &self.get);
        let rank = get::<i64>(integer, descriptor, numbers.rank) as usize;
        let list = |which, length| {
            let mut values = vec![0i64; length];
            Vector::lend(&mut values, |values| Self::call(list, descriptor, which, values));
            values
        };
        Settings {
            lengths: list(numbers.lengths, rank),
            count: get(integer, descriptor, numbers.count),
            is_interleaved: self.is_real
                || numbers.interleaved == get(choice, descriptor, numbers.storage),
            placement: get(choice, descriptor, numbers.placement),
            scales: numbers.scales.map(|which| match self.element {
                Element::C32 => get::<f32>(scale, descriptor, which).into(),
                _ => get(scale, descriptor, which),
            }),
            distances: numbers.distances.map(|which| get(integer, descriptor, which)),
            strides: numbers.strides.map(|which| list(which, rank + 1)),
        }
    }

    /// Runs the real `compute` with a descriptor of its own, so that the caller's stays as it is.
    pub fn compute(
        &self,
        settings: &Settings,
        queue: &Queue,
        compute: &Symbol,
        arrays: Arrays,
    ) -> Event {
        struct Own<'a>(&'a Descriptor, extern "C-unwind" fn(&Descriptor));
        impl Drop for Own<'_> {
            fn drop(&mut self) {
                self.1(self.0);
            }
        }
        type Construct = extern "C-unwind" fn(*mut usize, &mut Vector<i64>);
        type Commit = extern "C-unwind" fn(&Descriptor, &Queue);
        let Settings { mut lengths, strides, .. } = settings.clone();
        // It has two handles and a SYCL buffer.
        let mut room = [0usize; 64];
        let room = room.as_mut_ptr();
        // SAFETY: these are the members' types, and the constructor makes a descriptor in the room.
        let (Own(descriptor, _), commit) = unsafe {
            Vector::lend(&mut lengths, |lengths| {
                self.construct.function::<Construct>()(room, lengths)
            });
            (&Own(&*room.cast(), self.destruct.function()), self.commit.function::<Commit>())
        };

        let (numbers, [choice, integer, scale, list]) = (self.numbers(), &self.set);
        Self::call(choice, descriptor, numbers.placement, settings.placement);
        Self::call(integer, descriptor, numbers.count, settings.count);
        for (side, mut strides) in strides.into_iter().enumerate() {
            Self::call(integer, descriptor, numbers.distances[side], settings.distances[side]);
            Vector::lend(&mut strides, |it| {
                Self::call(list, descriptor, numbers.strides[side], it)
            });
            match (numbers.scales[side], settings.scales[side]) {
                (which, value) if self.element == Element::C32 => {
                    Self::call(scale, descriptor, which, value as f32)
                }
                (which, value) => Self::call(scale, descriptor, which, value),
            }
        }
        commit(descriptor, queue);
        let event = returned(|event| forward(compute, event, descriptor, arrays, &Events::NONE));
        event.wait();
        event
    }
}

/// Calls the real `compute_forward` or `compute_backward` that takes these arrays.
pub fn forward<'a>(
    real: &Symbol,
    event: Slot<'a, Event>,
    descriptor: &Descriptor,
    arrays: Arrays,
    after: &Events,
) -> Filled<'a> {
    type InPlace =
        for<'a> extern "C-unwind" fn(Slot<'a, Event>, &Descriptor, Address, &Events) -> Filled<'a>;
    type Apart = for<'a> extern "C-unwind" fn(
        Slot<'a, Event>,
        &Descriptor,
        Address,
        Address,
        &Events,
    ) -> Filled<'a>;
    // SAFETY: each export passes its own symbol with the arrays that it took.
    unsafe {
        match arrays {
            Arrays::InPlace(at) => real.function::<InPlace>()(event, descriptor, at, after),
            Arrays::Apart(from, to) => real.function::<Apart>()(event, descriptor, from, to, after),
        }
    }
}

const DESCRIPTOR: Name = Name { text: "the descriptor", position: 1 };

impl Settings {
    pub fn check(&self) -> Result {
        let lacks_strides = |strides: &Vec<i64>| {
            strides[1..]
                .iter()
                .zip(&self.lengths)
                .any(|(&stride, &length)| stride == 0 && length > 1)
        };
        if self.lengths.len() > 3 || !self.is_interleaved {
            let cases = "more than three dimensions, or real and imaginary parts in two arrays";
            Err(Cause::Unimplemented(format!("Urus does not run transforms with {cases}")))
        } else if self.count < 1 || self.lengths.iter().any(|&length| length < 1) {
            DESCRIPTOR.invalid("has a length or a number of transforms below 1")
        } else if self.count > 1 && self.distances.contains(&0) {
            DESCRIPTOR.invalid("has several transforms, but no FWD_DISTANCE or no BWD_DISTANCE")
        } else if self.strides.iter().any(lacks_strides) {
            DESCRIPTOR.invalid("has a 0 in its FWD_STRIDES or BWD_STRIDES")
        } else {
            Ok(())
        }
    }

    /// The transform that starts from the domain `from`.
    pub fn transform(&self, class: &Class, from: usize, arrays: Arrays) -> Result<Fft> {
        let starts = match (arrays, self.placement == class.numbers().in_place) {
            (Arrays::InPlace(at), true) => [at; 2],
            (Arrays::Apart(input, output), false) => [input, output],
            _ => return DESCRIPTOR.invalid("has a PLACEMENT that does not suit this many arrays"),
        };
        if starts.contains(&0) {
            return Name { text: "an array", position: 2 }.invalid("is null");
        }
        let lacking = 3 - self.lengths.len();
        let padded = |values: &[i64], with| {
            std::array::from_fn(|axis| axis.checked_sub(lacking).map_or(with, |it| values[it]))
        };
        let [input, output] = [(starts[0], from), (starts[1], 1 - from)].map(|(start, domain)| {
            let element =
                if class.is_real && domain == 0 { class.element.real() } else { class.element };
            let strides = &self.strides[domain];
            FftSide {
                at: start.wrapping_add((strides[0] as usize).wrapping_mul(element.size())),
                steps: padded(&strides[1..], 0).map(|it| it as isize),
                distance: self.distances[domain] as isize,
            }
        });
        use FftKind::*;
        let kind =
            [[Forward, Backward], [RealForward, RealBackward]][usize::from(class.is_real)][from];
        let (lengths, count) =
            (padded(&self.lengths, 1).map(|it| it as usize), self.count as usize);
        Ok(Fft {
            kind,
            element: class.element,
            lengths,
            count,
            input,
            output,
            scale: self.scales[from],
        })
    }
}
