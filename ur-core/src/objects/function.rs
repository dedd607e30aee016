//! A kernel on one device, and the checks of its launches.

use std::ffi::{CStr, CString};
use std::sync::Arc;

use ur_sys::*;
use urus_compiler::{ParameterKind, Readable};

use super::arguments::plain_sizes;
use super::metadata::GroupLimits;
use super::program::Executable;
use super::shape::Bounds;
use super::{Arguments, ContextDevice, Range};
use crate::{
    Bytes, Error, KernelProperties, Launch, Native, Parameter, Result, Shape, UrAdapter, require,
};

/// A kernel on one device.
pub struct Function<A: UrAdapter> {
    pub name: Arc<str>,
    pub native: A::Function,
    pub properties: KernelProperties,
    pub declared: GroupLimits,
    pub bounds: Bounds,
    /// Whether it was built from SPIR-V, rather than for the device.
    pub(super) is_spirv: bool,
    plain_sizes: Option<Box<[usize]>>,
}

/// What a launch asks for, beside its arguments.
#[derive(Clone, Copy)]
pub struct LaunchRequest {
    pub range: Range,
    pub cooperative: bool,
    pub work_group_memory: usize,
}

impl<A: UrAdapter> Executable<A> {
    pub(super) fn function(&self, name: &CStr, declared: GroupLimits) -> Result<Arc<Function<A>>> {
        if let Some(function) = self.functions.lock().get(name) {
            return Ok(function.clone());
        }
        let text = name.to_string_lossy();
        let found = self.driver.call(|_| A::find_kernel(&self.module, name));
        let (native, properties) = found.map_err(|error| self.name_kernel(error, &text))?;
        let function = self.describe(&text, native, properties, declared);
        Ok(self.functions.lock().entry(name.to_owned()).or_insert_with(|| function.clone()).clone())
    }

    /// The function with the vendor's handle, and its name. It is destroyed with us if `owned`.
    ///
    /// # Safety
    /// `handle` must be a kernel of this module, and outlive the result.
    pub(super) unsafe fn adopt_function(
        &self,
        handle: usize,
        owned: bool,
    ) -> Result<(CString, Arc<Function<A>>)> {
        // One that we have handed out may have parameters that only we know of.
        let is_it = |it: &Function<A>| {
            A::native_handle(Native::Function(&it.native)).is_ok_and(|it| it == handle)
        };
        if let Some((name, ours)) = self.functions.lock().iter().find(|(_, it)| is_it(it)) {
            return Ok((name.clone(), ours.clone()));
        }
        // SAFETY: our caller's promise.
        let adopt = |_: &_| unsafe { A::adopt_kernel(&self.module, handle, owned) };
        let (name, native, properties) = self.driver.call(adopt)?;
        let function =
            self.describe(&name.to_string_lossy(), native, properties, GroupLimits::default());
        // Work may use it after its kernel has gone, so it stays as long as the module.
        self.adopted.lock().push(function.clone());
        Ok((name, function))
    }

    fn describe(
        &self,
        name: &str,
        native: A::Function,
        mut properties: KernelProperties,
        mut declared: GroupLimits,
    ) -> Arc<Function<A>> {
        let mut interfaces = self.spirv.iter().flat_map(|module| module.kernels());
        if let Some(interface) = interfaces.find(|interface| interface.name == name) {
            let parameter = |parameter: &urus_compiler::Parameter| match parameter.kind {
                ParameterKind::Pointer => Parameter::Pointer,
                ParameterKind::Local => Parameter::Local,
                ParameterKind::Value => Parameter::Value(parameter.size),
            };
            properties.parameters = Some(interface.parameters.iter().map(parameter).collect());
            let extent = interface.max_group_extent.map(|extent| extent.map(|it| it as usize));
            declared.max_extent = declared.max_extent.or(extent);
        }
        let device = &self.driver.device.properties;
        properties.required_group_size = properties.required_group_size.or(declared.required);
        properties.required_sub_group_size =
            properties.required_sub_group_size.or(declared.sub_group_size);
        let volume = declared.max_extent.map(|it| it.into_iter().fold(1, usize::saturating_mul));
        let max_size = [declared.max_size, volume].into_iter().flatten().min();
        let declared = GroupLimits { max_size, ..declared };
        properties.max_group_size = properties.max_group_size.min(max_size.unwrap_or(usize::MAX));
        let bounds = Bounds::new(device, &properties, declared.max_extent);
        let parameters = properties.parameters.as_deref();
        let plain_sizes = parameters.and_then(|it| plain_sizes(it, device.max_parameter_bytes));
        let (name, is_spirv) = (name.into(), !self.spirv.is_empty());
        Arc::new(Function { name, native, properties, declared, bounds, is_spirv, plain_sizes })
    }

