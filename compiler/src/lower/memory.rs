//! Variables and addresses.

use spirv::{Decoration, Op as Spv, StorageClass};

use super::{Lower, Result, Values};
use crate::TranslateError;
use crate::ir::{Layout, Object, Op, Scalar, Space, Value};
use crate::module::{Id, Kind};

/// The largest alignment that a variable may ask for.
const MAX_ALIGN: u64 = 4096;

fn space_of(class: Option<StorageClass>) -> Space {
    match class {
        Some(StorageClass::CrossWorkgroup) => Space::Global,
        Some(StorageClass::UniformConstant) => Space::Constant,
        Some(StorageClass::Workgroup) => Space::Local,
        Some(StorageClass::Function) => Space::Private,
        _ => Space::Generic,
    }
}

impl Lower<'_, '_> {
    pub(super) fn memory(&mut self, op: Spv) -> Result<Option<Values>> {
        let ty = self.site.result_type;
        Ok(Some(match op {
            Spv::Variable | Spv::UntypedVariableKHR => {
                let (ty, initialiser) = self.variable_parts()?;
                let layout = self.aligned_as_asked(self.layout(ty)?)?;
                let address = self.function.new_variable(layout);
                if let Some(initialiser) = initialiser {
                    let (ty, values) = self.lookup(initialiser)?;
                    self.store(address, ty, &values, self.private_access(ty)?)?;
                }
                vec![address]
            }
            Spv::Load => match self.pointer(0)? {
                Value::Address(Object::BuiltIn(built_in), at) => {
                    self.load_built_in(built_in, at)?
                }
                _ => {
                    let (address, access) = self.promised(0, 1, self.ty(ty)?.align)?;
                    let values = self.load(address, ty, access)?;
                    values.into_iter().map(|value| self.hint_space(value)).collect()
                }
            },
            Spv::GenericCastToPtrExplicit => {
                let (pointer, class) = (self.pointer(0)?, self.word(1)?);
                let fits = self.points_into(pointer, space_of(StorageClass::from_u32(class)));
                vec![self.select(fits, pointer, Value::Constant(Scalar::Pointer, 0))]
            }
            Spv::GenericPtrMemSemantics => {
                let pointer = self.pointer(0)?;
                let local = self.points_into(pointer, Space::Local);
                let semantics = |it: spirv::MemorySemantics| Value::u32(it.bits());
                let workgroup = semantics(spirv::MemorySemantics::WORKGROUP_MEMORY);
                let global = semantics(spirv::MemorySemantics::CROSS_WORKGROUP_MEMORY);
                vec![self.select(local, workgroup, global)]
            }
            Spv::PtrEqual | Spv::PtrNotEqual => {
                let (a, b) = (self.pointer(0)?, self.pointer(1)?);
                vec![self.compare(if op == Spv::PtrEqual { Op::Equal } else { Op::Unequal }, a, b)]
            }
            Spv::PtrDiff => {
                let (a, b, pointer_type) = (self.pointer(0)?, self.pointer(1)?, self.typed(0)?.0);
                let stride = self.pointee(pointer_type).map_or(Ok(1), |it| self.size(it))?;
                let (a, b) = (self.cast(a, Scalar::U64), self.cast(b, Scalar::U64));
                let bytes = self.binary(Op::Sub, a, b);
                let count = self.binary(Op::SDiv, bytes, Value::u64(stride));
                vec![self.integer_result(count)?]
            }
            Spv::SizeOf => {
                let pointer_type = self.typed(0)?.0;
                vec![self.integer_result(Value::u64(self.size(self.pointee(pointer_type)?)?))?]
            }
            _ => return self.address(op),
        }))
    }

