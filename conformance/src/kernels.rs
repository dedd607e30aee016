//! The suite's device code. `kernels/build` makes the SPIR-V from the sources beside it.

use std::ffi::CStr;

/// A SPIR-V module.
pub struct Module {
    pub spirv: &'static [u8],
    pub kernels: &'static [&'static CStr],
}

pub const BASICS: Module = Module {
    spirv: include_bytes!("../kernels/basics.spv"),
    kernels: &[
        c"nothing",
        c"saxpy",
        c"mix_in",
        c"add",
        c"combine",
        c"late_fill",
        c"count_visits",
        c"report_place",
        c"echo_scalars",
        c"echo_block",
        c"is_null",
        c"read_through",
        c"read_indirectly",
        c"histogram",
        c"fixed_group",
        c"many_registers",
    ],
};

const GROUPS: Module = Module {
    spirv: include_bytes!("../kernels/groups.spv"),
    kernels: &[
        c"reverse_groups",
        c"sum_groups",
        c"three_locals",
        c"sum_local_words",
        c"group_collectives",
        c"sub_group_collectives",
        c"meet",
    ],
};

const NUMBERS: Module = Module {
    spirv: include_bytes!("../kernels/numbers.spv"),
    kernels: &[c"divide_doubles", c"square_halves", c"add_longs"],
};

pub const STATE: Module = Module {
    spirv: include_bytes!("../kernels/state.spv"),
    kernels: &[c"echo_constants", c"bump_counters", c"greet"],
};

/// The modules that build on their own.
pub const MODULES: [Module; 4] = [BASICS, GROUPS, NUMBERS, STATE];

/// Has the kernel `triple_all`, which calls a function of [`CALLEE`].
pub const CALLER: &[u8] = include_bytes!("../kernels/caller.spv");
pub const CALLEE: &[u8] = include_bytes!("../kernels/callee.spv");

/// Has the kernel `scale` and the global `bias`.
pub const PTX: &str = include_str!("../kernels/native.ptx");

/// For each form of image, kernels named as in `sample_plane`.
pub const IMAGE_KERNELS: &[u8] = include_bytes!("../kernels/images.spv");
pub const BINDLESS_KERNELS: &[u8] = include_bytes!("../kernels/bindless.spv");

/// The bytes of a module in `kernels/language`.
macro_rules! language_module {
    ($name:literal) => {
        include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/language/", $name, ".spv"))
    };
}
