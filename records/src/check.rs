//! The findings of checked kernels.

use std::fmt::{self, Display, Formatter};
use std::path::Path;
use std::sync::LazyLock;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

/// The variable that turns checking on.
pub const SWITCH: &str = "URUS_CHECK";
/// The variable that names a folder for the findings.
pub const FOLDER: &str = "URUS_CHECK_FINDINGS";
/// The variable that names a file of [`Suppressions`].
pub const SUPPRESSIONS: &str = "URUS_CHECK_SUPPRESSIONS";

/// Whether this process checks its kernels.
#[inline]
pub fn is_on() -> bool {
    static IS_ON: LazyLock<bool> = LazyLock::new(|| c_api::env::switch(SWITCH));
    *IS_ON
}

/// A kind of bug.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Problem {
    /// An access outside the memory that its pointer came from.
    OutOfBounds,
    /// An access to USM that has been freed.
    UseAfterFree,
    /// An access through a null pointer.
    NullPointer,
    /// An access at an address that its type does not allow.
    Misaligned,
    /// A GPU's access to memory that is neither USM nor a buffer.
    HostMemory,
    /// A barrier that only part of a work-group reaches.
    DivergentBarrier,
    /// Two work-items use the same local memory with no barrier between, and one of them writes.
    LocalRace,
    /// A read of local memory that nothing has written.
    UnwrittenLocal,
}

impl Display for Problem {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Where a bug is. All that happens at one place is reported once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// The kernel's readable name.
    pub kernel: String,
    /// What is wrong there.
    pub problem: Problem,
    /// What the kernel did, such as `a read of local memory`.
    pub access: String,
    /// The file and the line, if the program was built with `-g`.
    pub source: Option<String>,
}

/// A bug, as one work-item met it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Where it is.
    #[serde(flatten)]
    pub place: Place,
    /// How often it happened.
    pub count: u64,
    /// What happened to that work-item, in a sentence.
    pub description: String,
    /// Its global id, with the dimension that varies fastest first.
    pub work_item: [u64; 3],
    /// The device's name.
    pub device: String,
    /// The calls that allocated the memory, the innermost first.
    pub allocated: Vec<String>,
    /// The calls that freed it.
    pub freed: Vec<String>,
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { place, count, description, work_item, device, allocated, freed } = self;
        write!(f, "URUS CHECK: {}", place.problem)?;
        let times = format!("{count} in this launch");
        for (label, lines) in [
            ("Description:", std::slice::from_ref(description)),
            ("Kernel:", std::slice::from_ref(&place.kernel)),
            ("Source:", place.source.as_slice()),
            ("Work-Item:", &[format!("{work_item:?}")]),
            ("Count:", &[times]),
            ("Device:", std::slice::from_ref(device)),
            ("Allocated:", allocated),
            ("Freed:", freed),
        ] {
            for (number, line) in lines.iter().enumerate() {
                write!(f, "\n\t{:13}{line}", if number == 0 { label } else { "" })?;
            }
        }
        Ok(())
    }
}

/// Places that are not to be reported.
#[derive(Debug, Default)]
pub struct Suppressions(Vec<(Option<Problem>, String)>);

impl Suppressions {
    /// Reads a file of them. An error names the file, and the line.
    pub fn read(path: &Path) -> Result<Self, String> {
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string());
        text.and_then(|text| Self::parse(&text)).map_err(|why| format!("{}: {why}", path.display()))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        let rules = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let rule = |(number, line): (usize, &str)| {
            let (name, part) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            let parse = || Problem::deserialize(name.to_lowercase().into_deserializer());
            let problem = (name != "*").then(parse).transpose();
            let explain = |error: serde::de::value::Error| format!("line {number}: {error}");
            Ok((problem.map_err(explain)?, part.trim().to_owned()))
        };
        rules.map(rule).collect::<Result<_, _>>().map(Self)
    }

    /// Whether one of them names the place.
    pub fn cover(&self, place: &Place) -> bool {
        self.0.iter().any(|(problem, part)| {
            problem.is_none_or(|it| it == place.problem)
                && place.source.iter().chain([&place.kernel]).any(|it| it.contains(part))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suppression_names_a_problem_and_a_part_of_a_kernel_or_a_source() {
        let text =
            "\u{feff}# Known\r\n\r\n  Local-Race\tscan<int, 4> \r\n* old.cpp:7\r\nmisaligned";
        let suppressions = Suppressions::parse(text).unwrap();
        let covers = |problem, kernel: &str, source: Option<&str>| {
            let (kernel, source) = (kernel.into(), source.map(String::from));
            suppressions.cover(&Place { kernel, problem, access: String::new(), source })
        };
        assert!(covers(Problem::LocalRace, "lib::scan<int, 4>", None));
        assert!(!covers(Problem::OutOfBounds, "lib::scan<int, 4>", Some("new.cpp:7")));
        assert!(covers(Problem::OutOfBounds, "sum", Some("src/old.cpp:7")));
        assert!(covers(Problem::Misaligned, "sum", None));
    }

    #[test]
    fn an_unknown_problem_is_refused_with_its_line_and_the_known_ones() {
        let error = Suppressions::parse("\noverrun sum").unwrap_err();
        assert!(error.starts_with("line 2: ") && error.contains("`out-of-bounds`"), "{error}");
    }
}
