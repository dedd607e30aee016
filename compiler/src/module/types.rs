//! A module's types, laid out by OpenCL C's rules.

use std::collections::HashMap;

use spirv::{Decoration, Dim, FPEncoding, Op, StorageClass};

use super::{Id, Index, Instruction};
use crate::images::Form;
use crate::scalar::Scalar;
use crate::{Malformed, limits};

pub(crate) enum Kind {
    Void,
    Scalar(Scalar),
    /// An untyped pointer has no pointee.
    Pointer {
        class: Option<StorageClass>,
        pointee: Option<Id>,
    },
    /// An array or a vector.
    Sequence {
        element: Id,
        count: u64,
        /// It is a vector whose elements lie bit after bit, as LLVM has them.
        packed: bool,
    },
    Struct(Vec<Member>),
    /// A type that we cannot compute with, by name.
    Foreign(String),
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub ty: Id,
    /// In bytes.
    pub offset: u64,
    /// How many scalars come before it.
    pub position: u64,
}

pub(crate) struct Type {
    pub kind: Kind,
    pub size: u64,
    pub align: u64,
    /// How many scalars a value of this type is made of.
    pub scalars: u64,
    depth: u32,
}

impl Type {
    fn leaf(kind: Kind, size: u64) -> Self {
        Self { kind, size, align: size.max(1).next_power_of_two(), scalars: 1, depth: 0 }
    }

    fn scalar(scalar: Scalar) -> Self {
        Self::leaf(Kind::Scalar(scalar), scalar.bytes())
    }

    /// How far apart elements of this type are, in a sequence that is `packed` or not.
    pub fn stride_bits(&self, packed: bool) -> u64 {
        match self.kind {
            Kind::Scalar(scalar) if packed => scalar.bits().into(),
            _ => 8 * self.size,
        }
    }
}

pub(crate) struct Types {
    types: HashMap<Id, Type>,
    /// Scalar constants, which give array lengths and group sizes.
    numbers: HashMap<Id, u64>,
    /// Of the types of images and sampled images.
    forms: HashMap<Id, Form>,
    pub pointer_size: u64,
}

impl Types {
    /// Lays out every type, with array lengths specialised by `constants`.
    pub fn new(index: &Index, constants: &[(u32, Vec<u8>)]) -> Result<Self, Malformed> {
        let addressing = index.instruction(index.memory_model).word(0)?;
        let narrow = addressing == spirv::AddressingModel::Physical32 as u32;
        let pointer_size = if narrow { 4 } else { 8 };
        let (types, numbers, forms) = Default::default();
        let mut all = Self { types, numbers, forms, pointer_size };
        for instruction in index.declarations() {
            match instruction.op() {
                Some(Op::Constant | Op::SpecConstant) => {
                    let bits = index.constant_bits(instruction, constants)?;
                    all.numbers.insert(instruction.word(1)?, bits);
                }
                Some(op) if op.is_type() && op != Op::TypeStructContinuedINTEL => {
                    let declared = all.declare(index, op, instruction)?;
                    all.insert(instruction, declared)?;
                }
                _ => {}
            }
        }
        Ok(all)
    }

    /// The type `id`, which `user` names.
    pub fn get(&self, id: Id, user: Instruction<'_>) -> Result<&Type, Malformed> {
        self.types.get(&id).ok_or_else(|| user.malformed(format!("uses %{id}, which is no type")))
    }

    /// The type `id`, or `None` if an instruction that we do not know may have declared it.
    pub fn known(&self, id: Id) -> Option<&Type> {
        self.types.get(&id)
    }

    /// Part `index` of a composite, if it has one.
    pub fn member(&self, composite: &Type, index: u64) -> Option<Member> {
        match &composite.kind {
            &Kind::Sequence { element, count, .. } if index < count => {
                let Type { size, scalars, .. } = self.known(element)?;
                let position = index.checked_mul(*scalars)?;
                Some(Member { ty: element, offset: index * size, position })
            }
            Kind::Struct(members) => members.get(index as usize).copied(),
            _ => None,
        }
    }

    pub fn number(&self, id: Id) -> Option<u64> {
        self.numbers.get(&id).copied()
    }

    pub fn image_form(&self, ty: Id) -> Option<Form> {
        self.forms.get(&ty).copied()
    }

    fn insert(&mut self, instruction: Instruction<'_>, new: Type) -> Result<(), Malformed> {
        if new.depth > limits::NESTING {
            return Err(instruction.malformed(format!("nests deeper than {}", limits::NESTING)));
        }
        if new.size > limits::TYPE_BYTES {
            return Err(instruction.malformed(format!("is over {} bytes", limits::TYPE_BYTES)));
        }
        let is_pointer = matches!(new.kind, Kind::Pointer { .. });
        match self.types.insert(instruction.word(0)?, new) {
            None => Ok(()),
            Some(Type { kind: Kind::Pointer { pointee: None, .. }, .. }) if is_pointer => Ok(()),
            Some(_) => Err(instruction.malformed("declares an id for the second time")),
        }
    }

    fn foreign(&self, name: impl Into<String>) -> Type {
        Type::leaf(Kind::Foreign(name.into()), self.pointer_size)
    }

