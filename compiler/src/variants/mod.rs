//! Further builds of a kernel that is launched often, each for just such launches as were seen.
//!
//! A variant takes the same parameter block as its kernel, and gives the same results.

mod assumptions;
mod background;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};

use c_api::env::{self, When};
use parking_lot::Mutex;

pub(crate) use assumptions::Known;
#[cfg(test)]
pub(crate) use assumptions::tests::learn;
pub use assumptions::{Assumptions, Packed};
pub(crate) use background::close_before_exit;

use crate::build::{Sources, hash};
use crate::cache::Cache;
use crate::{BuildError, Compiled, Kernel, Readable, Toolchain, Translation};

/// A kernel is hot after so many launches that no variant serves.
const HOT_LAUNCHES: usize = 8;
/// A launch of fewer work-items is mostly over before its code matters, and does not count.
const FEWEST_ITEMS: u64 = 1024;
/// The variants that a process builds of one kernel, and that the cache lists for it.
const MOST_BUILT: usize = 4;
/// An exit waits for the variant in progress, so a kernel with more source than this has none.
const LONGEST_SOURCE: usize = 512 << 10;

/// With `Always`, any launch that no variant serves waits for one.
static POLICY: LazyLock<When> = LazyLock::new(|| env::when("URUS_VARIANTS"));

/// A variant that has been compiled.
pub struct Built {
    /// It differs from the original only in what it needs of the host.
    pub kernel: Kernel,
    /// What the toolchain made.
    pub image: Vec<u8>,
    /// The launches that it may serve.
    pub assumptions: Assumptions,
}

/// The variants of one kernel. One that is loaded is a `V`.
pub struct Variants<T, V> {
    /// Those from the cache, and then this process's own.
    loaded: [OnceLock<(Assumptions, V)>; 2 * MOST_BUILT],
    /// False while a variant is on its way, and after the last.
    is_watching: AtomicBool,
    watch: Mutex<Watch>,
    workshop: Arc<Workshop<T>>,
}

/// The launches that no variant has served.
#[derive(Default)]
struct Watch {
    count: usize,
    /// What is true of those since the last variant, and of them all.
    recent: Option<Assumptions>,
    all: Option<Assumptions>,
}

/// What the background thread shares.
struct Workshop<T> {
    sources: Arc<Sources<T>>,
    index: usize,
    kernel: Kernel,
    /// The key under which the cache lists its variants, the newest first.
    listing: String,
    finished: Mutex<Vec<Built>>,
    has_finished: AtomicBool,
}

impl<T: Toolchain + Send + Sync + 'static, V> Variants<T, V> {
    /// Those that earlier runs have left in the cache are [ready to load](Self::load) at once.
    pub(crate) fn new(
        sources: &Arc<Sources<T>>,
        index: usize,
        kernel: &Kernel,
        original: &Original,
    ) -> Self {
        let (sources, kernel, (finished, has_finished)) =
            (sources.clone(), kernel.clone(), Default::default());
        let listing = hash(&["variants", &original.key]);
        let is_wanted = *POLICY != When::Never
            && !sources.options.is_plain()
            && original.source_bytes <= LONGEST_SOURCE;
        let workshop =
            Arc::new(Workshop { sources, index, kernel, listing, finished, has_finished });
        if is_wanted {
            let listed = workshop.listed().into_iter();
            listed.filter_map(|it| workshop.find_cached(it)).for_each(|it| workshop.hand_over(it));
        }
        let (loaded, watch) = Default::default();
        Self { loaded, is_watching: is_wanted.into(), watch, workshop }
    }

    /// The variant for a launch, if there is one. If not, the launch counts towards a new one,
    /// and waits for that only with `URUS_VARIANTS=always`.
    #[inline]
    pub fn choose(&self, launch: Packed<'_>, load: impl FnMut(&Built) -> Option<V>) -> Option<&V> {
        let find = || {
            let mut loaded = self.loaded.iter().map_while(OnceLock::get);
            loaded.find(|(assumptions, _)| assumptions.hold(launch)).map(|(_, it)| it)
        };
        find().or_else(|| {
            let has_built = self.is_watching.load(Relaxed) && self.notice(launch);
            has_built.then(|| self.load(load)).and_then(|()| find())
        })
    }

    /// Whether [`load`](Self::load) has anything to do.
    #[inline]
    pub fn can_load(&self) -> bool {
        self.workshop.has_finished.load(Relaxed)
    }

    /// Has `load` load the variants that have been compiled. One that fails is done without.
    pub fn load(&self, mut load: impl FnMut(&Built) -> Option<V>) {
        let watch = self.watch.lock();
        self.workshop.has_finished.store(false, Relaxed);
        let finished = std::mem::take(&mut *self.workshop.finished.lock());
        let mut places = self.loaded.iter().filter(|place| place.get().is_none());
        for built in finished {
            if let Some((variant, place)) = load(&built).and_then(|it| Some((it, places.next()?))) {
                _ = place.set((built.assumptions, variant));
                self.is_watching.store(watch.count < MOST_BUILT * HOT_LAUNCHES, Relaxed);
            }
        }
    }

    /// Compiles a variant now, and leaves it to the caller.
    pub fn build(&self, assumptions: Assumptions) -> Result<Built, BuildError<T::Error>> {
        self.workshop.build(assumptions)
    }

    /// Counts a launch that no variant served, and says whether one for it is now ready to load.
    #[inline(never)]
    fn notice(&self, launch: Packed<'_>) -> bool {
        let is_forced = *POLICY == When::Always;
        let sizes = launch.grid.groups.into_iter().chain(launch.grid.group_size).map(u64::from);
        if !is_forced && sizes.fold(1, u64::saturating_mul) < FEWEST_ITEMS {
            return false;
        }
        let Some(mut watch) = self.watch.try_lock() else { return false };
        let weight = if is_forced { HOT_LAUNCHES } else { 1 };
        let Some(wanted) = watch.add(&self.workshop.kernel, launch, weight) else {
            return false;
        };
        self.is_watching.store(false, Relaxed);
        drop(watch);
        let workshop = self.workshop.clone();
        if is_forced {
            workshop.fill(wanted);
        } else {
            background::run(move || workshop.fill(wanted));
        }
        is_forced
    }
}

