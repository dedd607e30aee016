//! `UR_LAYER_PARAMETER_VALIDATION`: the checks that follow from a parameter's name and type.
//!
//! Our adapters always check their arguments. This gives the same protection to others.

use ur_core::{Error, Result, require};
use ur_sys::*;

use super::call::{Call, Parameter, Value};

pub fn check(call: &Call) -> Result {
    // The spec has even a refused link leave its output null.
    if call.name.starts_with("urProgramLink")
        && let Some(linked) = call.address::<ur_program_handle_t>("phProgram")
    {
        // SAFETY: it is the caller's place for the result.
        unsafe { linked.write(std::ptr::null_mut()) };
    }
    // The spec lists a null handle before any other mistake.
    for parameter in call.parameters.iter().filter(|it| it.is_null() && !is_optional(call, it)) {
        let is_handle = parameter.kind().is_some() && !parameter.is_pointer();
        require!(!is_handle, UR_RESULT_ERROR_INVALID_NULL_HANDLE, "{} is null", parameter.name);
    }
    for parameter in call.parameters {
        check_value(call, parameter)?;
        check_list(call, parameter)?;
    }
    check_members(call)?;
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
            let mask = MASKS.iter().find(|(ty, _)| *ty == parameter.ty);
            let unknown = mask.map_or(0, |&(_, mask)| bits & u64::from(mask));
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
        return Err(Error::new(result, format_args!("{}[{index}] is null", list.name)));
    }
    Ok(())
}

/// The members of a struct that the spec has a result for even where the feature is unsupported.
fn check_members(call: &Call) -> Result {
    if let Some(how) = call.structure::<ur_device_partition_properties_t>() {
        require!(
            !how.pProperties.is_null(),
            UR_RESULT_ERROR_INVALID_NULL_POINTER,
            "pProperties->pProperties is null"
        );
    }
    if let Some(ur_sampler_desc_t { addressingMode, filterMode, .. }) = call.structure() {
        require!(
            addressingMode.name().and(filterMode.name()).is_some(),
            UR_RESULT_ERROR_INVALID_ENUMERATION,
            "the sampler's modes are {addressingMode:?} and {filterMode:?}"
        );
    }
    Ok(())
}

fn check_query(call: &Call) -> Result {
    let (Some(size), Some(value), Some(size_needed)) =
        (call.number("propSize"), call.get("pPropValue"), call.get("pPropSizeRet"))
    else {
        return Ok(());
    };
    // The spec has other rules for this one query.
    if call.id == UR_FUNCTION_EVENT_GET_PROFILING_INFO {
        require!(value.is_null() || size > 0, UR_RESULT_ERROR_INVALID_VALUE, "propSize is 0");
        return Ok(());
    }
    require!(
        !value.is_null() || (size == 0 && !size_needed.is_null()),
        UR_RESULT_ERROR_INVALID_NULL_POINTER,
        "pPropValue is null, which needs a propSize of 0 and a pPropSizeRet"
    );
    require!(value.is_null() || size > 0, UR_RESULT_ERROR_INVALID_SIZE, "propSize is 0");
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
        "hArgValue" | "pArgValue" => is_in(&["SetArgMemObj", "SetArgPointer"]),
        "ppIPCMemHandleData" | "pIPCMemHandleDataSizeRet" => true,
        "hLoaderConfig" => is_in(&["LoaderInit"]),
        "hProgram" => is_in(&["KernelCreateWithNativeHandle"]),
        "pDesc" => is_in(&["QueueGetNativeHandle"]),
        "pPool" => is_in(&["Enqueue"]),
        "pStart" => is_in(&["VirtualMemReserve"]),
        "phDevices" => is_in(&["DeviceGet", "ContextCreateWithNativeHandle"]),
        _ => false,
    }
}

/// The flag types that are passed by value, with the bits that they must not have.
const MASKS: [(&str, u32); 7] = [
    ("ur_exp_image_copy_flags_t", UR_EXP_IMAGE_COPY_FLAGS_MASK),
    ("ur_exp_program_flags_t", UR_EXP_PROGRAM_FLAGS_MASK),
    ("ur_map_flags_t", UR_MAP_FLAGS_MASK),
    ("ur_mem_flags_t", UR_MEM_FLAGS_MASK),
    ("ur_usm_advice_flags_t", UR_USM_ADVICE_FLAGS_MASK),
    ("ur_usm_migration_flags_t", UR_USM_MIGRATION_FLAGS_MASK),
    ("ur_virtual_mem_access_flags_t", UR_VIRTUAL_MEM_ACCESS_FLAGS_MASK),
];

#[cfg(test)]
mod tests {
    use c_api::{Declaration, packages};

    use super::*;

    /// The header has a comment before each parameter, with `[optional]` among its tags.
    #[test]
    #[ignore = "needs scripts/install-packages"]
    fn a_parameter_is_optional_where_the_header_says_so() {
        let header = packages::folder("sycl").join("include/unified-runtime/ur_api.h");
        let header = std::fs::read_to_string(header).unwrap().leak();
        let mut disagreements = Vec::new();
        for declaration in Functions::DECLARATIONS {
            let &Declaration::Function { name: function, .. } = declaration else { continue };
            // SAFETY: it has no arguments.
            let call = unsafe { Call::new(ur_function_t(0), function, &[]) };
            let mut tags = String::new();
            let (_, rest) = header.split_once(&format!("{function}(")).unwrap();
            for line in rest.lines().take_while(|line| !line.starts_with("////")).map(str::trim) {
                tags += line;
                let Some(code) = line.strip_suffix([',', ';']).filter(|_| !line.starts_with('/'))
                else {
                    continue;
                };
                let name = code.trim_end_matches(')').rsplit([' ', '*']).next().unwrap();
                let is_address =
                    code.contains('*') || code.contains("_handle_t ") || name.starts_with("pfn");
                let ours = is_optional(&call, &Parameter::new(name, "", false));
                if is_address
                    && !code.contains("native_handle_t h")
                    && ours != tags.contains("[optional]")
                {
                    disagreements.push(format!("{function} {name}"));
                }
                tags.clear();
                if line.ends_with(';') {
                    break;
                }
            }
        }
        assert_eq!(disagreements, [""; 0]);
    }
}
