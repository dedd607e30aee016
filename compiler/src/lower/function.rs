//! Blocks, branches and phis.

use std::collections::HashMap;

use spirv::Op as Spv;

use super::{Lower, Result, Site};
use crate::ir::{self, BlockId, Exit, Function, Next, Op, Register, Value, verify};
use crate::module::{Id, Instruction};
use crate::passes::widths;

/// The control flow of the function being lowered.
#[derive(Default)]
struct Flow<'m> {
    /// The instructions after each label. They are taken out when a branch first names it.
    bodies: HashMap<Id, Vec<Instruction<'m>>>,
    /// The block that each label became.
    starts: HashMap<Id, BlockId>,
    /// The block that holds each label's branch.
    ends: HashMap<Id, BlockId>,
    pending: Vec<(Id, Vec<Instruction<'m>>)>,
    /// Each phi, with the registers that its predecessors assign.
    phis: Vec<(Site<'m>, Vec<Register>)>,
    /// Where a result of several scalars is stored.
    result_address: Option<Value>,
}

impl<'m> Lower<'_, 'm> {
    /// Lowers each block after a block that branches to it, so definitions come before their
    /// uses whatever the module's order.
    pub(super) fn function(mut self, id: Id) -> Result<Function> {
        let declared = &self.unit.index.functions[&id];
        self.enter(self.unit.index.instruction(declared.offset));
        let mut flow = Flow { result_address: self.parameters(declared)?, ..Flow::default() };

        let instructions: Vec<_> = self.unit.index.instructions(declared.body.clone()).collect();
        for block in instructions.chunk_by(|_, next| next.op() != Some(Spv::Label)) {
            if flow.bodies.insert(block[0].word(0)?, block[1..].to_vec()).is_some() {
                return Err(block[0].malformed("repeats a label").into());
            }
        }
        let first = instructions.first().ok_or_else(|| self.malformed("has no body"))?;
        self.function.blocks[BlockId::ENTRY].exit =
            Exit::jump(self.label(&mut flow, first.word(0)?)?);

        while let Some((label, body)) = flow.pending.pop() {
            (self.block, self.line) = (flow.starts[&label], None);
            let exit = self.body(&mut flow, &body, declared.result_type)?;
            self.function.blocks[self.block].exit = exit;
            flow.ends.insert(label, self.block);
        }
        self.assign_phis(&flow)?;
        self.store_built_ins()?;
        if verify::assignments(&self.function).is_err() {
            self.enter(self.unit.index.instruction(declared.offset));
            return Err(self.malformed("uses a value where it may not have been defined"));
        }
        widths::make_native(&mut self.function)?;
        Ok(self.function)
    }

    fn label(&mut self, flow: &mut Flow<'m>, label: Id) -> Result<BlockId> {
        if let Some(body) = flow.bodies.remove(&label) {
            flow.starts.insert(label, self.function.new_block());
            flow.pending.push((label, body));
        }
        let block = flow.starts.get(&label).copied();
        block.ok_or_else(|| self.malformed(format!("branches to %{label}, which is no label")))
    }

    fn body(
        &mut self,
        flow: &mut Flow<'m>,
        mut body: &[Instruction<'m>],
        result: Id,
    ) -> Result<Exit> {
        while let Some(&instruction) = body.split_off_first() {
            self.enter(instruction);
            let op = instruction.op().ok_or_else(|| self.unsupported_instruction())?;
            let registers = self.function.registers.len();
            self.follow_line(instruction);
            if let Some(exit) = self.exit(flow, op, result)? {
                return Ok(exit);
            }
            if let Some(rest) = self.mistyped_carry(op, body)? {
                body = rest;
            } else if !self.statement(op)? {
                self.enter_result();
                let values = if op == Spv::Phi { self.phi(flow)? } else { self.expression(op)? };
                self.define(values)?;
            }
            self.linker.budget.spend(self.function.registers.len() - registers)?;
        }
        Err(self.malformed("ends a block with no branch or return"))
    }

    fn exit(&mut self, flow: &mut Flow<'m>, op: Spv, result_type: Id) -> Result<Option<Exit>> {
        Ok(Some(match op {
            Spv::Branch => Exit::jump(self.label(flow, self.word(0)?)?),
            Spv::BranchConditional => Exit::branch(
                self.flag(0)?,
                self.label(flow, self.word(1)?)?,
                self.label(flow, self.word(2)?)?,
            ),
            Spv::Switch => self.switch(flow)?,
            Spv::ReturnValue => {
                let values = self.operand(0)?;
                if !self.have_type(&values, result_type)? {
                    return Err(self.mistyped(0));
                }
                match flow.result_address {
                    Some(address) => {
                        let access = self.private_access(result_type)?;
                        self.store(address, result_type, &values, access)?;
                        Exit::default()
                    }
                    None => Exit::returning(values.first().copied()),
                }
            }
            Spv::Return | Spv::Unreachable => {
                Exit::returning(self.function.result.map(|scalar| Value::Constant(scalar, 0)))
            }
            _ => return Ok(None),
        }))
    }

    fn switch(&mut self, flow: &mut Flow<'m>) -> Result<Exit> {
        let selector = self.integer(0)?;
        let literal_words = selector.scalar().bytes().div_ceil(4) as usize;
        let mut cases = Vec::new();
        for at in (2..self.operand_count()).step_by(literal_words + 1) {
            let literal = self.site.instruction.number(at)? & selector.scalar().ones();
            cases.push((literal, self.label(flow, self.word(at + literal_words)?)?));
        }
        cases.sort_by_key(|&(literal, _)| literal);
        if cases.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(self.malformed("repeats a case"));
        }
        let default = Next::Block(self.label(flow, self.word(1)?)?);
        Ok(Exit { value: Some(selector), cases, default })
    }

    fn phi(&mut self, flow: &mut Flow<'m>) -> Result<Vec<Value>> {
        let leaves = self.leaves(self.site.result_type)?;
        let inputs: Vec<_> =
            leaves.iter().map(|leaf| self.function.new_register(leaf.scalar)).collect();
        let read = |&input: &Register| self.emit(Op::Phi, input.scalar, &[Value::Register(input)]);
        let values = inputs.iter().map(read).collect();
        flow.phis.push((self.site, inputs));
        Ok(values)
    }

    fn assign_phis(&mut self, flow: &Flow<'m>) -> Result<()> {
        for (site, inputs) in &flow.phis {
            self.site = *site;
            for at in (0..self.operand_count()).step_by(2) {
                // A predecessor that nothing reaches was never lowered.
                let Some(&block) = flow.ends.get(&self.word(at + 1)?) else { continue };
                let values = self.operand(at)?;
                if !values.iter().map(|it| it.scalar()).eq(inputs.iter().map(|it| it.scalar)) {
                    return Err(self.mistyped(at));
                }
                let copies =
                    inputs.iter().zip(values).map(|(&to, it)| ir::Instruction::copy(to, it));
                self.function.blocks[block].instructions.extend(copies);
            }
        }
        Ok(())
    }
}
