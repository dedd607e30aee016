//! When a `LazyProgram` compiles what. It counts on the environment and on idle cores, so this
//! program has a single test.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier, Mutex};
use std::thread::{self, ThreadId};

use urus_compiler::{
    BuildError, Compiled, LazyProgram, Module, Options, Recipe, Target, Toolchain,
};

const KERNELS: &[u8] = include_bytes!("../../conformance/kernels/basics.spv");

/// Its image is the source itself.
#[derive(Default)]
struct Recorder {
    threads: Mutex<Vec<ThreadId>>,
    /// Where compilations wait for each other.
    meeting: Option<Barrier>,
    fails_once: AtomicBool,
}

impl Toolchain for &Recorder {
    type Error = &'static str;

    fn target(&self) -> Target {
        Target::Cuda
    }

    fn identity(&self) -> String {
        "recorder".into()
    }

    fn compile(&self, source: &str, _: &Options) -> Result<Compiled, Self::Error> {
        self.threads.lock().unwrap().push(thread::current().id());
        self.meeting.as_ref().map(Barrier::wait);
        match self.fails_once.swap(false, Ordering::Relaxed) {
            true => Err("on purpose"),
            false => Ok(Compiled { image: source.into(), log: String::new() }),
        }
    }
}

type Program<'a> = LazyProgram<&'a Recorder, ()>;

impl Recorder {
    fn link(&self) -> Program<'_> {
        let recipe = Recipe::new(&[Arc::new(Module::read(KERNELS).unwrap())], &[], "");
        LazyProgram::link(recipe, self).unwrap()
    }

    fn compilations(&self) -> usize {
        self.threads.lock().unwrap().len()
    }

    fn on_helpers(&self) -> usize {
        self.threads.lock().unwrap().iter().filter(|&&it| it != thread::current().id()).count()
    }
}

/// Also checks that the image has this kernel and no other.
fn load(program: &Program<'_>, index: usize) {
    let loaded = program.load(index, |kernel, image| {
        let source = str::from_utf8(image).unwrap();
        assert!(source.contains(&format!(" {}(", kernel.symbol)));
        assert_eq!(source.matches("\nKERNEL(").count(), 1);
        Ok::<_, Infallible>(())
    });
    loaded.unwrap().unwrap();
}

fn set(name: &str, value: impl AsRef<std::ffi::OsStr>) {
    // SAFETY: no other thread is running.
    unsafe { std::env::set_var(name, value) };
}

#[test]
fn kernels_are_compiled_as_they_are_needed() {
    assert!(thread::available_parallelism().unwrap().get() > 1, "this test needs two cores");
    set("URUS_CACHE_MIB", "0");
    only_what_is_loaded_is_compiled_and_only_once();
    a_failure_does_not_stick();
    threads_compile_different_kernels_at_once();
    threads_share_one_compilation_of_a_kernel();
    a_program_that_uses_many_kernels_gets_helpers();
    described_kernels_are_brought_along();
    a_warm_cache_starts_no_helper();
}

fn only_what_is_loaded_is_compiled_and_only_once() {
    let recorder = Recorder::default();
    let program = recorder.link();
    assert_eq!(recorder.compilations(), 0);
    [3, 4, 3, 5, 6, 4].into_iter().for_each(|index| load(&program, index));
    assert_eq!(recorder.compilations(), 4);
    assert!(program.loaded(3).is_some() && program.loaded(7).is_none());
}

fn a_failure_does_not_stick() {
    let recorder = Recorder { fails_once: true.into(), ..Recorder::default() };
    let program = recorder.link();
    let refuse = || program.load(0, |_, _| Err("no room"));
    assert!(matches!(refuse(), Err(BuildError::Toolchain("on purpose"))));
    assert!(matches!(refuse(), Ok(Err("no room"))));
    load(&program, 0);
}

/// A lock over the program would leave the meeting short for ever.
fn threads_compile_different_kernels_at_once() {
    let recorder = Recorder { meeting: Some(Barrier::new(4)), ..Recorder::default() };
    let program = &recorder.link();
    thread::scope(|scope| (0..4).for_each(|index| _ = scope.spawn(move || load(program, index))));
    assert_eq!(recorder.compilations(), 4);
}

fn threads_share_one_compilation_of_a_kernel() {
    let recorder = Recorder::default();
    let program = recorder.link();
    thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(|| load(&program, 1))));
    assert_eq!(recorder.compilations(), 1);
}

fn a_program_that_uses_many_kernels_gets_helpers() {
    let recorder = Recorder::default();
    let program = recorder.link();
    let count = program.kernel_names().count();
    (0..8).for_each(|index| load(&program, index));
    assert_eq!(recorder.on_helpers(), 0);
    (8..count).for_each(|index| load(&program, index));
    assert!(recorder.on_helpers() > 0);
    assert_eq!(recorder.compilations(), count);
}

fn described_kernels_are_brought_along() {
    let recorder = Recorder::default();
    let program = recorder.link();
    (0..3).for_each(|index| _ = program.describe(index).unwrap());
    load(&program, 0);
    assert_eq!(recorder.compilations(), 1, "the first kernel brings none");
    load(&program, 1);
    assert_eq!((recorder.compilations(), recorder.on_helpers()), (3, 1));
}

fn a_warm_cache_starts_no_helper() {
    let folder = tempfile::tempdir().unwrap();
    set("URUS_CACHE_DIR", folder.path());
    set("URUS_CACHE_MIB", "");
    let [cold, warm] = [(); 2].map(|()| {
        let recorder = Recorder::default();
        let program = recorder.link();
        (0..12).for_each(|index| load(&program, index));
        recorder.compilations()
    });
    assert!(cold > 0 && warm == 0);
}
