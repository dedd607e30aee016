//! A kernel: one function for each device that its program was built for.

use std::ffi::{CStr, CString};
use std::sync::Arc;

use ur_sys::*;

use super::function::Function;
use super::handle::object;
use super::program::Loaded;
use super::{ContextDevice, Handle, OpenClFace, Program, Shared};
use crate::{Error, Result, UrAdapter};

/// By the device's position in the context. Each function goes before its executable.
type Builds<A> = Vec<(usize, Arc<Function<A>>, Loaded<A>)>;

pub struct Kernel<A: UrAdapter> {
    builds: Builds<A>,
    pub name: CString,
    pub(super) opencl: OpenClFace,
    pub program: Shared<Program<A>>,
}
object!(Kernel, ur_kernel_handle_t_, "kernel", UR_RESULT_ERROR_INVALID_KERNEL, b"KERN");

impl<A: UrAdapter> Kernel<A> {
    pub fn create(program: &Handle<Program<A>>, name: &CStr) -> Result<Shared<Self>> {
        let declared = program.metadata.limits(&name.to_string_lossy());
        let build = |(index, executable): (usize, Loaded<A>)| {
            let function =
                program.context.opened[index].with_room(|| executable.function(name, declared));
            Ok((index, function?, executable))
        };
        let builds = program.executables()?.into_iter().map(build).collect::<Result<_>>()?;
        Ok(Self::of(program, name.to_owned(), builds))
    }

    /// A kernel over the vendor's, which is destroyed with it if `owned`.
    ///
    /// # Safety
    /// `handle` must be a kernel of the program's native module, and outlive the result.
    pub unsafe fn adopt(
        program: &Handle<Program<A>>,
        handle: usize,
        mut owned: bool,
    ) -> Result<Shared<Self>> {
        let (mut name, mut builds) = (CString::default(), Vec::new());
        for (index, executable) in program.executables()? {
            // SAFETY: our caller's promise.
            let adopted = unsafe { executable.adopt_function(handle, std::mem::take(&mut owned)) }?;
            name = adopted.0;
            builds.push((index, adopted.1, executable));
            // Only a module that was adopted too stands for all of the program's devices.
            if !program.is_adopted {
                break;
            }
        }
        Ok(Self::of(program, name, builds))
    }

    fn of(program: &Handle<Program<A>>, name: CString, builds: Builds<A>) -> Shared<Self> {
        Handle::new(Self { builds, name, opencl: OpenClFace::default(), program: program.share() })
    }

    /// The kernel on the context's device at `index`.
    #[inline(always)]
    pub fn function(&self, index: usize) -> Result<&Arc<Function<A>>> {
        let found = self.builds.iter().find(|(ours, ..)| *ours == index);
        found.map(|(_, function, _)| function).ok_or_else(|| self.not_built_for(index))
    }

    #[cold]
    fn not_built_for(&self, index: usize) -> Error {
        let device = self.program.context.devices[index].device;
        let description = format!("the kernel was not built for {device}");
        Error::new(UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE, description)
    }

    pub fn first_function(&self) -> &Function<A> {
        &self.builds[0].1
    }

    /// The kernel on `device`, ready to launch. The caller must hold no lock, since the first call
    /// may compile it.
    #[inline(always)]
    pub fn function_at(&self, device: &ContextDevice<A>) -> Result<&Arc<Function<A>>> {
        device.require_context(&self.program.context, "kernel")?;
        let function = self.function(device.index)?;
        if A::has_better_code(&function.native) {
            device.opened().if_idle(|| A::load_better_code(&function.native));
        }
        A::ready_kernel(&function.native).map(|()| function)
    }
}