    /// Access chains, which may be constants too.
    pub(super) fn address(&mut self, op: Spv) -> Result<Option<Values>> {
        let (untyped, has_element) = match op {
            Spv::AccessChain | Spv::InBoundsAccessChain => (false, false),
            Spv::PtrAccessChain | Spv::InBoundsPtrAccessChain => (false, true),
            Spv::UntypedAccessChainKHR | Spv::UntypedInBoundsAccessChainKHR => (true, false),
            Spv::UntypedPtrAccessChainKHR | Spv::UntypedInBoundsPtrAccessChainKHR => (true, true),
            _ => return Ok(None),
        };
        let base = usize::from(untyped);
        let (mut pointer, pointer_type) = (self.pointer(base)?, self.typed(base)?.0);
        let mut ty = if untyped { self.word(0)? } else { self.pointee(pointer_type)? };
        for at in base + 1..self.operand_count() {
            let (index, current) = (self.integer(at)?, self.ty(ty)?);
            if has_element && at == base + 1 {
                pointer = self.element(pointer, index, current.size);
            } else if let Kind::Sequence { packed: true, .. } = current.kind {
                let what = "the address of an element that is not a whole number of words";
                return Err(TranslateError::Unsupported(what.into()));
            } else if let Kind::Sequence { element, .. } = current.kind {
                pointer = self.element(pointer, index, self.size(element)?);
                ty = element;
            } else if let Kind::Foreign(name) = &current.kind {
                return Err(TranslateError::Unsupported(name.clone()));
            } else {
                let member = index.constant().and_then(|it| self.unit.types.member(current, it));
                let member = member.ok_or_else(|| self.malformed("selects no member"))?;
                pointer = self.offset(pointer, member.offset);
                ty = member.ty;
            }
        }
        Ok(Some(vec![pointer]))
    }

    pub(super) fn size(&self, ty: Id) -> Result<u64> {
        Ok(self.ty(ty)?.size)
    }

    /// The type and initialiser of the current variable.
    pub(super) fn variable_parts(&self) -> Result<(Id, Option<Id>)> {
        match self.site.instruction.op() {
            Some(Spv::Variable) => Ok((self.pointee(self.site.result_type)?, self.word(1).ok())),
            Some(Spv::UntypedVariableKHR) => Ok((self.word(1)?, self.word(2).ok())),
            _ => Err(self.malformed("is linked to as if it were a variable")),
        }
    }

    /// `layout`, with the `Alignment` that the current result is decorated with.
    pub(super) fn aligned_as_asked(&self, layout: Layout) -> Result<Layout> {
        let asked = self.unit.index.decoration_value(self.site.result, Decoration::Alignment);
        let align = layout.align.max(asked.unwrap_or(1).into());
        if !align.is_power_of_two() || align > MAX_ALIGN {
            return Err(self.malformed(format!("has alignment {align}; the limit is {MAX_ALIGN}")));
        }
        Ok(Layout { align, ..layout })
    }

    /// Where a pointer is known to point.
    pub(super) fn space(&self, pointer: Value) -> Space {
        match pointer {
            Value::Register(register) => self.spaces.get(&register.id).copied().unwrap_or_default(),
            Value::Address(Object::Global(_), _) => Space::Global,
            Value::Address(Object::Local(_), _) => Space::Local,
            Value::Address(Object::Private(_), _) => Space::Private,
            _ => Space::Generic,
        }
    }

    /// Where operand `index` points, by its type or else by where it came from.
    pub(super) fn operand_space(&mut self, index: usize) -> Result<Space> {
        let (pointer, ty) = (self.pointer(index)?, self.typed(index)?.0);
        Ok(match space_of(self.storage_class(ty)) {
            Space::Generic => self.space(pointer),
            declared => declared,
        })
    }

    pub(super) fn set_space(&mut self, pointer: Value, space: Space) {
        if let Some(register) = pointer.register().filter(|_| space != Space::Generic) {
            self.spaces.insert(register.id, space);
        }
    }

    /// Tells the target's compiler that a result which came from bits is a global pointer, if
    /// its type says so. The compiler cannot see that for itself.
    pub(super) fn hint_space(&mut self, value: Value) -> Value {
        match (value, self.storage_class(self.site.result_type)) {
            (Value::Register(_), Some(StorageClass::CrossWorkgroup)) => {
                self.emit(Op::AssumeGlobal, Scalar::Pointer, &[value])
            }
            _ => value,
        }
    }

    fn points_into(&mut self, pointer: Value, space: Space) -> Value {
        match self.space(pointer) {
            Space::Generic => {}
            Space::Constant => return Value::flag(space == Space::Global),
            known => return Value::flag(known == space),
        }
        let [local, private] =
            [Op::IsLocal, Op::IsPrivate].map(|op| self.emit(op, Scalar::Bool, &[pointer]));
        match space {
            Space::Local => local,
            Space::Private => private,
            _ => {
                let either = self.binary(Op::BitOr, local, private);
                self.emit(Op::Invert, Scalar::Bool, &[either])
            }
        }
    }
}
