//! Shrinks a kernel that gives a wrong answer, by deleting statements for as long as it stays wrong.

use anyhow::{Context, Result};

use crate::clang;
use crate::device::{self, Outcome, Runtime};

pub fn reduce(kernel: &str, runtime: Runtime) -> Result<String> {
    let original = mistake(kernel, runtime)?.context("the kernel gives the right answer")?;
    let is_alike = |found: Outcome| found.is_ok() == original.is_ok();
    let is_wrong = |source: &str| mistake(source, runtime).is_ok_and(|it| it.is_some_and(is_alike));
    let reduced = shrink(kernel, is_wrong);
    // If both err in the same way, the fault is in the SPIR-V.
    for runtime in [Runtime::Urus, Runtime::Intel] {
        match mistake(&reduced, runtime)? {
            Some(outcome) => eprintln!("{runtime:?} gives {}", outcome.unwrap_or_else(|why| why)),
            None => eprintln!("{runtime:?} is right"),
        }
    }
    Ok(reduced)
}

/// What `runtime` makes of the kernel, if that is wrong.
fn mistake(kernel: &str, runtime: Runtime) -> Result<Option<Outcome>> {
    let case = clang::run_natively(kernel)?.pop().context("the source has no kernel")?;
    let outcome = device::answer_alone(runtime, kernel, &case)?;
    Ok((outcome != Ok(case.native)).then_some(outcome))
}

/// A statement is a line, with any deeper lines after it and the lines that close them. They are
/// tried from the last to the first, so that uses go before their declarations.
fn shrink(kernel: &str, is_wrong: impl Fn(&str) -> bool) -> String {
    let mut lines: Vec<_> = kernel.lines().collect();
    let depth = |line: &str| line.len() - line.trim_start().len();
    for start in (1..lines.len()).rev() {
        if depth(lines[start - 1]) > depth(lines[start]) || lines[start].trim().starts_with('}') {
            continue;
        }
        let opens = |at: usize| lines[at].ends_with('{');
        let is_last = |&at: &usize| depth(lines[at]) == depth(lines[start]) && !opens(at);
        let Some(end) = (start..lines.len()).find(is_last) else { continue };
        let without = [&lines[..start], &lines[end + 1..]].concat();
        if depth(lines[start]) > 0 && is_wrong(&without.join("\n")) {
            lines = without;
        }
    }
    lines.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_statements_go_and_the_culprit_stays() {
        let kernel =
            "k {\n  a;\n  if {\n    b;\n  } else {\n    c;\n  }\n  for {\n    bug;\n  }\n}\n";
        assert_eq!(shrink(kernel, |it| it.contains("bug")), "k {\n  for {\n    bug;\n  }\n}\n");
    }
}