    fn declare(&mut self, index: &Index, op: Op, it: Instruction<'_>) -> Result<Type, Malformed> {
        Ok(match op {
            Op::TypeVoid => Type { scalars: 0, ..Type::leaf(Kind::Void, 0) },
            Op::TypeBool => Type::scalar(Scalar::Bool),
            Op::TypeEvent => Type::scalar(Scalar::Pointer),
            Op::TypeSampler => Type::scalar(Scalar::U64),
            Op::TypeImage => {
                let is_colour = it.word(3)? != 1 && it.word(5)? == 0;
                let form = match (Dim::from_u32(it.word(2)?), it.word(4)? != 0) {
                    _ if !is_colour => return Ok(self.foreign("a depth or multisampled image")),
                    (Some(Dim::Dim1D), false) => Form::Line,
                    (Some(Dim::Dim2D), false) => Form::Plane,
                    (Some(Dim::Dim3D), false) => Form::Volume,
                    (Some(Dim::Dim1D), true) => Form::Lines,
                    (Some(Dim::Dim2D), true) => Form::Planes,
                    _ => return Ok(self.foreign("a cube or buffer image")),
                };
                self.forms.insert(it.word(0)?, form);
                Type::scalar(Scalar::U64)
            }
            Op::TypeSampledImage => {
                if let Some(form) = self.image_form(it.word(1)?) {
                    self.forms.insert(it.word(0)?, form);
                }
                self.sequence(it.word(1)?, 2)
            }
            Op::TypeInt | Op::TypeFloat => {
                const BFLOAT: u32 = FPEncoding::BFloat16KHR as u32;
                match (op, it.word(1)?, it.rest(2)) {
                    (Op::TypeInt, bits @ 1..=64, _) => Type::scalar(Scalar::of_bits(bits)),
                    (Op::TypeFloat, 16, []) => Type::scalar(Scalar::F16),
                    (Op::TypeFloat, 16, [BFLOAT]) => Type::scalar(Scalar::BF16),
                    (Op::TypeFloat, 32, []) => Type::scalar(Scalar::F32),
                    (Op::TypeFloat, 64, []) => Type::scalar(Scalar::F64),
                    (_, bits, _) => {
                        let name = format!("{} of {bits} bits", it.name());
                        Type::leaf(Kind::Foreign(name), bits.div_ceil(8).into())
                    }
                }
            }
            Op::TypePointer | Op::TypeForwardPointer | Op::TypeUntypedPointerKHR => {
                let pointee = (op == Op::TypePointer).then(|| it.word(2)).transpose()?;
                let class = StorageClass::from_u32(it.word(1)?);
                Type::leaf(Kind::Pointer { class, pointee }, self.pointer_size)
            }
            Op::TypeVector => {
                let count = u64::from(it.word(2)?);
                let mut vector = self.sequence(it.word(1)?, count);
                if let Kind::Sequence { element, packed, .. } = &mut vector.kind
                    && let Some(&Kind::Scalar(scalar)) = self.known(*element).map(|it| &it.kind)
                    && u64::from(scalar.bits()) != 8 * scalar.bytes()
                {
                    (*packed, vector.size) = (true, (count * u64::from(scalar.bits())).div_ceil(8));
                }
                // A vector of three takes the room of four.
                let size = vector.size.checked_next_power_of_two().unwrap_or(u64::MAX);
                Type { size, align: size, ..vector }
            }
            Op::TypeArray => match self.number(it.word(2)?) {
                Some(count) => self.sequence(it.word(1)?, count),
                None => self.foreign("an array whose length is an expression"),
            },
            Op::TypeRuntimeArray => self.sequence(it.word(1)?, 0),
            Op::TypeStruct => {
                let packed = index.decoration(it.word(0)?, Decoration::CPacked).is_some();
                let mut members = it.rest(1).to_vec();
                let mut last = it;
                while let Some(more) = index.continuation(last, Op::TypeStructContinuedINTEL) {
                    members.extend(more.operands);
                    last = more;
                }
                self.structure(&members, packed)
            }
            _ => self.foreign(it.name()),
        })
    }

    fn sequence(&self, element: Id, count: u64) -> Type {
        let Some(each) = self.known(element) else { return self.foreign("an unknown type") };
        Type {
            kind: Kind::Sequence { element, count, packed: false },
            size: each.size.saturating_mul(count),
            align: each.align,
            scalars: each.scalars.saturating_mul(count),
            depth: each.depth + 1,
        }
    }

    fn structure(&self, member_types: &[Id], packed: bool) -> Type {
        let (mut size, mut align, mut scalars, mut depth) = (0_u64, 1, 0_u64, 0);
        let mut members = Vec::new();
        for &id in member_types {
            let Some(member) = self.known(id) else { return self.foreign("an unknown type") };
            let member_align = if packed { 1 } else { member.align };
            let offset = size.next_multiple_of(member_align);
            members.push(Member { ty: id, offset, position: scalars });
            size = (offset + member.size).min(limits::TYPE_BYTES + 1);
            align = align.max(member_align);
            scalars = scalars.saturating_add(member.scalars);
            depth = depth.max(member.depth + 1);
        }
        let size = size.next_multiple_of(align);
        Type { kind: Kind::Struct(members), size, align, scalars, depth }
    }
}
