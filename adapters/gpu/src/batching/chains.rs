//! The chains of kernels that a stream has repeated, and their graphs.

use std::collections::HashMap;
use std::ffi::c_void;
use std::sync::Arc;

use ur_core::{Address, Result};
use urus_compiler::Grid;

use crate::handle::Owned;
use crate::kernel::Entry;
use crate::{
    ContextHandle, Driver, ExecutableHandle, FunctionHandle, GraphHandle, NodeHandle, StreamHandle,
};

/// With more chains than this, all are forgotten.
const MOST_CHAINS: usize = 64;

/// A replay earns one credit, up to this many, and what is wasted costs some.
const MOST_CREDIT: i32 = 256;
const COST_OF_A_MISS: i32 = 1;
const COST_OF_A_GRAPH: i32 = 4;
const COST_OF_A_TIMEOUT: i32 = 8;
/// A stream that runs out of credit holds none of so many launches, and then starts afresh.
const REST: u32 = 1 << 16;

/// A copy of a launch.
pub struct HeldLaunch {
    pub name: Arc<str>,
    serial: u64,
    function: FunctionHandle,
    grid: Grid,
    bytes: Vec<u8>,
    /// Where each parameter's value starts in `bytes`.
    offsets: Vec<usize>,
    addresses: Vec<Address>,
}

impl HeldLaunch {
    pub fn new(entry: &Entry, grid: &Grid) -> Self {
        Self {
            name: entry.name.clone(),
            serial: entry.serial,
            function: entry.handle,
            grid: *grid,
            bytes: Vec::new(),
            offsets: Vec::new(),
            addresses: Vec::new(),
        }
    }

    pub fn set<'v>(&mut self, entry: &Entry, grid: &Grid, values: impl Iterator<Item = &'v [u8]>) {
        if self.serial != entry.serial {
            (self.name, self.serial, self.function) =
                (entry.name.clone(), entry.serial, entry.handle);
        }
        self.grid = *grid;
        self.bytes.clear();
        self.offsets.clear();
        for value in values {
            self.offsets.push(self.bytes.len());
            self.bytes.extend_from_slice(value);
        }
    }

    /// # Safety
    /// The addresses among its values must be valid until it has run.
    pub unsafe fn make<D: Driver>(&mut self, stream: StreamHandle) -> Result {
        let parameters = self.parameters();
        // SAFETY: each parameter has its value, and the caller vouches for the rest.
        unsafe { D::launch(stream, self.function, &self.grid, parameters, false) }
    }

    /// As drivers take them. They are valid until it is changed.
    fn parameters(&mut self) -> *mut *mut c_void {
        let start = self.bytes.as_ptr() as Address;
        self.addresses.clear();
        self.addresses.extend(self.offsets.iter().map(|offset| start + offset));
        self.addresses.as_mut_ptr().cast()
    }
}

struct Chain<D: Driver> {
    executable: Owned<D, ExecutableHandle>,
    _definition: Owned<D, GraphHandle>,
    /// Each node, with the grid and the values that it has now.
    nodes: Vec<(NodeHandle, Grid, Vec<u8>)>,
}

impl<D: Driver> Chain<D> {
    fn new(context: ContextHandle, launches: &mut [HeldLaunch]) -> Result<Self> {
        let definition = Owned::new(context, D::create_graph()?);
        let mut nodes: Vec<(NodeHandle, _, _)> = Vec::new();
        for launch in launches {
            let (after, parameters) = (nodes.last().map(|node| node.0), launch.parameters());
            // SAFETY: each parameter has its value, and nothing runs yet.
            let node = unsafe {
                D::add_launch(definition.handle, after, launch.function, &launch.grid, parameters)
            };
            nodes.push((node?, launch.grid, launch.bytes.clone()));
        }
        let executable = Owned::new(context, D::instantiate(definition.handle)?);
        Ok(Self { executable, _definition: definition, nodes })
    }

    /// # Safety
    /// As for [`HeldLaunch::make`].
    unsafe fn run(&mut self, launches: &mut [HeldLaunch], stream: StreamHandle) -> Result {
        let executable = self.executable.handle;
        for ((node, grid, bytes), launch) in self.nodes.iter_mut().zip(launches) {
            if *grid != launch.grid || *bytes != launch.bytes {
                let parameters = launch.parameters();
                // SAFETY: each parameter has its value, and the caller vouches for the rest.
                unsafe {
                    D::update_launch(executable, *node, launch.function, &launch.grid, parameters)?
                };
                *grid = launch.grid;
                bytes.clone_from(&launch.bytes);
            }
        }
        // SAFETY: its nodes are the launches now.
        unsafe { D::launch_graph(stream, executable) }
    }
}

