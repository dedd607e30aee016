//! Entry points of programs.

use super::prelude::*;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urProgramCreateWithIL(
        context: &Handle<Context<A>>,
        il: &[u8],
        metadata: Metadata,
        program: Out<ur_program_handle_t>,
    ) -> Result {
        program.give(Program::from_il(context, il, metadata)?)
    }

    pub(super) fn urProgramCreateWithBinary(
        context: &Handle<Context<A>>,
        devices: Handles<'_, PlatformDevice<A>>,
        lengths: *mut usize,
        binaries: *mut *const u8,
        metadata: Metadata,
        program: Out<ur_program_handle_t>,
    ) -> Result {
        let (lengths, binaries) =
            (not_null(lengths, "pLengths")?, not_null(binaries, "ppBinaries")?);
        let binary = |(index, &device)| {
            // SAFETY: both arrays have an entry for each device, and each binary has its length.
            Ok((device, unsafe {
                <&[u8]>::from_c((lengths.add(index).read(), binaries.add(index).read()), "a binary")
            }?))
        };
        let binaries = devices.iter().enumerate().map(binary).collect::<Result<Vec<_>>>()?;
        program.give(Program::from_binaries(context, &binaries, metadata)?)
    }

    pub(super) fn urProgramRetain(_: Retain<Program<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urProgramRelease(_: Release<Program<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urProgramSetSpecializationConstants(
        program: &Handle<Program<A>>,
        constants: &[ur_specialization_constant_info_t],
    ) -> Result {
        require!(
            !constants.is_empty(),
            UR_RESULT_ERROR_INVALID_SIZE,
            "there are no constants to set"
        );
        let value = |constant: &ur_specialization_constant_info_t| {
            require!(
                !constant.pValue.is_null(),
                UR_RESULT_ERROR_INVALID_VALUE,
                "the value of constant {} is null",
                constant.id
            );
            // SAFETY: the value has that size, by the spec.
            Ok((constant.id, unsafe {
                <&[u8]>::from_c((constant.size, constant.pValue), "pValue")
            }?))
        };
        program.set_constants(&constants.iter().map(value).collect::<Result<Vec<_>>>()?)
    }

    pub(super) fn urProgramBuild(
        _: &Handle<Context<A>>,
        program: &Handle<Program<A>>,
        options: String,
    ) -> Result {
        program.build(&program.indices, &options)
    }

    pub(super) fn urProgramBuildExp(
        program: &Handle<Program<A>>,
        devices: Handles<'_, PlatformDevice<A>>,
        flags: ur_exp_program_flags_t,
        options: String,
    ) -> Result {
        program.build(&indices(&program.context, devices, flags)?, &options)
    }

    pub(super) fn urProgramCompile(
        _: &Handle<Context<A>>,
        program: &Handle<Program<A>>,
        options: String,
    ) -> Result {
        program.compile(&program.indices, &options)
    }

    pub(super) fn urProgramCompileExp(
        program: &Handle<Program<A>>,
        devices: Handles<'_, PlatformDevice<A>>,
        flags: ur_exp_program_flags_t,
        options: String,
    ) -> Result {
        // An object may always have unresolved symbols.
        let flags = flags & !UR_EXP_PROGRAM_FLAG_ALLOW_UNRESOLVED_SYMBOLS;
        program.compile(&indices(&program.context, devices, flags)?, &options)
    }

    pub(super) fn urProgramLink(
        context: &Handle<Context<A>>,
        inputs: Vec<&Handle<Program<A>>>,
        options: String,
        out: Out<ur_program_handle_t>,
    ) -> Result {
        let is_common = |index: &usize| inputs.iter().all(|input| input.indices.contains(index));
        let common: Vec<_> = (0..context.devices.len()).filter(is_common).collect();
        let some = if common.is_empty() {
            Err(Error::new(UR_RESULT_ERROR_INVALID_DEVICE, "the programs share no device"))
        } else {
            Ok(common)
        };
        link(context, some, &inputs, &options, out)
    }

    pub(super) fn urProgramLinkExp(
        context: &Handle<Context<A>>,
        devices: Handles<'_, PlatformDevice<A>>,
        flags: ur_exp_program_flags_t,
        inputs: Vec<&Handle<Program<A>>>,
        options: String,
        out: Out<ur_program_handle_t>,
    ) -> Result {
        link(context, indices(context, devices, flags), &inputs, &options, out)
    }

    pub(super) fn urProgramGetInfo(
        program: &Handle<Program<A>>,
        name: ur_program_info_t,
        query: Query,
    ) -> Result {
        let binaries = || {
            program.require_code()?;
            program
                .indices
                .iter()
                .map(|&index| Ok(program.target(index)?.binary()))
                .collect::<Result<Vec<_>>>()
        };
        match name {
            UR_PROGRAM_INFO_REFERENCE_COUNT => query.value(program.references()),
            UR_PROGRAM_INFO_CONTEXT => query.value(program.context.raw()),
            UR_PROGRAM_INFO_NUM_DEVICES => query.value(program.indices.len() as u32),
            UR_PROGRAM_INFO_DEVICES => query.list(&Vec::from_iter(
                program.indices.iter().map(|&index| program.context.devices[index].raw()),
            )),
            UR_PROGRAM_INFO_IL => query.list(program.il.as_ref().map_or(&[], |il| il.bytes())),
            UR_PROGRAM_INFO_BINARY_SIZES => {
                query.list(&Vec::from_iter(binaries()?.iter().map(Vec::len)))
            }
            UR_PROGRAM_INFO_BINARIES => query.buffers(&binaries()?),
            UR_PROGRAM_INFO_NUM_KERNELS => query.value(program.kernel_names()?.len()),
            UR_PROGRAM_INFO_KERNEL_NAMES => query.text(&program.kernel_names()?.join(";")),
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urProgramGetBuildInfo(
        program: &Handle<Program<A>>,
        device: &Handle<PlatformDevice<A>>,
        name: ur_program_build_info_t,
        query: Query,
    ) -> Result {
        let target = program.target(program.context.index_of(device)?)?;
        match name {
            UR_PROGRAM_BUILD_INFO_STATUS => query.value(target.status),
            UR_PROGRAM_BUILD_INFO_OPTIONS => query.text(&target.options),
            UR_PROGRAM_BUILD_INFO_LOG => query.text(&target.log),
            UR_PROGRAM_BUILD_INFO_BINARY_TYPE => query.value(target.binary_type()),
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urProgramGetGlobalVariablePointer(
        device: &Handle<PlatformDevice<A>>,
        program: &Handle<Program<A>>,
        name: &CStr,
        size: MaybeOut<usize>,
        pointer: Out<*mut c_void>,
    ) -> Result {
        let (at, bytes) = program.global(program.context.index_of(device)?, name)?;
        size.set(bytes)?;
        pointer.set_address(at)
    }

    pub(super) fn urProgramGetNativeHandle(
        program: &Handle<Program<A>>,
        native: Out<usize>,
    ) -> Result {
        if program.context.platform().is_portable {
            return native.set(program.to_opencl::<A>());
        }
        program.context.platform().require_native_handles()?;
        let unbuilt = |_| Error::unsupported("the native handle of a program that is not built");
        let module = &program.executables().map_err(unbuilt)?[0].1.module;
        let handle = A::native_handle(Native::Module(module))?;
        program.note_exposed(handle);
        native.set(handle)
    }

    pub(super) fn urProgramCreateWithNativeHandle(
        native: usize,
        context: &Handle<Context<A>>,
        properties: Option<&ur_program_native_properties_t>,
        out: Out<ur_program_handle_t>,
    ) -> Result {
        let owned = properties.is_some_and(|properties| properties.isNativeHandleOwned);
        let platform = context.platform();
        if platform.is_portable {
            // SAFETY: the user vouches for the native handle.
            return unsafe { Handle::<Program<A>>::from_opencl(native, platform) }?
                .give_back(out, owned);
        }
        platform.require_native_handles()?;
        if let Some(ours) = context.exposed_program(native) {
            return out.give(ours);
        }
        // SAFETY: the user vouches for the native handle.
        out.give(unsafe { Program::adopt(context, native, owned) }?)
    }
}

/// The positions of the devices to build for.
fn indices<A: UrAdapter>(
    context: &Context<A>,
    devices: &[&Handle<PlatformDevice<A>>],
    flags: ur_exp_program_flags_t,
) -> Result<Vec<usize>> {
    if check_flags(flags, UR_EXP_PROGRAM_FLAGS_MASK)? & UR_EXP_PROGRAM_FLAG_ALLOW_UNRESOLVED_SYMBOLS
        != 0
    {
        return Err(Error::unsupported("executables with unresolved symbols"));
    }
    require!(
        !devices.is_empty(),
        UR_RESULT_ERROR_INVALID_SIZE,
        "there are no devices to build for"
    );
    devices.iter().map(|device| context.index_of(device)).collect()
}

/// Whatever happens, `out` is left null or a program whose log can be read.
fn link<A: UrAdapter>(
    context: &Handle<Context<A>>,
    indices: Result<Vec<usize>>,
    inputs: &[&Handle<Program<A>>],
    options: &str,
    out: Out<ur_program_handle_t>,
) -> Result {
    out.set(std::ptr::null_mut())?;
    let (program, linked) = Program::link(context, &indices?, inputs, options)?;
    out.give(program).and(linked)
}

impl FromC<*const ur_program_properties_t> for Metadata {
    unsafe fn from_c(raw: *const ur_program_properties_t, _: &'static str) -> Result<Self> {
        let mut metadata = Self::default();
        // SAFETY: the trait's contract.
        let Some(&ur_program_properties_t { count, pMetadatas, .. }) = (unsafe { raw.as_ref() })
        else {
            return Ok(metadata);
        };
        require!(
            count > 0 || pMetadatas.is_null(),
            UR_RESULT_ERROR_INVALID_SIZE,
            "pMetadatas has 0 entries"
        );
        // SAFETY: the trait's contract covers the entries, and each one's type says which member of its value is set.
        unsafe {
            for entry in
                <&[ur_program_metadata_t]>::from_c((count as usize, pMetadatas), "pMetadatas")?
            {
                let name = <&CStr>::from_c(entry.pName, "pName")?.to_string_lossy();
                match entry.r#type {
                    UR_PROGRAM_METADATA_TYPE_UINT32 => {
                        metadata.add_number(&name, entry.value.data32.into())
                    }
                    UR_PROGRAM_METADATA_TYPE_UINT64 => {
                        metadata.add_number(&name, entry.value.data64)
                    }
                    UR_PROGRAM_METADATA_TYPE_BYTE_ARRAY => {
                        metadata.add_bytes(
                            &name,
                            <&[u8]>::from_c((entry.size, entry.value.pData.cast_const()), "pData")?,
                        )?;
                    }
                    _ => {}
                }
            }
        }
        Ok(metadata)
    }
}
