//! Holds [`Declaration`]s against real C headers, by having the C compiler assert each one.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

use syn::{Expr, GenericArgument, Lit, PathArguments, ReturnType, Type};

use crate::Declaration;

/// A set of C headers.
pub struct Headers {
    preamble: String,
    folders: Vec<PathBuf>,
}

impl Headers {
    /// `preamble` is C text: the `#include` lines, and any `#define` or `typedef` that bridges a
    /// name. `folders` are searched for the includes.
    pub fn new(preamble: &str, folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let standard = "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n";
        Self { preamble: format!("{standard}{preamble}\n"), folders: folders.into_iter().collect() }
    }

    /// Adds to the preamble.
    pub fn followed_by(self, text: &str) -> Self {
        Self { preamble: format!("{}{text}\n", self.preamble), ..self }
    }

    /// Checks every size, alignment, offset, type and value. The error has the compiler's report.
    pub fn check<'a>(
        &self,
        declarations: impl IntoIterator<Item = &'a Declaration>,
    ) -> Result<(), String> {
        let mut source = String::new();
        for claim in declarations.into_iter().flat_map(claims) {
            writeln!(source, "_Static_assert({claim}, \"{claim}\");").unwrap();
        }
        assert!(!source.is_empty(), "nothing to check");
        self.compile(&["-fsyntax-only", "-w"], &source).map(drop)
    }

    /// The preprocessed headers as a list of identifiers, numbers and single punctuation marks.
    pub fn tokens(&self) -> Vec<String> {
        let text = self.compile(&["-E", "-P"], "").unwrap_or_else(|report| panic!("{report}"));
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let characters: Vec<char> = text.chars().collect();
        let chunks = characters.chunk_by(|&a, &b| is_word(a) && is_word(b));
        chunks.filter(|chunk| !chunk[0].is_whitespace()).map(String::from_iter).collect()
    }

    /// The names of all enumerators of the enum that has `member`.
    pub fn enumerators_beside(&self, member: &str) -> BTreeSet<String> {
        let tokens = self.tokens();
        let at = tokens.iter().position(|token| token == member).expect("no such enumerator");
        let open = tokens[..at].iter().rposition(|token| token == "{").expect("not in an enum");
        let body = tokens[open + 1..].split(|token| token == "}").next().unwrap_or_default();
        body.split(|token| token == ",").filter_map(|entry| entry.first().cloned()).collect()
    }

    fn compile(&self, flags: &[&str], source: &str) -> Result<String, String> {
        let file = tempfile::NamedTempFile::with_suffix(".c").unwrap();
        std::fs::write(&file, format!("{}{source}", self.preamble)).unwrap();
        let mut command = Command::new("cc");
        for folder in &self.folders {
            command.arg("-I").arg(folder);
        }
        let output = command.args(flags).arg(file.path()).output().expect("cannot run cc");
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
        }
    }
}

/// The C expressions that are true if the headers agree with `declaration`.
fn claims(declaration: &Declaration) -> Vec<String> {
    let same_type = |theirs: &str, ours: &str| {
        let ours = c_type(&syn::parse_str(ours).expect("not a Rust type"));
        format!("__builtin_types_compatible_p(__typeof__({theirs}), {ours})")
    };
    match *declaration {
        Declaration::Type { name, size } => vec![format!("sizeof({name}) == {size}")],
        Declaration::Alias { name, ty } => vec![same_type(name, ty)],
        Declaration::Value { name, value } => {
            vec![format!("(long long)({name}) == (long long){}ull", value as u64)]
        }
        Declaration::Function { name, ty } => vec![same_type(&format!("&{name}"), ty)],
        Declaration::Record { name, size, align, fields } => {
            let mut claims =
                vec![format!("sizeof({name}) == {size} && _Alignof({name}) == {align}")];
            for field in fields {
                let member = field.name.trim_start_matches("r#");
                claims.push(format!("offsetof({name}, {member}) == {}", field.offset));
                claims.push(same_type(&format!("(({name} *)0)->{member}"), field.ty));
            }
            claims
        }
    }
}

/// Spells a Rust type in C. `__typeof__` makes any type one word, so that declarators nest simply.
fn c_type(ty: &Type) -> String {
    match ty {
        Type::Ptr(pointer) => {
            let qualifier = if pointer.mutability.is_some() { "" } else { "const" };
            format!("__typeof__({} {qualifier} *)", c_type(&pointer.elem))
        }
        Type::Array(array) => {
            let length = match &array.len {
                Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => number.to_string(),
                Expr::Path(name) => name.path.segments[0].ident.to_string(),
                _ => panic!("an array's length must be a number or a name"),
            };
            format!("__typeof__({}[{length}])", c_type(&array.elem))
        }
        Type::BareFn(function) => {
            let parameters: Vec<_> =
                function.inputs.iter().map(|input| c_type(&input.ty)).collect();
            let parameters =
                if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
            let result = match &function.output {
                ReturnType::Type(_, result) => c_type(result),
                ReturnType::Default => "void".into(),
            };
            format!("__typeof__({result} (*)({parameters}))")
        }
        Type::Path(path) => {
            let last = path.path.segments.last().expect("an empty path");
            match &last.arguments {
                // `Option<fn>` is how Rust says that a function pointer may be null.
                PathArguments::AngleBracketed(generics) => match &generics.args[0] {
                    GenericArgument::Type(function) => c_type(function),
                    _ => panic!("{} has no C spelling", last.ident),
                },
                _ => c_name(&last.ident.to_string()),
            }
        }
        _ => panic!("a type has no C spelling"),
    }
}

fn c_name(name: &str) -> String {
    match name {
        "u8" | "u16" | "u32" | "u64" => format!("uint{}_t", &name[1..]),
        "i8" | "i16" | "i32" | "i64" => format!("int{}_t", &name[1..]),
        "usize" => "size_t".into(),
        "isize" => "ptrdiff_t".into(),
        "f32" => "float".into(),
        "f64" => "double".into(),
        "c_void" | "c_char" | "c_short" | "c_int" | "c_long" => name[2..].into(),
        "c_uchar" | "c_ushort" | "c_uint" | "c_ulong" => format!("unsigned {}", &name[3..]),
        "c_schar" => "signed char".into(),
        "c_longlong" => "long long".into(),
        "c_ulonglong" => "unsigned long long".into(),
        _ => name.into(),
    }
}
