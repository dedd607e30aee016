//! Builds modules that no compiler would emit.

use spirv::Op;

pub const VOID: u32 = 1;
pub const INT: u32 = 2;
pub const INT_POINTER: u32 = 3;
/// `void (global int *)`.
pub const SIGNATURE: u32 = 4;
pub const ONE: u32 = 5;
pub const TWO: u32 = 6;
pub const KERNEL: u32 = 7;

pub struct Assembler {
    pub words: Vec<u32>,
    next_id: u32,
}

pub fn string(text: &str) -> Vec<u32> {
    let padded = [text.as_bytes(), &[0; 4]].concat();
    padded.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

impl Assembler {
    /// Declares the constants above, and an entry point for the function [`KERNEL`].
    pub fn new(kernel_name: &str) -> Self {
        let mut it =
            Self { words: vec![spirv::MAGIC_NUMBER, 0x1_0000, 0, 0, 0], next_id: KERNEL + 1 };
        it.op(Op::Capability, &[spirv::Capability::Kernel as u32]);
        it.op(Op::MemoryModel, &[2, 2]);
        it.op(Op::EntryPoint, &[vec![6, KERNEL], string(kernel_name)].concat());
        it.op(Op::TypeVoid, &[VOID]);
        it.op(Op::TypeInt, &[INT, 32, 0]);
        it.op(Op::TypePointer, &[INT_POINTER, 5, INT]);
        it.op(Op::TypeFunction, &[SIGNATURE, VOID, INT_POINTER]);
        it.op(Op::Constant, &[INT, ONE, 1]);
        it.op(Op::Constant, &[INT, TWO, 2]);
        it
    }

    pub fn id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    pub fn op(&mut self, op: Op, operands: &[u32]) {
        self.words.push((operands.len() as u32 + 1) << 16 | op as u32);
        self.words.extend(operands);
    }

    /// An instruction whose first operand is its new id.
    pub fn declare(&mut self, op: Op, operands: &[u32]) -> u32 {
        let id = self.id();
        self.op(op, &[&[id], operands].concat());
        id
    }

    pub fn value(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.id();
        self.op(op, &[&[ty, id], operands].concat());
        id
    }

    /// A function of [`SIGNATURE`]. `body` gets its parameter.
    pub fn function(&mut self, id: u32, body: impl FnOnce(&mut Self, u32)) {
        self.op(Op::Function, &[VOID, id, 0, SIGNATURE]);
        let parameter = self.value(Op::FunctionParameter, INT_POINTER, &[]);
        self.declare(Op::Label, &[]);
        body(self, parameter);
        self.op(Op::Return, &[]);
        self.op(Op::FunctionEnd, &[]);
    }

    pub fn barrier(&mut self) {
        self.op(Op::ControlBarrier, &[TWO, TWO, TWO]);
    }

    /// Ends the module with its kernel.
    pub fn kernel(mut self, body: impl FnOnce(&mut Self, u32)) -> Vec<u8> {
        self.function(KERNEL, body);
        self.words[3] = self.next_id;
        self.words.into_iter().flat_map(u32::to_le_bytes).collect()
    }
}
