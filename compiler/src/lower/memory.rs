//! Variables, addresses, loads and stores.

use spirv::{Decoration, MemoryAccess, Op, StorageClass};

use super::{Lower, Result, Values};
use crate::ir::{self, Access, Layout, Object, Query, Scalar, Value};
use crate::module::{Id, Kind};

/// The largest alignment that a variable may ask for.
const MAX_ALIGN: u64 = 4096;

/// What an instruction promises about an address.
#[derive(Clone, Copy, Default)]
pub(super) struct Promise {
    /// `None` is the type's own alignment.
    pub align: Option<u64>,
    pub volatile: bool,
}

impl Promise {
    /// The promise for the address `offset` bytes on.
    fn at(self, offset: u64, type_align: u64) -> Self {
        let align = 1 << (self.align.unwrap_or(type_align) | offset).trailing_zeros();
        Self { align: Some(align), ..self }
    }

    fn access(self, scalar: Scalar) -> Access {
        match self.align {
            Some(align) if align < scalar.bytes() => Access::Unaligned,
            _ if self.volatile => Access::Volatile,
            _ => Access::Plain,
        }
    }
}

impl Lower<'_, '_> {
    pub(super) fn memory(&mut self, op: Op) -> Result<Option<Values>> {
        let ty = self.site.result_type;
        Ok(Some(match op {
            Op::Variable | Op::UntypedVariableKHR => {
                let (ty, initialiser) = self.variable_parts()?;
                let address = self.variable(self.aligned_as_asked(self.layout(ty)?)?);
                if let Some(initialiser) = initialiser {
                    let (ty, values) = self.lookup(initialiser)?;
                    self.store(address, ty, &values, Promise::default())?;
                }
                vec![address]
            }
            Op::Load => match self.pointer(0)? {
                Value::Address(Object::BuiltIn(built_in), at) => {
                    self.load_built_in(built_in, at)?
                }
                address => {
                    let values = self.load(address, ty, self.promise(1)?.0)?;
                    values.into_iter().map(|value| self.hint_space(value)).collect()
                }
            },
            Op::GenericCastToPtrExplicit => {
                let (pointer, class) = (self.pointer(0)?, self.word(1)?);
                let class = StorageClass::from_u32(class).unwrap_or(StorageClass::Generic);
                let fits = self.points_into(pointer, class);
                vec![self.select(fits, pointer, Value::Constant(Scalar::Pointer, 0))]
            }
            Op::GenericPtrMemSemantics => {
                let pointer = self.pointer(0)?;
                let local = self.points_into(pointer, StorageClass::Workgroup);
                let semantics = |it: spirv::MemorySemantics| Value::u32(it.bits());
                let workgroup = semantics(spirv::MemorySemantics::WORKGROUP_MEMORY);
                let global = semantics(spirv::MemorySemantics::CROSS_WORKGROUP_MEMORY);
                vec![self.select(local, workgroup, global)]
            }
            Op::PtrEqual | Op::PtrNotEqual => {
                let (a, b) = (self.pointer(0)?, self.pointer(1)?);
                vec![self.compare(if op == Op::PtrEqual { "equal" } else { "unequal" }, a, b)]
            }
            Op::PtrDiff => {
                let (a, b, pointer_type) = (self.pointer(0)?, self.pointer(1)?, self.typed(0)?.0);
                let stride = self.pointee(pointer_type).map_or(Ok(1), |it| self.size(it))?;
                let (a, b) = (self.cast(a, Scalar::U64), self.cast(b, Scalar::U64));
                let bytes = self.binary("sub", a, b);
                let count = self.binary("s_div", bytes, Value::u64(stride));
                vec![self.integer_result(count)?]
            }
            Op::SizeOf => {
                let pointer_type = self.typed(0)?.0;
                vec![self.integer_result(Value::u64(self.size(self.pointee(pointer_type)?)?))?]
            }
            _ => return self.address(op),
        }))
    }

