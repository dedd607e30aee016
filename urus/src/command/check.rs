//! `urus check`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anstream::eprintln;
use anyhow::{Result, anyhow};
use urus_records::check::{self, Finding, Suppressions};

use super::output::{self, BAD, GOOD};
use super::run;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  urus check -- python script.py")]
pub struct Args {
    /// Write the findings to this file as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Leave out the findings that this file names: a problem and a part of a kernel's name on each line
    #[arg(long, value_name = "FILE")]
    suppressions: Option<PathBuf>,
    #[command(flatten)]
    program: run::Args,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (mut command, folder) = (run::prepare(&args.program)?, tempfile::tempdir()?);
    command.env(check::SWITCH, "1").env(check::FOLDER, folder.path());
    if let Some(file) = &args.suppressions {
        Suppressions::read(file).map_err(|why| anyhow!(why))?;
        command.env(check::SUPPRESSIONS, path::absolute(file)?);
    }
    let json = args.json.as_deref().map(output::create).transpose()?;
    run::watch(command, |code| {
        let findings = gather(folder.path())?;
        summarise(&findings);
        if let Some(mut file) = json {
            writeln!(file, "{:#}", serde_json::json!({ "findings": findings }))?;
        }
        Ok(if findings.is_empty() { code } else { ExitCode::FAILURE })
    })
}

/// The first finding at each place, with the count of all launches in all processes.
fn gather(folder: &Path) -> Result<Vec<Finding>> {
    let mut places = BTreeMap::<_, Finding>::new();
    for file in urus_records::files(folder)? {
        urus_records::read(&file, |finding: Finding| {
            let known = places.entry(finding.place.clone());
            known.and_modify(|first| first.count += finding.count).or_insert(finding);
            Ok(())
        })?;
    }
    Ok(places.into_values().collect())
}

fn summarise(findings: &[Finding]) {
    match findings.len() {
        0 => eprintln!("urus check: {GOOD}nothing found{GOOD:#}"),
        1 => eprintln!("urus check: {BAD}1 place{BAD:#} has a bug"),
        count => eprintln!("urus check: {BAD}{count} places{BAD:#} have bugs"),
    }
    for Finding { place, count, .. } in findings {
        let source = place.source.as_ref().map(|it| format!(" at {it}")).unwrap_or_default();
        let problem = place.problem.to_string();
        eprintln!("{count:>12}  {problem:17}  {} in {}{source}", place.access, place.kernel);
    }
}
