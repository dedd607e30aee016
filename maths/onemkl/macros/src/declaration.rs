//! Reads the little of C++ that declares oneMKL's and libsycl's functions.

pub type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// With its letter in a symbol.
    Builtin(char),
    Named(Vec<Part>),
    /// With the letter of `const`, `*`, `&` or `&&`.
    Derived(char, Box<Type>),
    /// One of the function template's own parameters.
    Parameter(usize),
    /// A template's argument that is a number.
    Literal(Box<Type>, u64),
    /// The arguments for a parameter pack, written in braces.
    Pack(Vec<Type>),
}

/// A piece of a qualified name.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Name(String),
    /// Those of the template that the parts before it name.
    Arguments(Vec<Type>),
}

pub enum Declaration {
    Function { result: Option<Type>, name: Vec<Part>, parameters: Vec<Type>, is_const: bool },
    Vtable(Type),
    TypeInfo(Type),
}

const BUILTINS: [(&str, char); 8] = [
    ("void", 'v'),
    ("bool", 'b'),
    ("int8_t", 'a'),
    ("int", 'i'),
    ("long", 'l'),
    ("size_t", 'm'),
    ("float", 'f'),
    ("double", 'd'),
];

pub fn parse(text: &str) -> Result<Declaration> {
    let mut reader = Reader(text);
    let declaration = if reader.takes("vtable for") {
        Declaration::Vtable(reader.ty()?)
    } else if reader.takes("typeinfo for") {
        Declaration::TypeInfo(reader.ty()?)
    } else {
        let first = reader.ty()?;
        let (result, name) = match reader.0.starts_with('(') {
            true => (None, first),
            false => (Some(first), reader.ty()?),
        };
        let Type::Named(name) = name else { return reader.expected("a function's name") };
        let parameters = reader.list("(", ")")?;
        Declaration::Function { result, name, parameters, is_const: reader.takes("const") }
    };
    if reader.0.trim().is_empty() { Ok(declaration) } else { reader.expected("the end") }
}

/// The text that is left.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn expected<T>(&self, what: &str) -> Result<T> {
        Err(format!("expected {what} before {:?}", self.0))
    }

    fn takes(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn word(&mut self) -> Result<&'a str> {
        let text = self.0.trim_start();
        let end = text.find(|c: char| !c.is_alphanumeric() && !"_~=".contains(c));
        let (word, rest) = text.split_at(end.unwrap_or(text.len()));
        self.0 = rest;
        if word.is_empty() { self.expected("a name") } else { Ok(word) }
    }

    fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        self.word()?.parse().or_else(|_| self.expected("a number"))
    }

    fn list(&mut self, open: &str, close: &str) -> Result<Vec<Type>> {
        let mut types = Vec::new();
        while types.is_empty() && self.takes(open) || self.takes(",") {
            if !self.0.starts_with(close) {
                types.push(self.ty()?);
            }
        }
        if self.takes(close) { Ok(types) } else { self.expected(close) }
    }

    fn ty(&mut self) -> Result<Type> {
        if self.0.starts_with('{') {
            return self.list("{", "}").map(Type::Pack);
        }
        if self.takes("(") {
            let ty = self.ty()?;
            return match self.takes(")") {
                true => Ok(Type::Literal(Box::new(ty), self.number()?)),
                false => self.expected(")"),
            };
        }
        let mut ty = if self.takes("$") { Type::Parameter(self.number()?) } else { self.name()? };
        let suffixes = [("const", 'K'), ("*", 'P'), ("&&", 'O'), ("&", 'R')];
        while let Some((_, letter)) = suffixes.iter().find(|(token, _)| self.takes(token)) {
            ty = Type::Derived(*letter, Box::new(ty));
        }
        Ok(ty)
    }

    fn name(&mut self) -> Result<Type> {
        let names = |names: &[&str]| Vec::from_iter(names.iter().map(|&it| Part::Name(it.into())));
        let first = self.word()?;
        if let Some(&(_, letter)) = BUILTINS.iter().find(|(name, _)| *name == first) {
            return Ok(Type::Builtin(letter));
        }
        let mut parts = match first {
            "sycl" => names(&["sycl", "_V1"]),
            "experimental" => names(&["sycl", "_V1", "ext", "oneapi", "experimental"]),
            "mkl" => names(&["oneapi", "mkl"]),
            _ => names(&[first]),
        };
        loop {
            if self.takes("::") {
                parts.push(Part::Name(self.word()?.into()));
            } else if self.0.starts_with('<') {
                let mut arguments = self.list("<", ">")?;
                if parts == names(&["std", "vector"]) {
                    let of_element = vec![Part::Arguments(arguments.clone())];
                    arguments
                        .push(Type::Named([names(&["std", "allocator"]), of_element].concat()));
                }
                parts.push(Part::Arguments(arguments));
            } else {
                return Ok(Type::Named(parts));
            }
        }
    }
}
