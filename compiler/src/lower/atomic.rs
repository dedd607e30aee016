//! Atomics and fences. An atomic is relaxed, and fences around it give it its order.

use spirv::{MemorySemantics, Op, Scope};

use super::{Class, Lower, Result, Values};
use crate::TranslateError;
use crate::ir::{self, Scalar, Value};

/// How far an operation must be seen. The numbers are those of the preludes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    SubGroup,
    WorkGroup,
    Device,
    System,
}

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
            self.emit_void(ir::Op::Effect("memory_fence", Scalar::U32), &operands);
        }
    }

    pub(super) fn fence_unless_relaxed(&mut self, order: Order) {
        self.fence(order, order.acquire || order.release);
    }

    pub(super) fn memory_barrier(&mut self) -> Result<()> {
        let order = self.order(0)?;
        self.fence_unless_relaxed(order);
        Ok(())
    }

    pub(super) fn atomic_store(&mut self, op: Op) -> Result<()> {
        let value = if op == Op::AtomicStore {
            self.scalar(3, |it| it != Scalar::Bool)?
        } else {
            Value::u32(0)
        };
        self.atomic_on_bits("atomic_store", value.scalar(), &[value]).map(drop)
    }

    pub(super) fn atomic(&mut self, op: Op) -> Result<Option<Values>> {
        let (name, class): (_, Class) = match op {
            Op::AtomicLoad
            | Op::AtomicExchange
            | Op::AtomicFlagTestAndSet
            | Op::AtomicCompareExchange
            | Op::AtomicCompareExchangeWeak => {
                return Ok(Some(vec![self.atomic_move(op)?]));
            }
            Op::AtomicIAdd | Op::AtomicISub | Op::AtomicIIncrement | Op::AtomicIDecrement => {
                ("atomic_add", Scalar::is_integer)
            }
            Op::AtomicAnd => ("atomic_and", Scalar::is_integer),
            Op::AtomicOr => ("atomic_or", Scalar::is_integer),
            Op::AtomicXor => ("atomic_xor", Scalar::is_integer),
            Op::AtomicSMin => ("atomic_s_min", Scalar::is_integer),
            Op::AtomicSMax => ("atomic_s_max", Scalar::is_integer),
            Op::AtomicUMin => ("atomic_u_min", Scalar::is_integer),
            Op::AtomicUMax => ("atomic_u_max", Scalar::is_integer),
            Op::AtomicFAddEXT => ("atomic_fadd", Scalar::is_float),
            Op::AtomicFMinEXT => ("atomic_fmin", Scalar::is_float),
            Op::AtomicFMaxEXT => ("atomic_fmax", Scalar::is_float),
            _ => return Ok(None),
        };
        let (scalar, _) = self.result_shape()?;
        let mut value = match op {
            Op::AtomicIIncrement => Value::Constant(scalar, 1),
            Op::AtomicIDecrement => Value::Constant(scalar, scalar.ones()),
            _ => self.scalar(3, class)?,
        };
        if !class(scalar) || value.scalar() != scalar {
            return Err(self.mistyped_result());
        }
        if op == Op::AtomicISub {
            value = self.pure("negate", scalar, &[value]);
        }
        Ok(Some(vec![self.ordered(name, scalar, &[value])?]))
    }

    /// The atomics that only move bits, whatever their type.
    fn atomic_move(&mut self, op: Op) -> Result<Value> {
        if op == Op::AtomicFlagTestAndSet {
            let old = self.ordered("atomic_swap", Scalar::U32, &[Value::u32(1)])?;
            return Ok(self.compare("unequal", old, Value::u32(0)));
        }
        let (name, operands) = match op {
            Op::AtomicLoad => ("atomic_load", vec![]),
            Op::AtomicExchange => ("atomic_swap", vec![self.scalar(3, |_| true)?]),
            _ => {
                ("atomic_compare_swap", vec![self.scalar(5, |_| true)?, self.scalar(4, |_| true)?])
            }
        };
        let (scalar, _) = self.result_shape()?;
        if scalar == Scalar::Bool || operands.iter().any(|it| it.scalar() != scalar) {
            return Err(self.mistyped_result());
        }
        self.atomic_on_bits(name, scalar, &operands)
    }

    fn atomic_on_bits(
        &mut self,
        name: &'static str,
        scalar: Scalar,
        values: &[Value],
    ) -> Result<Value> {
        let bits = Scalar::integer(scalar.bytes());
        let values: Values = values.iter().map(|&value| self.reinterpret(value, bits)).collect();
        let old = self.ordered(name, bits, &values)?;
        Ok(self.reinterpret(old, scalar))
    }

    /// Calls an atomic routine on the instruction's pointer, between the fences that it asks for.
    fn ordered(&mut self, name: &'static str, scalar: Scalar, values: &[Value]) -> Result<Value> {
        if scalar == Scalar::U8 {
            return Err(TranslateError::Unsupported("an 8-bit atomic".into()));
        }
        let (pointer, order) = (self.pointer(0)?, self.order(1)?);
        // OpenCL 1.x atomics are device-wide but arrive with work-group scope, so none is narrowed.
        let reach = Value::u32(order.reach.max(Reach::Device) as u32);
        self.fence(order, order.release);
        let old =
            self.emit(ir::Op::Effect(name, scalar), scalar, &[&[pointer, reach], values].concat());
        self.fence(order, order.acquire);
        Ok(old)
    }
}
