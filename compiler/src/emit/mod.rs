//! The emitter: writes a program as C or C++.
//!
//! No text from a module reaches the source, except a kernel name that is a plain identifier, and
//! the harmless characters of a source file's name.

mod code;
mod data;
mod gpu;
mod host;
mod item_loop;
mod lines;
mod locals;
mod prelude;
mod reordering;
mod restricted;

use crate::host::MAX_SUB_GROUP_SIZE;
use crate::ir::{Effect, Entry, Op, Program, Scalar, Varies};
use crate::limits::PARAMETER_BYTES;
use crate::passes::{pointer_uses, specialise};
use crate::{Assumptions, Kernel, Readable, Target, TranslateError, Translation};
use code::Code;
use locals::Locals;
use prelude::Prelude;

/// The longest kernel name that is kept in its symbol.
const SYMBOL_LENGTH: usize = 1024;

pub(crate) fn emit(
    mut program: Program,
    target: Target,
    assumptions: &Assumptions,
) -> Result<Translation, TranslateError> {
    let (prelude, is_fragile) = (Prelude::of(target), specialise::may_fold_inexactly(&program));
    let mut code = Code::new(prelude);
    for (id, global) in program.globals.iter_enumerated() {
        data::constant(&mut code, id, global);
    }
    if !program.checks.is_empty() {
        data::constant_test(&mut code, &program.globals);
    }
    functions(&mut code, &program, target);
    let mut kernels = Vec::new();
    for mut entry in std::mem::take(&mut program.entries) {
        let locals = Locals::new(&program, &entry.body, target);
        let mut kernel = describe(&entry, locals.bytes, is_fragile, target)?;
        kernel.checks = program.checks.get(kernels.len()).cloned();
        match target {
            Target::Host { .. } => {
                kernel.host = host::kernel(&mut code, &mut entry, &kernel, &locals)
            }
            _ => {
                kernel.pointers = pointer_uses::find(&program, &entry);
                gpu::kernel(&mut code, &entry, &kernel, &locals, assumptions);
            }
        }
        kernels.push(kernel);
    }
    let body = code.finish();
    // A build adds its key to the source as an exported variable.
    let needed = prelude.needed_by(&["EXPORTED", &body]);
    let files = lines::define_files(&program, target);
    let known = if let Target::Host { .. } = target { "" } else { &gpu::define_known(assumptions) };
    let source = format!("#define WARP {}u\n{known}{needed}{files}{body}", target.sub_group_size());
    Ok(Translation { source, kernels })
}

fn functions(code: &mut Code, program: &Program, target: Target) {
    // Only a call through a pointer can come before its function.
    if program.functions.iter().any(|function| function.dispatches) {
        for (id, function) in program.functions.iter_enumerated() {
            code.line(format_args!("{};", Code::head(id, function)));
        }
    }
    for (id, function) in program.functions.iter_enumerated() {
        let apart = if function.stays_apart { "APART " } else { "" };
        let effort =
            if let Target::Host { .. } = target { host::effort(function.weight()) } else { "" };
        code.scope(format_args!("\n{apart}{effort}{}", Code::head(id, function)), |code| {
            code.body(function, Code::instruction);
        });
    }
}

fn describe(
    entry: &Entry,
    local_bytes: u64,
    is_fragile: bool,
    target: Target,
) -> Result<Kernel, TranslateError> {
    let Entry { number, interface, body, .. } = entry;
    let sub_group_size = interface.required_sub_group_size.unwrap_or(target.sub_group_size());
    let widest =
        if let Target::Host { .. } = target { MAX_SUB_GROUP_SIZE } else { target.sub_group_size() };
    if !sub_group_size.is_power_of_two() || sub_group_size > widest {
        let name = Readable(&interface.name);
        let what = format!("the sub-group size {sub_group_size} of kernel \"{name}\"");
        return Err(TranslateError::Unsupported(what));
    }
    let (offsets, launch_offset) = entry.block_layout();
    if launch_offset as u64 > PARAMETER_BYTES {
        let what = format!("a kernel with over {PARAMETER_BYTES} bytes of parameters");
        return Err(TranslateError::Unsupported(what));
    }
    let sees_group = |op: Op| match op.effect() {
        Effect::Asks(varies) => varies != Varies::Launch && op != Op::GlobalId,
        effect => effect == Effect::Meets,
    };
    let mut fields = specialise::fields(entry);
    fields.retain(|field| !is_fragile || field.scalar == Scalar::Pointer);
    Ok(Kernel {
        fields,
        is_fragile,
        pointers: Default::default(),
        checks: None,
        interface: interface.clone(),
        symbol: symbol(&interface.name, *number),
        globals: 0,
        offsets,
        launch_offset,
        sub_group_size,
        static_local_bytes: local_bytes as usize,
        host: Default::default(),
        rounds_up: local_bytes == 0
            && interface.required_group_size.is_none()
            && !body.ops().any(sees_group),
        reports: body.ops().any(|op| op == Op::ReportBuffer),
        awaits_groups: body.ops().any(|op| op == Op::AwaitGroups),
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
