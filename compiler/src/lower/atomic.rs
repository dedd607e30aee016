//! Atomics and fences. An atomic is relaxed, and fences around it give it its order.

use spirv::{MemorySemantics, Op as Spv, Scope};

use super::{Lower, Result, Values};
use crate::TranslateError;
use crate::ir::{Access, Class, Members, Op, Reach, Scalar, Value};

/// An atomic operation, still without its access.
type Atomic = fn(Access) -> Op;

#[derive(Clone, Copy)]
pub(super) struct Order {
    pub reach: Reach,
    acquire: bool,
    release: bool,
    sequential: bool,
}

impl Lower<'_, '_> {
    /// The scope at operand `index` and the semantics after it. What is not a constant is taken
    /// at its strongest.
    pub(super) fn order(&mut self, index: usize) -> Result<Order> {
        let scope = self.integer(index)?.constant().and_then(|it| Scope::from_u32(it as u32));
        let reach = match scope {
            Some(Scope::Invocation | Scope::Subgroup) => Reach::SubGroup,
            Some(Scope::Workgroup) => Reach::WorkGroup,
            Some(Scope::Device) => Reach::Device,
            _ => Reach::System,
        };
        let semantics = self.integer(index + 1)?.constant().unwrap_or(u64::MAX);
        let has = |bits| MemorySemantics::from_bits_retain(semantics as u32).intersects(bits);
        let both = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::SEQUENTIALLY_CONSISTENT;
        Ok(Order {
            reach,
            acquire: has(both | MemorySemantics::ACQUIRE),
            release: has(both | MemorySemantics::RELEASE),
            sequential: has(MemorySemantics::SEQUENTIALLY_CONSISTENT),
        })
    }

    fn fence(&mut self, order: Order, wanted: bool) {
        if wanted {
            let operands = [order.reach as u32, order.sequential.into()].map(Value::u32);
            self.emit_void(Op::MemoryFence, &operands);
        }
    }

    pub(super) fn fence_unless_relaxed(&mut self, order: Order) {
        self.fence(order, order.acquire || order.release);
    }

    pub(super) fn memory_barrier(&mut self) -> Result<()> {
        let order = self.order(0)?;
        self.fence_unless_relaxed(order);
        // SYCL's barrier for part of a sub-group is only this, and counts on lanes running in step.
        // `passes::fences` takes the barrier out again where waiting could be a deadlock.
        if order.sequential {
            self.emit_void(Op::Barrier(Members::PRESENT), &[]);
        }
        Ok(())
    }

    pub(super) fn atomic_store(&mut self, op: Spv) -> Result<()> {
        let value =
            if op == Spv::AtomicStore { self.scalar(3, Class::Any)? } else { Value::u32(0) };
        let bits = self.atomic_bits(value.scalar())?;
        let value = self.reinterpret(value, bits);
        self.ordered(Op::AtomicStore, bits, &[value]).map(drop)
    }

    pub(super) fn atomic(&mut self, op: Spv) -> Result<Option<Values>> {
        let (operation, class): (Atomic, _) = match op {
            Spv::AtomicLoad
            | Spv::AtomicExchange
            | Spv::AtomicFlagTestAndSet
            | Spv::AtomicCompareExchange
            | Spv::AtomicCompareExchangeWeak => {
                return Ok(Some(vec![self.atomic_move(op)?]));
            }
            Spv::AtomicIAdd | Spv::AtomicISub | Spv::AtomicIIncrement | Spv::AtomicIDecrement => {
                (Op::AtomicAdd, Class::Int)
            }
            Spv::AtomicAnd => (Op::AtomicAnd, Class::Int),
            Spv::AtomicOr => (Op::AtomicOr, Class::Int),
            Spv::AtomicXor => (Op::AtomicXor, Class::Int),
            Spv::AtomicSMin => (Op::AtomicSMin, Class::Int),
            Spv::AtomicSMax => (Op::AtomicSMax, Class::Int),
            Spv::AtomicUMin => (Op::AtomicUMin, Class::Int),
            Spv::AtomicUMax => (Op::AtomicUMax, Class::Int),
            Spv::AtomicFAddEXT => (Op::AtomicFadd, Class::AnyFloat),
            Spv::AtomicFMinEXT => (Op::AtomicFmin, Class::AnyFloat),
            Spv::AtomicFMaxEXT => (Op::AtomicFmax, Class::AnyFloat),
            _ => return Ok(None),
        };
        let (scalar, _) = self.result_shape()?;
        let mut value = match op {
            Spv::AtomicIIncrement => Value::Constant(scalar, 1),
            Spv::AtomicIDecrement => Value::Constant(scalar, scalar.ones()),
            _ => self.scalar(3, class)?,
        };
        if !class.admits(scalar) || value.scalar() != scalar {
            return Err(self.mistyped_result());
        }
        if op == Spv::AtomicISub {
            value = self.emit(Op::Negate, scalar, &[value]);
        }
        Ok(Some(vec![self.ordered(operation, scalar, &[value])?]))
    }

    /// The atomics that only move bits, whatever their type.
    fn atomic_move(&mut self, op: Spv) -> Result<Value> {
        if op == Spv::AtomicFlagTestAndSet {
            let old = self.ordered(Op::AtomicSwap, Scalar::U32, &[Value::u32(1)])?;
            return Ok(self.compare(Op::Unequal, old, Value::u32(0)));
        }
        let (operation, operands): (Atomic, _) = match op {
            Spv::AtomicLoad => (Op::AtomicLoad, vec![]),
            Spv::AtomicExchange => (Op::AtomicSwap, vec![self.scalar(3, Class::Any)?]),
            _ => (
                Op::AtomicCompareSwap,
                vec![self.scalar(5, Class::Any)?, self.scalar(4, Class::Any)?],
            ),
        };
        let (scalar, _) = self.result_shape()?;
        if operands.iter().any(|it| it.scalar() != scalar) {
            return Err(self.mistyped_result());
        }
        let bits = self.atomic_bits(scalar)?;
        let values: Values = operands.iter().map(|&value| self.reinterpret(value, bits)).collect();
        let old = self.ordered(operation, bits, &values)?;
        Ok(self.reinterpret(old, scalar))
    }

    /// The integer that an atomic moves a `scalar` as.
    fn atomic_bits(&self, scalar: Scalar) -> Result<Scalar> {
        if scalar == Scalar::Bool {
            return Err(self.malformed("is an atomic on a boolean"));
        }
        Ok(Scalar::of_bits(scalar.bits()))
    }

    /// Does an atomic at the instruction's pointer, between the fences that it asks for. A store
    /// gives zero.
    fn ordered(&mut self, atomic: Atomic, scalar: Scalar, values: &[Value]) -> Result<Value> {
        if scalar == Scalar::U8 || scalar.is_odd() {
            return Err(TranslateError::Unsupported(format!(
                "an atomic of {} bits",
                scalar.bits()
            )));
        }
        let ((pointer, access), order) = (self.place(0, scalar.bytes())?, self.order(1)?);
        // OpenCL 1.x atomics are device-wide but arrive with work-group scope, so none is narrowed.
        let reach = Value::u32(order.reach.max(Reach::Device) as u32);
        let (op, operands) = (atomic(access), [&[pointer, reach], values].concat());
        self.fence(order, order.release);
        let old = if op.row().result.is_some() {
            self.emit(op, scalar, &operands)
        } else {
            self.emit_void(op, &operands);
            Value::Constant(scalar, 0)
        };
        self.fence(order, order.acquire);
        Ok(old)
    }
}
