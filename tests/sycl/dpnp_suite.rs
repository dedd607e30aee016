//! dpnp's own tests, on the host adapter.

use std::process::Command;

use urus_compiler::cache::Cache;

use crate::support::{URUS, exits};

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_spread_of_the_tensor_tests_passes() {
    let cache = tempfile::tempdir().unwrap();
    let mut tests = Command::new(URUS);
    tests
        .args(["run", "--adapter", "host", "--"])
        .arg(c_api::packages::folder("sycl").join("bin/python"))
        .args(["-B", "-m", "pytest", "-q", "-n", "2", "-p", "no:cacheprovider"])
        .args(["-p", "spread", "--spread", "500", "--pyargs", "dpnp.tests.tensor"])
        .env("PYTHONPATH", concat!(env!("CARGO_MANIFEST_DIR"), "/clients"))
        .env("URUS_CACHE_DIR", cache.path())
        .env_remove("OCL_ICD_FILENAMES")
        .current_dir(cache.path());
    let (stdout, stderr) = exits(0, &mut tests);
    let passed = stdout.lines().last().and_then(|line| line.split_once(" passed")?.0.parse().ok());
    assert!(passed >= Some(490), "{stdout}{stderr}");

    // Only our adapters fill this cache, so the tests did not run on some other device.
    let cache = Cache { folder: cache.path().into(), limit: 0 };
    assert!(cache.usage().unwrap().entries > 100);
}
