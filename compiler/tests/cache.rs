//! The disk cache and the dump. They follow the environment, so this program has a single test.

use std::convert::Infallible;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};

use urus_compiler::cache::Cache;
use urus_compiler::dump;
use urus_compiler::{Compiled, Module, Options, Recipe, Target, Toolchain, build};

static COMPILATIONS: AtomicUsize = AtomicUsize::new(0);

/// Its image is the source itself.
struct Echo<'a> {
    identity: &'a str,
    /// Where compilations wait for each other.
    meeting: Option<&'a Barrier>,
}

impl Toolchain for Echo<'_> {
    type Error = Infallible;

    fn target(&self) -> Target {
        Target::Cuda
    }

    fn identity(&self) -> String {
        self.identity.into()
    }

    fn compile(&self, source: &str, _: &Options) -> Result<Compiled, Infallible> {
        COMPILATIONS.fetch_add(1, Ordering::Relaxed);
        self.meeting.map(Barrier::wait);
        Ok(Compiled { image: source.into(), log: "a warning".into() })
    }
}

fn modules() -> [Arc<Module>; 1] {
    [Arc::new(Module::read(include_bytes!("kernels/operations.spv")).unwrap())]
}

/// Builds, checks the result, and says whether it had to compile.
fn compiles_with(identity: &str, options: &str, length: u8) -> bool {
    let (before, toolchain) =
        (COMPILATIONS.load(Ordering::Relaxed), Echo { identity, meeting: None });
    let built = build(&modules(), &[(5, vec![length, 0, 0, 0])], options, &toolchain).unwrap();
    assert!(built.image.ends_with(b" = 1)\n") && built.log == "a warning");
    COMPILATIONS.load(Ordering::Relaxed) > before
}

fn compiles() -> bool {
    compiles_with("1", "", 1)
}

fn set(name: &str, value: impl AsRef<std::ffi::OsStr>) {
    // SAFETY: no other thread is running.
    unsafe { std::env::set_var(name, value) };
}

fn only_file(folder: &Path) -> PathBuf {
    let mut files = walkdir::WalkDir::new(folder).into_iter().map(|it| it.unwrap().into_path());
    files.find(|path| path.is_file()).unwrap()
}

#[test]
fn the_cache_and_the_dump() {
    let steps = [
        everything_that_changes_the_image_changes_the_key,
        damaged_entries_are_rebuilt,
        entries_are_private,
        an_unusable_folder_only_costs_time,
        a_full_disk_only_costs_time,
        the_size_is_bounded_and_recent_entries_stay,
        an_oversized_entry_pushes_no_other_out,
        threads_compile_at_once_and_agree,
        a_dump_can_be_built_again,
    ];
    for step in steps {
        let folder = tempfile::tempdir().unwrap();
        set("URUS_CACHE_DIR", folder.path().join("cache"));
        set("URUS_CACHE_MIB", "");
        step(&Cache::from_environment().unwrap());
    }
}

fn everything_that_changes_the_image_changes_the_key(cache: &Cache) {
    assert!(compiles() && !compiles() && !compiles_with("1", "-cl-mad-enable", 1));
    assert!(compiles_with("2", "", 1) && compiles_with("1", "-g", 1) && compiles_with("1", "", 2));
    assert_eq!(cache.usage().unwrap().entries, 4);

    let bystander = only_file(&cache.folder).with_file_name("notes");
    fs::write(&bystander, "").unwrap();
    cache.clear().unwrap();
    assert!(cache.usage().unwrap().bytes == 0 && bystander.exists() && compiles());
}

fn damaged_entries_are_rebuilt(cache: &Cache) {
    compiles();
    let entry = only_file(&cache.folder);
    let whole = fs::read(&entry).unwrap();
    let flipped = |at: usize| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat();
    for damaged in [
        Vec::new(),
        whole[..35].into(),
        whole[..whole.len() - 1].into(),
        flipped(0),
        flipped(39),
        flipped(500),
    ] {
        fs::write(&entry, damaged).unwrap();
        assert!(compiles() && !compiles());
    }
}

