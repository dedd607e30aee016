//! One pass over the words of a module.

use std::collections::HashSet;

use spirv::{Decoration, FunctionParameterAttribute, LinkageType, Op};

use super::{Function, Id, Index, Instruction};
use crate::{Malformed, limits};

const HEADER_WORDS: usize = 5;
/// The number that DPC++ still uses for `HostAccessINTEL`, from before it was standardised.
const DRAFT_HOST_ACCESS: u32 = 6147;

/// The decorations that change what a kernel computes, or how fast. The rest are dropped.
const KEPT_DECORATIONS: [Decoration; 13] = [
    Decoration::Alignment,
    Decoration::BuiltIn,
    Decoration::CPacked,
    Decoration::Constant,
    Decoration::FPFastMathMode,
    Decoration::FPRoundingMode,
    Decoration::FuncParamAttr,
    Decoration::HostAccessINTEL,
    Decoration::NoContraction,
    Decoration::NoSignedWrap,
    Decoration::ReferencedIndirectlyINTEL,
    Decoration::SaturatedConversion,
    Decoration::SpecId,
];

pub(super) fn index(bytes: &[u8]) -> Result<Index, Malformed> {
    let words = words(bytes)?;
    let mut reader = Reader { bound: words[3], ..Reader::default() };
    let mut offset = HEADER_WORDS;
    while offset < words.len() {
        let instruction = Instruction::at(&words, offset)?;
        match reader.open.take() {
            Some((id, function)) => reader.inside_function(id, function, instruction)?,
            None => reader.outside_functions(instruction)?,
        }
        offset = instruction.end();
    }
    reader.check_complete(words.len())?;
    Ok(Index { words, ..reader.index })
}

/// Checks the header and returns the words in the host's byte order.
fn words(bytes: &[u8]) -> Result<Vec<u32>, Malformed> {
    let refuse = |word, reason: String| Err(Malformed { word, reason });
    if bytes.len() > limits::MODULE_BYTES {
        let (size, limit) = (bytes.len(), limits::MODULE_BYTES);
        return refuse(0, format!("the module has {size} bytes, and the limit is {limit}"));
    }
    let (chunks, tail) = bytes.as_chunks::<4>();
    let decode = match chunks.first() {
        Some(&magic) if u32::from_le_bytes(magic) == spirv::MAGIC_NUMBER => u32::from_le_bytes,
        Some(&magic) if u32::from_be_bytes(magic) == spirv::MAGIC_NUMBER => u32::from_be_bytes,
        _ => return refuse(0, "the data does not start with SPIR-V's magic number".into()),
    };
    if chunks.len() < HEADER_WORDS || !tail.is_empty() {
        return refuse(chunks.len(), format!("the module is truncated at {} bytes", bytes.len()));
    }
    let [_, major, minor, _] = decode(chunks[1]).to_be_bytes();
    if major != 1 {
        return refuse(1, format!("the version is {major}.{minor}, not 1.x"));
    }
    let (bound, limit) = (decode(chunks[3]), limits::ID_BOUND);
    if bound > limit {
        return refuse(3, format!("the id bound is {bound}, and the limit is {limit}"));
    }
    Ok(chunks.iter().copied().map(decode).collect())
}

#[derive(Default)]
struct Reader {
    index: Index,
    bound: u32,
    open: Option<(Id, Function)>,
    in_block: bool,
    variables: HashSet<Id>,
    /// Functions that a call or an entry point names.
    needed: Vec<Id>,
}

impl Reader {
    fn id(&self, instruction: Instruction<'_>, index: usize) -> Result<Id, Malformed> {
        let (id, bound) = (instruction.word(index)?, self.bound);
        if id == 0 || id >= bound {
            return Err(instruction.malformed(format!("has id {id}, outside 1..{bound}")));
        }
        Ok(id)
    }

