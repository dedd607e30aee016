//! The emitter: writes a program as C or C++.
//!
//! No text from a module reaches the source, except a kernel name that is a plain identifier.

mod code;
mod data;
mod gpu;
mod host;
mod locals;
mod prelude;

use crate::host::MAX_SUB_GROUP_SIZE;
use crate::ir::{Entry, Program, Query};
use crate::limits::PARAMETER_BYTES;
use crate::{Global, Kernel, Target, TranslateError, Translation};
use code::Code;
use locals::Locals;
use prelude::Prelude;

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
            offset: 0,
            size,
        }));
    }
    for &number in called {
        code.function(number, &program.functions[number]);
    }
    let mut kernels = Vec::new();
    for mut entry in std::mem::take(&mut program.entries) {
        let locals = Locals::new(&program, &entry.body, target);
        let mut kernel = describe(&entry, locals.bytes, target)?;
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

fn describe(entry: &Entry, local_bytes: u64, target: Target) -> Result<Kernel, TranslateError> {
    let Entry { number, interface, arguments, body } = entry;
    let sub_group_size = interface.required_sub_group_size.unwrap_or(target.sub_group_size());
    let widest =
        if let Target::Host { .. } = target { MAX_SUB_GROUP_SIZE } else { target.sub_group_size() };
    if !sub_group_size.is_power_of_two() || sub_group_size > widest {
        let what = format!("the sub-group size {sub_group_size} of kernel {:?}", interface.name);
        return Err(TranslateError::Unsupported(what));
    }
    let mut end = 0;
    let offsets = arguments.iter().map(|it| data::place(&mut end, it.layout) as usize).collect();
    if end > PARAMETER_BYTES {
        let what = format!("a kernel with over {PARAMETER_BYTES} bytes of parameters");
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
        symbol: symbol(&interface.name, *number),
        globals: 0,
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
