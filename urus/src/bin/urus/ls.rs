//! `urus ls`.

use std::process::ExitCode;

use anstream::println;
use anyhow::Result;
use urus::Verdict;

use crate::exit;
use crate::style::{FAINT, NAME};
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
        println!("{}", serde_json::to_string_pretty(&survey)?);
    } else {
        survey.adapters.iter().for_each(print_adapter);
    }
    Ok(exit::answer(survey.devices().any(|device| device.selected)))
}

fn print_adapter(adapter: &Adapter) {
    println!("{NAME}{}{NAME:#}", adapter.name);
    adapter.devices.iter().for_each(print_device);
    if adapter.devices.is_empty() {
        let reason = adapter.findings.iter().find(|finding| finding.verdict != Verdict::Good);
        let reason = reason.map_or("the adapter gives no reason", |finding| &finding.text);
        println!("  {FAINT}no device: {reason}{FAINT:#}");
    }
}

pub fn print_device(device: &Device) {
    let Device { id, r#type, name, platform, driver, .. } = device;
    let gibibytes = device.memory_bytes as f64 / f64::from(1 << 30);
    let hidden = if device.selected { "" } else { "  (hidden by ONEAPI_DEVICE_SELECTOR)" };
    println!(
        "  {id:12} {type}  {name}, {gibibytes:.1} GiB  {FAINT}{platform}; {driver}{FAINT:#}{hidden}"
    );
}
