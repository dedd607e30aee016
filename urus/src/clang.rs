//! Makes SPIR-V from OpenCL C, with an installed clang.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use c_api::env;
use tempfile::TempDir;

use crate::{Error, Result};

/// The releases whose names we look for, such as `clang-19`.
const RELEASES: std::ops::RangeInclusive<u32> = 15..=40;
/// For floating-point atomics, Intel's sub-group functions, and the odd widths that `-O2` makes.
const EXTENSIONS: &str = "--spirv-ext=+SPV_EXT_shader_atomic_float_add,\
    +SPV_EXT_shader_atomic_float_min_max,+SPV_INTEL_subgroups,\
    +SPV_INTEL_arbitrary_precision_integers";

pub(crate) struct Clang {
    program: PathBuf,
    /// `llvm-spirv`, which reads only the bitcode of its own release. Clang's own SPIR-V backend
    /// will not do: in release 22 it leaves `atomic_inc` and other built-in functions undefined.
    translator: PathBuf,
}

impl Clang {
    /// `clang`, or else the newest `clang-N`, that has its translator.
    pub(crate) fn find() -> Result<Self> {
        let folders = env::trusted("PATH").unwrap_or_else(|| "/usr/bin".into());
        Self::find_in(&folders).ok_or(Error::NoClang)
    }

    fn find_in(folders: &OsStr) -> Option<Self> {
        let find = |name: &str| which::which_in_global(name, Some(folders)).ok()?.next();
        let mut suffixes =
            [String::new()].into_iter().chain(RELEASES.rev().map(|it| format!("-{it}")));
        suffixes.find_map(|suffix| {
            let program = find(&format!("clang{suffix}"))?;
            let release = release(&program).filter(|it| it >= RELEASES.start())?;
            let translator = find(&format!("llvm-spirv-{release}"))
                .or_else(|| find(&format!("llvm-spirv{suffix}")))?;
            Some(Self { program, translator })
        })
    }

    /// The SPIR-V of source text. Messages call it `kernel.cl`.
    pub(crate) fn compile_text(&self, source: &str, options: &str) -> Result<Vec<u8>> {
        let folder = scratch()?;
        let file = folder.path().join("source.cl");
        // Only at the very start of a file does clang pass over a byte order mark.
        let source = source.trim_start_matches('\u{feff}');
        fs::write(&file, format!("#line 1 \"kernel.cl\"\n{source}")).map_err(no_room)?;
        self.compile_file(&file, options).map(|(spirv, _)| spirv)
    }

    /// The SPIR-V of a file, and the warnings.
    pub(crate) fn compile_file(&self, file: &Path, options: &str) -> Result<(Vec<u8>, String)> {
        let folder = scratch()?;
        let [bitcode, spirv] = ["kernel.bc", "kernel.spv"].map(|name| folder.path().join(name));
        let (mut clang, mut translator) =
            (Command::new(&self.program), Command::new(&self.translator));
        clang.args(["--target=spir64", "-c", "-emit-llvm", "-O2"]).args(flags(options)?);
        // With `./`, a name that starts with `-` or `@` is still a file's.
        clang.arg("-xcl").arg(Path::new(".").join(file)).arg("-o").arg(&bitcode);
        // Our compiler knows some of LLVM's intrinsics that the translator does not.
        translator.args([EXTENSIONS, "--spirv-allow-unknown-intrinsics"]);
        translator.arg(&bitcode).arg("-o").arg(&spirv);
        let warnings = run(&mut clang)? + &run(&mut translator)?;
        Ok((fs::read(spirv).map_err(no_room)?, warnings))
    }
}

fn release(clang: &Path) -> Option<u32> {
    let version = Command::new(clang).arg("-dumpversion").output().ok()?.stdout;
    String::from_utf8_lossy(&version).split('.').next()?.parse().ok()
}

