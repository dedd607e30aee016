//! A batch is a folder of modules, each `NAME.spv` with its `NAME.cases`. Making one takes DPC++
//! and Intel's CPU device. Checking one takes only Urus, so it can be done on another machine.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::case::{self, Case};
use crate::clang;
use crate::device::{self, Outcome, Runtime};

/// Enough to make the compilers' start-up negligible.
const KERNELS_IN_A_MODULE: usize = 100;
/// More failures than this mean that the generator or the installation is broken.
const MADE_FOR_EACH_LEFT_OUT: usize = 50;
const NO_ANSWER: &str = "none";

/// Adds the sources `kernels` to the batch in `folder`.
pub fn make(kernels: &[String], asks_intel: bool, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let modules = kernels.par_chunks(KERNELS_IN_A_MODULE);
    let made: usize = modules.map(|it| add_those_that_build(it, asks_intel, folder)).sum();
    let left_out = kernels.len() - made;
    println!("{made} kernels made, {left_out} left out");
    ensure!(left_out <= made / MADE_FOR_EACH_LEFT_OUT, "too many kernels were left out");
    Ok(())
}

/// DPC++ fails on a few valid kernels, which are found by halving.
fn add_those_that_build(kernels: &[String], asks_intel: bool, folder: &Path) -> usize {
    match (add_module(kernels, asks_intel, folder), kernels) {
        (Ok(()), _) => kernels.len(),
        (Err(error), [kernel]) => {
            println!("left out {}: {error:#}", kernel.lines().next().unwrap_or_default());
            0
        }
        (Err(_), _) => {
            let halves = kernels.chunks(kernels.len().div_ceil(2));
            halves.map(|half| add_those_that_build(half, asks_intel, folder)).sum()
        }
    }
}

fn add_module(kernels: &[String], asks_intel: bool, folder: &Path) -> Result<()> {
    let module = clang::build_spirv(&kernels.concat())?;
    let mut cases = clang::run_natively(&kernels.concat())?;
    ensure!(cases.len() == kernels.len(), "a source must have one kernel");
    for (kernel, case) in kernels.iter().zip(&mut cases) {
        // It crashes on some kernels, so it gets each in a module of its own.
        if asks_intel && kernel.contains("COLLECTIVE_KERNEL") {
            let answer = device::answer_alone(Runtime::Intel, kernel, case)?;
            case.intel = Some(answer.unwrap_or_else(|_| NO_ANSWER.into()));
        }
    }
    let path = folder.join(&cases[0].name);
    fs::write(path.with_extension("spv"), fs::read(module)?)?;
    Ok(fs::write(path.with_extension("cases"), case::to_text(&cases))?)
}

/// What a check found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    /// We give the native answer, and Intel's device was not asked.
    Right,
    IntelAgrees,
    /// We give the native answer, and Intel's device gave another or none.
    IntelDiffers,
    Wrong,
}

fn judge(case: &Case, ours: &Outcome) -> Verdict {
    match &case.intel {
        _ if ours.as_ref() != Ok(&case.native) => Verdict::Wrong,
        Some(intel) if *intel != case.native => Verdict::IntelDiffers,
        Some(_) => Verdict::IntelAgrees,
        None => Verdict::Right,
    }
}

/// Runs every kernel of the batch in `folder`, and fails if one is wrong.
pub fn check(folder: &Path) -> Result<()> {
    let files = fs::read_dir(folder).with_context(|| folder.display().to_string())?;
    let mut lists = files.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    lists.retain(|path| path.extension().is_some_and(|it| it == "cases"));
    lists.sort();
    let verdicts: Vec<_> =
        lists.par_iter().map(|list| check_module(list)).collect::<Result<_>>()?;
    let verdicts = verdicts.concat();
    let [agrees, differs, wrong] = [Verdict::IntelAgrees, Verdict::IntelDiffers, Verdict::Wrong]
        .map(|kind| verdicts.iter().filter(|&&verdict| verdict == kind).count());
    println!("{} kernels are right, {wrong} wrong", verdicts.len() - wrong);
    println!(
        "Intel's device agrees on {agrees} of the {} right ones that it ran",
        agrees + differs
    );
    ensure!(!verdicts.is_empty(), "{} has no kernels", folder.display());
    ensure!(wrong == 0, "some kernels are wrong");
    Ok(())
}

fn check_module(list: &Path) -> Result<Vec<Verdict>> {
    let cases = case::parse(&fs::read_to_string(list)?)?;
    let outcomes = device::answers(Runtime::Urus, &list.with_extension("spv"), &cases)?;
    let verdict = |(case, ours): (&Case, Outcome)| {
        let verdict = judge(case, &ours);
        if verdict == Verdict::Wrong {
            println!("WRONG {case}: we give {}", ours.unwrap_or_else(|why| why));
        }
        verdict
    };
    Ok(cases.iter().zip(outcomes).map(verdict).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_native_answer_is_right() {
        let verdict = |case: &str, ours: Result<&str, &str>| {
            judge(&case.parse().unwrap(), &ours.map(String::from).map_err(String::from))
        };
        assert_eq!(verdict("k 8 1 aa", Ok("aa")), Verdict::Right);
        assert_eq!(verdict("k 8 1 aa aa", Ok("aa")), Verdict::IntelAgrees);
        assert_eq!(verdict("k 8 1 aa bb", Ok("aa")), Verdict::IntelDiffers);
        assert_eq!(verdict("k 8 1 aa bb", Ok("bb")), Verdict::Wrong);
        assert_eq!(verdict("k 8 1 aa", Err("aa")), Verdict::Wrong);
    }
}