    fn outside_functions(&mut self, instruction: Instruction<'_>) -> Result<(), Malformed> {
        let offset = instruction.offset;
        match instruction.op() {
            Some(Op::MemoryModel) => self.index.memory_model = offset,
            Some(Op::ExtInstImport) => {
                let id = self.id(instruction, 0)?;
                self.index.instruction_sets.insert(id, instruction.string(1)?.0);
            }
            Some(Op::EntryPoint) => {
                self.needed.push(self.id(instruction, 1)?);
                self.index.entry_points.push(offset);
            }
            Some(Op::ExecutionMode | Op::ExecutionModeId) => {
                let function = self.id(instruction, 0)?;
                self.index.execution_modes.entry(function).or_default().push(offset);
            }
            Some(Op::Name) => _ = self.index.names.insert(self.id(instruction, 0)?, offset),
            Some(Op::String) => _ = self.index.strings.insert(self.id(instruction, 0)?, offset),
            Some(Op::Decorate) => self.decorate(instruction)?,
            Some(Op::GroupDecorate) => {
                let group = self.id(instruction, 0)?;
                for decoration in KEPT_DECORATIONS {
                    if let Some(&at) = self.index.decorations.get(&(group, decoration)) {
                        let targets = instruction.rest(1).iter();
                        self.index.decorations.extend(targets.map(|&id| ((id, decoration), at)));
                    }
                }
            }
            Some(Op::Function) => {
                let result_type = self.id(instruction, 0)?;
                let function = Function { offset, result_type, parameters: vec![], body: 0..0 };
                self.open = Some((self.id(instruction, 1)?, function));
            }
            Some(Op::FunctionParameter | Op::FunctionEnd | Op::Label) => {
                return Err(instruction.malformed("is outside any function"));
            }
            Some(Op::Variable | Op::UntypedVariableKHR) => {
                self.variables.insert(self.id(instruction, 1)?);
                self.index.declarations.push(offset);
            }
            Some(op) if op.is_debug() || op.is_annotation() => {}
            _ => self.index.declarations.push(offset),
        }
        Ok(())
    }

    fn decorate(&mut self, instruction: Instruction<'_>) -> Result<(), Malformed> {
        let target = self.id(instruction, 0)?;
        let decoration = match instruction.word(1)? {
            DRAFT_HOST_ACCESS => Some(Decoration::HostAccessINTEL),
            number => Decoration::from_u32(number),
        };
        match decoration {
            Some(Decoration::LinkageAttributes) => {
                let (name, next) = instruction.string(2)?;
                let kind = LinkageType::from_u32(instruction.word(next)?);
                self.index.linkage.insert(target, (name, kind.unwrap_or(LinkageType::LinkOnceODR)));
            }
            Some(Decoration::FuncParamAttr)
                if instruction.word(2)? == FunctionParameterAttribute::NoAlias as u32 =>
            {
                self.index.unaliased.insert(target);
            }
            Some(Decoration::FuncParamAttr)
                if instruction.word(2)? != FunctionParameterAttribute::ByVal as u32 => {}
            Some(decoration) if KEPT_DECORATIONS.contains(&decoration) => {
                self.index.decorations.insert((target, decoration), instruction.offset);
            }
            _ => {}
        }
        Ok(())
    }

    fn inside_function(
        &mut self,
        id: Id,
        mut function: Function,
        instruction: Instruction<'_>,
    ) -> Result<(), Malformed> {
        match instruction.op() {
            Some(Op::Function) => return Err(instruction.malformed("is inside another function")),
            Some(Op::FunctionEnd | Op::Label) if self.in_block => {
                return Err(instruction.malformed("follows a block with no branch or return"));
            }
            Some(Op::FunctionEnd) => {
                return match self.index.functions.insert(id, function) {
                    Some(_) => Err(instruction.malformed(format!("ends a second function %{id}"))),
                    None => Ok(()),
                };
            }
            Some(Op::FunctionParameter) => {
                function.parameters.push((self.id(instruction, 0)?, self.id(instruction, 1)?));
            }
            Some(Op::Label) => {
                self.id(instruction, 0)?;
                self.in_block = true;
                if function.body.is_empty() {
                    function.body = instruction.offset..instruction.end();
                }
            }
            Some(Op::FunctionCall) => self.needed.push(self.id(instruction, 2)?),
            // An operation newer than our table may end a block too.
            Some(Op::Branch | Op::BranchConditional | Op::Switch | Op::Unreachable)
            | Some(Op::Return | Op::ReturnValue | Op::Kill | Op::TerminateInvocation)
            | None => {
                self.in_block = false;
                if !function.body.is_empty() {
                    function.body.end = instruction.end();
                }
            }
            _ => {}
        }
        self.open = Some((id, function));
        Ok(())
    }

    /// A module has no length field, so a cut between instructions shows only as missing parts.
    fn check_complete(&self, end: usize) -> Result<(), Malformed> {
        let Index { functions, linkage, instruction_sets, .. } = &self.index;
        let is_empty = functions.is_empty() && linkage.is_empty();
        let linked = linkage.keys().filter(|id| !self.variables.contains(id));
        let missing = self.needed.iter().chain(linked).find(|id| !functions.contains_key(id));
        let reason = if self.open.is_some() {
            "the last function has no end".into()
        } else if self.index.memory_model == 0 {
            "there is no OpMemoryModel".into()
        } else if let Some(id) = missing {
            format!("%{id} is used but never defined")
        } else if is_empty && self.bound as usize > instruction_sets.len() + 1 {
            format!("the id bound is {}, but nothing is defined", self.bound)
        } else {
            return Ok(());
        };
        Err(Malformed { word: end, reason: reason + ": the module may be truncated" })
    }
}
