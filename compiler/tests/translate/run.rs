//! What only shows when kernels run: here, on the host.

use std::sync::{Arc, LazyLock};

use spirv::{Op, StorageClass};
use urus_compiler::Argument::{self, Address, Value};
use urus_compiler::report::{self, Report};
use urus_compiler::{Module, Shape};
use urus_cpu::{Fault, Program};

use crate::assemble::{Assembler, INT, INT_POINTER, ONE, TWO};
use crate::fixture;
use crate::launch::shape;

pub fn build(path: &str, constants: &[(u32, Vec<u8>)], sub_group: u32) -> Program {
    Program::build(&[Arc::new(Module::read(&fixture(path)).unwrap())], constants, "", sub_group)
        .unwrap()
}

/// The program of a module that a test has assembled.
pub fn build_assembled(module: &[u8]) -> Program {
    Program::build(&[Arc::new(Module::read(module).unwrap())], &[], "", 32).unwrap()
}

static HOST: LazyLock<Program> = LazyLock::new(|| build("compiler/tests/kernels/host", &[], 32));
static REPORTS: LazyLock<Program> =
    LazyLock::new(|| build("compiler/tests/kernels/reports", &[], 32));

pub fn line(items: usize, group: usize) -> Shape {
    shape([items, 1, 1], [group, 1, 1])
}

pub fn address<T>(values: &mut [T]) -> Argument<'static> {
    Address(values.as_mut_ptr() as usize)
}

