//! `UR_LAYER_PARAMETER_VALIDATION`: the checks that follow from a parameter's role and type.
//!
//! Our adapters always check their arguments. This gives the same protection to others.

use ur_core::{Error, Result, require};
use ur_sys::role::{Content, List, Sibling};
use ur_sys::*;

use super::call::{Argument, Call, Value};

pub fn check(call: &Call) -> Result {
    call.arguments().filter(|it| it.role.is_set_on_failure).for_each(|output| call.clear(&output));
    // The spec lists a null handle before any other mistake.
    for handle in call.arguments().filter(|it| it.is_handle() && !it.role.is_optional) {
        require!(!handle.is_null(), UR_RESULT_ERROR_INVALID_NULL_HANDLE, "{} is null", handle.name);
    }
    for argument in call.arguments() {
        check_value(&argument)?;
        match argument.role.content {
            Content::List(list) => check_list(call, &argument, list)?,
            Content::Answer { size, size_needed } => {
                check_answer(call, &argument, size, size_needed)?;
            }
            _ => {}
        }
    }
    check_members(call)
}

fn check_value(&Argument { name, type_name, role, value, .. }: &Argument) -> Result {
    match (value, role.content) {
        (Value::Address(0), _) => {
            require!(role.is_optional, UR_RESULT_ERROR_INVALID_NULL_POINTER, "{name} is null");
        }
        // A query newer than we are is the adapter's to answer or decline.
        (Value::Enumerator(value, None), content) => require!(
            content == Content::Query && value < i32::MAX as u32,
            UR_RESULT_ERROR_INVALID_ENUMERATION,
            "{name} is {value}, which is not a {type_name}"
        ),
        (Value::Number(bits), Content::Flags { unknown }) => {
            let unknown = bits & u64::from(unknown);
            require!(
                unknown == 0,
                UR_RESULT_ERROR_INVALID_ENUMERATION,
                "{name} has the unknown bits {unknown:#x}"
            );
        }
        (Value::Number(0), _) => {
            require!(!role.is_nonempty, UR_RESULT_ERROR_INVALID_SIZE, "{name} is 0");
        }
        (Value::Triple(region), _) if role.is_nonempty => require!(
            !region.contains(&0),
            UR_RESULT_ERROR_INVALID_SIZE,
            "the region {region:?} is empty"
        ),
        _ => {}
    }
    Ok(())
}

/// A list must agree with its length.
fn check_list(call: &Call, argument: &Argument, list: List) -> Result {
    let (name, count) = (argument.name, call.number(list.count));
    let if_empty = argument.role.is_nonempty.then_some(UR_RESULT_ERROR_INVALID_SIZE);
    let (refusal, state) = match (argument.is_null(), count) {
        (true, 1..) => (list.if_null, "null"),
        (false, 0) => (list.if_empty.or(if_empty), "given"),
        _ => (None, ""),
    };
    if let Some(result) = refusal {
        let mistake = format!("{name} is {state}, but {} is {count}", list.count);
        return Err(Error::new(result, mistake));
    }
    match call.handles_given(argument).iter().position(|&handle| handle == 0) {
        Some(index) => Err(Error::new(list.if_null_entry, format_args!("{name}[{index}] is null"))),
        None => Ok(()),
    }
}

fn check_answer(call: &Call, answer: &Argument, size: Sibling, size_needed: Sibling) -> Result {
    let has_room = call.number(size) > 0;
    // The spec has other rules for this one query.
    if call.signature.id == UR_FUNCTION_EVENT_GET_PROFILING_INFO {
        require!(answer.is_null() || has_room, UR_RESULT_ERROR_INVALID_VALUE, "{size} is 0");
        return Ok(());
    }
    require!(
        !answer.is_null() || !(has_room || call.get(size_needed).is_null()),
        UR_RESULT_ERROR_INVALID_NULL_POINTER,
        "{} is null, which needs a {size} of 0 and a {size_needed}",
        answer.name
    );
    require!(answer.is_null() || has_room, UR_RESULT_ERROR_INVALID_SIZE, "{size} is 0");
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