    /// If the name itself is at fault, it stays exact, beside those that would have worked.
    fn name_kernel(&self, error: Error, name: &str) -> Error {
        const SHOWN: usize = 8;
        if error.result() != UR_RESULT_ERROR_INVALID_KERNEL_NAME {
            return error.with("Kernel", Readable(name));
        }
        let error = error.with("Kernel", name);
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
    #[inline(always)]
    pub fn check<'a>(
        &'a self,
        device: &ContextDevice<A>,
        request: &LaunchRequest,
        arguments: &'a Arguments<'_, A>,
    ) -> Result<Option<Launch<'a, A>>> {
        let &LaunchRequest { range, cooperative, work_group_memory } = request;
        let dynamic = match &self.plain_sizes {
            Some(sizes) if arguments.are_plainly_right(sizes, &device.context) => work_group_memory,
            _ => self.check_arguments(device, arguments)?.saturating_add(work_group_memory),
        };
        let (total, limit) =
            (dynamic.saturating_add(self.properties.local_memory), device.properties.local_memory);
        if total > limit {
            return Err(too_much_local_memory(total, limit));
        }
        if work_group_memory > 0 {
            device.require(|has| has.work_group_memory, "work-group scratch memory")?;
        }
        if matches!(range.global, [0, _, _] | [_, 0, _] | [_, _, 0]) {
            return Ok(None);
        }
        let shape = self.bounds.shape(&range)?;
        if cooperative {
            self.check_cooperative(device, shape, dynamic)?;
        }
        let (function, arguments) = (&self.native, &arguments.values[..]);
        Ok(Some(Launch { function, shape, arguments, work_group_memory, cooperative }))
    }

    /// Gives the bytes of local memory that they ask for.
    #[inline(never)]
    fn check_arguments(
        &self,
        device: &ContextDevice<A>,
        arguments: &Arguments<'_, A>,
    ) -> Result<usize> {
        let parameters = self.properties.parameters.as_deref();
        let local_bytes = arguments.check(parameters, device.properties.max_parameter_bytes)?;
        let checks_itself = A::checks(&self.native).is_some();
        device.context.check_arguments(&arguments.values, checks_itself).map(|()| local_bytes)
    }

    #[cold]
    fn check_cooperative(
        &self,
        device: &ContextDevice<A>,
        shape: Shape,
        local_bytes: usize,
    ) -> Result {
        let groups = (0..3)
            .map(|axis| shape.global[axis].div_ceil(shape.local[axis]))
            .fold(1, usize::saturating_mul);
        let limit = self.max_cooperative_groups(device, shape.local, local_bytes)?;
        require!(
            groups <= limit as usize,
            UR_RESULT_ERROR_OUT_OF_RESOURCES,
            "{groups} work-groups cannot run at once: {limit} can"
        );
        Ok(())
    }

    /// Gives a range that has no group size one that makes whole clusters, if there is any.
    #[cold]
    pub fn fit_to_clusters(&self, range: Range, cluster: [u32; 3]) -> Range {
        let share = |axis: usize| (range.global[axis] / cluster[axis].max(1) as usize).max(1);
        let chosen = || self.bounds.choose([0, 1, 2].map(share), false);
        Range { local: range.local.or(self.bounds.required).or_else(|| Some(chosen())), ..range }
    }

    /// Checks that a launch's groups make whole clusters.
    pub fn check_cluster(
        device: &ContextDevice<A>,
        launch: &Launch<'_, A>,
        cluster: [u32; 3],
    ) -> Result {
        device.require_extra(|has| has.clusters, "launches in clusters")?;
        let Shape { global, local, .. } = launch.shape;
        let groups = [0, 1, 2].map(|axis| global[axis].div_ceil(local[axis]));
        let divides = |axis: usize| groups[axis].checked_rem(cluster[axis] as usize) == Some(0);
        require!(
            (0..3).all(divides),
            UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE,
            "{groups:?} work-groups are not whole clusters of {cluster:?}"
        );
        Ok(())
    }

    pub fn max_cooperative_groups(
        &self,
        device: &ContextDevice<A>,
        group: [usize; 3],
        local_bytes: usize,
    ) -> Result<u32> {
        device.require(|has| has.cooperative_launch, "cooperative launch")?;
        let size = group.into_iter().fold(1, usize::saturating_mul);
        require!(
            size > 0,
            UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE,
            "the work-group {group:?} is empty"
        );
        if size > self.bounds.max_size || local_bytes > device.properties.local_memory {
            return Ok(0);
        }
        device.opened().driver.call(|_| A::max_cooperative_groups(&self.native, group, local_bytes))
    }

    /// Adds the launch to its failure.
    #[cold]
    pub fn explain(&self, error: Error, device: &ContextDevice<A>, range: Range) -> Error {
        let Range { dimensions, global, local, .. } = range;
        let used = ..dimensions as usize;
        let groups =
            local.map_or_else(String::new, |local| format!(" in groups of {:?}", &local[used]));
        let launch = format!("{:?} work-items{groups}", &global[used]);
        error.with("Device", device).with("Kernel", Readable(&self.name)).with("Launch", launch)
    }
}

#[cold]
fn too_much_local_memory(needed: usize, limit: usize) -> Error {
    let (needed, limit) = (Bytes(needed as u64), Bytes(limit as u64));
    let description = format!("a work-group needs {needed} of local memory, and can have {limit}");
    Error::new(UR_RESULT_ERROR_OUT_OF_RESOURCES, description)
        .advise("use smaller tiles or work-groups")
}
