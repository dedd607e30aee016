//! Gives the stand-in for oneMKL its C++ names, so that nobody types a mangled one.

mod declaration;
mod exports;
mod mangle;
mod spelling;

use proc_macro::TokenStream;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{LitStr, Token, parse_macro_input};

/// The symbol of a C++ declaration, which may come in several strings:
/// `symbol!("sycl::queue::get_device() const")`.
///
/// It is written as `c++filt` prints it, but with `sycl` for `sycl::_V1`, `mkl` for `oneapi::mkl`,
/// `experimental` for that of `sycl::ext::oneapi`, no allocator in a `std::vector`, a type before
/// each number, braces round a pack, and `$0` where a template uses its first parameter.
#[proc_macro]
pub fn symbol(input: TokenStream) -> TokenStream {
    let pieces = parse_macro_input!(input with Punctuated::<LitStr, Token![,]>::parse_terminated);
    match mangle::symbol(&String::from_iter(pieces.iter().map(LitStr::value))) {
        Ok(symbol) => symbol.into_token_stream().into(),
        Err(cause) => syn::Error::new_spanned(pieces, cause).into_compile_error().into(),
    }
}

/// Exports a function of the table under each name in the attribute, for the sets of types after
/// it, in both layouts: `#[blas(dot(real), dotu(complex))]`. If its last parameter is a
/// `Precision`, there are overloads with and without oneMKL's `compute_mode`.
#[proc_macro_attribute]
pub fn blas(names: TokenStream, function: TokenStream) -> TokenStream {
    exports::all(exports::Domain::Blas, names.into(), function.into()).into()
}

/// Like [`macro@blas`], with one layout. It adds oneMKL's scratchpad parameters, and exports the
/// `_scratchpad_size` with the parameters listed: `#[lapack(getrf(real), scratchpad(m, n, lda))]`.
#[proc_macro_attribute]
pub fn lapack(names: TokenStream, function: TokenStream) -> TokenStream {
    exports::all(exports::Domain::Lapack, names.into(), function.into()).into()
}
