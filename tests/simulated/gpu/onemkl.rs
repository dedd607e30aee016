//! Stock oneMKL programs on simulated GPUs, with the vendor's maths libraries and without them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use c_api::packages;
use object::Object;

use crate::simulated::machine::{Ended, Machine, mentions};
use crate::simulated::vendors::{CUDA, HIP, Vendor};
use crate::support::*;
use crate::sycl::programs;

for_cuda_and_hip!(
    every_routine_gives_what_onemkl_gives,
    so_does_the_cpu_with_one_warning,
    a_spread_of_dpnps_tests_passes,
    and_passes_on_the_cpu,
    scikit_learn_intelex_agrees_with_scikit_learn,
    a_captured_graph_runs_its_calls_each_time,
    doctor_names_the_libraries,
);

/// It is built with oneAPI 2025.3, and the Python packages have 2026.2.
static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let onemkl = packages::folder("onemkl-2025").display().to_string();
    let mut flags = Vec::from(["-std=c++20", "-O0", "-DMKL_ILP64"].map(String::from));
    flags.extend([format!("-I{onemkl}/include"), format!("-L{onemkl}/lib")]);
    flags.extend(["blas", "lapack", "dft"].map(|it| format!("-l:libmkl_sycl_{it}.so.5")));
    flags.extend(["intel_ilp64", "sequential", "core"].map(|it| format!("-l:libmkl_{it}.so.2")));
    flags.push(format!("-Wl,-rpath,{onemkl}/lib"));
    programs::build("onemkl", &Vec::from_iter(flags.iter().map(String::as_str)))
});

/// Capture needs the newer runtime. oneMKL's declarations are the same in both.
static CAPTURE: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("onemkl_capture");
    let [sycl, onemkl] =
        ["sycl", "onemkl-2025"].map(|it| packages::folder(it).display().to_string());
    let mut build = Command::new("c++");
    build.args(["-std=c++17", "-w", "-DMKL_ILP64"]);
    build.args([&sycl, &onemkl].map(|it| format!("-I{it}/include")));
    build.args([format!("{ROOT}/tests/clients/onemkl_capture.cpp"), format!("-L{sycl}/lib")]);
    build.args(["-lsycl", "-l:libmkl_sycl_blas.so.6"]);
    build.args(["intel_ilp64", "sequential", "core"].map(|it| format!("-l:libmkl_{it}.so.3")));
    exits(0, build.args([&format!("-Wl,-rpath,{sycl}/lib"), "-o"]).arg(&program));
    program
});

const ON_THE_CPU: &str = "oneMKL computes a routine on the CPU";

fn machine(vendor: &'static Vendor, has_libraries: bool) -> Machine {
    let mut machine = Machine::new(vendor);
    // libsycl leaves some objects to the end of the process.
    machine.steer("allow-leaks; units 8").set("ONEAPI_DEVICE_SELECTOR", "opencl:*");
    if vendor.name == HIP.name {
        machine.preload_rocms_cxx_library();
    }
    if has_libraries {
        machine.install_maths();
    }
    machine
}

fn run_cases(machine: &mut Machine, groups: &[&str]) -> Ended {
    programs::add_runtime(machine);
    machine.urus(&[&["run", "--", PROGRAM.to_str().unwrap()], groups].concat())
}

fn python(machine: &mut Machine, group: &str, arguments: &[&str]) -> Ended {
    let python = packages::folder(group).join("bin/python");
    machine.set("PYTHONPATH", format!("{ROOT}/tests/clients"));
    machine.urus(&[&["run", "--", python.to_str().unwrap(), "-B"], arguments].concat())
}

fn every_routine_gives_what_onemkl_gives(vendor: &'static Vendor) {
    let mut machine = machine(vendor, true);
    machine.steer(&format!("allow-leaks; {}", vendor.strictest));
    let groups = ["lapack", "dft", "exceptions", "order", "graphs"];
    assert_eq!(run_cases(&mut machine, &groups).well().stderr, "");

    // Of these, the libraries refuse a few, and only those go to the CPU.
    machine.steer("allow-leaks").set(&vendor.log_variable(), "level:debug");
    let log = run_cases(&mut machine, &["blas", "narrow"]).well().stderr;
    let refusals =
        log.lines().filter_map(|line| line.split_once(ON_THE_CPU)?.1.split_once("take "));
    let expected = [
        "8-bit matrices whose columns do not start at multiples of 4",
        "a half-precision scalar by pointer",
        "a vector with this step",
        "an integer product whose scalars may not be whole numbers",
    ];
    assert_eq!(BTreeSet::from_iter(refusals.map(|it| it.1)), expected.into());
}

