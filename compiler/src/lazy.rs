//! A linked program whose kernels are each translated, compiled and loaded when first needed.
//!
//! Each kernel has a lock of its own, so threads that need different kernels compile at once. A
//! thread that has to compile may also bring along kernels that are likely to be needed next, on
//! helpers that end before it returns.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread::{self, Scope};

use parking_lot::Mutex;

use crate::build::{Keyed, Sources};
use crate::variants::{self, Original};
use crate::{
    Assumptions, BuildError, Global, Kernel, Options, Readable, Recipe, Toolchain, TranslateError,
    Translation, Variants, announce_if_slow,
};

/// A program that has compiled this many kernels, and one in [`BUSY_SHARE`] of all that it has, is
/// taken to want the rest. That bounds what a wrong guess wastes.
const BUSY_KERNELS: usize = 8;
const BUSY_SHARE: usize = 4;
/// The caller waits for its helpers, so they skip a source over this many times as long as its own.
const LONGEST_COMPANION: usize = 4;

/// Whether the user asks for every kernel of a program to be loaded at its build.
pub fn is_eager() -> bool {
    c_api::env::switch("URUS_EAGER_KERNELS")
}

/// The kernels of a program for the toolchain `T`. A loaded one is an `L`.
pub struct LazyProgram<T, L> {
    sources: Arc<Sources<T>>,
    globals_address: usize,
    slots: Vec<Slot<L>>,
    /// The kernels that were needed and were not in the cache.
    misses: AtomicUsize,
}

struct Slot<L> {
    description: OnceLock<Result<(Kernel, Original), TranslateError>>,
    /// Some thread has set out to compile it, so no helper should.
    is_claimed: AtomicBool,
    /// It is locked while the kernel is compiled and loaded, and is empty afterwards.
    work: Mutex<Work>,
    loaded: OnceLock<L>,
}

#[derive(Default)]
struct Work {
    source: Keyed,
    image: Option<Vec<u8>>,
}

impl<T: Toolchain + Send + Sync, L: Send + Sync> LazyProgram<T, L> {
    /// Links, which finds every error that is not one kernel's own. It compiles nothing.
    pub fn link(recipe: Recipe, toolchain: T) -> Result<Self, TranslateError> {
        let sources = Arc::new(Sources::link(recipe, toolchain)?);
        variants::close_before_exit();
        let slot = |_| Slot {
            description: OnceLock::new(),
            is_claimed: AtomicBool::new(false),
            work: Mutex::default(),
            loaded: OnceLock::new(),
        };
        let (slots, misses) =
            (sources.linked.kernels().iter().map(slot).collect(), AtomicUsize::new(0));
        Ok(Self { sources, globals_address: 0, slots, misses })
    }

    /// Its build options.
    pub fn options(&self) -> Options {
        self.sources.options
    }

    /// The bytes of device memory, at any alignment, that the globals need. Often it is 0.
    pub fn globals_room(&self) -> usize {
        let globals = self.sources.linked.globals();
        if globals.bytes == 0 { 0 } else { globals.bytes + globals.align - 1 }
    }

    /// Puts the globals in the zeroed room at `start`, before any kernel is described. The caller
    /// must write the bytes that this gives to the address that it gives.
    pub fn place_globals(&mut self, start: usize) -> (usize, Vec<u8>) {
        let globals = self.sources.linked.globals();
        self.globals_address = start.next_multiple_of(globals.align);
        (self.globals_address, globals.contents(self.globals_address))
    }

    /// The name, address and size of each global that the host can name.
    pub fn globals(&self) -> impl Iterator<Item = (&str, usize, usize)> {
        let named = self.sources.linked.globals().named.iter();
        named.map(|Global { name, offset, size }| (&**name, self.globals_address + offset, *size))
    }

    /// The address and size of the global with this name.
    pub fn find_global(&self, name: &[u8]) -> Option<(usize, usize)> {
        self.globals().find(|it| it.0.as_bytes() == name).map(|(_, address, size)| (address, size))
    }

