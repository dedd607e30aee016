//! A program's code, and the format in which `urProgramGetInfo` hands it out.
//!
//! `docs/architecture.md` specifies the format. Every later release must read version 1.

use std::sync::Arc;

use ur_sys::*;
use urus_compiler::Module;

use crate::runtime::Device;
use crate::{Code, Error, Result, UrAdapter, require};

const MAGIC: &[u8] = b"URUSPROG";
const VERSION: u32 = 1;
const OPTIONS: u32 = 1;
const CONSTANT: u32 = 2;
const SPIRV: u32 = 3;
const NATIVE: u32 = 4;

const SPIRV_MAGIC: [u8; 4] = 0x0723_0203u32.to_le_bytes();
const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_BINARY;

/// All that a build needs. It has either modules or images.
#[derive(Clone, Default)]
pub struct Source {
    pub modules: Vec<Arc<Module>>,
    pub images: Vec<Arc<[u8]>>,
    pub constants: Vec<(u32, Vec<u8>)>,
    /// The options that it was compiled with, which apply to whatever it becomes part of.
    pub options: String,
}

impl Source {
    pub fn from_spirv(bytes: &[u8]) -> Result<Self> {
        Ok(Self { modules: vec![read_module(bytes)?], ..Self::default() })
    }

    /// Reads what the user gave to `urProgramCreateWithBinary`.
    pub fn from_binary<A: UrAdapter>(device: &Device<A>, bytes: &[u8]) -> Result<Self> {
        require!(!bytes.is_empty(), INVALID, "the binary is empty");
        let source = match bytes {
            _ if bytes.starts_with(MAGIC) => Self::unwrap(bytes)?,
            _ if bytes.starts_with(&SPIRV_MAGIC) => Self::from_spirv(bytes)?,
            _ => Self { images: vec![bytes.into()], ..Self::default() },
        };
        for image in &source.images {
            A::check_image(&device.native, image).map_err(|error| error.with("Device", device))?;
        }
        Ok(source)
    }

    pub fn code(&self) -> Code<'_> {
        match self.modules.as_slice() {
            [] => Code::Native(&self.images),
            modules => Code::Spirv { modules, constants: &self.constants },
        }
    }

    /// The size that the modules give a specialisation constant.
    pub fn constant_size(&self, id: u32) -> Option<usize> {
        let mut constants = self.modules.iter().flat_map(|module| module.spec_constants());
        constants.find(|constant| constant.id == id).map(|constant| constant.size)
    }

    pub fn constant(&self, id: u32) -> Option<&[u8]> {
        self.constants.iter().find(|(known, _)| *known == id).map(|(_, value)| &value[..])
    }

    pub fn set_constant(&mut self, id: u32, value: &[u8]) {
        self.constants.retain(|(known, _)| *known != id);
        self.constants.push((id, value.to_vec()));
        self.constants.sort();
    }

    pub fn add_options(&mut self, options: &str) {
        if !format!(" {} ", self.options).contains(&format!(" {} ", options.trim())) {
            self.options = format!("{} {options}", self.options).trim().to_owned();
        }
    }

    pub fn to_binary(&self) -> Vec<u8> {
        if let [image] = self.images.as_slice() {
            return image.to_vec();
        }
        let mut bytes = [MAGIC, &VERSION.to_le_bytes()].concat();
        let mut section = |kind: u32, body: &[u8]| {
            bytes.extend(kind.to_le_bytes());
            bytes.extend((body.len() as u64).to_le_bytes());
            bytes.extend(body);
        };
        section(OPTIONS, self.options.as_bytes());
        for (id, value) in &self.constants {
            section(CONSTANT, &[&id.to_le_bytes()[..], value].concat());
        }
        self.modules.iter().for_each(|module| section(SPIRV, module.bytes()));
        self.images.iter().for_each(|image| section(NATIVE, image));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    fn unwrap(bytes: &[u8]) -> Result<Self> {
        let damaged = || Error::new(INVALID, "the Urus program binary is cut short or damaged");
        let (version, sections) = bytes[MAGIC.len()..].split_first_chunk().ok_or_else(damaged)?;
        let version = u32::from_le_bytes(*version);
        require!(
            version == VERSION,
            INVALID,
            "the program binary has format {version}, and this Urus reads {VERSION}"
        );
        let (mut sections, checksum) = sections.split_last_chunk().ok_or_else(damaged)?;
        if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) != u32::from_le_bytes(*checksum)
        {
            return Err(damaged());
        }
        let mut source = Self::default();
        while !sections.is_empty() {
            let (kind, body) = take_section(&mut sections).ok_or_else(damaged)?;
            match kind {
                OPTIONS => source.add_options(&String::from_utf8_lossy(body)),
                CONSTANT => {
                    let (id, value) = body.split_first_chunk().ok_or_else(damaged)?;
                    source.set_constant(u32::from_le_bytes(*id), value);
                }
                SPIRV => source.modules.push(read_module(body)?),
                NATIVE => source.images.push(body.into()),
                _ => return Err(damaged()),
            }
        }
        let constants_fit = source
            .constants
            .iter()
            .all(|(id, value)| source.constant_size(*id) == Some(value.len()));
        match constants_fit && source.modules.is_empty() != source.images.is_empty() {
            true => Ok(source),
            false => Err(damaged()),
        }
    }
}

fn take_section<'a>(bytes: &mut &'a [u8]) -> Option<(u32, &'a [u8])> {
    let (kind, rest) = bytes.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (body, rest) = rest.split_at_checked(u64::from_le_bytes(*length) as usize)?;
    *bytes = rest;
    Some((u32::from_le_bytes(*kind), body))
}

fn read_module(bytes: &[u8]) -> Result<Arc<Module>> {
    Module::read(bytes).map(Arc::new).map_err(|malformed| Error::new(INVALID, malformed))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As the first release wrote it: options, constant 7, and a module that declares the constant.
    const VERSION_1: &[u8] = include_bytes!("../../tests/program-v1.bin");

    #[test]
    fn a_stored_version_1_binary_opens_whole() {
        let source = Source::unwrap(VERSION_1).unwrap();
        assert_eq!(source.options, "-cl-fast-relaxed-math");
        assert_eq!(source.constants, [(7, 42u32.to_le_bytes().to_vec())]);
        assert_eq!(source.modules[0].kernels()[0].name, "stored");
        assert_eq!(source.to_binary(), VERSION_1);
    }

    #[test]
    fn every_cut_and_every_changed_byte_is_refused() {
        for at in MAGIC.len()..VERSION_1.len() {
            let mut changed = VERSION_1.to_vec();
            changed[at] ^= 1;
            for bytes in [&VERSION_1[..at], &changed] {
                assert_eq!(
                    Source::unwrap(bytes).err().map(|error| error.result()),
                    Some(INVALID),
                    "byte {at}"
                );
            }
        }
    }
}