fn entries_are_private(cache: &Cache) {
    compiles();
    let entry = only_file(&cache.folder);
    assert_eq!(
        [&cache.folder, &entry].map(|it| fs::metadata(it).unwrap().mode() & 0o777),
        [0o700, 0o600]
    );
    fs::set_permissions(&entry, fs::Permissions::from_mode(0o666)).unwrap();
    assert!(compiles(), "an entry that others could write was trusted");
}

fn an_unusable_folder_only_costs_time(cache: &Cache) {
    fs::write(&cache.folder, "a file is in the way").unwrap();
    assert!(compiles() && compiles());
    set("URUS_CACHE_MIB", " 0 ");
    assert!(Cache::from_environment().is_none() && compiles());
}

fn a_full_disk_only_costs_time(cache: &Cache) {
    // Past a limit on the size of files, a write fails part of the way, as on a full disk.
    let mut usual = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointers are to locals, and ignoring the signal leaves the write's error.
    let compiled_twice = unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        libc::getrlimit(libc::RLIMIT_FSIZE, &mut usual);
        libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 100, ..usual });
        let compiled_twice = compiles() && compiles();
        libc::setrlimit(libc::RLIMIT_FSIZE, &usual);
        compiled_twice
    };
    assert!(compiled_twice && cache.usage().unwrap().entries == 0);
    assert!(compiles() && !compiles());
}

fn the_size_is_bounded_and_recent_entries_stay(cache: &Cache) {
    set("URUS_CACHE_MIB", "1");
    compiles();
    let entries = 2 * (1 << 20) / cache.usage().unwrap().bytes;
    for number in 2..entries {
        compiles_with(&number.to_string(), "", 1);
        assert!(!compiles(), "an entry in constant use was evicted");
    }
    assert!((1 << 19..=1 << 20).contains(&cache.usage().unwrap().bytes));
}

fn an_oversized_entry_pushes_no_other_out(cache: &Cache) {
    /// Its image has this many bytes, and each size has a key of its own.
    struct Large(usize);

    impl Toolchain for Large {
        type Error = Infallible;

        fn target(&self) -> Target {
            Target::Cuda
        }

        fn identity(&self) -> String {
            self.0.to_string()
        }

        fn compile(&self, _: &str, _: &Options) -> Result<Compiled, Infallible> {
            Ok(Compiled { image: vec![0; self.0], log: String::new() })
        }
    }
    let store = |sizes: std::ops::Range<usize>| {
        sizes.for_each(|size| {
            assert_eq!(build(&modules(), &[], "", &Large(size)).unwrap().image.len(), size)
        });
    };
    // Each shard may hold 64 KiB. So many keys fall in all of them.
    set("URUS_CACHE_MIB", "1");
    store(500..600);
    for large in [60_000, 100_000] {
        store(large..large + 50);
        assert_eq!(cache.usage().unwrap().entries, 100);
    }
    // Those that an earlier, higher limit let in go alone.
    set("URUS_CACHE_MIB", "");
    store(100_000..100_050);
    set("URUS_CACHE_MIB", "1");
    store(600..700);
    assert!((200..210).contains(&cache.usage().unwrap().entries));
}

fn threads_compile_at_once_and_agree(cache: &Cache) {
    let toolchain = Echo { identity: "1", meeting: Some(&Barrier::new(4)) };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| build(&modules(), &[(5, vec![1, 0, 0, 0])], "", &toolchain).unwrap());
        }
    });
    assert!(cache.usage().unwrap().entries == 1 && !compiles());
}

fn a_dump_can_be_built_again(cache: &Cache) {
    let (folder, toolchain) =
        (cache.folder.with_file_name("dump"), Echo { identity: "1", meeting: None });
    set(dump::VARIABLE, &folder);
    let image = build(&modules(), &[(6, vec![1])], "-g", &toolchain).unwrap().image;
    let key = dump::key_of(&image).unwrap();
    assert_eq!(fs::read(folder.join(key).join("source.cu")).unwrap(), image);
    let (Recipe { modules, constants, options }, _) = dump::read(&folder, key).unwrap();
    assert_eq!(build(&modules, &constants, &options, &toolchain).unwrap().image, image);
}
