//! Reads what [`print`](super::print) writes, so that tests can be written as text. A block that
//! does not say how it ends returns.

use std::str::FromStr;

use super::*;

/// A program that keeps the rules.
#[track_caller]
pub(crate) fn parse(text: &str) -> Program {
    let program = unchecked(text);
    verify::after("parsing", &program);
    program
}

/// Asserts that `program` keeps the rules, and prints as `expected` but for indentation.
#[track_caller]
pub(crate) fn assert_prints(program: &Program, expected: &str) {
    let flush = |text: &str| Vec::from_iter(text.trim().lines().map(str::trim)).join("\n");
    assert!(flush(&program.to_string()) == flush(expected), "it prints as\n{program}");
    assert_eq!(verify::check(program), Ok(()));
}

/// A program that may break the rules.
pub(crate) fn unchecked(text: &str) -> Program {
    let mut program = Program::default();
    let mut lines = text.lines().map(words).filter(|words| !words.is_empty());
    while let Some(head) = lines.next() {
        let has = |word| head.contains(&word);
        let body = || Vec::from_iter(lines.by_ref().take_while(|line| line != &["}"]));
        match stem(head[0]) {
            "file" => _ = program.files.push(head[1].trim_matches('"').into()),
            "local" => _ = program.locals.push(layout(&head)),
            "global" => {
                let bytes = has("=").then(|| hex::decode(head[head.len() - 1]).unwrap());
                let global = Global::new(layout(&head), bytes.unwrap_or_default());
                program.globals.push(Global { writable: has("writable"), ..global });
            }
            "function" => {
                let (dispatches, stays_apart) = (has("dispatches"), has("apart"));
                let function = function(&head, &{ body }());
                program.functions.push(Function { dispatches, stays_apart, ..function });
            }
            "kernel" => {
                let lines = { body }();
                let declared = lines.iter().filter(|line| stem(line[0]) == "argument");
                let argument = |line: &Vec<_>| Argument {
                    layout: layout(line),
                    scalar: None,
                    pointers: vec![],
                    is_unaliased: false,
                };
                program.entries.push(Entry {
                    number: program.entries.len(),
                    interface: KernelInterface::named(head[1].trim_matches('"')),
                    arguments: declared.map(argument).collect(),
                    contracts: has("contracts"),
                    body: function(&[], &lines),
                });
            }
            _ => panic!("cannot read {head:?}"),
        }
    }
    program
}

impl Function {
    fn register(&self, id: RegisterId) -> Register {
        Register { id, scalar: self.registers[id] }
    }
}

fn words(line: &str) -> Vec<&str> {
    line.split([' ', ',', '(', ')']).filter(|word| !word.is_empty()).collect()
}

/// The letters that a name such as `block3:` starts with.
fn stem(word: &str) -> &str {
    word.split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap()
}

fn number<N: FromStr>(word: &str) -> N {
    word.parse().unwrap_or_else(|_| panic!("{word:?} is no number"))
}

/// The number in a name such as `block3:`.
fn id<Id: From<usize>>(word: &str) -> Id {
    number::<usize>(word[stem(word).len()..].trim_end_matches(':')).into()
}

fn layout(line: &[&str]) -> Layout {
    Layout { size: number(line[1]), align: number(line[3]) }
}

/// The one of `all` that prints as `text`.
fn printed_as<T: ToString>(text: &str, all: impl IntoIterator<Item = T>) -> T {
    all.into_iter().find(|it| it.to_string() == text).unwrap_or_else(|| panic!("what is {text:?}?"))
}

fn scalar(word: &str) -> Scalar {
    printed_as(word, Scalar::NATIVE.into_iter().chain((1..64).map(Scalar::of_bits)))
}

fn function(head: &[&str], lines: &[Vec<&str>]) -> Function {
    let mut function = Function::default();
    // A phi may read a register before the text declares it.
    let pairs = lines.iter().flat_map(|line| line.windows(2)).chain(head.windows(2));
    for pair in pairs.filter(|pair| stem(pair[0]) == "v" && pair[0].ends_with(':')) {
        let id: RegisterId = id(pair[0]);
        function.registers.resize(function.registers.len().max(id.index() + 1), Scalar::Bool);
        function.registers[id] = scalar(pair[1]);
    }
    let parameters = head.iter().filter(|word| stem(word) == "v");
    function.parameters = parameters.map(|word| function.register(id(word))).collect();
    function.result = head.windows(2).find(|pair| pair[0] == "->").map(|pair| scalar(pair[1]));
    for line in lines {
        match stem(line[0]) {
            "argument" => {}
            "private" => _ = function.variables.push(layout(line)),
            "block" => assert_eq!(function.new_block(), id::<BlockId>(line[0])),
            "goto" | "switch" | "return" | "halt" => {
                function.blocks.last_mut().unwrap().exit = exit(&function, line);
            }
            _ => {
                let instruction = instruction(&function, line);
                function.blocks.last_mut().unwrap().instructions.push(instruction);
            }
        }
    }
    function
}