    /// Access chains, which may be constants too.
    pub(super) fn address(&mut self, op: Op) -> Result<Option<Values>> {
        let (untyped, has_element) = match op {
            Op::AccessChain | Op::InBoundsAccessChain => (false, false),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => (false, true),
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => (true, false),
            Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => (true, true),
            _ => return Ok(None),
        };
        let base = usize::from(untyped);
        let (mut pointer, pointer_type) = (self.pointer(base)?, self.typed(base)?.0);
        let mut ty = if untyped { self.word(0)? } else { self.pointee(pointer_type)? };
        for at in base + 1..self.operand_count() {
            let (index, current) = (self.integer(at)?, self.ty(ty)?);
            if has_element && at == base + 1 {
                pointer = self.element(pointer, index, current.size);
            } else if let Kind::Sequence { element, .. } = current.kind {
                pointer = self.element(pointer, index, self.size(element)?);
                ty = element;
            } else if let Kind::Foreign(name) = &current.kind {
                return Err(crate::TranslateError::Unsupported(name.clone()));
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
            Some(Op::Variable) => Ok((self.pointee(self.site.result_type)?, self.word(1).ok())),
            Some(Op::UntypedVariableKHR) => Ok((self.word(1)?, self.word(2).ok())),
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

    /// The optional memory operands at `index`, and the index after them.
    fn promise(&self, index: usize) -> Result<(Promise, usize)> {
        let mask = MemoryAccess::from_bits_retain(self.word(index).unwrap_or(0));
        let aligned = mask.contains(MemoryAccess::ALIGNED);
        let align = aligned.then(|| self.word(index + 1)).transpose()?.map(u64::from);
        if align.is_some_and(|align| !align.is_power_of_two()) {
            return Err(self.malformed("has an alignment that is not a power of two"));
        }
        let bare =
            MemoryAccess::VOLATILE | MemoryAccess::NONTEMPORAL | MemoryAccess::NON_PRIVATE_POINTER;
        let next = index + 1 + mask.difference(bare).bits().count_ones() as usize;
        Ok((Promise { align, volatile: mask.contains(MemoryAccess::VOLATILE) }, next))
    }

    pub(super) fn load_scalar(
        &mut self,
        address: Value,
        scalar: Scalar,
        promise: Promise,
    ) -> Value {
        if scalar == Scalar::Bool {
            let byte = self.load_scalar(address, Scalar::U8, promise);
            return self.compare("unequal", byte, Value::Constant(Scalar::U8, 0));
        }
        self.emit(ir::Op::Load(promise.access(scalar)), scalar, &[address])
    }

    pub(super) fn store_scalar(&mut self, address: Value, value: Value, promise: Promise) {
        let value =
            if value.scalar() == Scalar::Bool { self.cast(value, Scalar::U8) } else { value };
        self.emit_void(ir::Op::Store(promise.access(value.scalar())), &[address, value]);
    }

    /// The address, type and promise of each scalar of the `ty` at `base`.
    fn places(
        &mut self,
        base: Value,
        ty: Id,
        promise: Promise,
    ) -> Result<Vec<(Value, Scalar, Promise)>> {
        let (leaves, type_align) = (self.leaves(ty)?, self.ty(ty)?.align);
        // Knowing the alignment lets a GPU join the scalars into one wide access again.
        let base = match (base, promise.align.unwrap_or(type_align).min(16)) {
            (Value::Register(_), align) if leaves.len() > 1 && align > leaves[0].1.bytes() => {
                self.pure("assume_aligned", Scalar::Pointer, &[base, Value::u64(align)])
            }
            _ => base,
        };
        let place = |(at, scalar)| (self.offset(base, at), scalar, promise.at(at, type_align));
        Ok(leaves.into_iter().map(place).collect())
    }

    pub(super) fn load(&mut self, address: Value, ty: Id, promise: Promise) -> Result<Values> {
        let places = self.places(address, ty, promise)?.into_iter();
        Ok(places.map(|(at, scalar, promise)| self.load_scalar(at, scalar, promise)).collect())
    }

    pub(super) fn store(
        &mut self,
        to: Value,
        ty: Id,
        values: &[Value],
        promise: Promise,
    ) -> Result<()> {
        for ((at, _, promise), &value) in self.places(to, ty, promise)?.into_iter().zip(values) {
            self.store_scalar(at, value, promise);
        }
        Ok(())
    }

    pub(super) fn store_instruction(&mut self) -> Result<()> {
        let (address, (ty, values)) = (self.pointer(0)?, self.typed(1)?);
        self.store(address, ty, &values, self.promise(2)?.0)
    }

    pub(super) fn copy_memory(&mut self, op: Op) -> Result<()> {
        let (target, source) = (self.pointer(0)?, self.pointer(1)?);
        let (size, natural, at) = if op == Op::CopyMemorySized {
            (self.integer(2)?, 1, 3)
        } else {
            let (target_type, source_type) = (self.typed(0)?.0, self.typed(1)?.0);
            let layout = self.layout(self.pointee(target_type).or(self.pointee(source_type))?)?;
            (Value::u64(layout.size), layout.align, 2)
        };
        // One set of memory operands speaks for both sides.
        let (first, next) = self.promise(at)?;
        let second = if next < self.operand_count() { self.promise(next)?.0 } else { first };
        let align = first.align.unwrap_or(natural).min(second.align.unwrap_or(natural));
        self.emit_void(ir::Op::CopyMemory, &[target, source, size, Value::u64(align.min(16))]);
        Ok(())
    }

    pub(super) fn space(&self, pointer: Value) -> Option<StorageClass> {
        match pointer {
            Value::Register(register) => self.spaces.get(&register.index).copied(),
            Value::Address(Object::Global(_), _) => Some(StorageClass::CrossWorkgroup),
            Value::Address(Object::Local(_), _) => Some(StorageClass::Workgroup),
            Value::Address(Object::Private(_), _) => Some(StorageClass::Function),
            _ => None,
        }
    }

    pub(super) fn set_space(&mut self, pointer: Value, class: StorageClass) {
        self.spaces.extend(pointer.register().map(|register| (register.index, class)));
    }

    /// Tells the target's compiler that a result which came from bits is a global pointer, if
    /// its type says so. The compiler cannot see that for itself.
    pub(super) fn hint_space(&mut self, value: Value) -> Value {
        match (value, self.storage_class(self.site.result_type)) {
            (Value::Register(_), Some(StorageClass::CrossWorkgroup)) => {
                self.pure("assume_global", Scalar::Pointer, &[value])
            }
            _ => value,
        }
    }

    fn points_into(&mut self, pointer: Value, class: StorageClass) -> Value {
        if let Some(space) = self.space(pointer) {
            return Value::Constant(Scalar::Bool, (space == class).into());
        }
        let [local, private] = [Query::IsLocal, Query::IsPrivate]
            .map(|query| self.emit(ir::Op::Query(query), Scalar::Bool, &[pointer]));
        match class {
            StorageClass::Workgroup => local,
            StorageClass::Function => private,
            _ => {
                let either = self.binary("bit_or", local, private);
                self.pure("invert", Scalar::Bool, &[either])
            }
        }
    }
}
