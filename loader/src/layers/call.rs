//! A call to any entry point, as the layers see it. All their reading of raw pointers is here.

use std::any::TypeId;
use std::ffi::{CStr, c_char, c_void};

use ur_sys::role::{Content, Direction, Role, Sibling};
use ur_sys::signature::Signature;
use ur_sys::*;

use super::kinds::Kind;

pub struct Call<'a> {
    pub signature: &'static Signature,
    values: &'a [Value],
}

/// A parameter with its value.
#[derive(Clone, Copy)]
pub struct Argument {
    pub name: &'static str,
    pub type_name: &'static str,
    pub role: &'static Role,
    pub value: Value,
    ty: TypeId,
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

impl Argument {
    /// The kind of handle that it is, or that it points to.
    pub fn kind(&self) -> Option<&'static Kind> {
        Kind::of(self.ty).or_else(|| Kind::behind(self.ty))
    }

    pub fn is_handle(&self) -> bool {
        Kind::of(self.ty).is_some()
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Address(0))
    }

    /// The handle or pointer, unless it is null.
    pub fn address<T>(&self) -> Option<*mut T> {
        match self.value {
            Value::Address(address @ 1..) => Some(address as *mut T),
            _ => None,
        }
    }

    fn is<T: 'static>(&self) -> bool {
        self.ty == TypeId::of::<T>()
    }

    fn points_to_addresses(&self) -> bool {
        Kind::behind(self.ty).is_some()
            || self.is::<*mut *mut c_void>()
            || self.is::<*mut *const c_char>()
    }
}

impl<'a> Call<'a> {
    /// # Safety
    /// The values are the entry point's arguments, and keep its contract for as long as this lasts.
    pub unsafe fn new(signature: &'static Signature, values: &'a [Value]) -> Self {
        Self { signature, values }
    }

    pub fn name(&self) -> &'static str {
        self.signature.name
    }

    pub fn arguments(&self) -> impl Iterator<Item = Argument> {
        self.signature.parameters.iter().enumerate().map(|(index, parameter)| Argument {
            name: parameter.name,
            type_name: parameter.type_name,
            role: &parameter.role,
            value: self.values[index],
            ty: parameter.ty,
        })
    }

    /// The argument that another's role names.
    pub fn get(&self, name: Sibling) -> Argument {
        self.arguments().find(|argument| argument.name == name).expect("the list has no such name")
    }

    pub fn number(&self, name: Sibling) -> u64 {
        let Value::Number(number) = self.get(name).value else { panic!("{name} is no number") };
        number
    }

    pub fn triple(&self, name: Sibling) -> [u64; 3] {
        let Value::Triple(triple) = self.get(name).value else { panic!("{name} is no triple") };
        triple
    }

    /// The handle of this type that the caller passes, if there is one.
    pub fn handle<T: 'static>(&self) -> Option<*mut T> {
        self.arguments().find(Argument::is::<*mut T>)?.address()
    }

    /// The struct of this type that the caller passes, if there is one.
    pub fn structure<T: 'static>(&self) -> Option<T> {
        let pointer = self.arguments().find(Argument::is::<*const T>)?.address()?;
        // SAFETY: the parameter points to a value of this type.
        unsafe { read(pointer, 1) }.pop()
    }

    /// The handles that the caller passes in this argument, alone or as a list.
    pub fn handles_given(&self, argument: &Argument) -> Vec<usize> {
        match argument.value {
            Value::Address(handle) if argument.is_handle() => vec![handle],
            _ if argument.role.direction == Direction::In => self.addresses(argument),
            _ => Vec::new(),
        }
    }

    /// The handles or addresses that a successful call has left in this argument.
    pub fn handles_made(&self, argument: &Argument) -> Vec<usize> {
        if argument.role.direction == Direction::In { Vec::new() } else { self.addresses(argument) }
    }

    /// Makes a handle that the call is to give null.
    pub fn clear(&self, output: &Argument) {
        if let Some(place) = output.address::<usize>().filter(|_| output.points_to_addresses()) {
            // SAFETY: it is the caller's place for a handle.
            unsafe { place.write(0) };
        }
    }

    /// The sizes or offsets of a launch, one a dimension.
    pub fn dimensions(&self, argument: &Argument) -> Option<Vec<usize>> {
        let Content::Dimensions { count } = argument.role.content else { return None };
        let (first, count) = (argument.address()?, self.number(count));
        // SAFETY: the list has an entry a dimension.
        (count <= 3).then(|| unsafe { read(first, count) })
    }

    pub fn text(&self, argument: &Argument) -> Option<String> {
        let text = argument.address().filter(|_| argument.is::<*const c_char>())?;
        // SAFETY: every string in the API is terminated.
        Some(unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
    }

    /// What a successful info query has written to this argument, if that is at most a word.
    pub fn short_answer(&self, argument: &Argument) -> Option<u64> {
        let Content::Answer { size, .. } = argument.role.content else { return None };
        let (first, size) = (argument.address::<u8>()?, self.number(size));
        // SAFETY: the caller gives `size` bytes.
        let bytes = (size <= 8).then(|| unsafe { read(first, size) })?;
        Some(bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
    }

    fn addresses(&self, argument: &Argument) -> Vec<usize> {
        let count = match argument.role.content {
            Content::List(list) => self.number(list.count),
            _ => 1,
        };
        let first = argument.address().filter(|_| argument.points_to_addresses());
        // SAFETY: a list has the length given for it, and any other pointer has one entry.
        first.map_or(Vec::new(), |first| unsafe { read(first, count) })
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
