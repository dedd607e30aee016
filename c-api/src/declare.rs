//! Macros that declare C types and functions, and keep a record of what they declared.

/// One declared item, as a header check needs it. Types are Rust source text.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the variants say what their fields are")]
pub enum Declaration {
    /// A handle, alias or enum, of which only the size matters.
    Type { name: &'static str, size: usize },
    /// A `typedef` that must name the same type as ours.
    Alias { name: &'static str, ty: &'static str },
    /// An enumerator or integer macro.
    Value { name: &'static str, value: i128 },
    /// A struct or union.
    Record { name: &'static str, size: usize, align: usize, fields: &'static [Field] },
    /// A function, with its type as a function pointer.
    Function { name: &'static str, ty: &'static str },
}

/// A member of a struct or union.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The member's name.
    pub name: &'static str,
    /// Its type, as Rust source text.
    pub ty: &'static str,
    /// Its offset in bytes.
    pub offset: usize,
}

/// Declares C types and values under their C names, and `DECLARATIONS`, the list of them.
///
/// Each section is optional, and they come in this order. An enum becomes an integer newtype,
/// since C may pass any number. Structs and unions default to all zeros, so their members must be
/// valid as zeros: integers, pointers and `Option`s of function pointers.
///
/// ```
/// c_api::declare! {
///     handles { stream_t => stream_st; }
///     aliases { flags_t = u32; }
///     enums { status_t: u32 { OK = 0, BUSY = 1, } }
///     constants { FLAG_FAST: flags_t = 1 << 0; }
///     structs { extent_t { width: usize, height: usize, } }
///     unions { number_t { small: u32, large: u64, } }
/// }
/// assert_eq!(BUSY.name(), Some("BUSY"));
/// assert_eq!(format!("{:?}", status_t(7)), "status_t(7)");
/// ```
#[macro_export]
macro_rules! declare {
    (
        $(handles { $($handle:ident => $opaque:ident;)* })?
        $(aliases { $($alias:ident = $aliased:ty;)* })?
        $(enums { $($enum:ident: $repr:ty { $($variant:ident = $number:expr),* $(,)? })* })?
        $(constants { $($constant:ident: $constant_ty:ty = $value:expr;)* })?
        $(structs { $($struct:ident { $($field:ident: $field_ty:ty),* $(,)? })* })?
        $(unions { $($union:ident { $($member:ident: $member_ty:ty),* $(,)? })* })?
    ) => {
        $($(
            #[repr(C)]
            pub struct $opaque {
                _opaque: [u8; 0],
            }
            pub type $handle = *mut $opaque;
        )*)?

        $($(pub type $alias = $aliased;)*)?

        $($(
            #[repr(transparent)]
            #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
            pub struct $enum(pub $repr);

            $(pub const $variant: $enum = $enum($number);)*

            impl $enum {
                /// Every declared enumerator, with its name.
                pub const ALL: &[($enum, &str)] = &[$(($variant, stringify!($variant))),*];

                /// The enumerator's name, if the value has one.
                pub fn name(self) -> Option<&'static str> {
                    Self::ALL.iter().find(|(value, _)| *value == self).map(|(_, name)| *name)
                }
            }

            impl ::std::fmt::Debug for $enum {
                fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                    match self.name() {
                        Some(name) => f.write_str(name),
                        None => write!(f, "{}({})", stringify!($enum), self.0),
                    }
                }
            }
        )*)?

        $($(pub const $constant: $constant_ty = $value;)*)?

        $($(
            #[repr(C)]
            #[derive(Clone, Copy)]
            pub struct $struct {
                $(pub $field: $field_ty),*
            }
            $crate::declare!(@default $struct);
        )*)?

        $($(
            #[repr(C)]
            #[derive(Clone, Copy)]
            pub union $union {
                $(pub $member: $member_ty),*
            }
            $crate::declare!(@default $union);
        )*)?

