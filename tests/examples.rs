//! The programs of `examples/`, started by the commands of its page.

use c_api::packages;

use crate::simulated::machine::{Ended, Machine};
use crate::simulated::vendors::CUDA;
use crate::support::*;
use crate::sycl::{programs, python};

/// The commands under a heading.
fn commands(heading: &str) -> &'static str {
    let page = include_str!("../examples/README.md");
    let section = page.split_once(&format!("\n## {heading}\n")).unwrap().1;
    section.split_once("```sh\n").unwrap().1.split_once("```").unwrap().0
}

fn mean_temperature() -> f64 {
    let mut plate = [[0.0; 64]; 64];
    plate[0] = [100.0; 64];
    for _ in 0..200 {
        let was = plate;
        for (y, x) in (1..63).flat_map(|y| (1..63).map(move |x| (y, x))) {
            plate[y][x] = (was[y - 1][x] + was[y + 1][x] + was[y][x - 1] + was[y][x + 1]) / 4.0;
        }
    }
    plate.as_flattened().iter().sum::<f64>() / 4096.0
}

/// Runs `script` on a machine with no GPU, and on one with a simulated GPU.
fn prints_the_mean(script: &str, prepare: impl Fn(&mut Machine) -> &mut Machine) {
    for (mut machine, has_gpu) in [(Machine::host(), false), (Machine::new(&CUDA), true)] {
        if has_gpu {
            machine.unset("UR_ADAPTERS_FORCE_LOAD");
        } else {
            // `urus run` would find its GPU, and say that there is no compiler for it.
            std::fs::remove_file(machine.path("lib").join(CUDA.driver)).unwrap();
        }
        prepare(&mut machine).set("EXAMPLES", format!("{ROOT}/examples"));
        let ended = machine.shell(&format!("cp \"$EXAMPLES\"/heat.* .\n{script}")).well();
        has_the_mean(&ended, has_gpu);
    }
}

fn has_the_mean(ended: &Ended, has_gpu: bool) {
    assert_eq!(ended.stderr, "");
    let line = ended.stdout.lines().last().unwrap().strip_suffix(" degrees").unwrap();
    let (device, mean) = line.split_once(": the mean is ").unwrap();
    assert_eq!(device.contains("Simulated"), has_gpu, "{line}");
    assert!((mean.parse::<f64>().unwrap() - mean_temperature()).abs() < 1e-3, "{line}");
}

/// This MPI cannot reach a simulated GPU's own memory.
#[test]
#[ignore = "needs scripts/install-packages"]
fn four_mpi_ranks() {
    let mut machine = python::machine(2);
    machine.activate("mpi").append("PYTHONPATH", packages::folder("mpi4py"));
    machine.set("MPI4PY_LIBMPI", packages::folder("mpi").join("lib/libmpi.so.12"));
    machine.append("LD_LIBRARY_PATH", packages::folder("mpi").join("lib"));
    machine.set("EXAMPLE", format!("{ROOT}/examples/heat_mpi.py"));
    let ranks = "urus run -- mpiexec -launcher fork -hosts 127.0.0.1 -n 4";
    let ended = machine.shell(&format!("{ranks} python \"$EXAMPLE\" --pinned")).well();
    assert_has(&ended.stdout, "the ranks have GPUs [0, 1, 0, 1]\n");
    has_the_mean(&ended, true);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn dpnp() {
    // libsycl leaves some objects to the end of the process.
    prints_the_mean(commands("dpnp"), |machine| machine.activate("sycl").steer("allow-leaks"));
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn sycl() {
    prints_the_mean(commands("SYCL C++"), |machine| {
        programs::add_runtime(machine).activate("icpx").steer("allow-leaks")
    });
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn c() {
    prints_the_mean(commands("C"), |machine| {
        machine.activate("clang").set("VIRTUAL_ENV", packages::folder("sycl"))
    });
}

/// Cargo has built this one already.
#[test]
#[ignore = "needs scripts/install-packages"]
fn rust() {
    prints_the_mean("\"$HEAT\"", |machine| {
        machine.activate("clang").set("HEAT", env!("CARGO_BIN_EXE_tested-example"))
    });
}
