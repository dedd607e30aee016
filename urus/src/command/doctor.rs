//! `urus doctor`.

use std::ffi::{OsStr, OsString};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use c_api::env;
use serde::Serialize;

use super::introspection::Finding;
use super::output::{BAD, FAINT, GOOD, NAME, say};
use super::survey::{Adapter, Survey};
use super::{exit, ls, sycl};
use crate::Verdict::{Absent, Good, Problem};

#[derive(clap::Args)]
pub struct Args {
    /// Name the SYCL runtime of this program, or of this Python [default: python3]
    program: Option<OsString>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    /// Whether a device can be used and nothing is broken.
    healthy: bool,
    adapters: Vec<Adapter>,
    environment: Vec<Finding>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    if let Some(program) = &args.program {
        ensure!(which::which(program).is_ok(), "there is no program {}", program.display());
    }
    let survey = Survey::take(true)?;
    let mut environment = variables(&survey);
    environment.extend(runtime(args.program.as_deref().unwrap_or("python3".as_ref())));
    let findings = survey.adapters.iter().flat_map(|it| &it.findings).chain(&environment);
    let problems = findings.filter(|finding| finding.verdict == Problem).count();
    let devices = survey.devices().filter(|device| device.selected).count();
    let report =
        Report { healthy: problems == 0 && devices > 0, adapters: survey.adapters, environment };

    if args.json {
        say!("{}", serde_json::to_string_pretty(&report)?)?;
    } else {
        for Adapter { name, file, devices, findings } in &report.adapters {
            say!("{NAME}{name}{NAME:#}  {FAINT}{}{FAINT:#}", file.as_deref().unwrap_or(""))?;
            findings.iter().try_for_each(print_finding)?;
            devices.iter().try_for_each(ls::print_device)?;
        }
        say!("{NAME}environment{NAME:#}")?;
        report.environment.iter().try_for_each(print_finding)?;
        say!("\nusable devices: {devices}, problems: {problems}")?;
    }
    Ok(exit::answer(report.healthy))
}

/// The variables that change which devices there are.
fn variables(survey: &Survey) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (name, effect) in [
        ("UR_ADAPTERS_FORCE_LOAD", "is all that is loaded"),
        (sycl::ALLOWLIST, "hides from SYCL programs what it does not list"),
        ("UR_ADAPTERS_SEARCH_PATH", "is searched for adapters first"),
    ] {
        let finding = |value| Finding::new(Good, format!("{name}={value} {effect}"), "");
        findings.extend(env::text(name).map(finding));
    }
    if let Some(error) = &survey.selector_error {
        findings.push(Finding::new(Problem, error, ""));
    } else if let Some(selector) = env::text("ONEAPI_DEVICE_SELECTOR") {
        let hidden: Vec<_> = survey.devices().filter(|it| !it.selected).map(|it| &*it.id).collect();
        let hides = |what: &str| format!("ONEAPI_DEVICE_SELECTOR={selector} hides {what}");
        findings.push(match hidden.len() {
            0 => Finding::new(Good, hides("no device"), ""),
            count if count < survey.devices().count() => {
                Finding::new(Good, hides(&hidden.join(", ")), "")
            }
            _ => Finding::new(
                Problem,
                hides("every device"),
                "unset it, or use the names above; the host CPU's backend is opencl",
            ),
        });
    }
    findings
}

fn runtime(program: &OsStr) -> Vec<Finding> {
    let Some(runtime) = sycl::Runtime::of(&[program.into()]) else {
        let absent = format!("no SYCL runtime is found for {}", program.display());
        return vec![Finding::new(
            Absent,
            absent,
            "name a SYCL program, or a Python that has dpnp",
        )];
    };
    let (verdict, advice) = match runtime.loader {
        sycl::Loader::BuiltIn => (Good, ""),
        sycl::Loader::Replaceable => {
            (Good, "use `urus run`, which gives it our loader and so our devices only")
        }
        sycl::Loader::TooOld => (Problem, "update it to 2025.3 or later"),
    };
    let text =
        format!("the SYCL runtime is oneAPI {}: {}", runtime.release, runtime.file.display());
    let restricted = runtime.allowlist().map(|_| {
        Finding::new(
            Good,
            "its sycl.conf lists the devices that it may use",
            "use `urus run`, which adds ours",
        )
    });
    [Finding::new(verdict, text, advice)].into_iter().chain(restricted).collect()
}

fn print_finding(finding: &Finding) -> Result<()> {
    let (style, word) = match finding.verdict {
        Good => (GOOD, "ok"),
        Absent => (FAINT, "absent"),
        Problem => (BAD, "PROBLEM"),
    };
    say!("  {style}{word:8}{style:#} {}", finding.text.replace('\n', "\n           "))?;
    if !finding.advice.is_empty() {
        say!("           try: {}", finding.advice)?;
    }
    Ok(())
}
