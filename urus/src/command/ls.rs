//! `urus ls`.

use std::process::ExitCode;

use anyhow::Result;

use super::exit;
use super::output::{FAINT, NAME, say};
use super::survey::{Adapter, Device, Survey};
use crate::Verdict;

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
    if adapter.devices.is_empty() {
        let reason = adapter.findings.iter().find(|finding| finding.verdict != Verdict::Good);
        let reason = reason.map_or("the adapter gives no reason", |finding| &finding.text);
        say!("  {FAINT}no device: {reason}{FAINT:#}")?;
    } else if !adapter.devices.iter().any(|device| device.takes_spirv) {
        say!("  {FAINT}no SPIR-V, and so no dpnp: `urus doctor` says what is missing{FAINT:#}")?;
    }
    Ok(())
}

pub fn print_device(device: &Device) -> Result<()> {
    let Device { id, r#type, name, platform, driver, .. } = device;
    let gibibytes = device.memory_bytes as f64 / f64::from(1 << 30);
    let hidden = if device.selected { "" } else { "  (hidden by ONEAPI_DEVICE_SELECTOR)" };
    say!(
        "  {id:12} {type}  {name}, {gibibytes:.1} GiB  {FAINT}{platform}; {driver}{FAINT:#}{hidden}"
    )
}
