//! Functions that come once for each type of number.

use c_api::{Library, LoadError};

/// A function for real single, real double, complex single and complex double numbers.
pub struct Family<F>(pub [(&'static str, F); 4]);

/// How a [`Family`] was declared.
#[derive(Clone, Copy)]
pub struct Signature {
    /// One, two or four names, which repeat to make four. A `?` is BLAS's letter for the type.
    pub names: &'static str,
    /// The type of each function, as Rust source text.
    pub ty: &'static str,
}

impl Signature {
    /// The four names, after a library's prefix.
    pub fn symbols(&self, prefix: &str) -> [String; 4] {
        let mut names = self.names.split(' ').cycle();
        ["S", "D", "C", "Z"].map(|letter| {
            prefix.to_owned() + &names.next().unwrap_or_default().replace('?', letter)
        })
    }

    /// # Safety
    /// `F` must be the type that `ty` spells.
    pub(crate) unsafe fn load<F: Copy>(
        &self,
        library: &Library,
        prefix: &str,
    ) -> Result<Family<F>, LoadError> {
        let [s, d, c, z] = self.symbols(prefix).map(|name| {
            // Where a library has both, the plain symbol is an older function of another type.
            let revised = format!("{name}_v2");
            let symbol = if library.has(&revised) { &revised } else { &name };
            // SAFETY: the caller vouches for the type.
            unsafe { library.function(symbol) }.map(|function| (&*name.clone().leak(), function))
        });
        Ok(Family([s?, d?, c?, z?]))
    }
}

/// Declares a table of families, each as `field = "names"(parameters);`. All give a `Status`.
macro_rules! families {
    ($(#[$doc:meta])* $table:ident { $($field:ident = $names:literal($($ty:ty),* $(,)?);)* }) => {
        $(#[$doc])*
        #[allow(missing_docs, clippy::type_complexity, reason = "the vendors document them")]
        pub struct $table {
            $(pub $field: $crate::Family<unsafe extern "C" fn($($ty),*) -> Status>,)*
        }

        impl $table {
            /// The table's functions, for the header check.
            pub const SIGNATURES: &[$crate::Signature] =
                &[$($crate::Signature { names: $names, ty: stringify!(fn($($ty),*) -> Status) }),*];

            /// Looks every function up, under the library's prefix.
            pub fn load(library: &c_api::Library, prefix: &str) -> Result<Self, c_api::LoadError> {
                let mut signatures = Self::SIGNATURES.iter();
                let mut next = || signatures.next().expect("there is one for each field");
                // SAFETY: each field gets the type declared for it, which the header check holds.
                unsafe { Ok(Self { $($field: next().load(library, prefix)?,)* }) }
            }
        }
    };
}

pub(crate) use families;