pub fn run(
    program: &Program,
    name: &str,
    shape: Shape,
    arguments: &[Argument<'_>],
) -> Result<Report, Fault> {
    let number = program.kernels().find_kernel(name.as_bytes()).unwrap();
    program.load(number).unwrap();
    let kernel = program.kernels().describe(number).unwrap();
    let (mut words, mut block) = (vec![0_u64; report::BYTES / 8], Vec::new());
    let grid = kernel.pack(arguments, &shape, words.as_mut_ptr() as usize, &mut block).unwrap();
    // SAFETY: each test gives its kernel the memory that it touches.
    unsafe { program.run(number, &grid, &block) }?;
    let mut bytes = Vec::from_iter(words.into_iter().flat_map(u64::to_ne_bytes));
    let report = report::drain(&mut bytes);
    assert!(bytes == vec![0; report::BYTES], "draining left something in the buffer");
    Ok(report)
}

#[test]
fn rare_operations_and_specialised_lengths_are_right() {
    let answers = |constants: &[_]| {
        let mut out = [0_i32; 18];
        let program = build("compiler/tests/kernels/operations", constants, 32);
        run(&program, "operations", line(1, 1), &[address(&mut out)]).unwrap();
        out
    };
    let (fields, pairs) = ([2, -1, -1 << 30, -7 - (5 << 8), -2, 6], [1, 1, -1, 1, -21, -1]);
    let rest = [2_f32.to_bits() as i32, 0, 2, 16, 12, 3];
    assert_eq!(answers(&[])[..], [fields, pairs, rest].concat());
    assert_eq!(answers(&[(5, 9_u32.to_le_bytes().into()), (6, vec![1])])[15..], [36, 27, 2]);
}

#[test]
fn printf_formats_scalars_vectors_and_text() {
    let mut status = [9];
    let report =
        run(&REPORTS, "formats", line(1, 1), &[Value(&3_i32.to_ne_bytes()), address(&mut status)])
            .unwrap();
    let expected =
        "-3     3|fd  |+4.50 2.500000e+00 d      lon|%|-3298534883328\n1,-2,3 0.5,3.0 0xff,0x10\n";
    assert_eq!(
        (str::from_utf8(&report.text), report.overflowed, status),
        (Ok(expected), false, [0])
    );
}

#[test]
fn output_that_does_not_fit_is_dropped_in_whole_lines() {
    let mut refused = [0_u32];
    let report = run(&REPORTS, "chatter", line(100_000, 100), &[address(&mut refused)]).unwrap();
    let lines = Vec::from_iter(str::from_utf8(&report.text).unwrap().lines());
    assert!(report.overflowed && lines.len() > 20_000 && lines.iter().all(|line| line.len() == 11));
    assert_eq!(lines.len() + refused[0] as usize, 100_000);
}

#[test]
fn a_failed_assertion_says_where_and_stops_only_its_work_item() {
    let mut data = [1_u32, 2, 3, 4, 5, 0, 7, 8];
    let report = run(&REPORTS, "check", line(8, 4), &[address(&mut data)]).unwrap();
    let expected =
        "check.cpp:42: void check(): assertion `data[i] != 0` failed in work-item [5, 0, 0]";
    assert_eq!(report.assertion.unwrap().to_string(), expected);
    assert_eq!(data, [11, 12, 13, 14, 15, 0, 17, 18]);
}

#[test]
fn division_never_traps() {
    for (a, b) in [(7, 0), (i32::MIN, -1)] {
        let mut data = [a, b, 0, 0, 0];
        run(&HOST, "divide", line(1, 1), &[address(&mut data)]).unwrap();
        assert_eq!(data[4], 1);
    }
}

#[test]
fn each_work_item_runs_once_when_rounded_up_or_folded_and_from_many_threads() {
    let shapes =
        [shape([1021, 7, 3], [64, 2, 2]), shape([2, 70_001, 3], [1; 3]), line(5, 1024), line(0, 8)];
    std::thread::scope(|scope| {
        for shape in shapes.repeat(2) {
            scope.spawn(move || {
                let items = shape.global.iter().product();
                let mut counts = vec![0_u32; items + 4096];
                run(&HOST, "count", Shape { offset: [9, 8, 7], ..shape }, &[address(&mut counts)])
                    .unwrap();
                assert!(counts == [vec![1; items], vec![0; 4096]].concat(), "{shape:?}");
            });
        }
    });
}

#[test]
fn sub_groups_have_the_width_of_the_build_or_the_kernel() {
    let wide = build("compiler/tests/kernels/host", &[], 64);
    for (program, name, width) in
        [(&*HOST, "sub_group_sums", 32), (&wide, "sub_group_sums", 64), (&wide, "narrow_sums", 8)]
    {
        let mut sums = [0_u32; 100];
        run(program, name, line(100, 100), &[address(&mut sums)]).unwrap();
        assert!(
            sums.chunks(width).all(|group| group.iter().all(|&sum| sum as usize == group.len())),
            "{sums:?}"
        );
    }
}

#[test]
fn large_private_arrays_stay_off_the_stack() {
    let mut data = [5_u32, 6, 7, 8, 2];
    run(&HOST, "hoard", line(1, 1), &[address(&mut data), Value(&(1_u32 << 20).to_ne_bytes())])
        .unwrap();
    assert_eq!(data[4], 7);
    let kernel = HOST.kernels().describe(HOST.kernels().find_kernel(b"hoard").unwrap()).unwrap();
    assert_eq!(kernel.host.team_bytes, 16 << 20, "work-items that never meet can share one copy");
}

#[test]
fn an_oversized_group_is_a_fault() {
    assert_eq!(
        run(&HOST, "count", line(2048, 2048), &[Address(0)]),
        Err(Fault::GroupSize([2048, 1, 1]))
    );
}

#[test]
fn each_program_has_its_own_globals() {
    let programs = [(); 2].map(|()| build("conformance/kernels/state", &[], 32));
    run(&programs[0], "bump_counters", line(4, 4), &[address(&mut [0_u32; 4])]).unwrap();
    // SAFETY: the only global is `uint counters[4]`, and no kernel is running.
    let counters = programs.each_ref().map(|it| unsafe {
        *(it.kernels().find_global(b"counters").unwrap().0 as *const [u32; 4])
    });
    assert_eq!(counters, [[11, 21, 31, 41], [10, 20, 30, 40]]);
}

#[test]
fn values_that_swap_places_across_barriers_stay_apart() {
    let after = |trips, [a, b, _]: [u32; 3]| {
        (0..trips).fold([a, b, 0], |[a, b, _]: [u32; 3], _| [b, 3 * a + 1, a])
    };
    for trips in [0_u32, 1, 2, 7] {
        let mut data = Vec::from_iter((0..40).map(|item| [item, 100 + item, 9]));
        let expected = Vec::from_iter(data.iter().map(|&values| after(trips, values)));
        let arguments = [address(&mut data), Value(&trips.to_ne_bytes())];
        run(&HOST, "rotate_values", line(40, 20), &arguments).unwrap();
        assert_eq!(data, expected);
    }
}

#[test]
fn sines_are_accurate_for_the_largest_angles_and_nearest_their_zeros() {
    // The first two are the floats nearest to a multiple of a quarter turn.
    let hardest = [16_367_173.0 * 2_f32.powi(72), 16_367_173.0 * 2_f32.powi(73), f32::MAX, 1.0];
    let every_size = (0..0x7f80_0000).step_by(0x1_2345).map(f32::from_bits);
    let angles = Vec::from_iter(every_size.chain(hardest).flat_map(|size| [size, -size]));
    let mut data = Vec::from_iter(angles.iter().map(|&angle| [angle; 2]));
    let arguments = [address(&mut data)];
    run(&HOST, "guarded_waves", line(angles.len(), 2), &arguments).unwrap();
    for (angle, found) in angles.into_iter().map(f64::from).zip(data) {
        let sine = if angle == 1.0 { angle } else { angle.sin() };
        let cosine = if angle > 1.0 { angle.cos() } else { angle };
        let units_off = |found: f32, exact: f64| found.to_bits().abs_diff((exact as f32).to_bits());
        assert!(units_off(found[0], sine) <= 2 && units_off(found[1], cosine) <= 2, "{angle:e}");
    }
}

#[test]
fn a_private_copy_takes_what_its_source_held_then() {
    // `to` starts as (1, 1). `from` starts as (2, 2), and is cleared after the copy.
    for (copied_bytes, expected) in [(4, [2, 1]), (8, [2, 2]), (1, [2, 1])] {
        let mut it = Assembler::new("k");
        let (class, pair) = (StorageClass::Function as u32, it.declare(Op::TypeArray, &[INT, TWO]));
        let [to_pair, to_int] = [pair, INT].map(|ty| it.declare(Op::TypePointer, &[class, ty]));
        let [zero, size] = [0, copied_bytes].map(|number| it.value(Op::Constant, INT, &[number]));
        let module = it.kernel(|it, out| {
            let [to, from] = [(); 2].map(|()| it.value(Op::Variable, to_pair, &[class]));
            let fill = |it: &mut Assembler, variable, value| {
                for index in [zero, ONE] {
                    let element = it.value(Op::AccessChain, to_int, &[variable, index]);
                    it.op(Op::Store, &[element, value]);
                }
            };
            fill(it, to, ONE);
            fill(it, from, TWO);
            it.barrier();
            it.op(Op::CopyMemorySized, &[to, from, size]);
            fill(it, from, zero);
            for index in [zero, ONE] {
                let element = it.value(Op::AccessChain, to_int, &[to, index]);
                let value = it.value(Op::Load, INT, &[element]);
                let slot = it.value(Op::PtrAccessChain, INT_POINTER, &[out, index]);
                it.op(Op::Store, &[slot, value]);
            }
        });
        let program = build_assembled(&module);
        let mut out = [9_u32; 2];
        run(&program, "k", line(1, 1), &[address(&mut out)]).unwrap();
        assert_eq!(out, expected, "after {copied_bytes} bytes");
    }
}

#[test]
fn an_argument_of_an_odd_width_ignores_its_padding() {
    let mut it = Assembler::new("k");
    let (odd, argument) = (it.declare(Op::TypeInt, &[20, 0]), it.id());
    let mut module = it.kernel(|it, out| {
        let extended = it.value(Op::SConvert, INT, &[argument]);
        it.op(Op::Store, &[out, extended]);
    });
    // The body is a label, those two instructions, a return and an end.
    let label = module.len() - 4 * (2 + 4 + 3 + 1 + 1);
    let parameter = [3 << 16 | Op::FunctionParameter as u32, odd, argument];
    module.splice(label..label, parameter.into_iter().flat_map(u32::to_le_bytes));
    let program = build_assembled(&module);
    let mut out = [0_i32];
    run(&program, "k", line(1, 1), &[address(&mut out), Value(&0x5a5f_fffe_u32.to_le_bytes())])
        .unwrap();
    assert_eq!(out, [-2]);
}
