//! Plain HIP C++, which our compiler has no part in, must compute here what it does on the CPU.

use std::process::Command;
use std::sync::Arc;

use c_api::{Library, packages};
use simulated_amdgcn::{Disassembler, Dispatch, Image, Packet, Program};
use urus_comgr::Comgr;

const PROCESSORS: [&str; 3] = ["gfx942", "gfx1100", "gfx1201"];
const SOURCE: &str = include_str!("known_answers.hip");
const GROUP: u16 = 200;
const ITEMS: usize = 500;

/// Runs `kernel(u64 *data)` over [`ITEMS`] work-items, whose last group is partial.
fn run(processor: &str, source: &str, level: &str, data: &mut [u64]) -> anyhow::Result<()> {
    let file = packages::folder("rocm").join("lib/libamd_comgr.so.2");
    let flags = ["-nogpuinc", "-ffp-contract=off", "-mcode-object-version=5", level];
    let object = Comgr::open([file.clone()])?
        .for_architecture(processor)
        .compile_with(source, &flags)?
        .image;
    let image = Arc::new(Image::read(&object)?);

    let mut memory = vec![0; image.size() + 4096];
    let start = memory.as_ptr().align_offset(4096);
    let (memory, descriptor) =
        (&mut memory[start..][..image.size()], image.symbol("kernel.kd").unwrap().offset);
    let base = memory.as_mut_ptr().expose_provenance();
    memory.copy_from_slice(&image.placed_at(base));

    let mut arguments = [0; 64];
    arguments[0] = data.as_mut_ptr().expose_provenance();
    let packet = Packet {
        group_size: [GROUP, 1, 1],
        items: [ITEMS as u32, 1, 1],
        private_bytes: 8 << 10,
        local_bytes: 64 << 10,
        arguments: arguments.as_ptr().expose_provenance(),
        ..Packet::default()
    };
    let disassembler = Box::leak(Box::new(Disassembler::new(&Library::open([file])?, processor)?));
    let dispatch = Dispatch { packet, descriptor, is_cooperative: false, is_remote: |_| false };
    // SAFETY: the kernels keep to `data`.
    unsafe { Program::new(image, base, disassembler).run(&dispatch) }
}

/// What the source's `main` prints.
fn native_answers() -> Vec<u64> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("native.cpp"), SOURCE).unwrap();
    let mut build = Command::new("g++");
    assert!(
        build
            .args(["-ffp-contract=off", "native.cpp"])
            .current_dir(&folder)
            .status()
            .unwrap()
            .success()
    );
    let output = Command::new(folder.path().join("a.out")).output().unwrap().stdout;
    String::from_utf8(output).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn arithmetic_memory_and_calls_give_the_cpus_answers() {
    let expected = native_answers();
    let columns = expected.len() / ITEMS;
    assert_eq!(columns, 8);
    for processor in PROCESSORS {
        for level in ["-O0", "-O1", "-O3"] {
            let mut found = vec![0; expected.len()];
            run(processor, SOURCE, level, &mut found).unwrap();
            let wrong = (0..expected.len()).find(|&at| found[at] != expected[at]);
            let place = wrong.map(|at| (at / columns, at % columns));
            assert_eq!(
                place, None,
                "the work-item and column that differ on {processor} at {level}"
            );
        }
    }
}

fn failure(body: &str) -> String {
    let source =
        format!("extern \"C\" __attribute__((global)) void kernel(int *data) {{ {body} }}");
    format!("{:#}", run("gfx942", &source, "-O1", &mut [1000]).unwrap_err())
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn what_is_not_simulated_or_is_misused_is_named() {
    let unknown = failure("*data = __builtin_amdgcn_lerp(*data, 1, 2);");
    assert!(unknown.starts_with("`v_lerp_u8 ") && unknown.ends_with("not simulated"), "{unknown}");
    let overrun =
        failure("extern __attribute__((shared)) int local[]; *data = local[*data + 15384];");
    assert!(overrun.ends_with("65536 is outside the 65536 bytes of local memory"), "{overrun}");
    assert!(failure("__builtin_trap();").ends_with("the kernel has trapped"));
}
