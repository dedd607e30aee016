//! What a module shows to its users: kernels and specialisation constants.

use spirv::{Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use super::{Id, Index, Instruction, Kind, Types};
use crate::{Malformed, limits};

/// A kernel as its module declares it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelInterface {
    /// Any text: it is not always an identifier.
    pub name: String,
    /// In the order of the arguments.
    pub parameters: Vec<Parameter>,
    /// The only work-group size that the kernel may be launched with.
    pub required_group_size: Option<[u32; 3]>,
    /// The most work-items that its groups may have in each dimension.
    pub max_group_extent: Option<[u32; 3]>,
    /// The only sub-group size that the kernel may be built for.
    pub required_sub_group_size: Option<u32>,
    pub(crate) function: Id,
}

#[cfg(test)]
impl KernelInterface {
    pub(crate) fn named(name: &str) -> Self {
        let (parameters, required_group_size, required_sub_group_size) = Default::default();
        Self {
            name: name.into(),
            parameters,
            required_group_size,
            max_group_extent: None,
            required_sub_group_size,
            function: 0,
        }
    }
}

/// One parameter of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The kind of argument that it takes.
    pub kind: ParameterKind,
    /// In bytes. For a pointer or local memory, it is the size of a pointer.
    pub size: usize,
    /// In bytes.
    pub align: usize,
}

/// The kind of argument that a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// An address in global or constant memory.
    Pointer,
    /// A size of local memory.
    Local,
    /// Bytes: a scalar, a vector, a struct, or the handle of an image or sampler.
    Value,
}

/// A specialisation constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpecConstant {
    /// Its `SpecId`.
    pub id: u32,
    /// In bytes; 1 for a boolean.
    pub size: usize,
}

pub(crate) fn kernels(index: &Index, types: &Types) -> Result<Vec<KernelInterface>, Malformed> {
    let (mut kernels, mut described) = (Vec::new(), 0);
    for &offset in &index.entry_points {
        let entry = index.instruction(offset);
        if entry.word(0)? != ExecutionModel::Kernel as u32 {
            return Err(entry.malformed("is a shader, not a compute kernel"));
        }
        let function = entry.word(1)?;
        let declared = &index.functions[&function];
        if declared.body.is_empty() {
            return Err(entry.malformed("names a function that has no body"));
        }
        if declared.parameters.len() > limits::PARAMETERS {
            return Err(entry.malformed(format!("has over {} parameters", limits::PARAMETERS)));
        }
        // Kernels may share a function, and each repeats its parameters and modes.
        let modes = index.execution_modes.get(&function).map_or(&[][..], Vec::as_slice);
        described += declared.parameters.len() + modes.len();
        if described > index.words.len() {
            return Err(entry.malformed("shares its function with too many other kernels"));
        }
        let parameters = declared.parameters.iter();
        let mut kernel = KernelInterface {
            name: entry.string(2)?.0,
            parameters: parameters.map(|&(ty, id)| parameter(index, types, ty, id)).collect(),
            required_group_size: None,
            max_group_extent: None,
            required_sub_group_size: None,
            function,
        };
        for &offset in modes {
            require(&mut kernel, types, index.instruction(offset))?;
        }
        kernels.push(kernel);
    }
    Ok(kernels)
}

fn parameter(index: &Index, types: &Types, ty: Id, id: Id) -> Parameter {
    let sized = |kind, ty: Option<Id>| {
        let pointer = (types.pointer_size, types.pointer_size);
        let (size, align) =
            ty.and_then(|ty| types.known(ty)).map_or(pointer, |t| (t.size, t.align));
        Parameter { kind, size: size as usize, align: align as usize }
    };
    match types.known(ty).map(|ty| &ty.kind) {
        Some(&Kind::Pointer { pointee, .. }) if index.is_by_value(id) => {
            sized(ParameterKind::Value, pointee)
        }
        Some(Kind::Pointer { class: Some(StorageClass::Workgroup), .. }) => {
            sized(ParameterKind::Local, None)
        }
        Some(Kind::Pointer { .. }) => sized(ParameterKind::Pointer, None),
        _ => sized(ParameterKind::Value, Some(ty)),
    }
}

fn require(
    kernel: &mut KernelInterface,
    types: &Types,
    mode: Instruction<'_>,
) -> Result<(), Malformed> {
    let constant = |operand| {
        let size = types.number(mode.word(operand)?).and_then(|size| u32::try_from(size).ok());
        size.ok_or_else(|| mode.malformed("has a size that is not a 32-bit constant"))
    };
    match ExecutionMode::from_u32(mode.word(1)?) {
        Some(ExecutionMode::LocalSize) => {
            kernel.required_group_size = Some([mode.word(2)?, mode.word(3)?, mode.word(4)?]);
        }
        Some(ExecutionMode::LocalSizeId) => {
            kernel.required_group_size = Some([constant(2)?, constant(3)?, constant(4)?]);
        }
        Some(ExecutionMode::MaxWorkgroupSizeINTEL) => {
            kernel.max_group_extent = Some([mode.word(2)?, mode.word(3)?, mode.word(4)?]);
        }
        Some(ExecutionMode::SubgroupSize) => kernel.required_sub_group_size = Some(mode.word(2)?),
        _ => {}
    }
    let sizes = [kernel.required_group_size, kernel.max_group_extent];
    if sizes.iter().flatten().any(|size| size.contains(&0)) {
        return Err(mode.malformed("requires an empty work-group"));
    }
    Ok(())
}

pub(super) fn spec_constants(index: &Index, types: &Types) -> Result<Vec<SpecConstant>, Malformed> {
    let mut constants = Vec::new();
    for it in index.declarations() {
        if let Some(Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse) = it.op()
            && let Some(id) = index.decoration_value(it.word(1)?, Decoration::SpecId)
        {
            constants.push(SpecConstant { id, size: types.get(it.word(0)?, it)?.size as usize });
        }
    }
    Ok(constants)
}
