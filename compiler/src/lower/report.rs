//! `printf` and `assert`, as records in the [report buffer](crate::report).

use spirv::FPRoundingMode;

use super::{Lower, Result, Values};
use crate::ir::{Class, Exit, Op, Scalar, Value};

/// Both take the expression, the file, the line and the function first. DPC++ links in a version
/// that nobody would hear, so definitions are replaced as well as imports.
pub(super) const ASSERT_FUNCTIONS: [&str; 2] = ["__assert_fail", "__devicelib_assert_fail"];
/// A field that holds a number: its tag, and eight bytes.
const NUMBER_BYTES: u32 = 16;

impl Lower<'_, '_> {
    pub(super) fn printf(&mut self) -> Result<Values> {
        let format = self.pointer(0)?;
        // Each field is a value and, for a pointer, whether the format prints it as text.
        let mut fields = vec![(format, Some(Value::flag(true)))];
        for index in 1..self.operand_count() {
            for value in self.vector(index, Class::Any)? {
                let operands = [format, Value::u32(index as u32)];
                let is_pointer = value.scalar() == Scalar::Pointer;
                let is_text =
                    is_pointer.then(|| self.emit(Op::PrintsText, Scalar::Bool, &operands));
                fields.push((value, is_text));
            }
        }
        let mut size = Value::u32(0);
        for &(value, is_text) in &fields {
            let more = match is_text {
                Some(is_text) => self.emit(Op::PointerFieldBytes, Scalar::U32, &[value, is_text]),
                None => Value::u32(NUMBER_BYTES),
            };
            size = self.binary(Op::Add, size, more);
        }
        let buffer = self.query(Op::ReportBuffer);
        let mut cursor = self.emit(Op::BeginPrint, Scalar::Pointer, &[buffer, size]);
        for (value, is_text) in fields {
            let (op, operands) = match is_text {
                Some(is_text) => (Op::PutPointer, vec![cursor, value, is_text]),
                None if value.scalar().is_float() => (
                    Op::PutFloat,
                    vec![cursor, self.round_float(value, Scalar::F64, FPRoundingMode::RTE)],
                ),
                None => (Op::PutInteger, vec![cursor, value, Value::u64(value.scalar().bytes())]),
            };
            cursor = self.emit(op, Scalar::Pointer, &operands);
        }
        let printed = self.compare(Op::Unequal, cursor, Value::Constant(Scalar::Pointer, 0));
        let status = self.select(printed, Value::u32(0), Value::u32(u32::MAX));
        Ok(vec![self.integer_result(status)?])
    }

    pub(super) fn assert_fail(&mut self) -> Result<()> {
        let (expression, file) = (self.pointer(0)?, self.pointer(1)?);
        let (line, function) = (self.integer(2)?, self.pointer(3)?);
        let (buffer, [x, y, z]) = (self.query(Op::ReportBuffer), self.query_xyz(Op::GlobalId));
        let operands = [buffer, file, function, expression, line, x, y, z];
        self.emit_void(Op::ReportAssertion, &operands);
        self.function.blocks[self.block].exit = Exit::HALT;
        // Whatever follows the call goes into a block that nothing reaches.
        self.block = self.function.new_block();
        Ok(())
    }
}