/// Those of a program's build options that are about its source. No other reaches clang, where
/// it could name a file to write or a plugin to load.
fn flags(options: &str) -> Result<Vec<String>> {
    let mistake = |what| Error::Misuse(format!("the build options {options:?} {what}"));
    let words = shlex::split(&options.replace('\r', " "));
    let mut words = words.ok_or_else(|| mistake("have a quote that is not closed"))?.into_iter();
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        match &*word {
            "-D" | "-I" => {
                let value = words.next().filter(|it| !it.is_empty());
                flags.push(word + &value.ok_or_else(|| mistake("have a -D or -I with no value"))?);
            }
            // These lines are all of the debugging information that our compiler keeps.
            "-g" => flags.push("-gline-tables-only".into()),
            "-w" | "-Werror" | "-Wall" | "-O0" => flags.push(word),
            _ if ["-D", "-I", "-cl-"].iter().any(|it| word.starts_with(it)) => flags.push(word),
            _ => {}
        }
    }
    Ok(flags)
}

/// Gives what the command has said.
fn run(command: &mut Command) -> Result<String> {
    let program = Path::new(command.get_program()).display().to_string();
    let failure = |reason| Error::Source(format!("{program} {reason}"));
    let output = command.output().map_err(|error| failure(format!("cannot run: {error}")))?;
    let log = String::from_utf8_lossy(&output.stderr);
    match output.status.success() {
        true => Ok(log.into()),
        false => Err(failure(format!("failed ({}):\n{}", output.status, log.trim_end()))),
    }
}

fn scratch() -> Result<TempDir> {
    tempfile::Builder::new().prefix("urus-").tempdir().map_err(no_room)
}

fn no_room(error: std::io::Error) -> Error {
    let cure = "set TMPDIR to a folder that can be written";
    Error::Source(format!("cannot use a temporary file: {error}; {cure}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_options_about_the_source_reach_clang() {
        let options = "-D N=4 -I 'my kernels'\r\n-cl-std=CL3.0 -o out -fplugin=x.so @more -D @A -w";
        let kept = ["-DN=4", "-Imy kernels", "-cl-std=CL3.0", "-D@A", "-w"];
        assert_eq!(flags(options).unwrap(), kept);
        for (options, cause) in
            [("-DA='b", "not closed"), ("-w -I", "no value"), ("-D ''", "no value")]
        {
            assert!(flags(options).unwrap_err().to_string().contains(cause), "{options}");
        }
    }

    /// What is chosen among programs of these names, which say that they are of these releases.
    fn chosen(installed: &[(&str, u32)]) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, release) in installed {
            // A shell writes it: a file that this process has had open may be busy in a sibling.
            let write = "printf '#!/bin/sh\\necho %s.1.0\\n' $1 >\"$0\" && chmod +x \"$0\"";
            let mut shell = Command::new("sh");
            run(shell.args(["-c", write]).arg(folder.path().join(name)).arg(release.to_string()))
                .unwrap();
        }
        let Clang { program, translator } = Clang::find_in(folder.path().as_os_str())?;
        let name = |it: PathBuf| it.file_name().unwrap().display().to_string();
        Some([program, translator].map(name).join(" "))
    }

    #[test]
    fn a_clang_goes_with_the_translator_of_its_release() {
        for (installed, expected) in [
            (&[("clang", 18), ("llvm-spirv", 18)][..], Some("clang llvm-spirv")),
            (&[("clang", 19), ("llvm-spirv-19", 19)], Some("clang llvm-spirv-19")),
            (
                &[("clang", 22), ("clang-15", 15), ("llvm-spirv-15", 15)],
                Some("clang-15 llvm-spirv-15"),
            ),
            (&[("clang-20", 20), ("llvm-spirv-19", 19), ("llvm-spirv", 19)], None),
            (&[("clang", 14), ("llvm-spirv-14", 14)], None),
        ] {
            assert_eq!(chosen(installed).as_deref(), expected, "{installed:?}");
        }
    }
}