fn so_does_the_cpu_with_one_warning(vendor: &'static Vendor) {
    let mut machine = machine(vendor, false);
    let groups = ["blas", "narrow", "lapack", "dft", "exceptions", "order"];
    let warning = run_cases(&mut machine, &groups).well().stderr;
    assert_eq!(warning.lines().count(), 1, "{warning}");
    mentions(&warning, &[ON_THE_CPU, "BLAS is not installed", "install"]);
    mentions(&run_cases(&mut machine, &["graphs"]).stdout, &["thrown", "a graph cannot record"]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_late_refusal_goes_to_the_cpu_and_a_failure_explains_itself() {
    let mut machine = machine(&CUDA, true);
    let refused =
        run_cases(machine.steer("allow-leaks; fail cublasGemmEx 15 2"), &["order"]).well();
    mentions(&refused.stderr, &[ON_THE_CPU, "cublasGemmEx gave CUBLAS_STATUS_NOT_SUPPORTED (15)"]);

    let failed = run_cases(machine.steer("allow-leaks; fail cufftExecC2C 6"), &["dft"]);
    assert_eq!((failed.status.code(), &*failed.complaints), (Some(2), ""));
    mentions(&failed.stderr, &["UR CUDA ERROR", "CUFFT_EXEC_FAILED", "could not run its kernels"]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn switched_off_it_throws_and_never_hangs() {
    const SCRIPT: &str = "
import dpnp
x = dpnp.eye(4)
for call in 2 * [lambda: x @ x, lambda: dpnp.linalg.det(x), lambda: dpnp.fft.fft(x), lambda: dpnp.sin(x)]:
    try:
        call()
        print('runs')
    except Exception as error:
        print('URUS_NO_ONEMKL' in str(error))
";
    let ended = python(machine(&CUDA, true).set("URUS_NO_ONEMKL", "1"), "sycl", &["-c", SCRIPT]);
    assert_eq!(ended.well().stdout, "True\nTrue\nTrue\nruns\n".repeat(2));
}

/// Gives what was printed as warnings.
fn run_dpnps_tests(vendor: &'static Vendor, has_libraries: bool, count: usize) -> String {
    let spread = count.to_string();
    let mut arguments = vec!["-m", "pytest", "-q", "-s", "-p", "no:cacheprovider", "-p", "spread"];
    arguments.extend(["--spread", &spread, "--pyargs"]);
    arguments.extend(["dpnp.tests.test_linalg", "dpnp.tests.test_fft", "dpnp.tests.test_product"]);
    let Ended { stdout, stderr, .. } =
        python(&mut machine(vendor, has_libraries), "sycl", &arguments).well();
    let passed = stdout.lines().last().and_then(|line| line.split_once(" passed")?.0.parse().ok());
    assert!(passed >= Some(count) && stdout.contains("device is GPU: True"), "{stdout}");
    stderr
}

fn a_spread_of_dpnps_tests_passes(vendor: &'static Vendor) {
    let warnings = run_dpnps_tests(vendor, true, 150);
    assert!(!warnings.contains("is not installed"), "{warnings}");
}

fn and_passes_on_the_cpu(vendor: &'static Vendor) {
    mentions(&run_dpnps_tests(vendor, false, 150), &[ON_THE_CPU, "is not installed"]);
}

fn scikit_learn_intelex_agrees_with_scikit_learn(vendor: &'static Vendor) {
    for has_libraries in [true, false] {
        let script = format!("{ROOT}/tests/clients/sklearn_answers.py");
        let ended = python(&mut machine(vendor, has_libraries), "sklearn", &[&script]).well();
        assert_eq!(ended.stdout.matches(" agrees\n").count(), 5, "{}", ended.stdout);
        assert_eq!(ended.stderr.contains(ON_THE_CPU), !has_libraries, "{}", ended.stderr);
    }
}

fn a_captured_graph_runs_its_calls_each_time(vendor: &'static Vendor) {
    let mut machine = machine(vendor, true);
    machine.append("LD_LIBRARY_PATH", packages::folder("sycl").join("lib"));
    let ended = machine.urus(&["run", "--", CAPTURE.to_str().unwrap()]).well();
    assert_eq!((&*ended.stdout, &*ended.stderr), ("0 9 90\n", ""));
}

fn doctor_names_the_libraries(vendor: &'static Vendor) {
    let found = machine(vendor, true).urus(&["doctor"]).stdout;
    mentions(&found, vendor.maths);
    assert!(!found.contains("oneMKL's FFT, is not installed"), "{found}");
    mentions(&machine(vendor, false).urus(&["doctor"]).stdout, &["oneMKL's FFT, is not installed"]);
}

/// The symbols of these files that `which` picks.
fn symbols(files: &[PathBuf], which: fn(object::File) -> Vec<Vec<u8>>) -> BTreeSet<String> {
    let of_file = |file| which(object::File::parse(&*std::fs::read(file).unwrap()).unwrap());
    files.iter().flat_map(of_file).map(|name| String::from_utf8(name).unwrap()).collect()
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn our_exports_are_real_symbols_and_cover_what_programs_import() {
    let find = |groups: &[&str], pattern: &str| {
        let mut find = clean("find");
        find.args(groups.iter().map(|group| packages::folder(group).join("lib")));
        let found = exits(0, find.args(["-regextype", "egrep", "-regex", pattern])).0;
        Vec::from_iter(found.lines().map(PathBuf::from))
    };
    let exports =
        |it: object::File| it.exports().unwrap().iter().map(|it| it.name().into()).collect();
    let imports =
        |it: object::File| it.imports().unwrap().iter().map(|it| it.name().into()).collect();
    let ours = symbols(&[urus::libraries::folder().join(urus::libraries::ONEMKL)], exports);
    let real = find(
        &["sycl", "icpx", "onemkl-2025"],
        r".*/lib(sycl|mkl_sycl_(blas|lapack|dft))\.so\.[0-9]",
    );
    assert_eq!(Vec::from_iter(ours.difference(&symbols(&real, exports))), ["urusTakeMathsOffer"]);

    let programs = find(&["sklearn"], r".*/(libonedal_dpc\.so\.4|_(blas|lapack|fft)_impl.*\.so)");
    let is_routine = |name: &&String| {
        ["4blas", "6lapack", "3dft15compute", "3dft16compute"]
            .iter()
            .any(|it| name.starts_with(&format!("_ZN6oneapi3mkl{it}")))
    };
    let imported = symbols(&programs, imports);
    assert!(imported.iter().filter(is_routine).count() > 170);
    assert_eq!(Vec::from_iter(imported.difference(&ours).filter(is_routine)), [""; 0]);
}
