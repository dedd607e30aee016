//! comgr's disassembler.

#![allow(non_snake_case, reason = "the generated tables are named after C functions")]

use std::ffi::{CStr, CString, c_char, c_void};

use anyhow::{Result, ensure};
use c_api::Library;
use parking_lot::Mutex;

c_api::functions! {
    struct Comgr {
        fn amd_comgr_create_disassembly_info(
            isa: *const c_char,
            read: unsafe extern "C" fn(u64, *mut c_char, u64, *mut c_void) -> u64,
            print: unsafe extern "C" fn(*const c_char, *mut c_void),
            annotate: extern "C" fn(u64, *mut c_void),
            info: *mut u64,
        ) -> u32;
        fn amd_comgr_disassemble_instruction(
            info: u64,
            address: u64,
            data: *mut c_void,
            size: *mut u64,
        ) -> u32;
    }
}

/// Reads the instructions of one processor. It is meant to last as long as the process.
pub struct Disassembler {
    comgr: Comgr,
    info: Mutex<u64>,
    generation: u32,
}

/// What comgr's callbacks work on.
struct Request<'a> {
    code: &'a [u8],
    text: String,
}

unsafe extern "C" fn read(at: u64, to: *mut c_char, size: u64, request: *mut c_void) -> u64 {
    // SAFETY: comgr passes our request on, and has room for `size` bytes.
    unsafe {
        let Request { code, .. } = &*request.cast();
        let code = &code[at as usize..];
        let size = code.len().min(size as usize);
        code.as_ptr().copy_to(to.cast(), size);
        size as u64
    }
}

unsafe extern "C" fn print(text: *const c_char, request: *mut c_void) {
    // SAFETY: comgr passes our request on, with a C string.
    unsafe { (*request.cast::<Request>()).text = CStr::from_ptr(text).to_string_lossy().into() }
}

extern "C" fn annotate(_: u64, _: *mut c_void) {}

impl Disassembler {
    /// `processor` is a name such as `gfx942`.
    pub fn new(library: &Library, processor: &str) -> Result<Self> {
        let (comgr, mut info) = (Comgr::load(library)?, 0);
        let isa = CString::new(format!("amdgcn-amd-amdhsa--{processor}"))?;
        let create = comgr.amd_comgr_create_disassembly_info;
        // SAFETY: the name is a C string, and the output a local.
        let status = unsafe { create(isa.as_ptr(), read, print, annotate, &mut info) };
        ensure!(status == 0, "comgr does not know {processor}");
        let generation = processor["gfx".len()..processor.len() - 2].parse()?;
        Ok(Self { comgr, info: Mutex::new(info), generation })
    }

    /// The processor's first number: 9 for gfx942, and 12 for gfx1201.
    pub(crate) fn generation(&self) -> u32 {
        self.generation
    }

    /// The text and the size of the instruction that `code` starts with.
    pub(crate) fn first(&self, code: &[u8]) -> Result<(String, usize)> {
        let (mut request, mut size) = (Request { code, text: String::new() }, 0);
        let (info, data) = (self.info.lock(), (&raw mut request).cast());
        // SAFETY: the request is what the callbacks expect, and the output is a local.
        let status =
            unsafe { (self.comgr.amd_comgr_disassemble_instruction)(*info, 0, data, &mut size) };
        ensure!(status == 0, "{:02x?} is no instruction", &code[..code.len().min(8)]);
        Ok((request.text.trim().to_owned(), size as usize))
    }
}
