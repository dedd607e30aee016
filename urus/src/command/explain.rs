//! `urus explain`.

use std::process::ExitCode;

use crate::libraries;
use anstream::eprintln;
use anyhow::Result;
use clap::ValueEnum;

use super::files;
use super::introspection::{self, VendorCode};
use super::output::{NAME, say};

#[derive(clap::Args)]
pub struct Args {
    /// The library that gave the code
    #[arg(ignore_case = true)]
    backend: Backend,
    /// A decimal or 0x number, or a name in any case; without it, every code is listed
    #[arg(allow_hyphen_values = true)]
    code: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Backend {
    Cuda,
    Nvrtc,
    Hip,
    Comgr,
    Hsa,
    #[value(alias = "level-zero")]
    LevelZero,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (adapter, library) = match args.backend {
        Backend::Cuda => ("cuda", "cuda"),
        Backend::Nvrtc => ("cuda", "nvrtc"),
        Backend::Hip => ("hip", "hip"),
        Backend::Comgr => ("hip", "comgr"),
        Backend::Hsa => ("hip", "hsa"),
        Backend::LevelZero => ("level_zero", "level_zero"),
    };
    let mut codes = introspection::vendor_codes(&libraries::adapter(&files::folder()?, adapter))?;
    codes.retain(|code| code.library == library);

    let Some(wanted) = args.code.as_deref().map(|code| code.trim().to_lowercase()) else {
        for code in &codes {
            say!("{:>10}  {NAME}{}{NAME:#}: {}", number(code), code.name, code.meaning)?;
        }
        return Ok(ExitCode::SUCCESS);
    };
    let value = match wanted.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => wanted.parse().ok(),
    };
    let is_it =
        |code: &&VendorCode| value == Some(code.value) || code.name.to_lowercase() == wanted;
    if let Some(code) = codes.iter().find(is_it) {
        say!("{NAME}{}{NAME:#} ({})", code.name, number(code))?;
        say!("  Meaning:    {}", code.meaning)?;
        say!("  UR result:  {:?}", code.result)?;
        if !code.advice.is_empty() {
            say!("  Try:        {}", code.advice)?;
        }
    } else if value == Some(0) {
        say!("0 is success, which becomes UR_RESULT_SUCCESS")?;
    } else {
        eprintln!("{wanted:?} is no {library} failure that Urus knows");
        if value.is_some() {
            eprintln!("a newer library may give it, and it then becomes UR_RESULT_ERROR_UNKNOWN");
        }
        let is_like =
            |code: &&VendorCode| value.is_none() && code.name.to_lowercase().contains(&wanted);
        for code in codes.iter().filter(is_like) {
            eprintln!("  perhaps {} ({})", code.name, number(code));
        }
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

/// In the base that the vendor's header uses.
fn number(code: &VendorCode) -> String {
    match &*code.library {
        "hsa" | "level_zero" => format!("{:#x}", code.value),
        _ => code.value.to_string(),
    }
}
