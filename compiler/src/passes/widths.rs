//! Replaces integers of odd widths with the next wider native ones, whose spare bits stay zero.

use std::mem;

use crate::TranslateError;
use crate::ir::{Class, Function, Instruction, Op, Register, Scalar, Value, fold};

pub(crate) fn make_native(function: &mut Function) -> Result<(), TranslateError> {
    let is_odd = |value: Value| value.scalar().is_odd();
    if !function.registers.iter().any(|it| it.is_odd()) && !function.operands().any(is_odd) {
        return Ok(());
    }
    for id in function.blocks.indices() {
        let old = mem::take(&mut function.blocks[id].instructions);
        let mut writer = Writer { function, written: Vec::new() };
        for instruction in old {
            let (first, line) = (writer.written.len(), instruction.line);
            writer.rewrite(instruction)?;
            writer.written[first..].iter_mut().for_each(|it| it.line = line);
        }
        let (written, block) = (writer.written, &mut function.blocks[id]);
        (block.instructions, block.exit.value) = (written, block.exit.value.map(held));
    }
    let parameters = function.parameters.iter_mut().map(|it| &mut it.scalar);
    for scalar in parameters.chain(&mut function.registers).chain(&mut function.result) {
        *scalar = scalar.container();
    }
    Ok(())
}

fn held(value: Value) -> Value {
    match value {
        Value::Register(it) => Register { scalar: it.scalar.container(), ..it }.into(),
        Value::Constant(scalar, bits) => Value::Constant(scalar.container(), bits),
        Value::Address(..) => value,
    }
}

struct Writer<'f> {
    function: &'f mut Function,
    written: Vec<Instruction>,
}

impl Writer<'_> {
    fn rewrite(&mut self, mut instruction: Instruction) -> Result<(), TranslateError> {
        let odd = instruction.at().filter(|at| at.is_odd());
        let (result, old) = (instruction.result, instruction.operands.clone());
        instruction.operands.iter_mut().for_each(|it| *it = held(*it));
        instruction.result = result.and_then(|it| held(it.into()).register());
        let (op, operands) = (instruction.op, &mut instruction.operands);
        if let Some(odd) = odd {
            self.prepare(op, odd, operands)?;
        }
        let (Some(declared), Some(result)) = (result.map(|it| it.scalar), instruction.result)
        else {
            self.written.push(instruction);
            return Ok(());
        };
        // A phi's input may be assigned only by copies, and those never narrow.
        let is_exact = match op {
            Op::Copy => old[0].scalar().bits() <= declared.bits(),
            _ => matches!(op, Op::Phi | Op::Choose | Op::Call(_) | Op::Shuffle(_)),
        };
        if is_exact || odd.is_none() && !declared.is_odd() {
            self.written.push(instruction);
            return Ok(());
        }
        let raw = self.function.new_register(result.scalar);
        self.written.push(Instruction { result: Some(raw), ..instruction });
        let mut value = odd.map_or(raw.into(), |odd| self.adjust(op, odd, raw.into()));
        if declared.is_odd() {
            value = self.emit(Op::BitAnd, value, declared.ones());
        }
        self.written.push(Instruction::copy(result, value));
        Ok(())
    }

    /// Makes the operands such that `op` on their container gives the answer, or nearly.
    fn prepare(
        &mut self,
        op: Op,
        odd: Scalar,
        operands: &mut [Value],
    ) -> Result<(), TranslateError> {
        use Op::*;
        let spare = spare_bits(odd);
        let columns = op.row().operands.iter().zip(operands).filter(|it| *it.0 == Class::T);
        for (place, (_, value)) in columns.enumerate() {
            *value = match (op, place) {
                // These look at the top of a number, so it is moved to the top.
                (SAddSat | UAddSat | SSubSat | USubSat | Carry, _) | (SMulHi | UMulHi, 0) => {
                    self.emit(ShiftLeft, *value, spare)
                }
                (AsSigned | SDiv | SRem | SMod | SShiftRight | SMin | SMax | SClamp | SAbs, _)
                | (SAbsDiff | SHadd | SRhadd | SMulHi | SError, _)
                | (SLess | SAtMost | SGreater | SAtLeast, _) => {
                    let top = self.emit(ShiftLeft, *value, spare);
                    self.emit(SShiftRight, top, spare)
                }
                (Ctz, _) => self.emit(BitOr, *value, 1 << odd.bits()),
                (Rotate | SMadHi | UMadHi | SMadSat | UMadSat | SUpsample | UUpsample, _)
                | (SMul24 | SMad24 | Reduce(_) | InclusiveScan(_) | ExclusiveScan(_), _) => {
                    let what = format!("{} on integers of {} bits", op.name(), odd.bits());
                    return Err(TranslateError::Unsupported(what));
                }
                _ => *value,
            };
        }
        Ok(())
    }

    /// Turns what `op` gave on the container into the answer, but for the spare bits.
    fn adjust(&mut self, op: Op, odd: Scalar, raw: Value) -> Value {
        use Op::*;
        match op {
            SAddSat | UAddSat | SSubSat | USubSat | BitReverse => {
                self.emit(UShiftRight, raw, spare_bits(odd))
            }
            Clz => self.emit(Sub, raw, spare_bits(odd)),
            USaturate => self.emit(UMin, raw, odd.ones()),
            SSaturate => {
                let at_most = self.emit(SMin, raw, odd.ones() >> 1);
                self.emit(SMax, at_most, !(odd.ones() >> 1))
            }
            _ => raw,
        }
    }

    fn emit(&mut self, op: Op, value: Value, constant: u64) -> Value {
        let scalar = value.scalar();
        let operands = [value, Value::Constant(scalar, constant & scalar.ones())];
        fold(op, &operands, scalar).unwrap_or_else(|| {
            let result = self.function.new_register(scalar);
            self.written.push(Instruction::new(Some(result), op, &operands));
            result.into()
        })
    }
}

fn spare_bits(odd: Scalar) -> u64 {
    (odd.container().bits() - odd.bits()).into()
}

#[test]
fn signs_are_extended_and_results_are_masked() {
    let mut program = crate::ir::parse_unchecked(
        "function0(v0: u24) -> u24 {
         block0:
           v1: u24 = s_div v0, 0xfffffe:u24
           v2: u40 = copy v1
           v3: u32 = clz v2
           v4: u24 = copy v3
           return v4
         }",
    );
    make_native(&mut program.functions[0]).unwrap();
    let expected = "
        function0(v0: u32) -> u32 {
        block0:
          v5: u32 = shift_left v0, 8:u32
          v6: u32 = s_shift_right v5, 8:u32
          v7: u32 = s_div v6, 0xfffffffe:u32
          v8: u32 = bit_and v7, 0xffffff:u32
          v1: u32 = copy v8
          v2: u64 = copy v1
          v9: u32 = clz v2
          v10: u32 = sub v9, 24:u32
          v3: u32 = copy v10
          v11: u32 = copy v3
          v12: u32 = bit_and v11, 0xffffff:u32
          v4: u32 = copy v12
          return v4
        }";
    crate::ir::assert_prints(&program, expected);
}
