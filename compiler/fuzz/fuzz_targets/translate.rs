//! Any bytes must give source or an error, and never a panic or a hang.
#![no_main]

use std::sync::Arc;

use urus_compiler::{Linked, Module, Target};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(module) = Module::read(bytes)
        && let Ok(linked) = Linked::new(&[Arc::new(module)], &[])
        && linked.translate_all(Target::Host { sub_group: 32 }).is_ok()
    {
        _ = linked.translate_all(Target::Cuda);
    }
});
