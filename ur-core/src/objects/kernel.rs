//! A kernel, and its launches.

use std::ffi::{CStr, CString};
use std::sync::Arc;

use ur_sys::*;
use urus_compiler::ParameterKind;

use super::handle::object;
use super::metadata::GroupLimits;
use super::program::{Executable, Loaded};
use super::shape::Bounds;
use super::{Arguments, Event, Handle, Order, Program, Queue, Range, Shared, Site};
use crate::{
    Bytes, Detail, Error, KernelProperties, Launch, Parameter, Result, UrAdapter, require,
};

pub struct Kernel<A: UrAdapter> {
    /// By the device's position in the context. Each function goes before its executable.
    builds: Vec<(usize, Arc<Function<A>>, Loaded<A>)>,
    pub name: CString,
    pub program: Shared<Program<A>>,
}
object!(Kernel, ur_kernel_handle_t_, "kernel", UR_RESULT_ERROR_INVALID_KERNEL, b"KERN");

/// A kernel on one device.
pub struct Function<A: UrAdapter> {
    pub name: Arc<str>,
    pub native: A::Function,
    pub properties: KernelProperties,
    pub declared: GroupLimits,
    pub bounds: Bounds,
}

/// What a launch asks for, beside its arguments.
#[derive(Clone, Copy)]
pub struct LaunchRequest {
    pub range: Range,
    pub cooperative: bool,
    pub work_group_memory: usize,
}

impl<A: UrAdapter> Kernel<A> {
    pub fn create(program: &Handle<Program<A>>, name: &CStr) -> Result<Shared<Self>> {
        let declared = program.metadata.limits(&name.to_string_lossy());
        let build = |(index, executable): (usize, Loaded<A>)| {
            Ok((index, executable.function(name, declared)?, executable))
        };
        let builds = program.executables()?.into_iter().map(build).collect::<Result<_>>()?;
        Ok(Handle::new(Self { builds, name: name.to_owned(), program: program.share() }))
    }

    /// The kernel on the context's device at `index`.
    #[inline]
    pub fn function(&self, index: usize) -> Result<&Function<A>> {
        let found = self.builds.iter().find(|(ours, ..)| *ours == index);
        found.map(|(_, function, _)| &**function).ok_or_else(|| {
            let description = format!(
                "the kernel was not built for {}",
                self.program.context.devices[index].device
            );
            Error::new(UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE, description)
        })
    }

    pub fn first_function(&self) -> &Function<A> {
        &self.builds[0].1
    }

    #[inline]
    pub fn function_at(&self, site: &Site<A>) -> Result<&Function<A>> {
        site.require_context(&self.program.context, "kernel")?;
        self.function(site.index)
    }

    #[inline]
    pub fn enqueue(
        &self,
        queue: &Handle<Queue<A>>,
        request: &LaunchRequest,
        arguments: &Arguments<'_, A>,
        order: &mut Order<A>,
    ) -> Result<Option<Shared<Event<A>>>> {
        let function = self.function_at(&queue.site)?;
        let mut enqueue = || {
            let launch = function.launch(&queue.site, request, arguments)?;
            arguments
                .buffers
                .iter()
                .try_for_each(|buffer| buffer.bring_to(&queue.site, &mut order.after))?;
            order.blocking = queue.blocks_on_launch;
            queue.enqueue(UR_COMMAND_KERNEL_LAUNCH, order, |recorder| {
                launch.map_or(Ok(()), |launch| recorder.launch(&function.name, launch))
            })
        };
        enqueue().map_err(|error| function.explain(error, &queue.site, request))
    }
}

impl<A: UrAdapter> Executable<A> {
    fn function(&self, name: &CStr, declared: GroupLimits) -> Result<Arc<Function<A>>> {
        if let Some(function) = self.functions.lock().get(name) {
            return Ok(function.clone());
        }
        let text = name.to_string_lossy();
        let found = self.connection.call(|_| A::find_kernel(&self.module, name));
        let (native, mut properties) =
            found.detail("Kernel", || &text).map_err(|error| self.list_kernels(error))?;

        let mut interfaces = self.spirv.iter().flat_map(|module| module.kernels());
        if let Some(interface) = interfaces.find(|interface| interface.name == text) {
            let parameter = |parameter: &urus_compiler::Parameter| match parameter.kind {
                ParameterKind::Pointer => Parameter::Pointer,
                ParameterKind::Local => Parameter::Local,
                ParameterKind::Value => Parameter::Value(parameter.size),
            };
            properties.parameters = Some(interface.parameters.iter().map(parameter).collect());
        }
        let device = &self.connection.device.properties;
        properties.required_group_size = properties.required_group_size.or(declared.required);
        properties.required_sub_group_size =
            properties.required_sub_group_size.or(declared.sub_group_size);
        properties.max_group_size =
            properties.max_group_size.min(declared.max_size.unwrap_or(usize::MAX));
        let bounds = Bounds::new(device, &properties, declared.max_extent);
        let function =
            Arc::new(Function { name: text.into(), native, properties, declared, bounds });
        Ok(self.functions.lock().entry(name.to_owned()).or_insert_with(|| function.clone()).clone())
    }

