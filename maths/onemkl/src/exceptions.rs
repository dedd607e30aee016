//! oneMKL's exceptions, laid out as its headers do and thrown with its own type information.

use urus_onemkl_macros::symbol;

use crate::cxx::{Text, Vector};
use crate::linker::{Symbol, foreign};
use crate::parameters::Name;

/// The domain and the routine, as messages name them.
pub type Title<'a> = [&'a str; 2];

pub enum Cause {
    Argument(Name, String),
    Unimplemented(String),
    /// LAPACK's positive `info`.
    Computation(i32),
    /// Each matrix that failed, with its `info`.
    Batch(Vec<(usize, i32)>),
    Other(String),
}

/// The most derived class of an exception.
struct Class {
    vtable: Symbol,
    type_info: Symbol,
}

macro_rules! classes {
    ($($constant:ident = $name:literal;)*) => {
        $(static $constant: Class = Class {
            vtable: Symbol::new(symbol!("vtable for ", $name)),
            type_info: Symbol::new(symbol!("typeinfo for ", $name)),
        };)*
    };
}

classes! {
    EXCEPTION = "mkl::exception";
    INVALID_ARGUMENT = "mkl::invalid_argument";
    UNIMPLEMENTED = "mkl::unimplemented";
    LAPACK_INVALID_ARGUMENT = "mkl::lapack::invalid_argument";
    LAPACK_COMPUTATION_ERROR = "mkl::lapack::computation_error";
    LAPACK_BATCH_ERROR = "mkl::lapack::batch_error";
}

/// The members of `lapack::batch_error`. Every other class has only the first of them.
#[repr(C)]
struct Exception {
    /// The first is the destructor.
    methods: *const usize,
    message: Text,
    info: i64,
    detail: i64,
    itself: *const Exception,
    ids: Vector<i64>,
    exceptions: Vector<usize>,
}

/// An exception that is ready to be thrown, with its type and its destructor.
struct Thrown(*mut Exception, usize, usize);

pub fn throw(title: Title<'_>, cause: Cause) -> ! {
    let Thrown(object, type_info, destructor) = make(title, cause);
    foreign!("__cxa_throw" => fn(*mut Exception, usize, usize) -> !)(object, type_info, destructor)
}

fn make(title @ [domain, routine]: Title<'_>, cause: Cause) -> Thrown {
    let (mut ids, mut exceptions) = (Vector::NONE, Vector::NONE);
    let (class, info, text) = match cause {
        Cause::Argument(Name { text: name, position }, fault) => {
            let class =
                if domain == "lapack" { &LAPACK_INVALID_ARGUMENT } else { &INVALID_ARGUMENT };
            (class, -(position as i64), format!("invalid argument: {name} {fault}"))
        }
        Cause::Unimplemented(text) => {
            (&UNIMPLEMENTED, 0, format!("unimplemented functionality: {text}"))
        }
        Cause::Computation(info) => {
            (&LAPACK_COMPUTATION_ERROR, info.into(), format!("computation error: info = {info}"))
        }
        Cause::Batch(failed) => {
            ids = Vector::give(&Vec::from_iter(failed.iter().map(|&(index, _)| index as i64)));
            let each =
                failed.iter().map(|&(_, info)| pointer(make(title, Cause::Computation(info))));
            exceptions = Vector::give(&Vec::from_iter(each));
            let text = format!("batch error: {} of the matrices failed", failed.len());
            (&LAPACK_BATCH_ERROR, failed.len() as i64, text)
        }
        Cause::Other(text) => (&EXCEPTION, 0, text),
    };
    let message = Text::give(&format!("oneapi::mkl::{domain}::{routine}: {text}"));
    let allocate = foreign!("__cxa_allocate_exception" => fn(usize) -> *mut Exception);
    let itself = allocate(size_of::<Exception>());
    // An object points past its vtable's offset and type.
    let methods = (class.vtable.address() as *const usize).wrapping_add(2);
    // SAFETY: the memory is new and of this size, and each class has a virtual destructor.
    unsafe {
        itself.write(Exception { methods, message, info, detail: 0, itself, ids, exceptions });
        Thrown(itself, class.type_info.address(), *methods)
    }
}

/// A `std::exception_ptr` that owns an exception.
fn pointer(Thrown(object, type_info, destructor): Thrown) -> usize {
    let prepare =
        foreign!("__cxa_init_primary_exception" => fn(*mut Exception, usize, usize) -> usize);
    let construct = foreign!(
        symbol!("std::__exception_ptr::exception_ptr::exception_ptr(void*)") => fn(&mut usize, *mut Exception)
    );
    let mut pointer = 0;
    prepare(object, type_info, destructor);
    construct(&mut pointer, object);
    pointer
}
