//! Build options. The user's text only ever sets fields; it never reaches a compiler.

use crate::ir::Licence;
use crate::{Target, TranslateError};

/// Options that permit what we may decline to do, or that tune Intel's compilers.
const IGNORED_PREFIXES: [&str; 21] = [
    "-cl-",
    "-ze-",
    "-igc_opts",
    "-vc-",
    "-ftarget-",
    "-foffload-",
    "-fsycl-",
    "-fno-sycl-",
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
    /// What every instruction may do, beside what its module allows.
    pub(crate) licence: Licence,
    /// Quotients and square roots are correctly rounded, whatever their licence.
    pub(crate) divides_exactly: bool,
    /// Kernels get [checks](crate::checks). No option says so, but the environment.
    pub(crate) is_checked: bool,
}

impl Options {
    /// Parses the options of `urProgramBuild` and its kin.
    pub fn parse(text: &str) -> Result<Self, TranslateError> {
        let mut options = Self { is_checked: urus_records::check::is_on(), ..Self::default() };
        // Values may be quoted as for a shell. A quote that is never closed is just a character.
        let bare: Vec<_> = text.split_whitespace().map(String::from).collect();
        let words = shlex::split(&bare.join(" ")).unwrap_or(bare);
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match &**word {
                "-O0" | "-cl-opt-disable" | "-ze-opt-disable" | "-ze-opt-level=0" => {
                    options.unoptimised = true;
                }
                "-g" => options.line_info = true,
                "-cl-mad-enable" => options.licence |= Licence::CONTRACT,
                "-cl-unsafe-math-optimizations" => {
                    options.licence |= Licence::CONTRACT | Licence::RECIPROCAL;
                }
                "-cl-fast-relaxed-math" => options.licence |= Licence::FAST,
                "-cl-fp32-correctly-rounded-divide-sqrt"
                | "-ze-fp32-correctly-rounded-divide-sqrt"
                | "-foffload-fp32-prec-div"
                | "-foffload-fp32-prec-sqrt" => options.divides_exactly = true,
                "-D" | "-I" | "-igc_opts" => _ = words.next(),
                _ if IGNORED_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) => {}
                _ => return Err(TranslateError::BadOption(word.into())),
            }
        }
        Ok(options)
    }

    /// Whether the code is to be fit for a debugger.
    pub fn is_for_debugging(&self) -> bool {
        self.line_info
    }

    /// Whether the kernels are to stay as they were written, with no variants.
    pub(crate) fn is_plain(&self) -> bool {
        self.unoptimised || self.is_checked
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
                &[
                    "-std=c++17",
                    "-w",
                    "-nogpuinc",
                    "-ffp-contract=off",
                    "-fno-strict-aliasing",
                    // Unless told, comgr 2.8 links libraries that seek hidden arguments as in version 4.
                    "-mcode-object-version=5",
                ],
                Some("-O3"),
                Some("-O1"),
                "-gline-tables-only",
            ),
        };
        let level = if self.unoptimised { unoptimised } else { optimised };
        always.iter().copied().chain(level).chain(self.line_info.then_some(line_info)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What libsycl's program manager adds, what DPC++'s driver stores in a SPIR-V image, and what
    /// adapters give for `urPlatformGetBackendOption`.
    const FROM_LIBSYCL: [&str; 18] = [
        "-cl-fp32-correctly-rounded-divide-sqrt",
        "-cl-std=CL3.0 -cl-ext=+cl_khr_fp64",
        "-doubleGRF",
        "-fno-sycl-allow-device-image-dependencies",
        "-foffload-fp32-prec-div -foffload-fp32-prec-sqrt",
        "-fsycl-allow-device-image-dependencies",
        "-ftarget-compile-fast",
        "-ftarget-register-alloc-mode=pvc:-ze-intel-enable-auto-large-GRF-mode",
        "-igc_opts 'PartitionUnit=1,SubroutineThreshold=50000'",
        "-library-compilation",
        "-O1 -O2 -O3",
        "-vc-codegen -disable-finalizer-msg",
        "-ze-fp32-correctly-rounded-divide-sqrt",
        "-ze-fp64-gen-conv-emu",
        "-ze-intel-enable-auto-large-GRF-mode",
        "-ze-opt-large-register-file",
        "-ze-opt-level=2",
        "-ze-opt-register-file-size=512",
    ];

    #[test]
    fn all_that_libsycl_passes_is_accepted() {
        let exact = Options { divides_exactly: true, ..Options::default() };
        assert_eq!(Options::parse(&FROM_LIBSYCL.join(" ")), Ok(exact));
        let debugging = Options { unoptimised: true, line_info: true, ..Options::default() };
        for text in ["-g -cl-opt-disable", " -ze-opt-disable\t-g\r\n"] {
            assert_eq!(Options::parse(text), Ok(debugging));
        }
    }

    #[test]
    fn a_quoted_value_is_no_option() {
        let text = r#"-DNAME="a -g" -I 'my -O0 folder' -D -g"#;
        assert_eq!(Options::parse(text), Ok(Options::default()));
        assert_eq!(Options::parse("-I/home/o'brien -g"), Options::parse("-g"));
    }
}
