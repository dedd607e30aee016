//! What a module says about an instruction beside its meaning: its line, its licence, and how
//! to unroll its loop.

use spirv::{Decoration, FPFastMathMode as Mode, LoopControl, Op as Spv};

use super::Lower;
use crate::ir::{Licence, Line, Op, Value};
use crate::module::{Id, Instruction};

/// The instructions of `NonSemantic.Shader.DebugInfo` that stand for `OpLine` and `OpNoLine`.
const DEBUG_LINE: u32 = 103;
const DEBUG_NO_LINE: u32 = 104;

/// More copies of a loop's body than this only make its compiler slow.
const MOST_UNROLLED: u32 = 256;

const LIBERTIES: [(Mode, Licence); 7] = [
    (Mode::NOT_NAN, Licence::NO_NAN),
    (Mode::NOT_INF, Licence::NO_INFINITY),
    (Mode::NSZ, Licence::NO_SIGNED_ZERO),
    (Mode::ALLOW_RECIP, Licence::RECIPROCAL),
    (Mode::ALLOW_CONTRACT, Licence::CONTRACT),
    (Mode::ALLOW_REASSOC, Licence::REASSOCIATE),
    (Mode::ALLOW_TRANSFORM, Licence::TRANSFORM),
];

impl Lower<'_, '_> {
    /// The licence of an `op` that is made of the current instruction.
    pub(super) fn licence(&self, op: Op) -> Licence {
        let mode = self.unit.index.decoration_value(self.site.result, Decoration::FPFastMathMode);
        let mode = Mode::from_bits_retain(mode.unwrap_or(0));
        let granted = LIBERTIES.iter().filter(|it| mode.intersects(it.0 | Mode::FAST));
        let mut licence: Licence = granted.map(|it| it.1).collect();
        // A strict module is marked so only if it has a product to keep apart from a sum, and
        // those that we make of a dot product do not count.
        let is_written = matches!(
            self.site.instruction.op(),
            Some(Spv::FAdd | Spv::FSub | Spv::FMul | Spv::VectorTimesScalar)
        );
        if self.result_decoration(Decoration::NoContraction)
            || matches!(op, Op::Add | Op::Sub | Op::Mul) && !is_written && licence.is_empty()
        {
            licence = licence.difference(Licence::CONTRACT).union(Licence::ROUND_ALONE);
        }
        licence
    }

    /// Keeps what the loop control at operand `index` says of unrolling. A faulty hint is no hint.
    pub(super) fn loop_control(&mut self, index: usize) {
        let control = LoopControl::from_bits_retain(self.word(index).unwrap_or(0));
        let numbers_before = LoopControl::DEPENDENCY_LENGTH
            | LoopControl::MIN_ITERATIONS
            | LoopControl::MAX_ITERATIONS
            | LoopControl::ITERATION_MULTIPLE
            | LoopControl::PEEL_COUNT;
        let times = if control.contains(LoopControl::PARTIAL_COUNT) {
            self.word(index + 1 + (control & numbers_before).bits().count_ones() as usize).ok()
        } else if control.contains(LoopControl::DONT_UNROLL) {
            Some(1)
        } else {
            control.contains(LoopControl::UNROLL).then_some(0)
        };
        if let Some(times) = times {
            self.emit_void(Op::Unroll, &[Value::u32(times.min(MOST_UNROLLED))]);
        }
    }

    /// Notes the line that `instruction` sets, if it sets one. A faulty line is no line.
    pub(super) fn follow_line(&mut self, instruction: Instruction<'_>) {
        let Self { unit, .. } = *self;
        let is_debug = |set| {
            let name = unit.index.instruction_sets.get(&set);
            name.is_some_and(|name| name.starts_with("NonSemantic.Shader.DebugInfo."))
        };
        self.line = match (instruction.op(), instruction.operands) {
            (Some(Spv::Line), &[file, number, ..]) => self.line_in(file, number),
            (Some(Spv::ExtInst), &[_, _, set, DEBUG_LINE, source, number, ..]) if is_debug(set) => {
                // DPC++ names the file's string here, where the specification has a `DebugSource`.
                let file = match unit.index.string(source) {
                    Some(_) => Some(source),
                    None => unit.declarations.get(&source).and_then(|it| it.word(4).ok()),
                };
                file.zip(unit.types.number(number)).and_then(|it| self.line_in(it.0, it.1 as u32))
            }
            (Some(Spv::ExtInst), &[_, _, set, DEBUG_NO_LINE]) if is_debug(set) => None,
            (Some(Spv::NoLine), _) => None,
            _ => return,
        };
    }

    fn line_in(&mut self, file: Id, number: u32) -> Option<Line> {
        let symbol = self.symbol(file);
        if !self.linker.files.contains_key(&symbol) {
            let name = self.unit.index.string(file);
            let id = name.map(|name| self.linker.program.files.push(name.into()));
            self.linker.files.insert(symbol, id);
        }
        Some(Line { file: self.linker.files[&symbol]?, number })
    }
}
