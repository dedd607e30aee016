//! Chooses devices and cases, has workers run them, and reports.

mod devices;
mod files;
mod judge;
mod known;
mod results;
mod terminal;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};

use self::judge::Judge;
use self::known::KnownFailures;
use self::results::Results;
use self::terminal::Terminal;
use crate::case::Case;
use crate::{Args, Installation, cases};

pub fn run(args: &Args, installation: &Installation) -> Result<ExitCode> {
    let cases = select_cases(args)?;
    let terminal = Terminal::new(args.messages, !args.has_json_on_stdout());
    if args.list {
        cases.iter().for_each(|case| terminal.say(&case.name()));
        return Ok(ExitCode::SUCCESS);
    }
    let known = KnownFailures::read(args.known_failures.as_deref())?;
    let files = files::Files::create(args)?;
    let limit = Duration::from_secs(args.timeout.into());

    let (targets, mut devices) = devices::find(args, installation, limit, &terminal)?;
    terminal.expect(targets.len() * cases.len());
    for target in targets {
        devices.push(Judge::new(target, limit, &known, &terminal).run(&cases)?);
    }

    let results = Results::new(devices);
    terminal.conclude(&results, args.matrix);
    files.write(&results)?;
    Ok(if results.counts.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn select_cases(args: &Args) -> Result<Vec<&'static Case>> {
    let matches = |case: &Case, filter: &String| case.name().contains(&tidy(filter));
    let all: Vec<_> = cases::all().filter(|case| args.long || !case.is_long).collect();
    for filter in &args.filters {
        let is_used = all.iter().any(|case| matches(case, filter));
        ensure!(is_used, "no case has `{filter}` in its name (see --list, and --long for more)");
    }
    let is_wanted = |case: &&Case| {
        (args.filters.is_empty() || args.filters.iter().any(|filter| matches(case, filter)))
            && !args.skip.iter().any(|filter| matches(case, filter))
    };
    let cases: Vec<_> = all.into_iter().filter(is_wanted).collect();
    ensure!(!cases.is_empty(), "--skip leaves no case to run");
    Ok(cases)
}

/// A name as someone typed it, in the form in which we spell names.
fn tidy(name: &str) -> String {
    name.trim().to_lowercase().replace('-', "_")
}
