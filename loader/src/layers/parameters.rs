//! `UR_LAYER_PARAMETER_VALIDATION`: the checks that follow from a parameter's name and type.
//!
//! Our adapters always check their arguments. This gives the same protection to others.

use c_api::Declaration;
use ur_core::{Result, require};
use ur_sys::*;

use super::call::{Call, Parameter, Value};

pub fn check(call: &Call) -> Result {
    // The spec lists a null handle before any other mistake.
    for parameter in call.parameters.iter().filter(|it| it.is_null() && !is_optional(call, it)) {
        let is_handle = parameter.kind().is_some() && parameter.pointee().is_none();
        require!(!is_handle, UR_RESULT_ERROR_INVALID_NULL_HANDLE, "{} is null", parameter.name);
    }
    for parameter in call.parameters {
        check_value(call, parameter)?;
        check_list(call, parameter)?;
    }
    check_query(call)
}

fn check_value(call: &Call, parameter: &Parameter) -> Result {
    let name = parameter.name;
    match parameter.value {
        Value::Address(0) => {
            let is_optional = is_optional(call, parameter);
            require!(is_optional, UR_RESULT_ERROR_INVALID_NULL_POINTER, "{name} is null");
        }
        // A query newer than we are is the adapter's to answer or decline.
        Value::Enumerator(value, None) => require!(
            name == "propName" && value < i32::MAX as u32,
            UR_RESULT_ERROR_INVALID_ENUMERATION,
            "{name} is {value}, which is not a {}",
            parameter.ty
        ),
        Value::Number(bits) => {
            let known = FLAGS.iter().find(|(ty, _)| *ty == parameter.ty);
            let unknown = known.map_or(0, |&(_, known)| bits & !u64::from(known));
            require!(
                unknown == 0,
                UR_RESULT_ERROR_INVALID_ENUMERATION,
                "{name} has the unknown bits {unknown:#x}"
            );
        }
        Value::Triple(region) if name == "region" => require!(
            !region.contains(&0),
            UR_RESULT_ERROR_INVALID_SIZE,
            "the region {region:?} is empty"
        ),
        _ => {}
    }
    Ok(())
}

/// A list and its length must both be given, or neither.
fn check_list(call: &Call, list: &Parameter) -> Result {
    let Some((count_name, count)) = call.count_of(list) else { return Ok(()) };
    let (missing, empty) = match list.name {
        "phEventWaitList" if call.id == UR_FUNCTION_EVENT_WAIT => return Ok(()),
        "phEventWaitList" => [UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST; 2].into(),
        "pSyncPointWaitList" => {
            [UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_WAIT_LIST_EXP; 2].into()
        }
        "phKernelAlternatives" => [UR_RESULT_ERROR_INVALID_VALUE; 2].into(),
        "phAdapters" | "phPlatforms" => (UR_RESULT_SUCCESS, UR_RESULT_ERROR_INVALID_SIZE),
        // With these, an empty list may have an address, as an empty vector may.
        "pArgs" | "phMemList" => (UR_RESULT_ERROR_INVALID_NULL_POINTER, UR_RESULT_SUCCESS),
        "phDevices" if is_optional(call, list) && !call.is_output(list) => return Ok(()),
        "phDevices" | "phPrograms" | "pSpecConstants" | "pUpdateKernelLaunch" => {
            (UR_RESULT_ERROR_INVALID_NULL_POINTER, UR_RESULT_ERROR_INVALID_SIZE)
        }
        _ => return Ok(()),
    };
    let (result, state) = if list.is_null() { (missing, "null") } else { (empty, "given") };
    require!(
        list.is_null() == (count == 0) || result == UR_RESULT_SUCCESS,
        result,
        "{} is {state}, but {count_name} is {count}",
        list.name
    );
    if let Some(index) = call.handles_given(list).iter().position(|&handle| handle == 0) {
        let result = if missing == empty { missing } else { UR_RESULT_ERROR_INVALID_NULL_HANDLE };
        return Err(ur_core::Error::new(result, format_args!("{}[{index}] is null", list.name)));
    }
    Ok(())
}

