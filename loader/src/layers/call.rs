//! A call to any entry point, as the layers see it. All their reading of raw pointers is here.

use std::ffi::{CStr, c_char, c_void};

use ur_sys::*;

pub struct Call<'a> {
    pub id: ur_function_t,
    pub name: &'static str,
    pub parameters: &'a [Parameter],
}

pub struct Parameter {
    /// The spec's name.
    pub name: &'static str,
    /// The name of its type, or of the type that it points to.
    pub ty: &'static str,
    pub passing: Passing,
    pub value: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    ConstPointer,
    MutPointer,
}

#[derive(Clone, Copy)]
pub enum Value {
    Number(u64),
    Bool(bool),
    /// With its name, if the spec has the value.
    Enumerator(u32, Option<&'static str>),
    /// An origin or a region.
    Triple([u64; 3]),
    /// A handle, a pointer or a callback.
    Address(usize),
}

/// A type of handle.
#[derive(PartialEq)]
pub struct Kind {
    ty: &'static str,
    pub noun: &'static str,
    /// For a kind that the caller has to release, the result for one that is gone.
    pub invalid: Option<ur_result_t>,
}

macro_rules! kinds {
    ($($ty:ident $noun:literal $($invalid:ident)?;)*) => {
        &[$(Kind { ty: stringify!($ty), noun: $noun, invalid: [$(Some($invalid),)? None][0] }),*]
    };
}

const KINDS: &[Kind] = kinds! {
    ur_loader_config_handle_t "loader config";
    ur_adapter_handle_t "adapter" UR_RESULT_ERROR_INVALID_ARGUMENT;
    ur_platform_handle_t "platform";
    ur_device_handle_t "device";
    ur_context_handle_t "context" UR_RESULT_ERROR_INVALID_CONTEXT;
    ur_event_handle_t "event" UR_RESULT_ERROR_INVALID_EVENT;
    ur_program_handle_t "program" UR_RESULT_ERROR_INVALID_PROGRAM;
    ur_kernel_handle_t "kernel" UR_RESULT_ERROR_INVALID_KERNEL;
    ur_queue_handle_t "queue" UR_RESULT_ERROR_INVALID_QUEUE;
    ur_sampler_handle_t "sampler" UR_RESULT_ERROR_INVALID_SAMPLER;
    ur_mem_handle_t "memory object" UR_RESULT_ERROR_INVALID_MEM_OBJECT;
    ur_physical_mem_handle_t "physical memory" UR_RESULT_ERROR_INVALID_MEM_OBJECT;
    ur_usm_pool_handle_t "pool" UR_RESULT_ERROR_INVALID_ARGUMENT;
    ur_exp_external_mem_handle_t "external memory" UR_RESULT_ERROR_INVALID_MEM_OBJECT;
    ur_exp_external_semaphore_handle_t "semaphore" UR_RESULT_ERROR_INVALID_ARGUMENT;
    ur_exp_command_buffer_handle_t "command buffer" UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_EXP;
    ur_exp_command_buffer_command_handle_t "command";
    ur_exp_graph_handle_t "graph" UR_RESULT_ERROR_INVALID_GRAPH;
    ur_exp_executable_graph_handle_t "executable graph" UR_RESULT_ERROR_INVALID_GRAPH;
};

impl Parameter {
    /// `spelling` is its type as source text.
    pub fn new(name: &'static str, spelling: &'static str, value: impl Into<Value>) -> Self {
        let pointer = spelling.strip_prefix('*').and_then(|rest| rest.trim_start().split_once(' '));
        let (passing, ty) = match pointer {
            Some(("mut", pointee)) => (Passing::MutPointer, pointee),
            Some((_, pointee)) => (Passing::ConstPointer, pointee),
            None => (Passing::Value, spelling),
        };
        Self { name, ty, passing, value: value.into() }
    }

    /// The kind of handle that it is, or that it points to.
    pub fn kind(&self) -> Option<&'static Kind> {
        KINDS.iter().find(|kind| kind.ty == self.ty)
    }

    pub fn is_pointer(&self) -> bool {
        self.passing != Passing::Value
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Address(0))
    }
}

impl<'a> Call<'a> {
    /// # Safety
    /// The arguments keep the entry point's contract for as long as this lasts.
    pub unsafe fn new(id: ur_function_t, name: &'static str, parameters: &'a [Parameter]) -> Self {
        Self { id, name, parameters }
    }

    pub fn get(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        if let Value::Number(number) = self.get(name)?.value { Some(number) } else { None }
    }

    pub fn triple(&self, name: &str) -> Option<[u64; 3]> {
        if let Value::Triple(triple) = self.get(name)?.value { Some(triple) } else { None }
    }

    /// The handle or pointer of this name, unless it is null.
    pub fn address<T>(&self, name: &str) -> Option<*mut T> {
        match self.get(name)?.value {
            Value::Address(address @ 1..) => Some(address as *mut T),
            _ => None,
        }
    }

    /// The struct of this type that the caller passes, if there is one.
    pub fn structure<T>(&self) -> Option<T> {
        let name = std::any::type_name::<T>().rsplit("::").next()?;
        let is_it = |it: &&Parameter| it.ty == name && it.passing == Passing::ConstPointer;
        let pointer = self.address(self.parameters.iter().find(is_it)?.name)?;
        // SAFETY: the parameter points to a value of this type.
        unsafe { read(pointer, 1) }.pop()
    }

