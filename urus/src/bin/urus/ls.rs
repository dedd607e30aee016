//! `urus ls`.

use std::process::ExitCode;

use anyhow::Result;
use urus::Verdict;

use crate::exit;
use crate::output::{FAINT, NAME, say};
use crate::survey::{Adapter, Device, Survey};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let survey = Survey::take(false)?;
    if let Some(error) = survey.selector_error {
        return Err(error.into());
    }
    if args.json {
        say!("{}", serde_json::to_string_pretty(&survey)?)?;
    } else {
        survey.adapters.iter().try_for_each(print_adapter)?;
    }
    Ok(exit::answer(survey.devices().any(|device| device.selected)))
}

fn print_adapter(adapter: &Adapter) -> Result<()> {
    say!("{NAME}{}{NAME:#}", adapter.name)?;
    adapter.devices.iter().try_for_each(print_device)?;
    let mut lacks = adapter.findings.iter().filter(|finding| finding.verdict != Verdict::Good);
    if adapter.devices.is_empty() {
        let reason = lacks.next().map_or("the adapter gives no reason", |finding| &finding.text);
        return say!("  {FAINT}no device: {reason}{FAINT:#}");
    }
    // A GPU whose compiler is missing is listed, and yet no SPIR-V program sees it.
    lacks.try_for_each(|finding| say!("  {FAINT}note: {}{FAINT:#}", finding.text))
}

pub fn print_device(device: &Device) -> Result<()> {
    let Device { id, r#type, name, platform, driver, .. } = device;
    let gibibytes = device.memory_bytes as f64 / f64::from(1 << 30);
    let hidden = if device.selected { "" } else { "  (hidden by ONEAPI_DEVICE_SELECTOR)" };
    say!(
        "  {id:12} {type}  {name}, {gibibytes:.1} GiB  {FAINT}{platform}; {driver}{FAINT:#}{hidden}"
    )
}
