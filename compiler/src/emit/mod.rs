//! The emitter: writes a program as C or C++.
//!
//! No text from a module reaches the source, except a kernel name that is a plain identifier.

mod code;
mod data;
mod gpu;
mod host;
mod prelude;

use std::collections::BTreeMap;

use crate::ir::{Entry, Function, Object, Program, Query, Scope, Value};
use crate::{Global, Kernel, Target, TranslateError, Translation};
use code::Code;
use prelude::Prelude;

/// The local memory that a GPU's work-group collectives use: a word for each of 32 warps.
const EXCHANGE_BYTES: u64 = 256;
/// The longest kernel name that is kept in its symbol.
const SYMBOL_LENGTH: usize = 1024;

/// `called` lists the functions to write, each after those that it calls.
pub(crate) fn emit(
    mut program: Program,
    called: &[usize],
    target: Target,
) -> Result<Translation, TranslateError> {
    let prelude = Prelude::of(target);
    let mut code = Code::new(prelude);
    let mut globals = Vec::new();
    for (number, global) in program.globals.iter().enumerate() {
        let symbol = data::global(&mut code, number, global);
        let size = global.layout.size as usize;
        globals.extend(global.names.iter().map(|name| Global {
            name: name.clone(),
            symbol: symbol.clone(),
            size,
        }));
    }
    for &number in called {
        code.function(number, &program.functions[number]);
    }
    let mut kernels = Vec::new();
    for (number, mut entry) in std::mem::take(&mut program.entries).into_iter().enumerate() {
        let locals = Locals::new(&program, &entry.body, target);
        let mut kernel = describe(&entry, number, locals.bytes, target)?;
        match target {
            Target::Host { .. } => {
                kernel.host = host::kernel(&mut code, &mut entry, &kernel, &locals)
            }
            _ => gpu::kernel(&mut code, &entry, &kernel, &locals),
        }
        kernels.push(kernel);
    }
    let body = code.finish();
    // A build adds its key to the source as an exported variable.
    let needed = prelude.needed_by(&["EXPORTED", &body]);
    let source = format!("#define WARP {}u\n{needed}{body}", target.sub_group_size());
    Ok(Translation { source, kernels, globals })
}

/// Where a kernel's own local variables are, at the start of its local memory.
struct Locals {
    offsets: BTreeMap<usize, u64>,
    /// The offset of the [`EXCHANGE_BYTES`], if the kernel needs them.
    exchange: Option<u64>,
    bytes: u64,
}

impl Locals {
    fn new(program: &Program, kernel: &Function, target: Target) -> Self {
        let (mut offsets, mut bytes) = (BTreeMap::new(), 0);
        for value in kernel.operands() {
            if let Value::Address(Object::Local(number), _) = value {
                offsets
                    .entry(number)
                    .or_insert_with(|| data::place(&mut bytes, program.locals[number]));
            }
        }
        let mut exchanging = kernel.instructions().filter(|it| it.result.is_some());
        let exchanges =
            exchanging.any(|it| it.collective().is_some_and(|it| it.scope == Scope::WorkGroup));
        let layout = crate::ir::Layout { size: EXCHANGE_BYTES, align: 8 };
        let on_gpu = !matches!(target, Target::Host { .. });
        let exchange = (exchanges && on_gpu).then(|| data::place(&mut bytes, layout));
        Self { offsets, exchange, bytes }
    }

    fn declare(&self, code: &mut Code) {
        for (number, offset) in &self.offsets {
            code.line(format_args!("const ptr local{number} = local_memory() + {offset};"));
        }
        if let Some(offset) = self.exchange {
            code.line(format_args!("const ptr exchange = local_memory() + {offset};"));
        }
    }
}

fn describe(
    entry: &Entry,
    number: usize,
    local_bytes: u64,
    target: Target,
) -> Result<Kernel, TranslateError> {
    let Entry { interface, arguments, body } = entry;
    let sub_group_size = interface.required_sub_group_size.unwrap_or(target.sub_group_size());
    let widest = if let Target::Host { .. } = target { 64 } else { target.sub_group_size() };
    if !sub_group_size.is_power_of_two() || sub_group_size > widest {
        let what = format!("the sub-group size {sub_group_size} of kernel {:?}", interface.name);
        return Err(TranslateError::Unsupported(what));
    }
    let mut end = 0;
    let offsets = arguments.iter().map(|it| data::place(&mut end, it.layout) as usize).collect();
    if end > crate::limits::PARAMETER_BYTES {
        let what =
            format!("a kernel with over {} bytes of parameters", crate::limits::PARAMETER_BYTES);
        return Err(TranslateError::Unsupported(what));
    }
    let ignores_group = |query| {
        use Query::*;
        matches!(
            query,
            GlobalId | GlobalSize | GlobalOffset | Dimensions | ReportBuffer | IsLocal | IsPrivate
        )
    };
    Ok(Kernel {
        interface: interface.clone(),
        symbol: symbol(&interface.name, number),
        offsets,
        launch_offset: end.next_multiple_of(8) as usize,
        sub_group_size,
        static_local_bytes: local_bytes as usize,
        host: Default::default(),
        rounds_up: local_bytes == 0
            && interface.required_group_size.is_none()
            && body.collectives().next().is_none()
            && body.queries().all(ignores_group),
        reports: body.queries().any(|query| query == Query::ReportBuffer),
    })
}

fn symbol(name: &str, number: usize) -> String {
    if name.len() > SYMBOL_LENGTH
        || !name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
    {
        format!("kernel{number}")
    } else if name.starts_with("_ZTS") {
        // SYCL names a kernel by a mangled type name, which profilers decode and nothing else uses.
        name.into()
    } else {
        format!("kernel_{name}")
    }
}