    /// Adds the names that would have worked.
    fn list_kernels(&self, error: Error) -> Error {
        const SHOWN: usize = 8;
        if error.result() != UR_RESULT_ERROR_INVALID_KERNEL_NAME {
            return error;
        }
        let Ok(mut names) = A::kernel_names(&self.module) else { return error };
        if names.len() > SHOWN {
            let more = names.drain(SHOWN..).count();
            names.push(format!("and {more} more"));
        }
        error.with(
            "Program Has",
            if names.is_empty() { "no kernels".into() } else { names.join("\n") },
        )
    }
}

impl<A: UrAdapter> Function<A> {
    /// Checks a launch, before anything runs. An empty range gives nothing to run.
    #[inline]
    pub fn launch<'a>(
        &'a self,
        site: &Site<A>,
        request: &LaunchRequest,
        arguments: &'a Arguments<'_, A>,
    ) -> Result<Option<Launch<'a, A>>> {
        let &LaunchRequest { range, cooperative, work_group_memory } = request;
        let device = site.device();
        let parameters = self.properties.parameters.as_deref();
        let dynamic = arguments
            .check(parameters, device.properties.max_parameter_bytes)?
            .saturating_add(work_group_memory);
        let (total, limit) =
            (dynamic.saturating_add(self.properties.local_memory), device.properties.local_memory);
        if total > limit {
            let description = format!(
                "a work-group needs {} of local memory, and can have {}",
                Bytes(total as u64),
                Bytes(limit as u64)
            );
            return Err(Error::new(UR_RESULT_ERROR_OUT_OF_RESOURCES, description)
                .advise("use smaller tiles or work-groups"));
        }
        if work_group_memory > 0 {
            device.require(|has| has.work_group_memory, "work-group scratch memory")?;
        }
        if range.global.contains(&0) {
            return Ok(None);
        }
        let shape = self.bounds.shape(&range)?;
        if cooperative {
            let groups = (0..3)
                .map(|axis| shape.global[axis].div_ceil(shape.local[axis]))
                .fold(1, usize::saturating_mul);
            let limit = self.max_cooperative_groups(site, shape.local, dynamic)?;
            require!(
                groups <= limit as usize,
                UR_RESULT_ERROR_OUT_OF_RESOURCES,
                "{groups} work-groups cannot run at once: {limit} can"
            );
        }
        Ok(Some(Launch {
            function: &self.native,
            shape,
            arguments: &arguments.values,
            work_group_memory,
            cooperative,
        }))
    }

    pub fn max_cooperative_groups(
        &self,
        site: &Site<A>,
        group: [usize; 3],
        local_bytes: usize,
    ) -> Result<u32> {
        site.device().require(|has| has.cooperative_launch, "cooperative launch")?;
        let size = group.into_iter().fold(1, usize::saturating_mul);
        require!(
            size > 0,
            UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE,
            "the work-group {group:?} is empty"
        );
        if size > self.bounds.max_size || local_bytes > site.device().properties.local_memory {
            return Ok(0);
        }
        site.session()
            .connection
            .call(|_| A::max_cooperative_groups(&self.native, group, local_bytes))
    }

    /// Adds the launch to its failure.
    #[cold]
    pub fn explain(&self, error: Error, site: &Site<A>, request: &LaunchRequest) -> Error {
        let Range { dimensions, global, local, .. } = request.range;
        let used = ..dimensions as usize;
        let groups =
            local.map_or_else(String::new, |local| format!(" in groups of {:?}", &local[used]));
        let launch = format!("{:?} work-items{groups}", &global[used]);
        error.with("Device", site.device()).with("Kernel", &self.name).with("Launch", launch)
    }
}
