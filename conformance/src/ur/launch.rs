//! Kernel launches and their arguments.

use std::ffi::c_void;

use ur_sys::*;

use super::calls::{
    urCommandBufferAppendKernelLaunchWithArgsExp, urEnqueueKernelLaunchWithArgsExp,
};
use super::*;

/// An argument of a kernel.
#[derive(Clone)]
pub enum Argument {
    Value(Box<[u8]>),
    Pointer(*mut c_void),
    Buffer(ur_mem_handle_t),
    Sampler(ur_sampler_handle_t),
    /// This many bytes of local memory.
    Local(usize),
}

impl Argument {
    /// An argument for the bytes of `value`, which may be a pointer that no runtime can see.
    pub fn value(value: impl Plain) -> Self {
        Self::Value(bytes_of(&[value]).into())
    }

    fn describe(&self, index: usize) -> ur_exp_kernel_arg_properties_t {
        type Value = ur_exp_kernel_arg_value_t;
        let (r#type, size, value) = match *self {
            Self::Value(ref bytes) => {
                (UR_EXP_KERNEL_ARG_TYPE_VALUE, bytes.len(), Value { value: bytes.as_ptr().cast() })
            }
            Self::Pointer(pointer) => {
                (UR_EXP_KERNEL_ARG_TYPE_POINTER, size_of_val(&pointer), Value { pointer })
            }
            Self::Buffer(buffer) => {
                let flags = UR_MEM_FLAG_READ_WRITE;
                let tuple = ur_exp_kernel_arg_mem_obj_tuple_t { hMem: buffer, flags };
                (UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ, size_of_val(&buffer), Value { memObjTuple: tuple })
            }
            Self::Sampler(sampler) => {
                (UR_EXP_KERNEL_ARG_TYPE_SAMPLER, size_of_val(&sampler), Value { sampler })
            }
            Self::Local(size) => (UR_EXP_KERNEL_ARG_TYPE_LOCAL, size, Value::default()),
        };
        let (stype, index) = (UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES, index as u32);
        ur_exp_kernel_arg_properties_t { stype, pNext: Null.convert(), r#type, index, size, value }
    }
}

macro_rules! values {
    ($($ty:ty)*) => {$(
        impl From<$ty> for Argument {
            fn from(value: $ty) -> Self {
                Self::value(value)
            }
        }
    )*};
}
values!(u8 u16 u32 u64 f32 f64);

impl From<*mut c_void> for Argument {
    fn from(pointer: *mut c_void) -> Self {
        Self::Pointer(pointer)
    }
}

impl From<&Usm> for Argument {
    fn from(usm: &Usm) -> Self {
        Self::Pointer(usm.at(0))
    }
}

impl From<&Buffer> for Argument {
    fn from(buffer: &Buffer) -> Self {
        Self::Buffer(buffer.raw)
    }
}

impl From<&Sampler> for Argument {
    fn from(sampler: &Sampler) -> Self {
        Self::Sampler(sampler.raw)
    }
}

/// A kernel's [`Argument`]s.
macro_rules! args {
    ($($argument:expr),* $(,)?) => { vec![$($crate::ur::Argument::from($argument)),*] };
}

/// All that a launch needs but a queue.
pub struct Launch {
    pub kernel: Kernel,
    range: Vec<usize>,
    group: Vec<usize>,
    offset: Vec<usize>,
    pub arguments: Vec<ur_exp_kernel_arg_properties_t>,
    /// What `arguments` points into.
    _values: Vec<Argument>,
}

impl Launch {
    pub fn new(kernel: &Kernel, range: &[usize], values: Vec<Argument>) -> Self {
        Self {
            kernel: kernel.clone(),
            range: range.into(),
            group: Vec::new(),
            offset: Vec::new(),
            arguments: values.iter().enumerate().map(|(i, value)| value.describe(i)).collect(),
            _values: values,
        }
    }

    pub fn group(self, group: &[usize]) -> Self {
        Self { group: group.into(), ..self }
    }

    pub fn offset(self, offset: &[usize]) -> Self {
        Self { offset: offset.into(), ..self }
    }

    /// The call that would launch it. It points into `self`.
    pub fn call(&self, queue: &Queue) -> urEnqueueKernelLaunchWithArgsExp {
        call!(urEnqueueKernelLaunchWithArgsExp(
            queue,
            &self.kernel,
            self.range.len() as u32,
            pointer_or_null(&self.offset),
            self.range.as_ptr(),
            pointer_or_null(&self.group),
            self.arguments.len() as u32,
            pointer_or_null(&self.arguments),
        ))
    }

    /// The call that would append it to a command buffer. It points into `self`.
    pub fn record(&self, commands: &CommandBuffer) -> urCommandBufferAppendKernelLaunchWithArgsExp {
        call!(urCommandBufferAppendKernelLaunchWithArgsExp(
            commands,
            &self.kernel,
            self.range.len() as u32,
            pointer_or_null(&self.offset),
            self.range.as_ptr(),
            pointer_or_null(&self.group),
            self.arguments.len() as u32,
            pointer_or_null(&self.arguments),
        ))
    }

    #[track_caller]
    pub fn on(&self, queue: &Queue) -> Event {
        self.call(queue).after(&[])
    }
}

pub fn launch_properties(flags: ur_kernel_launch_flags_t) -> ur_kernel_launch_ext_properties_t {
    let stype = UR_STRUCTURE_TYPE_KERNEL_LAUNCH_EXT_PROPERTIES;
    ur_kernel_launch_ext_properties_t { stype, flags, ..Default::default() }
}