    /// For a list, the parameter that has its length. That always stands just before it.
    pub fn count_of(&self, list: &Parameter) -> Option<(&'static str, u64)> {
        let pair = self.parameters.windows(2).find(|pair| pair[1].name == list.name)?;
        let is_count = pair[0].ty == "u32" && list.is_pointer();
        Some((pair[0].name, self.number(pair[0].name).filter(|_| is_count)?))
    }

    /// Whether the call writes handles there. The spec gives such a list's length a capital `Num`.
    pub fn is_output(&self, parameter: &Parameter) -> bool {
        parameter.passing == Passing::MutPointer
            && self.count_of(parameter).is_none_or(|(count, _)| count.starts_with("Num"))
    }

    /// The handles that the caller passes in this parameter, alone or as a list.
    pub fn handles_given(&self, parameter: &Parameter) -> Vec<usize> {
        match (parameter.kind(), parameter.is_pointer(), parameter.value) {
            (Some(_), false, Value::Address(handle)) => vec![handle],
            (Some(_), true, _) if !self.is_output(parameter) => self.words(parameter),
            _ => Vec::new(),
        }
    }

    /// The handles or addresses that a successful call has left in this parameter.
    pub fn handles_made(&self, parameter: &Parameter) -> Vec<usize> {
        let holds_addresses = parameter.kind().is_some() || parameter.ty.starts_with('*');
        if holds_addresses && self.is_output(parameter) {
            self.words(parameter)
        } else {
            Vec::new()
        }
    }

    /// The sizes or offsets of a launch, one a dimension.
    pub fn dimensions(&self, parameter: &Parameter) -> Option<Vec<usize>> {
        let count = self.number("workDim").or(self.number("numWorkDim"))?;
        let first = self.address::<usize>(parameter.name)?;
        // SAFETY: each of these lists has an entry a dimension.
        (parameter.ty == "usize" && parameter.passing == Passing::ConstPointer && count <= 3)
            .then(|| unsafe { read(first, count) })
    }

    pub fn text(&self, parameter: &Parameter) -> Option<String> {
        let text = self.address::<c_char>(parameter.name)?;
        // SAFETY: every string in the API is terminated.
        (parameter.ty == "c_char")
            .then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
    }

    /// The bytes that a successful info query has written, if they are at most `limit`.
    pub fn answer(&self, limit: u64) -> Option<Vec<u8>> {
        let is_query = self.name.contains("Get");
        let size = self.number("propSize").filter(|&size| is_query && size <= limit)?;
        // SAFETY: the caller gives `propSize` bytes.
        Some(unsafe { read(self.address("pPropValue")?, size) })
    }

    fn words(&self, list: &Parameter) -> Vec<usize> {
        let count = self.count_of(list).map_or(1, |(_, count)| count);
        // SAFETY: a list has the length given for it, and any other pointer has one entry.
        self.address(list.name).map_or(Vec::new(), |first| unsafe { read(first, count) })
    }
}

unsafe fn read<T>(first: *const T, count: u64) -> Vec<T> {
    // SAFETY: the callers know that there are this many.
    (0..count as usize).map(|index| unsafe { first.add(index).read_unaligned() }).collect()
}

macro_rules! values {
    ($(|$value:ident: $($ty:ty),+| $conversion:expr;)*) => {$($(
        impl From<$ty> for Value {
            fn from($value: $ty) -> Self {
                $conversion
            }
        }
    )+)*};
}

values! {
    |number: u8, u32, u64, usize| Self::Number(number as u64);
    |truth: bool| Self::Bool(truth);
    |origin: ur_rect_offset_t| Self::Triple([origin.x, origin.y, origin.z]);
    |region: ur_rect_region_t| Self::Triple([region.width, region.height, region.depth]);
    |callback:
        ur_code_location_callback_t, ur_logger_callback_t, ur_event_callback_t,
        ur_exp_enqueue_native_command_function_t, Option<unsafe extern "C" fn(*mut c_void)>
    | Self::Address(callback.map_or(0, |function| function as usize));
    |value:
        ur_adapter_info_t, ur_buffer_create_type_t, ur_context_info_t, ur_device_info_t,
        ur_device_type_t, ur_event_info_t, ur_execution_info_t, ur_exp_command_buffer_info_t,
        ur_exp_external_mem_type_t, ur_exp_external_semaphore_type_t,
        ur_exp_image_copy_input_types_t, ur_exp_image_mem_type_t, ur_exp_peer_info_t,
        ur_image_info_t, ur_kernel_exec_info_t, ur_kernel_group_info_t, ur_kernel_info_t,
        ur_kernel_sub_group_info_t, ur_loader_config_info_t, ur_logger_level_t, ur_mem_info_t,
        ur_physical_mem_info_t, ur_platform_info_t, ur_profiling_info_t, ur_program_build_info_t,
        ur_program_info_t, ur_queue_info_t, ur_sampler_info_t, ur_usm_alloc_info_t,
        ur_usm_pool_info_t, ur_virtual_mem_granularity_info_t, ur_virtual_mem_info_t
    | Self::Enumerator(value.0, value.name());
}

impl<T> From<*const T> for Value {
    fn from(pointer: *const T) -> Self {
        Self::Address(pointer as usize)
    }
}

impl<T> From<*mut T> for Value {
    fn from(pointer: *mut T) -> Self {
        Self::Address(pointer as usize)
    }
}