pub struct Chains<D: Driver> {
    /// By their kernels' serial numbers. One that has been seen only once has no graph.
    known: HashMap<Vec<u64>, Option<Chain<D>>>,
    key: Vec<u64>,
    credit: Credit,
    /// `None` once it is closed.
    context: Option<ContextHandle>,
}

impl<D: Driver> Chains<D> {
    pub fn new(context: ContextHandle) -> Self {
        Self {
            known: HashMap::new(),
            key: Vec::new(),
            credit: Credit::FULL,
            context: Some(context),
        }
    }

    pub fn is_open(&self) -> bool {
        self.context.is_some()
    }

    /// Destroys the graphs, and makes no more.
    pub fn close(&mut self) {
        self.context = None;
        self.known.clear();
    }

    /// Asked for a launch that could be held.
    pub fn are_worth_a_try(&mut self) -> bool {
        self.is_open() && self.credit.allows_a_try()
    }

    /// Submits the launches as their chain's graph. If it says no, none of them has been made.
    ///
    /// # Safety
    /// As for [`HeldLaunch::make`].
    pub unsafe fn replay(&mut self, launches: &mut [HeldLaunch], stream: StreamHandle) -> bool {
        self.set_key(launches);
        let Some(Some(chain)) = self.known.get_mut(&self.key) else { return false };
        // SAFETY: the caller's promise.
        match unsafe { chain.run(launches, stream) } {
            Ok(()) => self.credit.add(1),
            Err(error) => {
                self.give_up(&error);
                return false;
            }
        }
        true
    }

    /// These launches were made one by one. The second time, their chain gets a graph.
    pub fn note_miss(&mut self, launches: &mut [HeldLaunch]) {
        self.credit.add(-COST_OF_A_MISS);
        self.set_key(launches);
        if self.known.contains_key(&self.key) {
            self.credit.add(-COST_OF_A_GRAPH);
            self.build(launches);
        } else {
            self.insert(None);
        }
    }

    pub fn note_timeout(&mut self) {
        self.credit.add(-COST_OF_A_TIMEOUT);
    }

    /// Gives the launches' chain a graph, unless it has one.
    pub fn build(&mut self, launches: &mut [HeldLaunch]) {
        self.set_key(launches);
        let is_built = matches!(self.known.get(&self.key), Some(Some(_)));
        match self.context.filter(|_| !is_built).map(|context| Chain::new(context, launches)) {
            Some(Ok(chain)) => self.insert(Some(chain)),
            Some(Err(error)) => self.give_up(&error),
            None => {}
        }
    }

    fn set_key(&mut self, launches: &[HeldLaunch]) {
        self.key.clear();
        self.key.extend(launches.iter().map(|launch| launch.serial));
    }

    fn insert(&mut self, chain: Option<Chain<D>>) {
        if self.known.len() > MOST_CHAINS {
            self.known.clear();
        }
        self.known.insert(self.key.clone(), chain);
    }

    /// The launches themselves will tell of a failure that matters.
    fn give_up(&mut self, error: &ur_core::Error) {
        tracing::info!("launches go one by one for a while: {error}");
        self.known.remove(&self.key);
        self.credit = Credit::Resting(REST);
    }
}

/// Keeps a stream whose launches do not repeat, or come too slowly, from paying for long.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Credit {
    Left(i32),
    Resting(u32),
}

impl Credit {
    const FULL: Self = Self::Left(MOST_CREDIT);

    fn add(&mut self, amount: i32) {
        if let Self::Left(left) = *self {
            let left = (left + amount).min(MOST_CREDIT);
            *self = if left > 0 { Self::Left(left) } else { Self::Resting(REST) };
        }
    }

    fn allows_a_try(&mut self) -> bool {
        *self = match *self {
            Self::Resting(0) => Self::FULL,
            Self::Resting(launches) => Self::Resting(launches - 1),
            left => left,
        };
        matches!(self, Self::Left(_))
    }
}

#[test]
fn waste_brings_a_rest_that_ends_and_replays_put_it_off() {
    let mut credit = Credit::FULL;
    for _ in 0..1000 {
        credit.add(-COST_OF_A_TIMEOUT);
        (0..COST_OF_A_TIMEOUT).for_each(|_| credit.add(1));
    }
    assert!(credit.allows_a_try());
    (0..MOST_CREDIT).for_each(|_| credit.add(-COST_OF_A_MISS));
    assert_eq!((0..).take_while(|_| !credit.allows_a_try()).count(), REST as usize);
    assert_eq!(credit, Credit::FULL);
}
