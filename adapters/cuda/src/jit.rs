//! Links and loads images with the driver's own compiler, and keeps what that has to say.

use std::borrow::Cow;
use std::ffi::{CString, c_char, c_uint, c_void};
use std::ptr;
use std::sync::Arc;

use cuda_sys::*;
use ur_core::sys::UR_RESULT_ERROR_INVALID_BINARY;
use ur_core::{Purpose, Result};
use ur_gpu::{ModuleHandle, ask, driver_call, elf, text_of};

use crate::api::{check, status};
use crate::image::{Format, ptx_text};

const LOG_BYTES: usize = 64 << 10;

/// Loads one finished image.
pub fn load(
    image: &[u8],
    options: &str,
    purpose: Purpose,
    log: &mut String,
) -> Result<ModuleHandle> {
    with_options(options, log, |count, keys, values| {
        let image = terminated(image);
        ask!(cuModuleLoadDataEx(_, image.as_ptr().cast(), count, keys, values), purpose)
            .map(ModuleHandle::new)
    })
}

/// Loads the user's images, by way of the linker if they need it.
pub fn link_and_load(
    images: &[Arc<[u8]>],
    options: &str,
    purpose: Purpose,
    log: &mut String,
) -> Result<ModuleHandle> {
    if let [image] = images
        && !elf::check(image).is_ok_and(|header| header.is_relocatable)
    {
        return load(image, options, purpose, log);
    }
    let linked = with_options(options, log, |count, keys, values| {
        let mut state = ptr::null_mut();
        driver_call!(cuLinkCreate_v2(count, keys, values, &mut state))?;
        let linked = link(state, images, purpose);
        let destroyed = driver_call!(cuLinkDestroy(state));
        linked.and_then(|cubin| destroyed.map(|()| cubin))
    })?;
    load(&linked, "", Purpose::LoadImage, log)
}

fn link(state: CUlinkState, images: &[Arc<[u8]>], purpose: Purpose) -> Result<Vec<u8>> {
    for (number, image) in images.iter().enumerate() {
        let kind = match Format::of(image) {
            Format::Ptx => CU_JIT_INPUT_PTX,
            Format::Cubin => CU_JIT_INPUT_CUBIN,
            Format::Fatbin => CU_JIT_INPUT_FATBINARY,
        };
        let name = CString::new(format!("program {number}")).expect("it has no NUL");
        let image = terminated(image);
        let (bytes, size) = (image.as_ptr().cast_mut().cast(), image.len());
        let (keys, values) = (ptr::null_mut(), ptr::null_mut());
        driver_call!(
            cuLinkAddData_v2(state, kind, bytes, size, name.as_ptr(), 0, keys, values),
            purpose
        )?;
    }
    let (mut cubin, mut size) = (ptr::null_mut(), 0);
    driver_call!(cuLinkComplete(state, &mut cubin, &mut size), purpose).map_err(|error| {
        // Each image was good when it was added, so it is the link that is bad.
        match (error.result(), purpose) {
            (UR_RESULT_ERROR_INVALID_BINARY, Purpose::Build(failure)) => error.into_result(failure),
            _ => error,
        }
    })?;
    // SAFETY: the linker owns this many bytes there until it is destroyed.
    Ok(unsafe { std::slice::from_raw_parts(cubin.cast::<u8>(), size) }.to_vec())
}

/// The driver reads PTX up to a NUL, which the user's bytes need not have.
fn terminated(image: &[u8]) -> Cow<'_, [u8]> {
    match Format::of(image) {
        Format::Ptx => [ptx_text(image), b"\0"].concat().into(),
        Format::Cubin | Format::Fatbin => image.into(),
    }
}

/// Gives `work` the count, keys and values of the compiler's options, and adds its output to `log`.
fn with_options<T>(
    options: &str,
    log: &mut String,
    work: impl FnOnce(c_uint, *mut CUjit_option, *mut *mut c_void) -> Result<T>,
) -> Result<T> {
    let (mut errors, mut remarks) = (vec![0 as c_char; LOG_BYTES], vec![0 as c_char; LOG_BYTES]);
    // A number stands in the place of a pointer.
    let number = ptr::without_provenance_mut::<c_void>;
    let settings = [
        (CU_JIT_ERROR_LOG_BUFFER, errors.as_mut_ptr().cast()),
        (CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, number(LOG_BYTES)),
        (CU_JIT_INFO_LOG_BUFFER, remarks.as_mut_ptr().cast()),
        (CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, number(LOG_BYTES)),
    ];
    let registers = register_limit(options).map(|most| (CU_JIT_MAX_REGISTERS, number(most)));
    let (mut keys, mut values): (Vec<_>, Vec<_>) = settings.into_iter().chain(registers).unzip();

    let outcome = work(keys.len() as c_uint, keys.as_mut_ptr(), values.as_mut_ptr());
    for text in [text_of(&errors), text_of(&remarks)] {
        log.extend(text.lines().flat_map(|line| [line, "\n"]));
    }
    outcome
}

/// The one build option that DPC++ passes on to this stage: `--maxrregcount=N`.
fn register_limit(options: &str) -> Option<usize> {
    let (_, rest) = options.rsplit_once("-maxrregcount")?;
    rest.trim_start_matches(['=', ' ']).split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_register_limit_is_read_as_ptxas_takes_it() {
        assert_eq!(register_limit("-O3 --maxrregcount=32 -g"), Some(32));
        assert_eq!(register_limit("-maxrregcount 64"), Some(64));
        assert_eq!(register_limit("-O3"), None);
    }
}
