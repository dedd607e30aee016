//! Any bytes must give source or an error, and never a panic or a hang.
#![no_main]

use std::sync::Arc;

use urus_compiler::{Module, Target, translate};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(module) = Module::read(bytes) {
        let modules = [Arc::new(module)];
        if translate(&modules, &[], Target::Host { sub_group: 32 }).is_ok() {
            _ = translate(&modules, &[], Target::Cuda);
        }
    }
});
