//! The list of entry points as data, for code that treats all calls alike.

use std::any::TypeId;

use crate::role::{Content, Ownership, Role};
use crate::ur_function_t;

/// An entry point.
#[derive(Debug)]
pub struct Signature {
    pub id: ur_function_t,
    pub name: &'static str,
    pub parameters: &'static [Parameter],
}

#[derive(Debug)]
pub struct Parameter {
    /// The spec's name.
    pub name: &'static str,
    pub ty: TypeId,
    /// For messages.
    pub type_name: &'static str,
    pub role: Role,
}

impl Signature {
    /// Whether the call gives something up at once, which it does even if it fails.
    pub fn gives_back(&self) -> bool {
        self.has(|role| matches!(role.ownership, Ownership::Release | Ownership::Detach))
            && !self.has(|role| role.content == Content::Event)
    }

    /// Whether a failed call may still leave the caller an object.
    pub fn makes_on_failure(&self) -> bool {
        self.has(|role| role.is_set_on_failure)
    }

    fn has(&self, is_it: fn(&Role) -> bool) -> bool {
        self.parameters.iter().any(|parameter| is_it(&parameter.role))
    }
}

/// Declares the [`Signature`] of one entry of a list, as a constant with the function's name.
#[macro_export]
macro_rules! signature {
    ($id:expr, $name:ident(
        $($arg:ident: $ty:ty $([$($word:ident $(($($value:expr),*))?),*])?),* $(,)?
    )) => {
        #[allow(non_upper_case_globals, dead_code)]
        pub const $name: &$crate::signature::Signature = {
            // A role names its siblings by these, so a wrong name does not compile.
            $(const $arg: $crate::role::Sibling = stringify!($arg);)*
            &$crate::signature::Signature {
                id: $id,
                name: stringify!($name),
                parameters: &[$($crate::signature::Parameter {
                    name: $arg,
                    ty: ::std::any::TypeId::of::<$ty>(),
                    type_name: stringify!($ty),
                    role: $crate::role::Role::INPUT $($(.$word($($($value),*)?))*)?,
                }),*],
            }
        };
    };
}

/// Each entry point's [`Signature`], under its name.
pub mod signatures {
    use std::ffi::{c_char, c_void};

    use super::Signature;
    use crate::*;

    macro_rules! signatures {
        (
            loader { $(#[id = $lid:ident] fn $lname:ident $lparameters:tt;)* }
            $(table $table:ident: $table_ty:ident from $getter:ident {
                $(#[id = $id:ident] $slot:ident: fn $name:ident $parameters:tt;)*
            })*
        ) => {
            $(signature!($lid, $lname $lparameters);)*
            $($(signature!($id, $name $parameters);)*)*

            pub const ALL: &[&Signature] = &[$($lname,)* $($($name,)*)*];
        };
    }

    entry_points_with_roles!(signatures);
}
