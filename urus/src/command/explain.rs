//! `urus explain`.

use std::process::ExitCode;

use anstream::eprintln;
use anyhow::{Result, bail};
use ur_sys::ur_result_t;

use super::files;
use super::introspection::{self, VendorCode};
use super::output::{NAME, say};
use crate::libraries;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  urus explain cuda 700\n  urus explain cudaErrorLaunchFailure\n  \
                        urus explain UR_RESULT_ERROR_DEVICE_LOST"
)]
pub struct Args {
    /// The library that gave the code: ur, cuda, nvrtc, hip, comgr, hsa, level_zero, cublas and so
    /// on. A code's name needs none
    library: String,
    /// A decimal or 0x number, or a name in any case; without it, every code is listed
    #[arg(allow_hyphen_values = true)]
    code: Option<String>,
}

/// The library of Unified Runtime's own results.
const UR: &str = "ur";

/// CUDA's runtime has the driver's numbers, and but for these its names.
const CUDA_RUNTIME_NAMES: [(&str, i64); 14] = [
    ("cudaErrorMemoryAllocation", 2),
    ("cudaErrorInitializationError", 3),
    ("cudaErrorCudartUnloading", 4),
    ("cudaErrorDevicesUnavailable", 46),
    ("cudaErrorInvalidKernelImage", 200),
    ("cudaErrorDeviceUninitialized", 201),
    ("cudaErrorMapBufferObjectFailed", 205),
    ("cudaErrorUnmapBufferObjectFailed", 206),
    ("cudaErrorNoKernelImageForDevice", 209),
    ("cudaErrorDeviceAlreadyInUse", 216),
    ("cudaErrorInvalidResourceHandle", 400),
    ("cudaErrorSymbolNotFound", 500),
    ("cudaErrorSetOnActiveProcess", 708),
    ("cudaErrorLaunchFailure", 719),
];

pub fn run(args: &Args) -> Result<ExitCode> {
    let (results, vendors) = (ur_results(), vendor_codes()?);
    let all = || results.iter().chain(&vendors);
    let library = plain(&args.library);
    let codes: Vec<_> = all().filter(|code| plain(&code.library) == library).collect();

    let found = match (&codes[..], &args.code) {
        ([], None) if let Some(code) = all().find(|code| is_named(code, &library)) => Some(code),
        ([], _) => {
            let mut known: Vec<_> = all().map(|code| &*code.library).collect();
            known.dedup();
            bail!("{:?} is no code's name, and no library: {}", args.library, known.join(", "));
        }
        (_, None) => return list(&codes).map(|()| ExitCode::SUCCESS),
        (_, Some(wanted)) if parse_number(wanted) == Some(0) => {
            return say!("0 is success, which becomes UR_RESULT_SUCCESS")
                .map(|()| ExitCode::SUCCESS);
        }
        (_, Some(wanted)) => find(&codes, wanted),
    };
    let Some(code) = found else { return Ok(ExitCode::FAILURE) };
    describe(code, &vendors).map(|()| ExitCode::SUCCESS)
}

/// The codes of all our adapters. A library that two of them use, such as comgr, comes once.
fn vendor_codes() -> Result<Vec<VendorCode>> {
    let (folder, mut all) = (files::folder()?, Vec::<VendorCode>::new());
    for adapter in libraries::ADAPTERS {
        let mut codes = introspection::vendor_codes(&libraries::adapter(&folder, adapter))?;
        codes.retain(|code| !all.iter().any(|known| known.library == code.library));
        all.extend(codes);
    }
    Ok(all)
}

/// UR's failures, in the form of a vendor's.
fn ur_results() -> Vec<VendorCode> {
    let failures = ur_result_t::ALL.iter().filter(|(result, _)| result.0 != 0);
    let code = |&(result, name): &(ur_result_t, &str)| VendorCode {
        library: UR.into(),
        value: result.0.into(),
        name: name.into(),
        meaning: name.trim_start_matches("UR_RESULT_ERROR_").replace('_', " ").to_lowercase(),
        advice: "the failing call logs its cause, and urGetLastResult returns it".into(),
        result,
    };
    failures.map(code).collect()
}

/// A name without its case, spaces, hyphens and underscores.
fn plain(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase()
}

fn is_named(code: &VendorCode, plain_name: &str) -> bool {
    let is_alias = |&(name, value): &(&str, i64)| value == code.value && plain(name) == plain_name;
    plain(&code.name) == plain_name
        || code.library == "cuda" && CUDA_RUNTIME_NAMES.iter().any(is_alias)
}

fn parse_number(text: &str) -> Option<i64> {
    let text = text.trim().to_lowercase();
    text.strip_prefix("0x").map_or(text.parse(), |digits| i64::from_str_radix(digits, 16)).ok()
}

/// Finds a code among those of one library, or says what may have been meant.
fn find<'a>(codes: &[&'a VendorCode], wanted: &str) -> Option<&'a VendorCode> {
    let (value, name) = (parse_number(wanted), plain(wanted));
    if let Some(code) = codes.iter().find(|code| value == Some(code.value) || is_named(code, &name))
    {
        return Some(code);
    }
    let library = &codes[0].library;
    eprintln!("{:?} is no {library} failure that Urus knows", wanted.trim());
    if value.is_some() && library != UR {
        eprintln!("a newer library may give it, and it then becomes UR_RESULT_ERROR_UNKNOWN");
    }
    for code in codes.iter().filter(|code| value.is_none() && plain(&code.name).contains(&name)) {
        eprintln!("  perhaps {} ({})", code.name, number(code));
    }
    None
}

fn list(codes: &[&VendorCode]) -> Result<()> {
    codes.iter().try_for_each(|code| {
        say!("{:>10}  {NAME}{}{NAME:#}: {}", number(code), code.name, code.meaning)
    })
}

fn describe(code: &VendorCode, vendors: &[VendorCode]) -> Result<()> {
    say!("{NAME}{}{NAME:#} ({})", code.name, number(code))?;
    say!("  Meaning:    {}", code.meaning)?;
    if code.library == UR {
        for source in vendors.iter().filter(|it| it.result == code.result) {
            say!("  Stands for: {}: {}", source.name, source.meaning)?;
        }
    } else {
        say!("  UR result:  {:?}", code.result)?;
    }
    if !code.advice.is_empty() {
        say!("  Try:        {}", code.advice)?;
    }
    Ok(())
}

/// In the base that the vendor's header uses.
fn number(code: &VendorCode) -> String {
    match &*code.library {
        "hsa" | "level_zero" => format!("{:#x}", code.value),
        _ => code.value.to_string(),
    }
}
