//! Which files are loaded, and the reasons kept for the others.

use std::fs;
use std::ptr::null_mut;

use c_api::Library;
use ur_sys::urus::*;
use ur_sys::*;

use crate::rig::*;

fn outcome(name: &str) -> Vec<(urus_verdict_t, String)> {
    outcomes().into_iter().filter(|it| it.0 == name).map(|it| (it.1, it.2)).collect()
}

#[test]
fn each_kind_of_broken_adapter_has_its_reason_and_hides_no_other() {
    let cases: [(&str, &[&str], &str); 9] = [
        ("older", &["urGetEventExpProcAddrTable=absent"], "is built for oneAPI 2026.1 or older"),
        ("newer", &["EXTRA_SLOTS=1"], "is built for another oneAPI release"),
        ("refusing", &["GETTER_RESULT=38"], "urGetAdapterProcAddrTable gives UR_RESULT_ERROR_OUT"),
        ("failing", &["FAILS_TO_START"], "urAdapterGet gives UR_RESULT_ERROR_OUT_OF_RESOURCES"),
        ("late", &["FAILS_LATE"], "urAdapterGet gives UR_RESULT_ERROR_OUT_OF_RESOURCES"),
        ("unlinked", &["malloc=lost_function"], "undefined symbol: lost_function"),
        ("other", &["urGetAdapterProcAddrTable=absent"], "is not a UR adapter"),
        ("half", &[], "is cut short"),
        ("text", &[], "is installed but does not load"),
    ];
    let stderr = isolated(|| {
        cases.iter().for_each(|(name, macros, _)| fake(&format!("./{name}"), macros));
        fake("./good", &[]);
        fs::write("half", &fs::read("half").unwrap()[..5000]).unwrap();
        fs::write("text", "not a library").unwrap();
        let names = cases.map(|(name, ..)| name).join(",");
        set("UR_ADAPTERS_FORCE_LOAD", &format!("{names}, missing ,good,./good,"));
        ur!(urLoaderInit(0, null_mut()));

        for (name, _, reason) in cases {
            assert_eq!(outcome(name)[0].0, URUS_VERDICT_PROBLEM, "{name}");
            assert_has(&outcome(name)[0].1, reason);
        }
        assert_eq!(outcome("missing")[0].0, URUS_VERDICT_ABSENT);
        assert_has(&outcome("good")[1].1, "is loaded already");
        let [good] = adapters()[..] else { panic!("one adapter works") };
        assert!(!device(good).is_null());
    });
    for (name, ..) in cases {
        let prefix = format!("<LOADER>[WARNING]: adapter {name} is skipped: ");
        assert_eq!(stderr.lines().filter(|line| line.starts_with(&prefix)).count(), 1, "{stderr}");
    }
}

#[test]
fn the_search_path_comes_first_and_a_broken_file_gives_way() {
    isolated(|| {
        for folder in ["a,b", "second", "own"] {
            fake(&format!("{folder}/libur_adapter_cuda.so.0"), &[]);
        }
        fake("a,b/libur_adapter_hip.so.0", &["FAILS_TO_START"]);
        fake("own/libur_adapter_hip.so.0", &[]);
        // Opened first, it is the one that the rig's name leads to.
        std::os::unix::fs::symlink(loader_file(), "own/libur_loader.so.0").unwrap();
        Library::open(["own/libur_loader.so.0"]).unwrap();
        set("UR_ADAPTERS_SEARCH_PATH", "\"a,b\", second,");
        ur!(urLoaderInit(0, null_mut()));

        assert_eq!(outcome("cuda"), [(URUS_VERDICT_GOOD, "a,b/libur_adapter_cuda.so.0".into())]);
        let [broken, good] = &outcome("hip")[..] else { panic!("two files were tried") };
        assert_eq!((broken.0, good.0), (URUS_VERDICT_PROBLEM, URUS_VERDICT_GOOD));
        assert_has(&good.1, "/own/libur_adapter_hip.so.0");
        assert_has(&outcome("offload")[0].1, "second/libur_adapter_offload.so.0, ");
        assert_eq!(adapters().len(), 2);
    });
}

#[test]
fn a_machine_without_adapters_is_quiet() {
    let stderr = isolated(|| {
        ur!(urLoaderInit(0, null_mut()));
        assert_eq!(adapters(), []);
        assert_eq!(outcome("cuda")[0].0, URUS_VERDICT_ABSENT);
    });
    assert_eq!(stderr, "");
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn intels_own_adapters_pass_the_abi_check_and_have_nothing_to_complain_of() {
    let stderr = isolated(|| {
        set(
            "UR_ADAPTERS_SEARCH_PATH",
            c_api::packages::folder("sycl").join("lib").to_str().unwrap(),
        );
        ur!(urLoaderInit(0, null_mut()));
        for name in ["level_zero", "level_zero_v2"] {
            let [(verdict, text)] = &outcome(name)[..] else { panic!("one file was tried") };
            assert!(
                *verdict == URUS_VERDICT_GOOD || text.ends_with("finds no device of its kind"),
                "{text}"
            );
        }
    });
    assert_eq!(stderr, "");
}

#[test]
fn the_selector_drops_only_adapters_that_it_wholly_hides() {
    isolated(|| {
        for name in ["cuda", "opencl", "native_cpu"] {
            fake(&format!("./libur_adapter_{name}.so.0"), &[]);
        }
        set("UR_ADAPTERS_SEARCH_PATH", ".");
        let loaded = |selector| {
            set("ONEAPI_DEVICE_SELECTOR", selector);
            ur!(urLoaderInit(0, null_mut()));
            let good = outcomes().into_iter().filter(|it| it.1 == URUS_VERDICT_GOOD);
            ur!(urLoaderTearDown());
            good.map(|it| it.0).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(loaded("!*:cpu"), "cuda opencl");
        assert_eq!(loaded("!opencl:fpga"), "cuda native_cpu opencl");
        assert_eq!(loaded("opencl:gpu"), "cuda opencl");
        assert_eq!(loaded("cuda:*"), "cuda");
        assert_eq!(loaded("nonsense"), "cuda native_cpu opencl");
        set("UR_LOADER_PRELOAD_FILTER", "0");
        assert_eq!(loaded("cuda:*"), "cuda native_cpu opencl");
    });
}
