//! Writes the exports of one function of the table.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Error, FnArg, Ident, ItemFn, MetaList, Pat, Result, Token, Type, parse_quote};

use crate::mangle;
use crate::spelling::Types;

#[derive(Clone, Copy, PartialEq)]
pub enum Domain {
    Blas,
    Lapack,
}

type Parameter = (Ident, Type);

/// A function of the table, under one of its names and for one choice of types.
struct Instance<'a> {
    function: &'a ItemFn,
    /// All but the first, which is the `Call`.
    parameters: &'a [Parameter],
    name: String,
    types: Types,
}

pub fn all(domain: Domain, names: TokenStream, function: TokenStream) -> TokenStream {
    let exports = write(domain, names, function.clone()).unwrap_or_else(Error::into_compile_error);
    quote!(#[allow(clippy::too_many_arguments, reason = "they are oneMKL's")] #function #exports)
}

fn write(domain: Domain, names: TokenStream, function: TokenStream) -> Result<TokenStream> {
    let function: ItemFn = syn::parse2(function)?;
    let parameters =
        function.sig.inputs.iter().skip(1).map(parameter).collect::<Result<Vec<_>>>()?;
    let has_index = function.sig.generics.type_params().any(|it| it.ident == "I");
    let words =
        |list: &MetaList| list.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated);
    let lists = Punctuated::<MetaList, Token![,]>::parse_terminated.parse2(names)?;
    let (scratchpad, names): (Vec<_>, Vec<_>) =
        lists.iter().partition(|it| it.path.is_ident("scratchpad"));

    let mut sizes = Vec::new();
    for word in scratchpad.into_iter().map(words).collect::<Result<Vec<_>>>()?.into_iter().flatten()
    {
        let found = parameters.iter().find(|(name, _)| *name == word);
        sizes.push(found.ok_or_else(|| Error::new(word.span(), "no such parameter"))?.clone());
    }
    let mut exports = TokenStream::new();
    for list in names {
        let name = list.path.require_ident()?.to_string();
        let sets =
            words(list)?.iter().map(|set| Types::of(set, has_index)).collect::<Result<Vec<_>>>()?;
        for types in sets.into_iter().flatten() {
            let instance = Instance {
                function: &function,
                parameters: &parameters,
                name: name.clone(),
                types,
            };
            let items =
                if domain == Domain::Blas { instance.blas()? } else { instance.lapack(&sizes)? };
            let aliases = types.bindings().map(|(parameter, ty)| {
                let [parameter, ty] = [parameter, ty].map(|it| format_ident!("{it}"));
                quote!(#[allow(dead_code)] type #parameter = #ty;)
            });
            exports.extend(quote!(const _: () = { #(#aliases)* #items };));
        }
    }
    Ok(exports)
}

fn parameter(input: &FnArg) -> Result<Parameter> {
    if let FnArg::Typed(typed) = input
        && let Pat::Ident(name) = &*typed.pat
    {
        return Ok((name.ident.clone(), (*typed.ty).clone()));
    }
    Err(Error::new_spanned(input, "a parameter needs a plain name"))
}

impl Instance<'_> {
    fn blas(&self) -> Result<TokenStream> {
        let has_mode = self.parameters.last().is_some_and(|(_, ty)| *ty == parse_quote!(Precision));
        let mut exports = TokenStream::new();
        for (namespace, layout) in [("column_major", quote!(Columns)), ("row_major", quote!(Rows))]
        {
            for left_out in 0..=usize::from(has_mode) {
                let parameters = &self.parameters[..self.parameters.len() - left_out];
                exports.extend(self.routine(
                    &format!("blas::{namespace}"),
                    &layout,
                    parameters,
                    None,
                )?);
            }
        }
        Ok(exports)
    }

    fn lapack(&self, sizes: &[Parameter]) -> Result<TokenStream> {
        let (names, raw) = (sizes.iter().map(|it| &it.0), sizes.iter().map(raw_type));
        let (names, raw) = (Vec::from_iter(names), Vec::from_iter(raw));
        let element = self.types.spell(&parse_quote!(T))?;
        // oneMKL 2026 changed the second argument of the template.
        let mut symbols = Vec::new();
        for second in ["void*", "(void*)0"] {
            let head =
                format!("long mkl::lapack::{}_scratchpad_size<{element}, {second}>", self.name);
            symbols.push(self.symbol(&head, sizes, "")?);
        }
        let (index, name) = (0..symbols.len(), &self.name);
        let size = quote!(real_size(&SIZES)(queue, #(#names),*));
        let routine = self.routine("lapack", &quote!(Columns), self.parameters, Some(size))?;
        Ok(quote! {
            static SIZES: [Symbol; 2] = [#(Symbol::new(#symbols)),*];
            fn real_size(symbols: &[Symbol]) -> extern "C-unwind" fn(&Queue, #(#raw),*) -> i64 {
                // SAFETY: the symbols are made from this very list of types.
                unsafe { Symbol::first_of(symbols).function() }
            }
            #routine
        }
        .into_iter()
        .chain(index.zip(&symbols).flat_map(|(index, symbol)| {
            quote! {
                const _: () = {
                    #[unsafe(export_name = #symbol)]
                    extern "C-unwind" fn size(queue: &Queue, #(#names: #raw),*) -> i64 {
                        scratchpad_size(queue, &SIZES[#index], #name)
                            .unwrap_or_else(|| real_size(&SIZES[#index..])(queue, #(#names),*))
                    }
                };
            }
        }))
        .collect())
    }

    /// One overload, which takes `parameters` and leaves the rest of the function's at their
    /// defaults. `size` asks the real oneMKL for the size of its scratchpad, if it takes one.
    fn routine(
        &self,
        namespace: &str,
        layout: &TokenStream,
        parameters: &[Parameter],
        size: Option<TokenStream>,
    ) -> Result<TokenStream> {
        let scratchpad: [Parameter; 2] = [
            (parse_quote!(scratchpad), parse_quote!(Out<T>)),
            (parse_quote!(elements), parse_quote!(usize)),
        ];
        let scratchpad = if size.is_some() { &scratchpad[..] } else { &[] };
        let all = [parameters, scratchpad].concat();
        let head = format!("mkl::{namespace}::{}", self.name);
        let symbol = self.symbol(&head, &all, ", std::vector<sycl::event> const&")?;

        let (names, raw) =
            (Vec::from_iter(all.iter().map(|it| &it.0)), Vec::from_iter(all.iter().map(raw_type)));
        let checked = self.parameters.iter().enumerate().map(|(index, (name, _))| match index < parameters.len() {
            true => quote!(Parameter::new(#name, Name { text: stringify!(#name), position: #index + 2 })?),
            false => quote!(Default::default()),
        });
        let staged = parameters
            .iter()
            .map(|(name, ty)| quote!(let #name = <#ty as Parameter>::staged(#name, staging);));
        let scratchpad =
            size.map(|size| quote!(let (scratchpad, elements) = staging.scratchpad::<T>(#size);));
        let (function, name) = (&self.function.sig.ident, &self.name);
        let generics = self.function.sig.generics.type_params().map(|it| &it.ident);
        let domain = namespace.split("::").next();
        Ok(quote! {
            const _: () = {
                #[unsafe(export_name = #symbol)]
                extern "C-unwind" fn export<'a>(
                    event: Slot<'a, Event>, queue: &Queue, #(#names: #raw,)* after: &Events
                ) -> Filled<'a> {
                    static REAL: Symbol = Symbol::new(#symbol);
                    type Real = for<'a> extern "C-unwind" fn(Slot<'a, Event>, &Queue, #(#raw,)* &Events) -> Filled<'a>;
                    // SAFETY: the symbol is made from this very list of types.
                    let real: Real = unsafe { REAL.function() };
                    let Some(call) = Call::on(queue, &REAL, [#domain, #name], Layout::#layout) else {
                        return real(event, queue, #(#names,)* after);
                    };
                    event.fill(call.run(after, &|call| #function::<#(#generics),*>(call, #(#checked),*), &|staging| {
                        #(#staged)*
                        #scratchpad
                        returned(|event| real(event, queue, #(#names,)* &Events::NONE))
                    }))
                }
            };
        })
    }

    fn symbol(&self, head: &str, parameters: &[Parameter], tail: &str) -> Result<String> {
        let types =
            parameters.iter().map(|(_, ty)| self.types.spell(ty)).collect::<Result<Vec<_>>>()?;
        let declaration = format!("{head}(sycl::queue&, {}{tail})", types.join(", "));
        mangle::symbol(&declaration).map_err(|cause| Error::new_spanned(&self.function.sig, cause))
    }
}

fn raw_type((_, ty): &Parameter) -> TokenStream {
    quote!(<#ty as Parameter>::Raw)
}