        /// What this module declares, for the header check.
        pub const DECLARATIONS: &[$crate::Declaration] = &[
            $($($crate::declare!(@type $handle),)*)?
            $($($crate::Declaration::Alias { name: stringify!($alias), ty: stringify!($aliased) },)*)?
            $($(
                $crate::declare!(@type $enum),
                $($crate::declare!(@value $variant $variant.0),)*
            )*)?
            $($($crate::declare!(@value $constant $constant),)*)?
            $($($crate::declare!(@record $struct $($field: $field_ty),*),)*)?
            $($($crate::declare!(@record $union $($member: $member_ty),*),)*)?
        ];
    };
    (@default $name:ident) => {
        impl Default for $name {
            fn default() -> Self {
                // SAFETY: `declare!` asks for members that are valid as zeros.
                unsafe { ::std::mem::zeroed() }
            }
        }
    };
    (@type $name:ident) => {
        $crate::Declaration::Type { name: stringify!($name), size: size_of::<$name>() }
    };
    (@value $name:ident $value:expr) => {
        $crate::Declaration::Value { name: stringify!($name), value: $value as i128 }
    };
    (@record $name:ident $($field:ident: $ty:ty),*) => {
        $crate::Declaration::Record {
            name: stringify!($name),
            size: size_of::<$name>(),
            align: align_of::<$name>(),
            fields: &[$($crate::Field {
                name: stringify!($field),
                ty: stringify!($ty),
                offset: ::std::mem::offset_of!($name, $field),
            }),*],
        }
    };
}

/// Declares a table of C functions that are looked up in a [`Library`](crate::Library).
///
/// A function's name is its symbol. A missing `optional` one is `None`; any other fails `load`.
///
/// ```
/// c_api::functions! {
///     /// Two functions of the maths library.
///     pub struct Maths {
///         fn cbrt(x: f64) -> f64;
///     } optional {
///         fn cbrt_of_the_future(x: f64) -> f64;
///     }
/// }
/// let maths = Maths::load(&c_api::Library::open(["libm.so.6"])?)?;
/// // SAFETY: `cbrt` takes any number.
/// assert_eq!(unsafe { (maths.cbrt)(8.0) }, 2.0);
/// assert!(maths.cbrt_of_the_future.is_none());
/// # Ok::<(), c_api::LoadError>(())
/// ```
#[macro_export]
macro_rules! functions {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $table:ident {
            $(fn $name:ident($($parameter:ident: $ty:ty),* $(,)?) $(-> $result:ty)?;)*
        } $(optional {
            $(fn $optional:ident($($optional_parameter:ident: $optional_ty:ty),* $(,)?) $(-> $optional_result:ty)?;)*
        })?
    ) => {
        $(#[$attribute])*
        #[allow(missing_docs, non_snake_case, reason = "these are the library's own names")]
        $visibility struct $table {
            $(pub $name: unsafe extern "C" fn($($parameter: $ty),*) $(-> $result)?,)*
            $($(pub $optional: Option<
                unsafe extern "C" fn($($optional_parameter: $optional_ty),*) $(-> $optional_result)?
            >,)*)?
        }

        impl $table {
            /// The table's functions, for the header check.
            pub const DECLARATIONS: &[$crate::Declaration] = &[
                $($crate::Declaration::Function {
                    name: stringify!($name),
                    ty: stringify!(fn($($ty),*) $(-> $result)?),
                },)*
                $($($crate::Declaration::Function {
                    name: stringify!($optional),
                    ty: stringify!(fn($($optional_ty),*) $(-> $optional_result)?),
                },)*)?
            ];

            /// Looks every function up in `library`.
            pub fn load(library: &$crate::Library) -> Result<Self, $crate::LoadError> {
                // SAFETY: each symbol gets the type declared for it, which a header check holds.
                unsafe {
                    Ok(Self {
                        $($name: library.function(stringify!($name))?,)*
                        $($($optional: library.function(stringify!($optional)).ok(),)*)?
                    })
                }
            }
        }
    };
}
