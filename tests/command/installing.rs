//! `install`.

use std::fs;
use std::path::Path;

use c_api::packages;
use object::Endianness;
use object::read::elf::{Dyn, ElfFile64};
use tempfile::TempDir;
use urus::libraries::{ADAPTERS, LOADER, adapter};

use crate::support::*;

fn installed() -> TempDir {
    let prefix = tempfile::tempdir().unwrap();
    exits(0, urus(&["install", "--prefix"]).arg(prefix.path()));
    prefix
}

fn needed(library: &Path) -> Vec<String> {
    let bytes = fs::read(library).unwrap();
    let file = ElfFile64::<Endianness>::parse(&*bytes).unwrap();
    let (endian, sections) = (file.endian(), file.elf_section_table());
    let (entries, link) = sections.dynamic(endian, &*bytes).unwrap().unwrap();
    let strings = sections.strings(endian, &*bytes, link).unwrap();
    let needed = entries.iter().filter(|it| it.tag32(endian) == Some(object::elf::DT_NEEDED));
    needed.map(|it| String::from_utf8_lossy(it.string(endian, strings).unwrap()).into()).collect()
}

#[test]
fn no_library_links_anything_but_the_systems_own() {
    let folder = urus::libraries::folder();
    for library in
        ADAPTERS.map(|name| adapter(folder, name)).into_iter().chain([folder.join(LOADER)])
    {
        let system = [
            "libc.",
            "libm.",
            "libdl.",
            "libpthread.",
            "librt.",
            "libutil.",
            "libgcc_s.",
            "ld-linux",
        ];
        let mut needed = needed(&library);
        assert!(needed.contains(&"libc.so.6".into()), "{library:?} {needed:?}");
        needed.retain(|name| !system.iter().any(|start| name.starts_with(start)));
        assert_eq!(needed, [""; 0], "{library:?}");
    }
}

#[test]
fn an_installation_stands_alone_and_can_be_made_again() {
    let prefix = installed();
    exits(0, urus(&["install", "--prefix"]).arg(prefix.path()));
    let lib = prefix.path().join("lib");
    let adapters = urus::Runtime::in_folder(&lib).unwrap().adapters().unwrap();
    for name in ADAPTERS {
        let found = adapters.iter().find(|it| it.name == name).unwrap();
        assert_eq!(found.path, adapter(&lib, name), "{}", found.reason);
        assert!(!found.path.is_symlink());
    }
}

#[test]
fn anothers_library_is_not_replaced_unasked() {
    let prefix = tempfile::tempdir().unwrap();
    let lib = prefix.path().join("lib");
    fs::create_dir(&lib).unwrap();
    fs::write(adapter(&lib, "level_zero"), "Intel's").unwrap();
    let mut install = urus(&["install", "--prefix"]);
    assert_has(&exits(2, install.arg(prefix.path())).1, "level_zero.so.0 is not from Urus");
    assert_eq!(fs::read_dir(&lib).unwrap().count(), 1);
    exits(0, install.arg("--force"));
    assert_has(
        &exits(2, &mut urus(&["install", "--prefix", "/dev/null"])).1,
        "cannot write /dev/null/lib",
    );
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_c_example_builds_with_pkg_config_and_with_cmake() {
    build_and_run_c_example(&format!("{ROOT}/packaging/example"));
}

pub fn build_and_run_c_example(example: &str) {
    let (prefix, sycl) = (installed(), packages::folder("sycl"));
    let prefix = prefix.path();
    let build = "cc -Wall -Werror $1/example.c $(pkg-config --cflags --libs urus) -I$2/include -o by-pkg-config
        cmake -S $1 -B . -DCMAKE_PREFIX_PATH=\"$PWD;$2\" && cmake --build .";
    let tools = packages::folder("build-tools").join("bin");
    let mut shell = clean("sh");
    shell.args(["-ec", build, "sh", example]).arg(sycl).current_dir(prefix);
    shell.env("PATH", format!("{}:{}", tools.display(), env!("PATH")));
    exits(0, shell.env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")));

    for program in ["by-pkg-config", "example"] {
        let (text, _) =
            exits(0, clean(prefix.join(program)).env("LD_LIBRARY_PATH", prefix.join("lib")));
        assert_has(&text, "filled its memory with 42\nfreeing the stack gives:\nUR ");
    }
}
