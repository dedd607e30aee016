//! The compiler through its public interface. What the kernel language computes is tested by the
//! conformance suite, which runs on every adapter.

mod assemble;
mod bad_input;
mod growth;
mod large;
mod launch;
mod lines;
mod link;
mod printed;
mod read;
mod run;
mod short_atomics;
mod text;

use std::sync::Arc;

use urus_compiler::{Linked, Module, Target, TranslateError, Translation};

const TARGETS: [Target; 3] =
    [Target::Host { sub_group: 32 }, Target::Cuda, Target::Hip { wavefront: 64 }];

/// A module's bytes, by its path from the top of the workspace and without `.spv`.
fn fixture(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../{path}.spv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn translate_for(target: Target, modules: &[&[u8]]) -> Result<Translation, TranslateError> {
    let modules = modules.iter().map(|bytes| Module::read(bytes).map(Arc::new));
    Linked::new(&modules.collect::<Result<Vec<_>, _>>()?, &[])?.translate_all(target)
}

/// Why a module does not translate.
#[track_caller]
fn refusal(module: &[u8]) -> String {
    translate_for(TARGETS[0], &[module]).expect_err("the module was translated").to_string()
}
