//! A translated kernel's variants, each loaded as a module of its own.

use ur_core::{KernelProperties, Result};
use urus_compiler::{Assumptions, Built, Grid, Kernel, Packed};

use crate::handle::Owned;
use crate::kernel::Entry;
use crate::translated::{build_failure, find_function, load};
use crate::{ContextHandle, Driver, ModuleHandle, blocks};

/// A kernel that must allow groups of 1,024 has at least so many registers to use, on any GPU.
const SCARCE_REGISTERS: u32 = 64;
/// Groups of this size leave a kernel all the registers that it can name.
const ROOMY_GROUP: u32 = 256;

pub struct Variant<D: Driver> {
    entry: Entry,
    _module: Owned<D, ModuleHandle>,
}

pub struct Variants<D: Driver> {
    hot: urus_compiler::Variants<D::Compiler, Variant<D>>,
    /// For the usual groups, if the original spills. That costs too much to wait until it is hot.
    roomy: Option<(Assumptions, Variant<D>)>,
    context: ContextHandle,
}

impl<D: Driver> Variants<D> {
    /// Loads all that can be had without waiting, unless the `original` has run out of registers.
    pub fn new(
        context: ContextHandle,
        hot: urus_compiler::Variants<D::Compiler, Variant<D>>,
        original: &KernelProperties,
        may_shrink: bool,
    ) -> Result<Self> {
        let spills = original.private_memory > 0 && original.registers >= Some(SCARCE_REGISTERS);
        let build_roomy = || {
            let built = hot.build(Assumptions::groups_of_at_most(ROOMY_GROUP));
            let built = built.map_err(build_failure::<D>)?;
            Variant::load(context, &built).map(|variant| (built.assumptions, variant))
        };
        let roomy = (spills && may_shrink).then(build_roomy).transpose()?;
        let this = Self { hot, roomy, context };
        this.load();
        Ok(this)
    }

    #[inline(always)]
    pub fn can_load(&self) -> bool {
        self.hot.can_load()
    }

    /// It may wait for all work on the device.
    pub fn load(&self) {
        self.hot.load(|built| self.try_to_load(built));
    }

    #[inline]
    pub fn choose(&self, kernel: &Kernel, grid: &Grid, block: &[u8]) -> Option<&Entry> {
        let launch = Packed { grid, block, apart: &|| blocks::pointers_apart(kernel, block) };
        let roomy = || self.roomy.as_ref().filter(|it| it.0.hold(launch)).map(|it| &it.1);
        let hot = self.hot.choose(launch, |built| self.try_to_load(built));
        hot.or_else(roomy).map(|variant| &variant.entry)
    }

    fn try_to_load(&self, built: &Built) -> Option<Variant<D>> {
        let loaded = Variant::load(self.context, built);
        loaded.inspect_err(|error| tracing::info!("a variant does not load: {error}")).ok()
    }
}

impl<D: Driver> Variant<D> {
    fn load(context: ContextHandle, Built { kernel, image, .. }: &Built) -> Result<Self> {
        let module = load(context, image)?;
        let entry = Entry::new(find_function(&module, kernel)?, &kernel.interface.name);
        Ok(Self { entry, _module: module })
    }
}
