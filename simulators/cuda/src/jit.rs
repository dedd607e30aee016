//! The driver's compiler and linker, played by NVIDIA's `ptxas` and `nvlink` from the `PATH`.

use std::ffi::{CStr, c_char};
use std::process::Command;
use std::sync::OnceLock;
use std::{fs, io, slice};

use cuda_sys::*;
use parking_lot::Mutex;
use simulated_device::compute_capability;
use simulated_device::{Handles, Out};

use crate::call::*;
use crate::context;
use crate::cubin::Cubin;
use crate::device;

const ELF_MAGIC: [u8; 4] = *b"\x7FELF";
const FATBIN_MAGIC: [u8; 4] = 0xBA55_ED50_u32.to_le_bytes();

static LINKS: Handles<Link> = Handles::new("link");

struct Link {
    options: Options,
    objects: Mutex<Vec<Vec<u8>>>,
    output: OnceLock<Vec<u8>>,
}

/// A caller's two arrays of options and values, which it keeps valid while they are in use.
#[derive(Clone, Copy)]
pub struct Options {
    count: usize,
    names: usize,
    values: usize,
}

impl Options {
    /// # Safety
    /// The arrays, and the log buffers that they name, must stay valid while this is used.
    pub unsafe fn new(count: u32, names: *const CUjit_option, values: *mut usize) -> Self {
        Self { count: count as usize, names: names as usize, values: values as usize }
    }

    fn place(&self, name: CUjit_option) -> Option<*mut usize> {
        // SAFETY: `new`'s caller vouched for `count` names.
        let name_at = |index| unsafe { *(self.names as *const CUjit_option).add(index) };
        let index = (0..self.count).find(|&index| name_at(index) == name)?;
        Some((self.values as *mut usize).wrapping_add(index))
    }

    /// Writes a log, and replaces its buffer's size with its length.
    fn log(&self, (buffer, size): (CUjit_option, CUjit_option), text: &str) {
        if let (Some(buffer), Some(size)) = (self.place(buffer), self.place(size)) {
            // SAFETY: `new`'s caller vouched for the values and the buffer.
            unsafe {
                if device::write(*buffer as *mut u8, *size as i32, text).is_ok() {
                    *size = text.len().min(*size - 1);
                }
            }
        }
    }

    /// Runs a tool on `inputs`. Its messages go to the info or error log.
    fn run(&self, tool: &str, flags: &[String], inputs: &[Vec<u8>]) -> Outcome<Vec<u8>> {
        let (output, messages) = run(tool, flags, inputs)
            .map_err(|error| breach!(JIT_COMPILER_NOT_FOUND, "cannot run {tool}: {error}"))?;
        let Some(output) = output else {
            self.log((CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES), &messages);
            return Err(match tool {
                // The real driver has no better code for an undefined symbol.
                "nvlink" => UNKNOWN,
                _ if messages.contains("Unsupported .version") => UNSUPPORTED_PTX_VERSION,
                _ => INVALID_PTX,
            });
        };
        self.log((CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES), &messages);
        Ok(output)
    }

    /// The cubin for our device that `image` is, holds, or compiles to.
    pub fn cubin(&self, image: &[u8], relocatable: bool) -> Outcome<Vec<u8>> {
        match image.first_chunk() {
            Some(&FATBIN_MAGIC) => self.cubin(choose(image)?, relocatable),
            Some(&ELF_MAGIC) => match Cubin::read(image).ok_or(INVALID_IMAGE)?.architecture {
                built if built == compute_capability() => Ok(image.to_vec()),
                _ => Err(NO_BINARY_FOR_GPU),
            },
            _ => {
                let text = CStr::from_bytes_until_nul(image);
                let text = text.map_err(|_| breach!(INVALID_PTX, "the PTX has no NUL"))?;
                if !text.to_string_lossy().contains(".version") {
                    return Err(INVALID_IMAGE);
                }
                let mut flags = Vec::from_iter(relocatable.then(|| "--compile-only".to_owned()));
                if let Some(limit) = self.place(CU_JIT_MAX_REGISTERS) {
                    // SAFETY: `new`'s caller vouched for the values.
                    flags.push(format!("--maxrregcount={}", unsafe { *limit } as u32));
                }
                self.run("ptxas", &flags, &[text.to_bytes().to_vec()])
            }
        }
    }
}

/// The tool's output if it succeeded, and its messages.
fn run(tool: &str, flags: &[String], inputs: &[Vec<u8>]) -> io::Result<(Option<Vec<u8>>, String)> {
    let folder = tempfile::tempdir()?;
    let mut command = Command::new(tool);
    command.current_dir(&folder).arg(format!("-arch=sm_{}", compute_capability()));
    command.args(flags).args(["-o", "output"]);
    for (index, input) in inputs.iter().enumerate() {
        let name = format!("input{index}.{}", if tool == "ptxas" { "ptx" } else { "cubin" });
        fs::write(folder.path().join(&name), input)?;
        command.arg(name);
    }
    let ended = command.output()?;
    let output = ended.status.success().then(|| fs::read(folder.path().join("output")));
    Ok((output.transpose()?, String::from_utf8_lossy(&ended.stderr).into_owned()))
}

