//! Build options. The user's text only ever sets fields; it never reaches a compiler.

use crate::{Target, TranslateError};

/// Options that permit what we may decline to do, or that tune Intel's compilers.
const IGNORED_PREFIXES: [&str; 20] = [
    "-cl-",
    "-ze-",
    "-igc_opts",
    "-vc-",
    "-ftarget-",
    "-foffload-",
    "-fsycl-",
    "-ffp-",
    "-O",
    "-g",
    "-w",
    "-W",
    "-D",
    "-I",
    "-doubleGRF",
    "-create-library",
    "-enable-link-options",
    "-disable-finalizer-msg",
    "-library-compilation",
    "-take-global-address",
];

/// The build options that matter to us.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    unoptimised: bool,
    line_info: bool,
}

impl Options {
    /// Parses the options of `urProgramBuild` and its kin.
    pub fn parse(text: &str) -> Result<Self, TranslateError> {
        let mut options = Self::default();
        let mut words = text.split_whitespace();
        while let Some(word) = words.next() {
            match word {
                "-O0" | "-cl-opt-disable" | "-ze-opt-disable" | "-ze-opt-level=0" => {
                    options.unoptimised = true;
                }
                "-g" => options.line_info = true,
                "-D" | "-I" | "-igc_opts" => {
                    // The value follows, and in quotes it may hold spaces.
                    let value = words.next().unwrap_or_default();
                    if let Some(quote) = value.chars().next().filter(|c| matches!(c, '\'' | '"'))
                        && !value[1..].ends_with(quote)
                    {
                        words.find(|word| word.ends_with(quote));
                    }
                }
                _ if IGNORED_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) => {}
                _ => return Err(TranslateError::BadOption(word.into())),
            }
        }
        Ok(options)
    }

    /// The flags to compile `target`'s source with, except the one for the architecture.
    pub fn flags(&self, target: Target) -> Vec<&'static str> {
        let (always, optimised, unoptimised, line_info): (&[_], _, _, _) = match target {
            Target::Host { .. } => (
                &[
                    "-std=gnu11",
                    "-w",
                    "-ffp-contract=off",
                    "-fno-strict-aliasing",
                    "-fno-math-errno",
                    "-fno-trapping-math",
                ],
                Some("-O3"),
                Some("-O0"),
                "-g",
            ),
            Target::Cuda => (&["--std=c++17", "-w", "--fmad=false"], None, None, "-lineinfo"),
            Target::Hip { .. } => (
                &["-std=c++17", "-w", "-nogpuinc", "-ffp-contract=off", "-fno-strict-aliasing"],
                Some("-O3"),
                Some("-O1"),
                "-gline-tables-only",
            ),
        };
        let level = if self.unoptimised { unoptimised } else { optimised };
        always.iter().copied().chain(level).chain(self.line_info.then_some(line_info)).collect()
    }
}
