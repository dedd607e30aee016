//! A kernel's launch, and what the references made of it.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, bail};

/// As text, it is one line: `NAME X Y NATIVE [INTEL]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub name: String,
    pub group: [usize; 2],
    /// The answer of the same source, built as a plain program.
    pub native: String,
    /// The answer of the same SPIR-V on Intel's CPU device, if that was asked.
    pub intel: Option<String>,
}

impl FromStr for Case {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        let words: Vec<_> = line.split_whitespace().collect();
        let [name, x, y, native, ref intel @ ..] = words[..] else {
            bail!("{line:?} is not a name, two sizes and an answer");
        };
        Ok(Self {
            name: name.into(),
            group: [x.parse()?, y.parse()?],
            native: native.into(),
            intel: intel.first().map(|&it| it.into()),
        })
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, group: [x, y], native, intel } = self;
        write!(f, "{name} {x} {y} {native}")?;
        intel.iter().try_for_each(|intel| write!(f, " {intel}"))
    }
}

pub fn parse(text: &str) -> Result<Vec<Case>> {
    text.lines().map(str::parse).collect()
}

pub fn to_text(cases: &[Case]) -> String {
    cases.iter().map(|case| format!("{case}\n")).collect()
}