    /// The kernels' names, in the order of their indices.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.sources.linked.kernels().iter().map(|kernel| &*kernel.name)
    }

    /// The index of the kernel with this name.
    pub fn find_kernel(&self, name: &[u8]) -> Option<usize> {
        self.kernel_names().position(|ours| ours.as_bytes() == name)
    }

    /// Translates a kernel, once. That is cheap beside compiling it.
    pub fn describe(&self, index: usize) -> Result<&Kernel, TranslateError> {
        Ok(&self.translate(index)?.0)
    }

    /// A new set of the kernel's variants.
    pub fn variants<V>(&self, index: usize) -> Result<Variants<T, V>, TranslateError>
    where
        T: 'static,
    {
        let (kernel, original) = self.translate(index)?;
        Ok(Variants::new(&self.sources, index, kernel, original))
    }

    fn translate(&self, index: usize) -> Result<&(Kernel, Original), TranslateError> {
        let (slot, sources) = (&self.slots[index], &*self.sources);
        let translate = || {
            let Translation { source, mut kernels } =
                sources.linked.translate(index, sources.toolchain.target())?;
            let source = sources.keyed(source);
            let original = Original { key: source.key.clone(), source_bytes: source.text.len() };
            slot.work.lock().source = source;
            Ok((Kernel { globals: self.globals_address, ..kernels.remove(0) }, original))
        };
        slot.description.get_or_init(translate).as_ref().map_err(Clone::clone)
    }

    /// The kernel, if [`load`](Self::load) has succeeded for it.
    pub fn loaded(&self, index: usize) -> Option<&L> {
        self.slots[index].loaded.get()
    }

    /// Compiles a kernel and has `load` load its image, once. After a failure of either, the next
    /// call tries again.
    pub fn load<E>(
        &self,
        index: usize,
        load: impl FnOnce(&Kernel, &[u8]) -> Result<L, E>,
    ) -> Result<Result<&L, E>, BuildError<T::Error>> {
        let slot = &self.slots[index];
        if let Some(loaded) = slot.loaded.get() {
            return Ok(Ok(loaded));
        }
        slot.is_claimed.store(true, Relaxed);
        let kernel = self.describe(index)?;
        let mut work = slot.work.lock();
        if let Some(loaded) = slot.loaded.get() {
            return Ok(Ok(loaded));
        }
        let image = match work.image.take() {
            Some(image) => image,
            None => self.compile_with_company(kernel, index, &work.source)?,
        };
        Ok(load(kernel, &image).map(|loaded| {
            *work = Work::default();
            slot.loaded.get_or_init(|| loaded)
        }))
    }

    /// Compiles all the kernels as one image.
    pub fn compile_all(&self) -> Result<Vec<u8>, BuildError<T::Error>> {
        Ok(self.sources.compile_all()?.image)
    }

    fn compile(
        &self,
        kernel: &Kernel,
        source: &Keyed,
        on_miss: impl FnOnce(),
    ) -> Result<Vec<u8>, T::Error> {
        let (sources, name) = (&*self.sources, &*kernel.interface.name);
        let compiled = sources.image(Some(name), &Assumptions::NONE, source, |source| {
            on_miss();
            sources.toolchain.compile(source, &sources.options)
        })?;
        if !compiled.log.trim().is_empty() {
            tracing::info!("compiling kernel {}: {}", Readable(name), compiled.log.trim());
        }
        Ok(compiled.image)
    }

    fn compile_with_company(
        &self,
        kernel: &Kernel,
        index: usize,
        source: &Keyed,
    ) -> Result<Vec<u8>, BuildError<T::Error>> {
        let (_core, longest) = (Core::take(), source.text.len() * LONGEST_COMPANION);
        let compile = || {
            thread::scope(|scope| {
                self.compile(kernel, source, || self.start_helpers(scope, index, longest))
            })
        };
        announce_if_slow(Readable(&kernel.interface.name), compile).map_err(BuildError::Toolchain)
    }

    /// There are never more helpers than earlier misses, nor than idle cores.
    fn start_helpers<'s>(&'s self, scope: &'s Scope<'s, '_>, index: usize, longest: usize) {
        let count = self.slots.len();
        let misses = if is_eager() { usize::MAX } else { self.misses.fetch_add(1, Relaxed) };
        let wants_all = misses >= BUSY_KERNELS.max(count / BUSY_SHARE);
        // One that has been described was asked for by name, and is waiting for its first launch.
        let is_likely = |slot: &Slot<L>| wants_all || slot.description.get().is_some();
        let mut companions = (index + 1..count).chain(0..index).filter(|&other| {
            is_likely(&self.slots[other]) && !self.slots[other].is_claimed.swap(true, Relaxed)
        });
        for core in std::iter::from_fn(Core::take_idle).take(misses) {
            let Some(other) = companions.next() else { return };
            // Whatever goes wrong here is met again by whoever needs that kernel.
            _ = c_api::thread::spawn_scoped(scope, "urus-compile", move || {
                self.compile_ahead(other, longest);
                drop(core);
            });
        }
    }

    fn compile_ahead(&self, index: usize, longest: usize) {
        if let Ok(kernel) = self.describe(index)
            && let Some(mut work) = self.slots[index].work.try_lock()
            && self.loaded(index).is_none()
            && work.source.text.len() <= longest
        {
            work.image = self.compile(kernel, &work.source, || ()).ok();
        }
    }
}

/// Counts one compilation among those that the process is running.
struct Core(());

static BUSY_CORES: AtomicUsize = AtomicUsize::new(0);

impl Core {
    fn take() -> Self {
        BUSY_CORES.fetch_add(1, Relaxed);
        Self(())
    }

    fn take_idle() -> Option<Self> {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
        let one_more = |busy| (busy < *CORES).then_some(busy + 1);
        BUSY_CORES.fetch_update(Relaxed, Relaxed, one_more).ok().map(|_| Self(()))
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        BUSY_CORES.fetch_sub(1, Relaxed);
    }
}
