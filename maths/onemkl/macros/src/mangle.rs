//! Symbols as the Itanium C++ ABI spells them.

use crate::declaration::{Declaration, Part, Result, Type, parse};

pub fn symbol(declaration: &str) -> Result<String> {
    let mut out = Mangler { text: "_Z".into(), seen: Vec::new() };
    match parse(declaration)? {
        Declaration::Vtable(ty) => out.wrapped("TV", &ty, ""),
        Declaration::TypeInfo(ty) => out.wrapped("TI", &ty, ""),
        Declaration::Function { result, name, parameters, is_const } => {
            out.name(&name, if is_const { "K" } else { "" });
            let none = parameters.is_empty().then_some(Type::Builtin('v'));
            result.iter().chain(&parameters).chain(&none).for_each(|ty| out.ty(ty));
        }
    }
    Ok(out.text)
}

struct Mangler {
    text: String,
    /// What has been spelled out, and is from then on referred to by its place here.
    seen: Vec<Type>,
}

impl Mangler {
    fn once(&mut self, ty: &Type, spell: impl FnOnce(&mut Self)) {
        let Some(index) = self.seen.iter().position(|it| it == ty) else {
            spell(self);
            return self.seen.push(ty.clone());
        };
        self.text += &format!("S{}_", index.checked_sub(1).map(base_36).unwrap_or_default());
    }

    fn wrapped(&mut self, before: &str, ty: &Type, after: &str) {
        self.text += before;
        self.ty(ty);
        self.text += after;
    }

    fn list(&mut self, opening: &str, types: &[Type]) {
        self.text += opening;
        types.iter().for_each(|ty| self.ty(ty));
        self.text += "E";
    }

    fn ty(&mut self, ty: &Type) {
        match ty {
            Type::Builtin(letter) => self.text.push(*letter),
            Type::Literal(ty, value) => self.wrapped("L", ty, &format!("{value}E")),
            Type::Pack(types) => self.list("J", types),
            Type::Named(parts) => self.once(ty, |out| out.name(parts, "")),
            Type::Derived(letter, from) => {
                self.once(ty, |out| out.wrapped(&letter.to_string(), from, ""))
            }
            Type::Parameter(index) => self.once(ty, |out| {
                let number = index.checked_sub(1).map(|it| it.to_string());
                out.text += &format!("T{}_", number.unwrap_or_default());
            }),
        }
    }

    fn name(&mut self, parts: &[Part], qualifier: &str) {
        let names = parts.iter().filter(|part| matches!(part, Part::Name(name) if name != "std"));
        let is_nested = names.count() > 1;
        self.text += &if is_nested { format!("N{qualifier}") } else { String::new() };
        self.parts(parts);
        self.text += if is_nested { "E" } else { "" };
    }

    fn parts(&mut self, parts: &[Part]) {
        let Some((last, scope)) = parts.split_last() else { return };
        match scope {
            [] => {}
            [Part::Name(std)] if std == "std" => self.text += "St",
            [Part::Name(std), Part::Name(it)] if [std, it] == ["std", "allocator"] => {
                self.text += "Sa"
            }
            _ => self.once(&Type::Named(scope.to_vec()), |out| out.parts(scope)),
        }
        let class = scope.iter().rfind(|part| matches!(part, Part::Name(_)));
        match last {
            Part::Arguments(arguments) => self.list("I", arguments),
            constructor if Some(constructor) == class => self.text += "C1",
            Part::Name(name) if name.starts_with('~') => self.text += "D1",
            Part::Name(name) if name == "operator=" => self.text += "aS",
            Part::Name(name) => self.text += &format!("{}{name}", name.len()),
        }
    }
}

fn base_36(number: usize) -> String {
    let last = char::from_digit(number as u32 % 36, 36).expect("a digit").to_ascii_uppercase();
    if number < 36 { last.into() } else { format!("{}{last}", base_36(number / 36)) }
}

#[cfg(test)]
mod tests {
    use super::symbol;

    /// The symbols are what g++ makes of the same declarations.
    #[test]
    fn symbols_are_the_compilers() {
        let cases = [
            ("sycl::queue::get_device() const", "_ZNK4sycl3_V15queue10get_deviceEv"),
            ("a::b::~b()", "_ZN1a1bD1Ev"),
            ("a::b<int>::b(long)", "_ZN1a1bIiEC1El"),
            ("a::b::operator=(a::b&&)", "_ZN1a1baSEOS0_"),
            ("f(float const*, float const**, float*)", "_Z1fPKfPS0_Pf"),
            ("f(std::vector<a::b> const&, a::b)", "_Z1fRKSt6vectorIN1a1bESaIS1_EES1_"),
            ("long a::f<float, (void*)0>($0*, $0*)", "_ZN1a1fIfLPv0EEElPT_S3_"),
            ("typeinfo for mkl::exception", "_ZTIN6oneapi3mkl9exceptionE"),
        ];
        for (declaration, expected) in cases {
            assert_eq!(symbol(declaration).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn a_slip_is_named() {
        assert_eq!(symbol("f(int; long)"), Err(r#"expected ) before "; long)""#.into()));
    }
}
