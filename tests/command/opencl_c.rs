//! OpenCL C, through the command and the crate.

use std::fs;

use urus::{Arg, Build, Device, Error, Program, Queue, Range};

use crate::simulated::machine::{Machine, be_child, mentions};
use crate::support::*;

/// As an editor on Windows saves it.
const SUM: &str = "\u{feff}kernel void sum(global int *numbers, local int *shared) {\r
    size_t me = get_local_id(0);\r
    shared[me] = FACTOR * abs(numbers[me]);\r
    for (size_t reach = get_local_size(0) / 2; reach > 0; reach /= 2) {\r
        barrier(CLK_LOCAL_MEM_FENCE);\r
        if (me < reach) shared[me] += shared[me + reach];\r
    }\r
    if (me == 0) numbers[0] = shared[0];\r
}\r\n";

fn sum(device: &Device, program: Program) -> urus::Result<i32> {
    let queue = Queue::new(device)?;
    let mut numbers = queue.upload(&[1, -2, 3, -4, 5, -6, 7, -8])?;
    let arguments = [Arg::output(&mut numbers), Arg::local::<i32>(8)];
    // SAFETY: each work-item has one element of each, and barriers part reads from writes.
    unsafe {
        queue.launch(&program.kernel("sum")?, Range { global: [8], local: Some([8]) }, &arguments)
    }?;
    Ok(queue.download(&numbers)?[0])
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_crate_runs_source_text() {
    be_child(|| {
        let device = Device::preferred().unwrap();
        for options in ["", "-g", "-cl-opt-disable", "-cl-std=CL3.0 -cl-fast-relaxed-math"] {
            let build = Build::new().options("-D FACTOR=10").options(options);
            let program = Program::from_opencl_c_with(&device, SUM, &build).unwrap();
            assert_eq!(sum(&device, program).unwrap(), 360, "{options}");
        }
        let Err(Error::Source(log)) = Program::from_opencl_c(&device, SUM) else { panic!() };
        mentions(&log, &["kernel.cl:3:18: error: use of undeclared identifier 'FACTOR'"]);
    });
    Machine::host().activate("clang").run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_command_writes_spirv_that_runs() {
    be_child(|| {
        let device = Device::preferred().unwrap();
        let program = Program::from_spirv(&device, &fs::read("sum.spv").unwrap()).unwrap();
        assert_eq!(sum(&device, program).unwrap(), 72);
    });
    let mut machine = Machine::host();
    machine.activate("clang");
    fs::create_dir(machine.path("my headers")).unwrap();
    fs::write(machine.path("my headers/factor.h"), "#warning doubled\n#define FACTOR 2").unwrap();
    fs::write(machine.path("sum.h"), SUM).unwrap();
    fs::write(machine.path("-o.CL"), "#include <factor.h>\n#include \"sum.h\"").unwrap();

    let compile = "urus compile --options '-I \"my headers\"' --emit spirv -o sum.spv -- -o.CL";
    mentions(&machine.shell(compile).well().stderr, &["factor.h:1:2: warning: doubled"]);
    machine.run_child().well();

    for (arguments, cause) in [
        ("./-o.CL", "'factor.h' file not found"),
        ("./-o.CL --options -fplugin=x.so", "-fplugin=x.so"),
        ("sum.spv sum.spv --emit spirv -o both.spv", "takes one file"),
    ] {
        let ended = machine.shell(&format!("urus compile {arguments}"));
        assert_eq!(ended.status.code(), Some(2), "{ended:?}");
        mentions(&ended.stderr, &[cause]);
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn kernels_that_need_extensions_translate() {
    let mut machine = Machine::host();
    machine.activate("clang");
    for file in ["atomics_float.cl", "divergence.cl"] {
        let file = format!("{ROOT}/conformance/kernels/language/{file}");
        machine.urus(&["compile", &file, "--options", "-cl-std=CL2.0"]).well();
    }
    let odd_width = "kernel void overflows(global int *it) {
        _BitInt(5) a = it[0], b = it[1];
        it[0] = __builtin_add_overflow(a, b, &a);
    }";
    fs::write(machine.path("odd.cl"), odd_width).unwrap();
    mentions(&machine.urus(&["compile", "odd.cl"]).well().stdout, &["overflows"]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn clang_runs_in_a_process_that_ignores_sigchld() {
    let mut machine = Machine::host();
    machine.activate("clang").set("URUS", URUS).set("KERNEL", format!("{ROOT}/examples/heat.cl"));
    let ended = machine.shell("env --ignore-signal=CHLD \"$URUS\" compile \"$KERNEL\"");
    mentions(&ended.well().stdout, &["spread"]);
}

#[test]
fn without_clang_the_command_says_what_to_install() {
    let empty = tempfile::tempdir().unwrap();
    let mut compile = urus(&["compile", &format!("{ROOT}/examples/heat.cl")]);
    assert_has(
        &exits(2, compile.env("PATH", empty.path())).1,
        "apt install clang-15 llvm-spirv-15",
    );
}
