//! Makes SPIR-V from OpenCL C, with an installed clang.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use c_api::child::{self, Ending};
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
    scratch: TempDir,
}

impl Clang {
    /// `clang`, or else the newest `clang-N`, that has its translator.
    pub(crate) fn find() -> Result<Self> {
        let folders = env::trusted("PATH").unwrap_or_else(|| "/usr/bin".into());
        Self::find_in(&folders)
    }

    fn find_in(folders: &OsStr) -> Result<Self> {
        let scratch = tempfile::Builder::new().prefix("urus-").tempdir().map_err(no_room)?;
        let find = |name: &str| which::which_in_global(name, Some(folders)).ok()?.next();
        let mut suffixes =
            [String::new()].into_iter().chain(RELEASES.rev().map(|it| format!("-{it}")));
        let found = suffixes.find_map(|suffix| {
            let program = find(&format!("clang{suffix}"))?;
            let release = release(&program, &scratch).filter(|it| it >= RELEASES.start())?;
            let translator = find(&format!("llvm-spirv-{release}"))
                .or_else(|| find(&format!("llvm-spirv{suffix}")))?;
            Some((program, translator))
        });
        let (program, translator) = found.ok_or(Error::NoClang)?;
        Ok(Self { program, translator, scratch })
    }

    /// The SPIR-V of source text. Messages call it `kernel.cl`.
    pub(crate) fn compile_text(&self, source: &str, options: &str) -> Result<Vec<u8>> {
        let file = self.scratch.path().join("source.cl");
        // Only at the very start of a file does clang pass over a byte order mark.
        let source = source.trim_start_matches('\u{feff}');
        fs::write(&file, format!("#line 1 \"kernel.cl\"\n{source}")).map_err(no_room)?;
        self.compile_file(&file, options).map(|(spirv, _)| spirv)
    }

    /// The SPIR-V of a file, and the warnings.
    pub(crate) fn compile_file(&self, file: &Path, options: &str) -> Result<(Vec<u8>, String)> {
        let Self { program, translator, scratch } = self;
        let [bitcode, spirv] = ["kernel.bc", "kernel.spv"].map(|name| scratch.path().join(name));
        let own = flags(options)?;
        let mut front = vec!["--target=spir64", "-c", "-emit-llvm", "-O2"];
        front.extend(own.iter().map(String::as_str).chain(["-xcl", "-o"]));
        // With `./`, a name that starts with `-` or `@` is still a file's.
        let warnings = run(program, &front, &[&bitcode, &Path::new(".").join(file)], scratch)?;
        // Our compiler knows some of LLVM's intrinsics that the translator does not.
        let back = [EXTENSIONS, "--spirv-allow-unknown-intrinsics", "-o"];
        let warnings = warnings + &run(translator, &back, &[&spirv, &bitcode], scratch)?;
        Ok((fs::read(spirv).map_err(no_room)?, warnings))
    }
}

fn release(clang: &Path, scratch: &TempDir) -> Option<u32> {
    // A warning may come before it.
    run(clang, &["-dumpversion"], &[], scratch)
        .ok()?
        .lines()
        .last()?
        .split('.')
        .next()?
        .parse()
        .ok()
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

/// Gives what the program has said.
fn run(program: &Path, flags: &[&str], files: &[&Path], scratch: &TempDir) -> Result<String> {
    let mut command = vec![program.as_os_str()];
    command.extend(flags.iter().map(OsStr::new).chain(files.iter().map(|it| it.as_os_str())));
    let reason = match child::run(&command, scratch.path(), None) {
        Ok(Ending::Exited { status: 0, output }) => return Ok(output),
        Ok(Ending::Exited { status, output }) => {
            format!("failed (exit status: {status}):\n{}", output.trim_end())
        }
        Ok(Ending::Stopped) => unreachable!("it has no time limit"),
        Err(error) => format!("cannot run: {error}"),
    };
    Err(Error::Source(format!("{} {reason}", program.display())))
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
            let write = "printf '#!/bin/sh\\necho %s.1.0\\n' $0 >\"$1\" && chmod +x \"$1\"";
            let (flags, file) = (["-c", write, &release.to_string()], folder.path().join(name));
            run(Path::new("sh"), &flags, &[&file], &folder).unwrap();
        }
        let Clang { program, translator, .. } = Clang::find_in(folder.path().as_os_str()).ok()?;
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
