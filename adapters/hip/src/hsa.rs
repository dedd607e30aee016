//! Asks the HSA runtime what it sees. HIP only ever says "no device"; this says why.

use std::ffi::{c_char, c_void};

use c_api::Library;
use hsa_sys::*;
use ur_core::{Error, Findings, NativeError, Purpose, Result};
use ur_gpu::{driver_call, text_of};
use urus_comgr::rocm;

use crate::Adapter;
use crate::api::Status;
use crate::discovery::{INSTALL_ROCM, has_amd_gpu};

pub fn investigate(findings: &mut Findings) {
    let library = Library::open(rocm::files(&["libhsa-runtime64.so.1"]));
    let hsa = match library.and_then(|library| Hsa::load(&library)) {
        Ok(hsa) => hsa,
        Err(error) => return findings.unusable("the HSA runtime", &error, INSTALL_ROCM),
    };
    // SAFETY: it takes nothing, and counts its callers.
    let started = unsafe { (hsa.hsa_init)() };
    if let Err(error) = check(started, "hsa_init", Purpose::General) {
        let text = format!("the HSA runtime does not start: {error}");
        let advice = Status::Hsa(started).code().map_or("", |code| code.advice);
        // Without the kernel's driver it cannot, and that is no fault.
        return match has_amd_gpu() {
            true => findings.problem(text, advice),
            false => findings.absent(text, advice),
        };
    }
    if let Err(error) = describe_agents(&hsa, findings) {
        findings.problem(format!("the HSA runtime fails: {error}"), "");
    }
}

#[track_caller]
fn check(status: hsa_status_t, function: &'static str, purpose: Purpose) -> Result {
    match status {
        HSA_STATUS_SUCCESS => Ok(()),
        _ => Err(Error::native::<Adapter>(Status::Hsa(status), function, purpose)),
    }
}

/// Adds an item to the `Vec<T>` at `list`.
unsafe extern "C" fn collect<T>(item: T, list: *mut c_void) -> hsa_status_t {
    // SAFETY: each listing below passes a `Vec` of its items.
    unsafe { &mut *list.cast::<Vec<T>>() }.push(item);
    HSA_STATUS_SUCCESS
}

/// Also shuts the started runtime down.
fn describe_agents(hsa: &Hsa, findings: &mut Findings) -> Result {
    macro_rules! status {
        ($function:ident $arguments:tt) => {
            // SAFETY: each output is a local, of the type and size that its attribute has.
            unsafe { (hsa.$function) $arguments }
        };
    }
    let isa_name = |&isa: &hsa_isa_t| {
        let mut length = 0u32;
        driver_call!(hsa_isa_get_info_alt(
            isa,
            HSA_ISA_INFO_NAME_LENGTH,
            (&raw mut length).cast()
        ))?;
        let mut name = vec![0 as c_char; length as usize + 1];
        driver_call!(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name.as_mut_ptr().cast()))?;
        Ok(text_of(&name))
    };
    let mut describe = || {
        let (mut agents, mut has_gpu) = (Vec::<hsa_agent_t>::new(), false);
        driver_call!(hsa_iterate_agents(collect, (&raw mut agents).cast()))?;
        for agent in agents {
            let (mut name, mut kind) = ([0 as c_char; 64], HSA_DEVICE_TYPE_CPU);
            driver_call!(hsa_agent_get_info(agent, HSA_AGENT_INFO_NAME, name.as_mut_ptr().cast()))?;
            driver_call!(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, (&raw mut kind).cast()))?;
            let mut text = format!("the HSA runtime has the agent {}", text_of(&name));
            if kind == HSA_DEVICE_TYPE_GPU {
                let mut isas = Vec::<hsa_isa_t>::new();
                driver_call!(hsa_agent_iterate_isas(agent, collect, (&raw mut isas).cast()))?;
                let names = isas.iter().map(isa_name).collect::<Result<Vec<_>>>()?;
                text += &format!(", a GPU with the ISA {}", names.join(" and "));
                has_gpu = true;
            }
            findings.good(text);
        }
        if !has_gpu {
            let advice =
                "see whether this ROCm supports the GPU, and /dev/dri/renderD* can be opened";
            findings.absent("the HSA runtime has no GPU agent", advice);
        }
        Ok(())
    };
    describe().and(driver_call!(hsa_shut_down()))
}
