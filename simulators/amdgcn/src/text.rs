//! Takes a line of disassembly apart: `v_fma_f32 v0, -|v1|, s2, 1.0 clamp`.

use anyhow::{Context, Result, bail};

use crate::wave::{
    ACCUMULATORS, EXEC, M0, NULL, PRIVATE_APERTURE, SCC, SHARED_APERTURE, TTMP, VCC,
};

/// They only say how caches treat an access.
const CACHE_POLICIES: [&str; 8] = ["glc", "slc", "dlc", "sc0", "sc1", "nt", "th", "scope"];

pub struct Line<'a> {
    /// Without the suffix that names its encoding.
    pub mnemonic: &'a str,
    pub operands: Vec<Operand>,
    modifiers: Vec<(&'a str, &'a str)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    pub term: Term,
    /// How many registers it names.
    pub words: usize,
    /// 0 for `v0.l`, and 16 for `v0.h`.
    pub half: Option<u32>,
    pub is_negated: bool,
    pub is_absolute: bool,
    pub is_sign_extended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Scalar(usize),
    Vector(usize),
    /// A constant that is printed in decimal, and is these bits at any width.
    Integer(i64),
    /// One that is this value at any width.
    Float(f64),
    /// The 32 bits that follow the instruction.
    Literal(i64),
}

impl<'a> Line<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut words = text.split_whitespace().map(|word| word.trim_end_matches(','));
        let mnemonic = words.next().context("it is empty")?;
        let encodings = ["_e32", "_e64", "_sdwa"];
        let mnemonic = encodings.iter().fold(mnemonic, |name, it| name.trim_end_matches(it));
        let (mut operands, mut modifiers) = (Vec::new(), Vec::new());
        for word in words {
            // Registers that are not neighbours come as a list: `[v4, v1, v[6:7]]`.
            let member = word.trim_start_matches('[');
            let last = || Operand::parse(member.strip_suffix(']')?);
            // For an image, that is no register but says that coordinates have 16 bits.
            let is_modifier = word == "a16" && mnemonic.starts_with("image_");
            match Operand::parse(member).or_else(last).filter(|_| !is_modifier) {
                Some(operand) => operands.push(operand),
                None => modifiers.push(word.split_once(':').unwrap_or((word, ""))),
            }
        }
        Ok(Self { mnemonic, operands, modifiers })
    }

    /// Fails if it has any other modifier, since that would change its meaning.
    pub fn allow(&self, known: &[&str]) -> Result<()> {
        let is_known = |name| known.contains(name) || CACHE_POLICIES.contains(name);
        match self.modifiers.iter().find(|(name, _)| !is_known(name)) {
            Some((name, _)) => bail!("{name} is not simulated"),
            None => Ok(()),
        }
    }

    pub fn operand(&self, index: usize) -> Result<Operand> {
        self.operands.get(index).copied().context("it has too few operands")
    }

    pub fn modifier(&self, name: &str) -> Option<&'a str> {
        self.modifiers.iter().find(|it| it.0 == name).map(|it| it.1)
    }

    /// The value of a modifier like `offset:16`, or 0.
    pub fn number(&self, name: &str) -> Result<i64> {
        self.modifier(name).map_or(Some(0), integer).with_context(|| format!("{name} is no number"))
    }

    /// An element of a modifier like `op_sel:[0,1]`.
    pub fn bit(&self, name: &str, index: usize) -> Option<bool> {
        self.modifier(name)?.trim_matches(['[', ']']).split(',').nth(index).map(|it| it == "1")
    }
}

fn integer(text: &str) -> Option<i64> {
    match (text.strip_prefix('-'), text.strip_prefix("0x")) {
        (Some(positive), _) => integer(positive).map(i64::wrapping_neg),
        (_, Some(digits)) => u64::from_str_radix(digits, 16).ok().map(|it| it as i64),
        _ => text.parse().ok(),
    }
}

impl Operand {
    pub const fn new(term: Term, words: usize) -> Self {
        let (is_negated, is_absolute, is_sign_extended) = (false, false, false);
        Self { term, words, half: None, is_negated, is_absolute, is_sign_extended }
    }

    fn parse(text: &str) -> Option<Self> {
        let inside = |open, close| Self::parse(text.strip_prefix(open)?.strip_suffix(close)?);
        let plain =
            Self::constant(text).map(|it| Self::new(it, 0)).or_else(|| Self::register(text));
        plain
            .or_else(|| Some(Self { is_negated: true, ..inside("-", "").or(inside("neg(", ")"))? }))
            .or_else(|| Some(Self { is_absolute: true, ..inside("|", "|")? }))
            .or_else(|| Some(Self { is_sign_extended: true, ..inside("sext(", ")")? }))
            .or_else(|| inside("lit(", ")"))
            .or_else(|| Some(Self { half: Some(0), ..inside("", ".l")? }))
            .or_else(|| Some(Self { half: Some(16), ..inside("", ".h")? }))
    }

    fn constant(text: &str) -> Option<Term> {
        Some(match text {
            "off" => Term::Integer(0),
            "src_shared_base" => Term::Integer(SHARED_APERTURE as i64),
            "src_private_base" => Term::Integer(PRIVATE_APERTURE as i64),
            _ if text.contains("0x") => Term::Literal(integer(text)?),
            _ if text.contains('.') => Term::Float(text.parse().ok()?),
            _ => Term::Integer(integer(text)?),
        })
    }

    fn register(text: &str) -> Option<Self> {
        let scalar = |number, words| Some(Self::new(Term::Scalar(number), words));
        match text {
            "vcc" => return scalar(VCC, 2),
            "vcc_lo" => return scalar(VCC, 1),
            "vcc_hi" => return scalar(VCC + 1, 1),
            "exec" => return scalar(EXEC, 2),
            "exec_lo" => return scalar(EXEC, 1),
            "exec_hi" => return scalar(EXEC + 1, 1),
            "m0" => return scalar(M0, 1),
            "null" => return scalar(NULL, 1),
            "src_scc" => return scalar(SCC, 1),
            _ => {}
        }
        let (file, range) = text.split_at(text.find(|it: char| !it.is_ascii_lowercase())?);
        let bracketed =
            range.strip_prefix('[').and_then(|it| it.strip_suffix(']')?.split_once(':'));
        let (first, last) = bracketed.unwrap_or((range, range));
        let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
        let term = match file {
            "s" => Term::Scalar(first),
            "ttmp" => Term::Scalar(TTMP + first),
            "v" => Term::Vector(first),
            "a" => Term::Vector(ACCUMULATORS + first),
            _ => return None,
        };
        Some(Self::new(term, last + 1 - first))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operands_are_told_from_modifiers() {
        let line =
            Line::parse("v_fma_f64_e64 v[2:3], -|s[4:5]|, -1.0, 0x10 op_sel:[0,1] sc0").unwrap();
        assert_eq!(line.mnemonic, "v_fma_f64");
        let both =
            Operand { is_negated: true, is_absolute: true, ..Operand::new(Term::Scalar(4), 2) };
        let constants = [Term::Float(-1.0), Term::Literal(16)].map(|it| Operand::new(it, 0));
        assert_eq!(line.operands, [[Operand::new(Term::Vector(2), 2), both], constants].concat());
        assert_eq!([0, 1, 2].map(|it| line.bit("op_sel", it)), [Some(false), Some(true), None]);
        assert!(line.allow(&["op_sel"]).is_ok() && line.allow(&[]).is_err());
    }
}