/// The little-endian number of `size` bytes at `offset`.
fn number(bytes: &[u8], offset: usize, size: usize) -> Outcome<usize> {
    let bytes = bytes.get(offset..offset + size).ok_or(INVALID_IMAGE)?;
    Ok(bytes.iter().rev().fold(0, |number, &byte| number << 8 | byte as usize))
}

/// A fatbin's first entry that can run here: a cubin of our architecture, or PTX of no later one.
fn choose(fatbin: &[u8]) -> Outcome<&[u8]> {
    let entries = fatbin.get(number(fatbin, 6, 2)?..).ok_or(INVALID_IMAGE)?;
    let mut rest = entries.get(..number(fatbin, 8, 8)?).ok_or(INVALID_IMAGE)?;
    while !rest.is_empty() {
        let (is_ptx, architecture) = (number(rest, 0, 2)? == 1, number(rest, 28, 4)? as u32);
        let is_compressed = number(rest, 16, 4)? != 0;
        let body = rest.get(number(rest, 4, 4)?.max(1)..).ok_or(INVALID_IMAGE)?;
        let payload;
        (payload, rest) = body.split_at_checked(number(rest, 8, 8)?).ok_or(INVALID_IMAGE)?;
        if architecture == compute_capability() || (is_ptx && architecture < compute_capability()) {
            demand!(!is_compressed, NOT_SUPPORTED, "compressed fatbins are not simulated");
            return Ok(payload);
        }
    }
    Err(NO_BINARY_FOR_GPU)
}

/// The image at `start`, as long as it says it is. Like the real driver, this believes it.
///
/// # Safety
/// `start` must point at a whole cubin, fatbin or C string.
pub unsafe fn image_at<'a>(start: *const u8) -> Outcome<&'a [u8]> {
    demand!(!start.is_null(), INVALID_VALUE, "the image is null");
    // SAFETY: each length comes from the part of the image that has been read so far.
    unsafe {
        let bytes = |length| slice::from_raw_parts(start, length);
        let starts_with = |magic: [u8; 4]| (0..4).all(|index| *start.add(index) == magic[index]);
        Ok(if starts_with(FATBIN_MAGIC) {
            bytes(number(bytes(16), 6, 2)? + number(bytes(16), 8, 8)?)
        } else if starts_with(ELF_MAGIC) {
            let field = |offset, size| number(bytes(64), offset, size);
            let segments_end = field(32, 8)? + field(54, 2)? * field(56, 2)?;
            bytes(segments_end.max(field(40, 8)? + field(58, 2)? * field(60, 2)?))
        } else {
            CStr::from_ptr(start.cast()).to_bytes_with_nul()
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuLinkCreate_v2(
    count: u32,
    names: *const CUjit_option,
    values: *mut usize,
    link: Out<usize>,
) -> CUresult {
    call(|| {
        context::current()?;
        // SAFETY: the caller keeps its options valid for as long as the link lives.
        let options = unsafe { Options::new(count, names, values) };
        link.set(LINKS.insert(Link {
            options,
            objects: Mutex::default(),
            output: OnceLock::new(),
        }));
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuLinkAddData_v2(
    link: usize,
    kind: CUjitInputType,
    image: *const u8,
    size: usize,
    _name: *const c_char,
    count: u32,
    _names: *const CUjit_option,
    _values: *mut usize,
) -> CUresult {
    call(|| {
        let link = LINKS.get(link).ok_or(INVALID_HANDLE)?;
        demand!(count == 0, NOT_SUPPORTED, "options for one input are not simulated");
        demand!(!image.is_null() && size > 0, INVALID_VALUE, "the image is empty");
        // SAFETY: the caller passes `size` bytes.
        let image = unsafe { slice::from_raw_parts(image, size) };
        let found = match image.first_chunk() {
            Some(&ELF_MAGIC) => CU_JIT_INPUT_CUBIN,
            Some(&FATBIN_MAGIC) => CU_JIT_INPUT_FATBINARY,
            _ => CU_JIT_INPUT_PTX,
        };
        if kind != found {
            return Err(INVALID_IMAGE);
        }
        link.objects.lock().push(link.options.cubin(image, true)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuLinkComplete(link: usize, cubin: Out<*const u8>, size: Out<usize>) -> CUresult {
    call(|| {
        let link = LINKS.get(link).ok_or(INVALID_HANDLE)?;
        let output = link.options.run("nvlink", &[], &link.objects.lock())?;
        let output = link.output.get_or_init(|| output);
        cubin.set(output.as_ptr());
        size.offer(output.len());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuLinkDestroy(link: usize) -> CUresult {
    release(|| LINKS.remove(link).map(drop).ok_or(INVALID_HANDLE))
}