fn exit(function: &Function, line: &[&str]) -> Exit {
    match *line {
        ["goto", block] => Exit::jump(id(block)),
        ["halt"] => Exit::HALT,
        ["switch", tested, ref cases @ .., "else", default] => Exit {
            value: Some(value(function, tested)),
            cases: cases.chunks(2).map(|case| (number(case[0]), id(case[1]))).collect(),
            default: Next::Block(id(default)),
        },
        _ => Exit::returning(line.get(1).map(|word| value(function, word))),
    }
}

fn instruction(function: &Function, line: &[&str]) -> Instruction {
    let (result, line) = match line {
        [result, _, "=", rest @ ..] => (Some(function.register(id(result))), rest),
        _ => (None, line),
    };
    let mut instruction = Instruction::new(result, op(line[0]), &[]);
    for word in &line[1..] {
        if let Some(name) = word.strip_prefix('!') {
            instruction.licence |= Licence::from_name(&name.to_uppercase()).unwrap();
        } else if let Some((file, at)) = word.strip_prefix('@').and_then(|it| it.split_once(':')) {
            instruction.line = Some(Line { file: id(file), number: number(at) });
        } else {
            instruction.operands.push(value(function, word));
        }
    }
    instruction
}

fn op(word: &str) -> Op {
    let parts = Vec::from_iter(word.split('.'));
    let bare = Op::all().into_iter().find(|it| it.name() == parts[0]);
    let bare = bare.unwrap_or_else(|| panic!("{word:?} is no operation"));
    let members = || {
        let sub_group = Members { converged: true, ..Members::PRESENT };
        printed_as(parts[1], [Members::WORK_GROUP, sub_group, Members::PRESENT])
    };
    let access = |at: usize| {
        let spaces = [Space::Generic, Space::Global, Space::Constant, Space::Local, Space::Private];
        let plain = spaces.map(|space| Access::new(space, number(parts[at + 1])));
        let all = plain.into_iter().flat_map(|it| [it, Access { volatile: true, ..it }]);
        printed_as(&parts[at..at + 2].join("."), all)
    };
    bare.with(match bare.detail() {
        None => return bare,
        Some(Detail::Access(_)) => Detail::Access(access(1)),
        Some(Detail::Transfer(_)) => Detail::Transfer(Transfer { to: access(1), from: access(3) }),
        Some(Detail::Members(_)) => Detail::Members(members()),
        Some(Detail::FunctionId(_)) => Detail::FunctionId(id(parts[1])),
        Some(Detail::Combination(_)) => {
            let with = Box::leak(op(parts[2]).into());
            Detail::Combination(Combination { members: members(), with })
        }
    })
}

fn value(function: &Function, word: &str) -> Value {
    if let Some((digits, ty)) = word.split_once(':') {
        let bits = match (digits.strip_prefix("0x"), scalar(ty)) {
            (Some(digits), _) => u64::from_str_radix(digits, 16).unwrap(),
            (None, Scalar::F32) => number::<f32>(digits).to_bits().into(),
            (None, Scalar::F64) => number::<f64>(digits).to_bits(),
            (None, _) => number(digits),
        };
        return Value::Constant(scalar(ty), bits);
    }
    let (name, offset) = word.split_once('+').unwrap_or((word, "0"));
    let object = match stem(name) {
        "v" => return function.register(id(name)).into(),
        "global" => Object::Global(id(name)),
        "shared" => Object::Shared,
        "local" => Object::Local(id(name)),
        "private" => Object::Private(id(name)),
        "argument" => Object::Argument(id(name)),
        _ => panic!("{word:?} is no value"),
    };
    Value::Address(object, number::<i64>(offset) as u64)
}

#[test]
fn what_is_printed_reads_back() {
    let text = r#"
        file0 "blur.cpp"
        global0: 4 align 2 = 01ff
        global1: 8 align 8 writable
        local0: 64 align 16
        function0(v0: ptr, v1: f32) -> f32 apart {
        block0:
          v2: f32 = load.volatile_global.16 v0
          v3: f32 = mul v1, -0.5:f32 !no_nan !contract @file0:12
          return v3
        }
        kernel "k" contracts {
          argument0: 8 align 8
          private0: 16 align 4
        block0:
          copy_memory.private.4.constant.2 private0+4, global0, 4:u64
          v0: f32 = call.function0 shared+8, 0x7fc00000:f32
          v1: f32 = reduce.present.fmax v0, 0.0:f32, 0:u32
          v2: u32 = atomic_add.local.4 local0+-4, 2:u32, 0x10000:u32
          switch v2, 0 block1, 7 block2, else block1
        block1:
          barrier.work_group
          goto block2
        block2:
          halt
        }"#;
    assert_prints(&parse(text), text);
}
