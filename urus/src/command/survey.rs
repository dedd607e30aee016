//! The adapters and devices of this machine, for `ls` and `doctor`.

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;

use super::files;
use super::introspection::{self, Finding};
use crate::{DeviceType, Runtime, Verdict, libraries};

#[derive(Serialize)]
pub struct Survey {
    pub adapters: Vec<Adapter>,
    /// The diagnostic for a malformed `ONEAPI_DEVICE_SELECTOR`.
    #[serde(skip)]
    pub selector_error: Option<crate::Error>,
}

#[derive(Serialize)]
pub struct Adapter {
    pub name: String,
    pub file: Option<String>,
    pub devices: Vec<Device>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Device {
    /// What `ONEAPI_DEVICE_SELECTOR` calls it.
    pub id: String,
    pub r#type: &'static str,
    pub name: String,
    pub platform: String,
    pub driver: String,
    pub memory_bytes: u64,
    pub takes_spirv: bool,
    pub selected: bool,
}

impl Survey {
    pub fn take(is_thorough: bool) -> Result<Self> {
        // SAFETY: the command has no other thread yet.
        unsafe { prepare_environment() };
        let mut survey = Self { adapters: Vec::new(), selector_error: None };
        let mut numbers = HashMap::new();
        let runtime = Runtime::in_folder(&files::folder()?)?;
        for found in &runtime.adapters()? {
            let is_ours = libraries::ADAPTERS.contains(&found.name.as_str());
            let is_forced = c_api::env::text("UR_ADAPTERS_FORCE_LOAD").is_some();
            if found.verdict == Verdict::Absent && !is_ours && !is_forced {
                continue;
            }
            let is_loaded = found.verdict == Verdict::Good;
            let devices = found.devices().and_then(|devices| {
                devices.iter().map(|device| survey.describe(device, &mut numbers)).collect()
            });
            let mut findings = match is_loaded {
                // An adapter from elsewhere has none.
                true => introspection::findings(&found.path, is_thorough).unwrap_or_default(),
                false => vec![Finding::new(found.verdict, &found.reason, "")],
            };
            let devices = devices.unwrap_or_else(|error| {
                findings.push(Finding::new(Verdict::Problem, error, ""));
                Vec::new()
            });
            let file = is_loaded.then(|| found.path.display().to_string());
            survey.adapters.push(Adapter { name: found.name.clone(), file, devices, findings });
        }
        Ok(survey)
    }

    pub fn devices(&self) -> impl Iterator<Item = &Device> {
        self.adapters.iter().flat_map(|adapter| &adapter.devices)
    }

    fn describe(
        &mut self,
        device: &crate::Device,
        numbers: &mut HashMap<&str, u32>,
    ) -> crate::Result<Device> {
        let backend = device.backend()?;
        let number = numbers.entry(backend).and_modify(|number| *number += 1).or_insert(0);
        let selected = device.is_selected().map_err(|error| self.selector_error = Some(error));
        Ok(Device {
            id: format!("{backend}:{number}"),
            r#type: match device.device_type()? {
                DeviceType::Gpu => "gpu",
                DeviceType::Cpu => "cpu",
                DeviceType::Other => "other",
            },
            name: device.name()?,
            platform: device.platform_name()?,
            driver: device.driver_version()?,
            memory_bytes: device.memory_size()?,
            takes_spirv: device.takes_spirv()?,
            selected: selected.unwrap_or(false),
        })
    }
}

/// Loads the adapters that the selector hides too, so that every device keeps its number, and
/// quiets the logs, which would repeat the findings.
///
/// # Safety
/// No other thread is running.
unsafe fn prepare_environment() {
    let libraries = libraries::ADAPTERS.iter().chain(&["loader"]);
    let logs = libraries.map(|name| (format!("UR_LOG_{}", name.to_uppercase()), "level:quiet"));
    for (variable, value) in logs.chain([("UR_LOADER_PRELOAD_FILTER".to_owned(), "0")]) {
        if !c_api::env::is_set(&variable) {
            // SAFETY: the caller's promise.
            unsafe { std::env::set_var(variable, value) };
        }
    }
}
