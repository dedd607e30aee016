//! The table's types, and how C++ spells them.

use syn::{Error, GenericArgument, PathArguments, Result, Type};

/// What the table's type parameters stand for in one export.
#[derive(Clone, Copy)]
pub struct Types {
    /// `S`, of scalars; `T`, of elements; `C`, of a product's elements; `R`, the real part of `T`.
    numbers: [&'static str; 4],
    /// `I`, of the sizes in a batch of groups.
    index: &'static str,
}

impl Types {
    /// Those of a set, for a function that has the parameter `I` or not.
    pub fn of(set: &syn::Ident, has_index: bool) -> Result<Vec<Self>> {
        let numbers: &[_] = match &*set.to_string() {
            "real" => &[["f32"; 4], ["f64"; 4]],
            "complex" => &[["C32", "C32", "C32", "f32"], ["C64", "C64", "C64", "f64"]],
            "narrow" => &[
                ["Half"; 4],
                ["f32", "Half", "f32", "Half"],
                ["f32", "Bfloat16", "Bfloat16", "Bfloat16"],
                ["f32", "Bfloat16", "f32", "Bfloat16"],
                ["f32", "i8", "i32", "i8"],
                ["f32", "i8", "f32", "i8"],
            ],
            _ => return Err(Error::new(set.span(), "the sets are real, complex and narrow")),
        };
        let indices = &["i64", "i32"][..1 + usize::from(has_index)];
        let with_each = |&numbers| indices.iter().map(move |&index| Self { numbers, index });
        Ok(numbers.iter().flat_map(with_each).collect())
    }

    /// Each parameter with its Rust type.
    pub fn bindings(&self) -> [(&'static str, &'static str); 5] {
        let [scalar, element, product, real] = self.numbers;
        [("S", scalar), ("T", element), ("C", product), ("R", real), ("I", self.index)]
    }

    pub fn spell(&self, ty: &Type) -> Result<String> {
        let unknown = || Error::new_spanned(ty, "oneMKL has no such type");
        let Type::Path(path) = ty else { return Err(unknown()) };
        let last = path.path.segments.last().ok_or_else(unknown)?;
        let name = last.ident.to_string();
        let bound = self.bindings().into_iter().find(|(parameter, _)| *parameter == name);
        let spelling = spelling(bound.map_or(&name, |(_, ty)| ty)).ok_or_else(unknown)?;
        match &last.arguments {
            PathArguments::AngleBracketed(generics) => match &generics.args[0] {
                GenericArgument::Type(inner) => Ok(spelling.replace('#', &self.spell(inner)?)),
                _ => Err(unknown()),
            },
            _ => Ok(spelling.into()),
        }
    }
}

/// A `#` stands for the type's own argument.
fn spelling(name: &str) -> Option<&'static str> {
    Some(match name {
        "f32" => "float",
        "f64" => "double",
        "C32" => "std::complex<float>",
        "C64" => "std::complex<double>",
        "Half" => "sycl::detail::half_impl::half",
        "Bfloat16" => "sycl::ext::oneapi::bfloat16",
        "i8" => "int8_t",
        "i32" => "int",
        "i64" | "usize" | "isize" | "Leading" => "long",
        "Operation" => "mkl::transpose",
        "Triangle" => "mkl::uplo",
        "Side" => "mkl::side",
        "Diagonal" => "mkl::diag",
        "Eigenvectors" => "mkl::job",
        "SingularVectors" => "mkl::jobsvd",
        "Precision" => "mkl::blas::compute_mode",
        "Factor" => "mkl::value_or_pointer<#>",
        "In" | "List" => "# const*",
        "Out" | "Each" => "#*",
        _ => return None,
    })
}
