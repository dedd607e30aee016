//! One instruction of a module, with checked access to its operands.

use spirv::Op;

use crate::Malformed;

/// A SPIR-V `<id>`.
pub(crate) type Id = u32;

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'m> {
    /// Where the instruction starts, in words from the start of the module.
    pub offset: usize,
    opcode: u32,
    pub operands: &'m [u32],
}

impl<'m> Instruction<'m> {
    /// Splits off the instruction that starts at `offset`, which must be inside `words`.
    pub fn at(words: &'m [u32], offset: usize) -> Result<Self, Malformed> {
        let (length, opcode) = (words[offset] as usize >> 16, words[offset] & 0xffff);
        let bare = Self { offset, opcode, operands: &[] };
        match words.get(offset + 1..offset + length) {
            Some(operands) => Ok(Self { operands, ..bare }),
            None if length == 0 => Err(bare.malformed("has a word count of 0")),
            None => Err(bare.malformed("runs past the end: the module is truncated")),
        }
    }

    /// The offset of the next instruction.
    pub fn end(self) -> usize {
        self.offset + 1 + self.operands.len()
    }

    /// The operation, unless it is newer than our table.
    pub fn op(self) -> Option<Op> {
        Op::from_u32(self.opcode)
    }

    pub fn name(self) -> String {
        self.op().map_or_else(|| format!("opcode {}", self.opcode), |op| format!("Op{op:?}"))
    }

    pub fn word(self, index: usize) -> Result<u32, Malformed> {
        self.operands.get(index).copied().ok_or_else(|| self.malformed("has too few operands"))
    }

    /// The operands from `index` on, which may be none.
    pub fn rest(self, index: usize) -> &'m [u32] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The same instruction without its first `count` operands.
    pub fn skip(self, count: usize) -> Self {
        Self { operands: self.rest(count), ..self }
    }

    /// The instruction that an `OpSpecConstantOp` wraps, without its result's type and id.
    pub fn unwrap_operation(self) -> Result<Self, Malformed> {
        Ok(Self { opcode: self.word(2)?, ..self.skip(3) })
    }

    /// The literal number of one or two words at `index`.
    pub fn number(self, index: usize) -> Result<u64, Malformed> {
        let high = self.operands.get(index + 1).copied().unwrap_or(0);
        Ok(u64::from(self.word(index)?) | u64::from(high) << 32)
    }

    /// The literal string at `index`, and the index of the operand after it.
    pub fn string(self, index: usize) -> Result<(String, usize), Malformed> {
        let bytes = self.rest(index).iter().flat_map(|word| word.to_le_bytes());
        let text: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        let next = index + text.len() / 4 + 1;
        if next > self.operands.len() {
            return Err(self.malformed("has a string with no end"));
        }
        let text = String::from_utf8(text);
        Ok((text.map_err(|_| self.malformed("has a string that is not UTF-8"))?, next))
    }

    /// An error at this instruction. `complaint` continues a sentence that starts with its name.
    #[cold]
    pub fn malformed(self, complaint: impl std::fmt::Display) -> Malformed {
        Malformed { word: self.offset, reason: format!("{} {complaint}", self.name()) }
    }
}