/// What variants need to know of the kernel's first build, whose source is not kept.
pub(crate) struct Original {
    pub key: String,
    pub source_bytes: usize,
}

impl Watch {
    /// Counts a launch as `weight` of them, and gives the variant to build if the kernel is hot.
    fn add(&mut self, kernel: &Kernel, launch: Packed<'_>, weight: usize) -> Option<Assumptions> {
        for seen in [&mut self.recent, &mut self.all] {
            seen.get_or_insert_with(|| Assumptions::of_launch(&kernel.fields, launch))
                .admit(launch);
        }
        self.count += weight;
        let recent = self.recent.take_if(|_| self.count.is_multiple_of(HOT_LAUNCHES))?;
        // The last must serve a program that keeps changing its arguments.
        let seen = self.all.take_if(|_| self.count >= MOST_BUILT * HOT_LAUNCHES).unwrap_or(recent);
        Some(seen.useful(&kernel.fields, !kernel.is_fragile))
    }
}

impl<T: Toolchain> Workshop<T> {
    fn build(&self, assumptions: Assumptions) -> Result<Built, BuildError<T::Error>> {
        let Sources { toolchain, options, .. } = &*self.sources;
        self.make(assumptions, |it| toolchain.compile(it, options).map_err(BuildError::Toolchain))
    }

    fn find_cached(&self, assumptions: Assumptions) -> Option<Built> {
        self.make(assumptions, |_| Err(BuildError::Toolchain(()))).ok()
    }

    fn make<E>(
        &self,
        assumptions: Assumptions,
        compile: impl FnOnce(&str) -> Result<Compiled, BuildError<E>>,
    ) -> Result<Built, BuildError<E>> {
        let (sources, name) = (&*self.sources, &*self.kernel.interface.name);
        let Translation { source, mut kernels } = sources.linked.translate_variant(
            self.index,
            sources.toolchain.target(),
            &assumptions,
        )?;
        let image = sources.image(Some(name), &assumptions, &sources.keyed(source), compile)?.image;
        Ok(Built { kernel: kernels.remove(0), image, assumptions })
    }

    /// Builds a variant, lists it, and hands it over.
    fn fill(&self, wanted: Assumptions) {
        let name = Readable(&self.kernel.interface.name);
        let Ok(built) = self.build(wanted) else {
            return tracing::info!("a variant of kernel {name} does not compile");
        };
        tracing::debug!("kernel {name} has a variant: {}", built.assumptions);
        let others = self.listed().into_iter().filter(|it| *it != built.assumptions);
        let all = [built.assumptions.clone()].into_iter().chain(others).take(MOST_BUILT);
        if let Some(cache) = Cache::from_environment() {
            cache.store_text(&self.listing, all.map(|it| format!("{it}\n")).collect());
        }
        self.hand_over(built);
    }

    fn listed(&self) -> Vec<Assumptions> {
        let text = Cache::from_environment().and_then(|cache| cache.load_text(&self.listing));
        text.unwrap_or_default().lines().filter_map(Assumptions::parse).take(MOST_BUILT).collect()
    }

    fn hand_over(&self, built: Built) {
        let mut finished = self.finished.lock();
        finished.push(built);
        self.has_finished.store(true, Relaxed);
    }
}
