//! The symbols of the four descriptor classes, and of their transforms on USM.

use urus_maths::{Address, Element};
use urus_onemkl_macros::symbol;

use super::settings::{Arrays, Class, Descriptor};
use super::{Compute, commit, forget, status};
use crate::linker::interpose;
use crate::table::*;

/// Exports a class, whose name is in pieces, with transforms for each list of array types.
macro_rules! class {
    ($class:tt, $element:ident, $real:literal, is_real: $is_real:literal, $($name:literal $arrays:tt)*) => {
        const _: () = {
            class!(@members $class, $element, $real, $is_real);
            $(class!(@compute $class $name $arrays);)*
        };
    };
    (@members [$($class:literal)*], $element:ident, $real:literal, $is_real:literal) => {
        static CLASS: Class = Class {
            element: Element::$element,
            is_real: $is_real,
            construct: Symbol::new(symbol!($($class,)* "::descriptor(std::vector<long>)")),
            destruct: Symbol::new(symbol!($($class,)* "::~descriptor()")),
            commit: Symbol::new(symbol!($($class,)* "::commit(sycl::queue&)")),
            get: [
                Symbol::new(symbol!($($class,)* "::get_value(mkl::dft::config_param, mkl::dft::config_value*) const")),
                Symbol::new(symbol!($($class,)* "::get_value(mkl::dft::config_param, long*) const")),
                Symbol::new(symbol!($($class,)* "::get_value(mkl::dft::config_param, ", $real, "*) const")),
                Symbol::new(symbol!($($class,)* "::get_value(mkl::dft::config_param, std::vector<long>*) const")),
            ],
            set: [
                Symbol::new(symbol!($($class,)* "::set_value(mkl::dft::config_param, mkl::dft::config_value)")),
                Symbol::new(symbol!($($class,)* "::set_value(mkl::dft::config_param, long)")),
                Symbol::new(symbol!($($class,)* "::set_value(mkl::dft::config_param, ", $real, ")")),
                Symbol::new(symbol!($($class,)* "::set_value(mkl::dft::config_param, std::vector<long> const&)")),
            ],
        };

        interpose!([$($class,)* "::commit(sycl::queue&)"] |real, this: &Descriptor, queue: &Queue| {
            if !commit(&CLASS, this, queue) {
                real(this, queue);
            }
        });
        interpose!([$($class,)* "::get_value(mkl::dft::config_param, mkl::dft::config_value*) const"]
            |real, this: &Descriptor, which: i32, value: Option<&mut i32>| {
                match (status(&CLASS, this, which), value) {
                    (Some(status), Some(value)) => *value = status,
                    (_, value) => real(this, which, value),
                }
            }
        );
        interpose!([$($class,)* "::~descriptor()"] |real, this: &Descriptor| {
            forget(this);
            real(this);
        });
        interpose!([$($class,)* "::operator=(", $($class,)* "&&)"]
            |real, this: &Descriptor, from: &Descriptor| -> Address {
                if this.handle() != from.handle() {
                    forget(this);
                }
                real(this, from)
            }
        );
    };
    (@compute [$($class:literal)*] $name:literal [$both:literal]) => {
        class!(@transform $name InPlace(both) ["sycl::event mkl::dft::", $name, "<", $($class,)* ",", $both, ">($0&, $1*,"]);
    };
    (@compute [$($class:literal)*] $name:literal [$from:literal $to:literal]) => {
        class!(@transform $name Apart(from, to)
            ["sycl::event mkl::dft::", $name, "<", $($class,)* ",", $from, ",", $to, ">($0&, $1*, $2*,"]);
    };
    (@transform $name:literal $arrays:ident($($array:ident),*) [$($piece:literal),*]) => {
        const _: () = {
            #[unsafe(export_name = symbol!($($piece,)* "std::vector<sycl::event> const&)"))]
            extern "C-unwind" fn export<'a>(
                event: Slot<'a, Event>, descriptor: &Descriptor, $($array: Address,)* after: &Events,
            ) -> Filled<'a> {
                static COMPUTE: Compute = Compute {
                    class: &CLASS,
                    name: $name,
                    real: Symbol::new(symbol!($($piece,)* "std::vector<sycl::event> const&)")),
                };
                COMPUTE.run(event, descriptor, Arrays::$arrays($($array),*), after)
            }
        };
    };
}

/// Exports the complex and the real class of a precision. A transform ignores its arrays' types.
macro_rules! precision {
    ($number:literal, $element:ident, $real:literal, $complex:literal) => {
        precision!(@domain $number "32>", $element, $real, $complex, false,);
        precision!(@domain $number "33>", $element, $real, $complex, true,
            "compute_forward" [$real $complex] "compute_backward" [$complex $real]);
    };
    (@domain $number:literal $domain:literal, $element:ident, $real:literal, $complex:literal, $is_real:literal, $($more:tt)*) => {
        class!(
            ["mkl::dft::descriptor<(mkl::dft::precision)" $number ", (mkl::dft::domain)" $domain],
            $element, $real, is_real: $is_real,
            "compute_forward" [$real] "compute_forward" [$real $real]
            "compute_forward" [$complex] "compute_forward" [$complex $complex]
            "compute_backward" [$real] "compute_backward" [$real $real]
            "compute_backward" [$complex] "compute_backward" [$complex $complex]
            $($more)*
        );
    };
}

precision!("35", C32, "float", "std::complex<float>");
precision!("36", C64, "double", "std::complex<double>");
