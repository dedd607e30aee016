//! Kernels' names as their authors wrote them.

use std::fmt::{self, Display, Write};

use cpp_demangle::{DemangleOptions, Symbol};

/// A name is cut after so many bytes. A mangled one can stand for exponentially many.
const LONGEST: usize = 400;

/// Shows a kernel's name to people: demangled if it is C++'s, and on one line of bounded length.
#[derive(Clone, Copy, Debug)]
pub struct Readable<'a>(pub &'a str);

impl Display for Readable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Line { text, is_cut } = demangle(self.0).unwrap_or_else(|| Line::of(self.0));
        // SYCL names a kernel by the symbol for its type's name.
        f.write_str(text.strip_prefix("typeinfo name for ").unwrap_or(&text))?;
        f.write_str(if is_cut { "…" } else { "" })
    }
}

fn demangle(name: &str) -> Option<Line> {
    // The parser takes bare types too, so a kernel named `f` would become `float`.
    let symbol = Symbol::new(name.starts_with("_Z").then_some(name)?).ok()?;
    let mut line = Line::default();
    let is_whole = symbol.structured_demangle(&mut line, &DemangleOptions::new()).is_ok();
    (is_whole || line.is_cut).then_some(line)
}

/// Text with its control characters escaped, which fails its writer once it is full.
#[derive(Default)]
struct Line {
    text: String,
    is_cut: bool,
}

impl Line {
    fn of(text: &str) -> Self {
        let mut line = Self::default();
        _ = line.write_str(text);
        line
    }
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for letter in text.chars() {
            self.is_cut = self.text.len() >= LONGEST;
            match letter {
                _ if self.is_cut => return Err(fmt::Error),
                _ if letter.is_control() => self.text.extend(letter.escape_default()),
                _ => self.text.push(letter),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_mangled_is_demangled() {
        for (name, shown) in [
            ("_ZTSN4shop4tillIfLi4EEE", "shop::till<float, 4>"),
            ("_ZTSZ4mainEUlvE_", "main::{lambda()#1}"),
            ("_Z5scalePfi", "scale(float*, int)"),
            ("f", "f"),
            ("_Zebra", "_Zebra"),
            ("two\nlines\u{1b}", r"two\nlines\u{1b}"),
        ] {
            assert_eq!(Readable(name).to_string(), shown);
        }
    }

    #[test]
    fn a_name_that_doubles_at_each_step_is_cut() {
        // Each parameter is a pair of the one before.
        let pairs = (0..14).map(|step| format!("S_IS{step:X}_S{step:X}_E"));
        let name = format!("_Z1f1PIiiE{}", String::from_iter(pairs));
        let shown = Readable(&name).to_string();
        assert!(shown.starts_with("f(P<int, int>, P<P<int, int>, P<int, int> >"), "{shown}");
        assert_eq!(shown.strip_suffix('…').map(str::len), Some(LONGEST));
    }
}
