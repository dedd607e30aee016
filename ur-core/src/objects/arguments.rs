//! Puts a launch's arguments in order, and checks them against the kernel's parameters.

use smallvec::SmallVec;
use ur_sys::*;

use super::{Buffer, Handle, Site};
use crate::{Argument, Error, Parameter, Result, UrAdapter, require};

/// An argument as the user gives it.
pub enum KernelArgument<'a, A: UrAdapter> {
    Plain(Argument<'a>),
    Buffer(&'a Handle<Buffer<A>>),
}

/// Stands where no argument has been given. No real one is empty.
const MISSING: Argument<'static> = Argument::Value(&[]);

/// The arguments of one launch, by index, with buffers turned into addresses.
pub struct Arguments<'a, A: UrAdapter> {
    pub(super) values: SmallVec<[Argument<'a>; 16]>,
    pub(super) buffers: SmallVec<[&'a Handle<Buffer<A>>; 4]>,
}

impl<'a, A: UrAdapter> Arguments<'a, A> {
    pub fn new() -> Self {
        Self { values: SmallVec::new(), buffers: SmallVec::new() }
    }

    /// Sets an argument, in place of any earlier one at that index.
    #[inline]
    pub fn set(&mut self, site: &Site<A>, index: u32, argument: KernelArgument<'a, A>) -> Result {
        let index = index as usize;
        let value = match argument {
            KernelArgument::Plain(value) => value,
            KernelArgument::Buffer(buffer) => {
                self.buffers.push(buffer);
                Argument::Address(buffer.address_at(site)?)
            }
        };
        require!(
            value != MISSING,
            UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
            "argument {index} has no bytes"
        );
        if index == self.values.len() {
            self.values.push(value);
            return Ok(());
        }
        let limit = site.device().properties.max_parameter_bytes;
        require!(
            index < limit,
            UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
            "no kernel has an argument {index}"
        );
        if index > self.values.len() {
            self.values.resize(index + 1, MISSING);
        }
        self.values[index] = value;
        Ok(())
    }

    /// Checks them, and gives the bytes of local memory that they ask for.
    #[inline]
    pub(super) fn check(
        &self,
        parameters: Option<&[Parameter]>,
        max_bytes: usize,
    ) -> Result<usize> {
        let expected = parameters.map_or(self.values.len(), <[_]>::len);
        require!(
            self.values.len() <= expected,
            UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
            "argument {} was given, but the kernel takes only {expected}",
            self.values.len() - 1
        );
        let (mut bytes, mut local_bytes) = (0usize, 0usize);
        for index in 0..expected {
            let argument = self.values.get(index).copied().unwrap_or(MISSING);
            let parameter = parameters.map_or(Parameter::Unknown, |parameters| parameters[index]);
            bytes = bytes.saturating_add(check_one(index, expected, argument, parameter)?);
            if let Argument::Local(size) = argument {
                local_bytes = local_bytes.saturating_add(size);
            }
        }
        require!(
            bytes <= max_bytes,
            UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
            "the arguments have {bytes} bytes, and the device takes at most {max_bytes}"
        );
        Ok(local_bytes)
    }
}

/// Gives the bytes that the argument takes up.
#[inline]
fn check_one(
    index: usize,
    count: usize,
    argument: Argument<'_>,
    parameter: Parameter,
) -> Result<usize> {
    const POINTER: usize = size_of::<usize>();
    let wrong_kind =
        |description| Err(Error::new(UR_RESULT_ERROR_INVALID_KERNEL_ARGS, description));
    let given = match (argument, parameter) {
        (Argument::Value([]), _) => {
            return wrong_kind(format!("argument {index} of the kernel's {count} is missing"));
        }
        // Native kernels take local memory as an offset, of 32 or 64 bits.
        (Argument::Local(_), Parameter::Local | Parameter::Unknown) => return Ok(POINTER),
        (Argument::Local(_), Parameter::Sized(size @ (4 | 8))) => return Ok(size),
        (Argument::Local(_), _) => {
            return wrong_kind(format!(
                "argument {index} is local memory, which its parameter is not"
            ));
        }
        (_, Parameter::Local) => {
            return wrong_kind(format!("argument {index} must be local memory"));
        }
        (Argument::Value(bytes), _) => bytes.len(),
        (Argument::Address(_), _) => POINTER,
    };
    let size = match parameter {
        Parameter::Value(size) | Parameter::Sized(size) => size,
        Parameter::Pointer | Parameter::Local => POINTER,
        Parameter::Unknown => given,
    };
    require!(
        given == size,
        UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
        "argument {index} has {given} bytes, but the kernel takes {size}"
    );
    Ok(size)
}
