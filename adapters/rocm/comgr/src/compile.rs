//! Compiles HIP source, and links relocatable code objects.

use comgr_sys::*;
use urus_compiler::{Compiled, Options, Target, Toolchain};

use crate::object::{Owned, Result, c_string, comgr_call, create, read, text};
use crate::{Comgr, Error, ISA_PREFIX};

type Set = Owned<amd_comgr_data_set_t>;

/// comgr, set to one architecture.
pub struct Compiler<'a> {
    comgr: &'a Comgr,
    architecture: String,
}

impl Comgr {
    /// The compiler for an architecture, with or without features: `gfx942`, `gfx90a:xnack-`.
    pub fn for_architecture(&self, architecture: &str) -> Compiler<'_> {
        Compiler { comgr: self, architecture: architecture.to_owned() }
    }

    fn set_of(&self, kind: amd_comgr_data_kind_t, extension: &str, files: &[&[u8]]) -> Result<Set> {
        let set = self.empty_set()?;
        for (number, bytes) in files.iter().enumerate() {
            let data = self.data(kind, &format!("program{number}.{extension}"), bytes)?;
            comgr_call!(self, amd_comgr_data_set_add(set.handle, data.handle))?;
        }
        Ok(set)
    }

    fn empty_set(&self) -> Result<Set> {
        create!(self, amd_comgr_create_data_set(), amd_comgr_destroy_data_set)
    }

    fn member(&self, set: &Set, kind: amd_comgr_data_kind_t, index: usize) -> Result<Vec<u8>> {
        let data = create!(
            self,
            amd_comgr_action_data_get_data(set.handle, kind, index),
            amd_comgr_release_data
        )?;
        read!(self, amd_comgr_get_data(data.handle))
    }
}

impl Compiler<'_> {
    /// Compiles to a code object that is ready to load.
    pub fn compile_with(&self, source: &str, flags: &[&str]) -> Result<Compiled> {
        let Compiled { image, log } = self.compile_relocatable(source, flags)?;
        self.link_after(&[&image], log)
    }

    /// Compiles to a code object that is still to be linked.
    pub fn compile_relocatable(&self, source: &str, flags: &[&str]) -> Result<Compiled> {
        let (comgr, mut log) = (self.comgr, String::new());
        let source = comgr.set_of(AMD_COMGR_DATA_KIND_SOURCE, "hip", &[source.as_bytes()])?;
        let bitcode =
            self.act(comgr.numbering.compile_with_device_libraries, &source, flags, &mut log)?;
        let mut late_flags: Vec<_> =
            flags.iter().copied().filter(|flag| flag.starts_with("-O")).collect();
        if flags.contains(&"-fgpu-rdc") {
            // Otherwise the functions that only other objects call are dropped.
            late_flags.extend(["-mllvm", "-amdgpu-internalize-symbols=0"]);
        }
        let code = self.act(comgr.numbering.generate_code, &bitcode, &late_flags, &mut log)?;
        Ok(Compiled { image: comgr.member(&code, AMD_COMGR_DATA_KIND_RELOCATABLE, 0)?, log })
    }

    /// Links relocatable code objects into one that is ready to load.
    pub fn link(&self, objects: &[&[u8]]) -> Result<Compiled> {
        self.link_after(objects, String::new())
    }

    fn link_after(&self, objects: &[&[u8]], mut log: String) -> Result<Compiled> {
        let comgr = self.comgr;
        let objects = comgr.set_of(AMD_COMGR_DATA_KIND_RELOCATABLE, "o", objects)?;
        let linked = self.act(comgr.numbering.link_executable, &objects, &[], &mut log)?;
        Ok(Compiled { image: comgr.member(&linked, AMD_COMGR_DATA_KIND_EXECUTABLE, 0)?, log })
    }

    /// Runs one stage, and adds its output to `log`. An error takes the log with it.
    fn act(
        &self,
        action: amd_comgr_action_kind_t,
        input: &Set,
        flags: &[&str],
        log: &mut String,
    ) -> Result<Set> {
        let comgr = self.comgr;
        let settings =
            create!(comgr, amd_comgr_create_action_info(), amd_comgr_destroy_action_info)?;
        let (info, isa) =
            (settings.handle, c_string(&format!("{ISA_PREFIX}{}", self.architecture)));
        let flags: Vec<_> = flags.iter().map(|flag| c_string(flag)).collect();
        let mut list: Vec<_> = flags.iter().map(|flag| flag.as_ptr()).collect();
        comgr_call!(comgr, amd_comgr_action_info_set_isa_name(info, isa.as_ptr()))?;
        comgr_call!(comgr, amd_comgr_action_info_set_language(info, comgr.numbering.language_hip))?;
        comgr_call!(
            comgr,
            amd_comgr_action_info_set_option_list(info, list.as_mut_ptr(), list.len())
        )?;
        comgr_call!(comgr, amd_comgr_action_info_set_logging(info, true))?;

        let (output, mut logs) = (comgr.empty_set()?, 0);
        let mut done =
            comgr_call!(comgr, amd_comgr_do_action(action, info, input.handle, output.handle));
        comgr_call!(
            comgr,
            amd_comgr_action_data_count(output.handle, AMD_COMGR_DATA_KIND_LOG, &mut logs)
        )?;
        for index in 0..logs {
            log.push_str(&text(comgr.member(&output, AMD_COMGR_DATA_KIND_LOG, index)?));
        }
        if let Err(Error::Call { log: kept, .. }) = &mut done {
            *kept = std::mem::take(log);
        }
        done.map(|()| output)
    }
}

impl Toolchain for Compiler<'_> {
    type Error = Error;

    fn target(&self) -> Target {
        target_for(&self.architecture)
    }

    fn identity(&self) -> String {
        let Comgr { version: (major, minor), path, stamp, .. } = self.comgr;
        format!("comgr {major}.{minor} {} {stamp:?} {}", path.display(), self.architecture)
    }

    fn compile(&self, source: &str, options: &Options) -> Result<Compiled> {
        self.compile_with(source, &options.flags(self.target()))
    }
}

/// What source is written for. HIP runs wavefronts of 64 up to gfx9, and of 32 from gfx10 on.
pub fn target_for(architecture: &str) -> Target {
    let is_wide = ["gfx7", "gfx8", "gfx9"].iter().any(|it| architecture.starts_with(it));
    Target::Hip { wavefront: if is_wide { 64 } else { 32 } }
}
