//! Puts a launch's arguments in order, and checks them against the kernel's parameters.

use smallvec::SmallVec;
use ur_sys::*;

use super::{Buffer, BufferUse, Context, ContextDevice, Function, Handle, Sampler};
use crate::{Argument, Error, Parameter, Result, UrAdapter, require};

const POINTER: usize = size_of::<usize>();
const WRONG_INDEX: ur_result_t = UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
const WRONG_KIND: ur_result_t = UR_RESULT_ERROR_INVALID_KERNEL_ARGS;
const WRONG_SIZE: ur_result_t = UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;

/// An argument as the user gives it.
pub enum KernelArgument<'a, A: UrAdapter> {
    Plain(Argument<'a>),
    /// With the access that the user has declared, if any.
    Buffer(&'a Handle<Buffer<A>>, ur_mem_flags_t),
    Sampler(&'a Handle<Sampler<A>>),
}

/// Stands where no argument has been given. No real one is empty.
const MISSING: Argument<'static> = Argument::Value(&[]);

/// The arguments of one launch, by index, with buffers turned into addresses.
pub struct Arguments<'a, A: UrAdapter> {
    pub(super) values: SmallVec<[Argument<'a>; 16]>,
    pub(super) buffers: Vec<(&'a Handle<Buffer<A>>, ur_mem_flags_t)>,
}

impl<'a, A: UrAdapter> Arguments<'a, A> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { values: SmallVec::new(), buffers: Vec::new() }
    }

    /// Adds the next arguments, none of them empty, and gives how many there are now.
    #[inline(always)]
    pub fn extend(&mut self, values: impl Iterator<Item = Argument<'a>>) -> usize {
        self.values.extend(values);
        self.values.len()
    }

    /// Sets an argument, in place of any earlier one at that index.
    pub fn set(
        &mut self,
        (device, function): (&ContextDevice<A>, &Function<A>),
        index: u32,
        argument: KernelArgument<'a, A>,
    ) -> Result {
        let value = match argument {
            KernelArgument::Plain(value) => value,
            KernelArgument::Buffer(buffer, access) => {
                self.buffers.push((buffer, access));
                Argument::Address(buffer.for_kernel(device, function.is_spirv)?)
            }
            KernelArgument::Sampler(sampler) => sampler.as_argument(device, function.is_spirv)?,
        };
        let (index, limit) = (index as usize, device.properties.max_parameter_bytes);
        require!(value != MISSING, WRONG_SIZE, "argument {index} has no bytes");
        require!(index < limit, WRONG_INDEX, "no kernel has an argument {index}");
        if index >= self.values.len() {
            self.values.resize(index + 1, MISSING);
        }
        self.values[index] = value;
        Ok(())
    }

    #[inline(never)]
    pub(super) fn buffer_uses(&self) -> Vec<BufferUse<A>> {
        self.buffers.iter().map(|&(buffer, access)| buffer.as_argument(access)).collect()
    }

    /// Whether they are values and sound addresses of just these [`plain_sizes`], and so are right.
    #[inline(always)]
    pub(super) fn are_plainly_right(&self, sizes: &[usize], context: &Context<A>) -> bool {
        let has_size = |(argument, &size): (&Argument<'_>, &usize)| match argument {
            Argument::Value(bytes) => bytes.len() == size,
            &Argument::Address(at) => POINTER == size && context.is_known_sound(at),
            Argument::Local(_) => false,
        };
        self.values.len() == sizes.len() && self.values.iter().zip(sizes).all(has_size)
    }

    /// Checks them, and gives the bytes of local memory that they ask for.
    pub(super) fn check(
        &self,
        parameters: Option<&[Parameter]>,
        max_bytes: usize,
    ) -> Result<usize> {
        let values = self.values.as_slice();
        let (given, count) = (values.len(), parameters.map_or(values.len(), <[_]>::len));
        require!(
            given <= count,
            WRONG_INDEX,
            "argument {} was given, but the kernel takes only {count}",
            given - 1
        );
        let (mut bytes, mut local_bytes) = (0usize, 0usize);
        for (index, &argument) in values.iter().enumerate() {
            let parameter = parameters.map_or(Parameter::Unknown, |parameters| parameters[index]);
            bytes = bytes.saturating_add(match argument {
                Argument::Value([]) => return Err(missing(index, count)),
                Argument::Value(value) => check_value(index, value.len(), parameter)?,
                Argument::Address(_) => check_value(index, POINTER, parameter)?,
                Argument::Local(size) => {
                    local_bytes = local_bytes.saturating_add(size);
                    check_local(index, parameter)?
                }
            });
        }
        if given < count {
            return Err(missing(given, count));
        }
        require!(
            bytes <= max_bytes,
            WRONG_SIZE,
            "the arguments have {bytes} bytes, and the device takes at most {max_bytes}"
        );
        Ok(local_bytes)
    }
}

/// The size of each parameter, if all take plain bytes and together they fit the device.
pub(super) fn plain_sizes(parameters: &[Parameter], max_bytes: usize) -> Option<Box<[usize]>> {
    let size = |&parameter| plain_size(parameter).filter(|&size| size > 0);
    let sizes: Box<[_]> = parameters.iter().map(size).collect::<Option<_>>()?;
    (sizes.iter().copied().fold(0, usize::saturating_add) <= max_bytes).then_some(sizes)
}

/// The bytes that a parameter takes, if that is known and it is not local memory.
fn plain_size(parameter: Parameter) -> Option<usize> {
    match parameter {
        Parameter::Value(size) | Parameter::Sized(size) => Some(size),
        Parameter::Pointer => Some(POINTER),
        Parameter::Local | Parameter::Unknown => None,
    }
}

fn missing(index: usize, count: usize) -> Error {
    Error::new(WRONG_KIND, format!("argument {index} of the kernel's {count} is missing"))
}

/// Gives the bytes that the argument takes up.
fn check_value(index: usize, given: usize, parameter: Parameter) -> Result<usize> {
    require!(parameter != Parameter::Local, WRONG_KIND, "argument {index} must be local memory");
    let size = plain_size(parameter).unwrap_or(given);
    require!(
        given == size,
        WRONG_SIZE,
        "argument {index} has {given} bytes, but the kernel takes {size}"
    );
    Ok(size)
}

/// Native kernels take local memory as an offset, of 32 or 64 bits.
fn check_local(index: usize, parameter: Parameter) -> Result<usize> {
    match parameter {
        Parameter::Local | Parameter::Unknown => Ok(POINTER),
        Parameter::Sized(size @ (4 | 8)) => Ok(size),
        _ => Err(Error::new(
            WRONG_KIND,
            format!("argument {index} is local memory, which its parameter is not"),
        )),
    }
}
