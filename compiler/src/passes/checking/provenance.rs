//! Keeps beside each pointer the base and the bounds of what it was derived from.

use std::collections::HashMap;

use super::{ARGUMENT_WORD, Writer};
use crate::checks::{Memory, Root};
use crate::ir::*;
use crate::{KernelInterface, ParameterKind};

/// More would crowd a GPU's 4 KiB of parameters. The rest are looked up, as loaded pointers are.
const MOST_ROOTS: usize = 32;

/// A base and bounds.
pub(super) type Origin = [Value; 2];

/// The origins of a function's pointers.
pub(super) struct Pointers {
    registers: HashMap<RegisterId, [Register; 2]>,
    objects: HashMap<Object, (Memory, u64)>,
}

impl Pointers {
    pub fn origin_of(&self, pointer: Value) -> Origin {
        let unknown = [Value::Constant(Scalar::Pointer, 0), Value::u64(0)];
        match pointer {
            Value::Register(it) => self.registers[&it.id].map(Value::from),
            Value::Address(object, _) => self
                .objects
                .get(&object)
                .map_or(unknown, |it| [Value::Address(object, 0), Value::u64(it.0.bounds(it.1))]),
            Value::Constant(..) => unknown,
        }
    }

    /// False for the pointers that tracing has added.
    pub fn knows(&self, pointer: Value) -> bool {
        match pointer {
            Value::Register(it) => self.registers.contains_key(&it.id),
            Value::Address(object, _) => self.objects.contains_key(&object),
            Value::Constant(..) => true,
        }
    }

    /// Whether so many bytes at `pointer` are known to be within one object.
    pub fn surely_hold(&self, pointer: Value, size: u64) -> bool {
        let Value::Address(object, offset) = pointer else { return false };
        self.objects.get(&object).is_some_and(|it| offset <= it.1 && size <= it.1 - offset)
    }
}

/// The arguments whose bounds a kernel is to be told, in two more arguments each.
pub(super) struct Roots<'a> {
    pub found: Vec<Root>,
    interface: &'a KernelInterface,
    arguments: &'a IndexVec<ArgumentId, Argument>,
    /// The registers that hold where a local argument starts in local memory, and its index.
    local_starts: HashMap<Value, usize>,
}

impl<'a> Roots<'a> {
    pub fn new(
        interface: &'a KernelInterface,
        arguments: &'a IndexVec<ArgumentId, Argument>,
    ) -> Self {
        Self { found: Vec::new(), interface, arguments, local_starts: HashMap::new() }
    }

    /// The root that an instruction gives a pointer to, if any.
    fn of(&mut self, Instruction { op, operands, result, .. }: &Instruction) -> Option<Root> {
        match (op, &operands[..]) {
            (Op::Load(_), &[Value::Address(Object::Argument(id), offset)]) => {
                let kind = self.interface.parameters.get(id.index()).map(|it| it.kind);
                if kind == Some(ParameterKind::Local) {
                    self.local_starts.insert((*result)?.into(), id.index());
                }
                let is_pointer = (*result)?.scalar == Scalar::Pointer;
                is_pointer.then_some(Root::Pointer(id.index(), offset as usize))
            }
            (Op::Element, [_, start, _]) => self.local_starts.get(start).copied().map(Root::Local),
            _ => None,
        }
    }

    /// Reads the origin of `pointer`, which points to the start of a root or into it.
    fn load(&mut self, root: Root, pointer: Value, code: &mut Writer<'_>) -> Option<Origin> {
        if !self.found.contains(&root) && self.found.len() < MOST_ROOTS {
            self.found.push(root);
        }
        let first = self.arguments.next_idx() + 2 * self.found.iter().position(|it| *it == root)?;
        let [base, bounds] =
            [(first, Scalar::Pointer), (first + 1, Scalar::U64)].map(|(id, scalar)| {
                code.value(
                    scalar,
                    Op::Load(ARGUMENT_WORD),
                    &[Value::Address(Object::Argument(id), 0)],
                )
            });
        Some([if let Root::Local(_) = root { pointer } else { base }, bounds])
    }
}

/// Adds what computes the origins. Only a kernel has `roots`.
pub(super) fn trace(
    function: &mut Function,
    block: Value,
    mut roots: Option<&mut Roots<'_>>,
    program: &Program,
) -> Pointers {
    let describe = |object| match object {
        Object::Global(id) => Some((Memory::Static, program.globals[id].layout.size)),
        Object::Shared => Some((Memory::Static, program.shared_bytes)),
        Object::Argument(id) => Some((Memory::Static, roots.as_ref()?.arguments[id].layout.size)),
        Object::Local(id) => Some((Memory::Local, program.locals[id].size)),
        Object::Private(id) => Some((Memory::Private, function.variables[id].size)),
        Object::BuiltIn(_) => None,
    };
    let objects = function.operands().filter_map(Value::object);
    let objects = objects.filter_map(|it| Some((it, describe(it)?))).collect();
    let ids = function.registers.iter_enumerated().filter(|it| *it.1 == Scalar::Pointer);
    let ids = Vec::from_iter(ids.map(|it| it.0));
    let shadow = |id| (id, [Scalar::Pointer, Scalar::U64].map(|it| function.new_register(it)));
    let pointers = Pointers { registers: ids.into_iter().map(shadow).collect(), objects };

    let assign = |code: &mut Writer<'_>, pointer: Register, op, origin: Origin| {
        let halves = pointers.registers[&pointer.id].into_iter().zip(origin);
        halves.for_each(|(to, from)| code.push(Instruction::new(Some(to), op, &[from])));
    };
    Writer::rewrite(function, |code, _, instruction| {
        let root = roots.as_mut().and_then(|roots| roots.of(&instruction));
        code.push(instruction.clone());
        let Instruction { op, operands, result, .. } = instruction;
        let Some(pointer) = result.filter(|it| it.scalar == Scalar::Pointer) else { return };
        let told = root.and_then(|root| roots.as_mut()?.load(root, pointer.into(), code));
        let origin = told.unwrap_or_else(|| match (op, &operands[..]) {
            (Op::Choose, &[flag, yes, no]) => {
                let [yes, no] = [yes, no].map(|it| pointers.origin_of(it));
                [0, 1].map(|half| code.value(yes[half].scalar(), op, &[flag, yes[half], no[half]]))
            }
            (_, &[from, ..]) if op.is_pure() && from.scalar() == Scalar::Pointer => {
                pointers.origin_of(from)
            }
            _ => look_up(code, block, pointer),
        });
        assign(code, pointer, if op == Op::Phi { op } else { Op::Copy }, origin);
    });

    let parameters = function.parameters.clone();
    let mut start = Writer::new(function);
    for pointer in parameters.into_iter().filter(|it| it.scalar == Scalar::Pointer) {
        let origin = look_up(&mut start, block, pointer);
        assign(&mut start, pointer, Op::Copy, origin);
    }
    start.put_first();
    pointers
}

/// The origin of a pointer from memory, a number or a call is whatever it points into.
fn look_up(code: &mut Writer<'_>, block: Value, pointer: Register) -> Origin {
    let entry = code.value(Scalar::Pointer, Op::FindRegion, &[block, pointer.into()]);
    let (load, second) = (Op::Load(Access::new(Space::Global, 8)), code.offset(entry, 8));
    [code.value(Scalar::Pointer, load, &[entry]), code.value(Scalar::U64, load, &[second])]
}
