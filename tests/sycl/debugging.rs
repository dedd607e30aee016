//! A SYCL program that was built with `-g`, under a developer's tools.

use std::fs;

use c_api::packages;

use super::programs::{add_runtime, build};
use crate::simulated::machine::{Machine, mentions};
use crate::support::*;

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_host_kernel_keeps_its_lines_and_runs_under_valgrind() {
    let (mut machine, program) = (Machine::host(), build("sycl_lines", &["-g", "-O2"]));
    let (source, dump) = (format!("{ROOT}/tests/clients/sycl_lines.cpp"), machine.path("dump"));

    let valgrind = packages::folder("valgrind").join("bin/valgrind");
    add_runtime(&mut machine).set("URUS_DUMP", &dump);
    // Its other tools need the C library's debugging symbols, and emulate the same processor.
    let run = [valgrind.to_str().unwrap(), "-q", "--tool=none", program.to_str().unwrap()];
    let ended = machine.urus(&[&["run", "--adapter", "host", "--"], &run[..]].concat());
    assert_eq!(ended.well().stdout, "7\n");

    let kernel = fs::read_dir(dump).unwrap().next().unwrap().unwrap().path();
    let generated = fs::read_to_string(kernel.join("source.c")).unwrap();
    let definition = generated.lines().find(|line| line.ends_with("/sycl_lines.cpp\"")).unwrap();
    let file = definition.split(' ').nth(1).unwrap();
    let line =
        fs::read_to_string(source).unwrap().lines().position(|it| it.ends_with("The store."));
    mentions(&generated, &[&format!("#line {} {file}\n", line.unwrap() + 1)]);
}
