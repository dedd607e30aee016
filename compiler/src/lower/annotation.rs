//! What a module says about an instruction beside its meaning: its line, and its licence.

use spirv::{Decoration, FPFastMathMode as Mode, Op as Spv};

use super::Lower;
use crate::ir::{Licence, Line};
use crate::module::{Id, Instruction};

/// The instructions of `NonSemantic.Shader.DebugInfo` that stand for `OpLine` and `OpNoLine`.
const DEBUG_LINE: u32 = 103;
const DEBUG_NO_LINE: u32 = 104;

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
    /// The licence of the current instruction.
    pub(super) fn licence(&self) -> Licence {
        let mode = self.unit.index.decoration_value(self.site.result, Decoration::FPFastMathMode);
        let mode = Mode::from_bits_retain(mode.unwrap_or(0));
        let granted = LIBERTIES.iter().filter(|it| mode.intersects(it.0 | Mode::FAST));
        let mut licence: Licence = granted.map(|it| it.1).collect();
        if self.result_decoration(Decoration::NoContraction) {
            licence = licence.difference(Licence::CONTRACT).union(Licence::ROUND_ALONE);
        }
        licence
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