fn check_query(call: &Call) -> Result {
    let (Some(size), Some(value), Some(size_needed)) =
        (call.number("propSize"), call.get("pPropValue"), call.get("pPropSizeRet"))
    else {
        return Ok(());
    };
    require!(
        !value.is_null() || (size == 0 && !size_needed.is_null()),
        UR_RESULT_ERROR_INVALID_NULL_POINTER,
        "pPropValue is null, which needs a propSize of 0 and a pPropSizeRet"
    );
    let result = match call.id {
        UR_FUNCTION_EVENT_GET_PROFILING_INFO => UR_RESULT_ERROR_INVALID_VALUE,
        _ => UR_RESULT_ERROR_INVALID_SIZE,
    };
    require!(value.is_null() || size > 0, result, "pPropValue is given, but propSize is 0");
    Ok(())
}

/// Whether the spec lets this handle or pointer be null.
fn is_optional(call: &Call, parameter: &Parameter) -> bool {
    let is_in = |functions: &[&str]| functions.iter().any(|part| call.name.contains(part));
    match parameter.name {
        "data"
        | "hChildCommandBuffer"
        | "launchPropList"
        | "pArgs"
        | "pData"
        | "pDeviceTimestamp"
        | "pGlobalVariableSizeRet"
        | "pHost"
        | "pHostTimestamp"
        | "pNumAdapters"
        | "pNumDevices"
        | "pNumDevicesRet"
        | "pNumPlatforms"
        | "pOptions"
        | "pPropSizeRet"
        | "pSyncPoint"
        | "pSyncPointWaitList"
        | "pUSMDesc"
        | "pUserData"
        | "phAdapters"
        | "phCommand"
        | "phKernelAlternatives"
        | "phMemList"
        | "phPlatforms"
        | "phSubDevices"
        | "pool" => true,
        "pGlobalWorkOffset" | "pLocalWorkSize" => is_in(&["KernelLaunch"]),
        "pPropValue" => is_in(&["Get"]),
        "pProperties" => !is_in(&["DevicePartition"]),
        "phEvent" => is_in(&["Enqueue", "Append", "Bindless"]) && !is_in(&["TimestampRecording"]),
        "phEventWaitList" => !is_in(&["urEventWait"]),
        "hDevice" => is_in(&["MemGetNativeHandle", "Granularity", "QueueCreateWithNativeHandle"]),
        "hLoaderConfig" => is_in(&["LoaderInit"]),
        "hProgram" => is_in(&["KernelCreateWithNativeHandle"]),
        "pDesc" => is_in(&["QueueGetNativeHandle"]),
        "pPool" => is_in(&["Enqueue"]),
        "pStart" => is_in(&["VirtualMemReserve"]),
        "phDevices" => is_in(&["DeviceGet", "ContextCreateWithNativeHandle"]),
        _ => false,
    }
}

/// The flag types that are passed by value, with their known bits.
const FLAGS: [(&str, u32); 7] = [
    ("ur_exp_image_copy_flags_t", flags_named("UR_EXP_IMAGE_COPY_FLAG_")),
    ("ur_exp_program_flags_t", flags_named("UR_EXP_PROGRAM_FLAG_")),
    ("ur_map_flags_t", flags_named("UR_MAP_FLAG_")),
    ("ur_mem_flags_t", flags_named("UR_MEM_FLAG_")),
    ("ur_usm_advice_flags_t", flags_named("UR_USM_ADVICE_FLAG_")),
    ("ur_usm_migration_flags_t", flags_named("UR_USM_MIGRATION_FLAG_")),
    ("ur_virtual_mem_access_flags_t", flags_named("UR_VIRTUAL_MEM_ACCESS_FLAG_")),
];

/// All flags of the ABI whose names start with `prefix`. It is meant for constants.
pub const fn flags_named(prefix: &str) -> u32 {
    let (mut flags, mut modules) = (0, ur_sys::DECLARATIONS);
    while let [module, later @ ..] = modules {
        let mut declarations = *module;
        while let [declaration, rest @ ..] = declarations {
            if let Declaration::Value { name, value } = declaration
                && starts_with(name.as_bytes(), prefix.as_bytes())
            {
                flags |= *value as u32;
            }
            declarations = rest;
        }
        modules = later;
    }
    assert!(flags != 0, "no flag has this prefix");
    flags
}

const fn starts_with(text: &[u8], prefix: &[u8]) -> bool {
    match (text, prefix) {
        (_, []) => true,
        ([a, text @ ..], [b, prefix @ ..]) => *a == *b && starts_with(text, prefix),
        ([], _) => false,
    }
}
