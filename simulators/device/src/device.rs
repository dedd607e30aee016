//! The devices: how many there are, how full they are, and whether they still work.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, ensure};

use crate::calls;

static DEVICES: [Device; 2] = [Device::new(0), Device::new(1)];
static SHOWN: AtomicUsize = AtomicUsize::new(1);
static CAPACITY: AtomicUsize = AtomicUsize::new(8 << 30);
static CAPABILITY: AtomicU32 = AtomicU32::new(90);

/// One simulated GPU.
#[derive(Debug)]
pub struct Device {
    index: usize,
    used: AtomicUsize,
    fault: OnceLock<Fault>,
}

/// What killed a device. As on a real GPU, it lasts as long as the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Work touched this address, which is not mapped.
    IllegalAddress(usize),
    /// A test asked for this code of the vendor's.
    Injected(i64),
}

impl Device {
    const fn new(index: usize) -> Self {
        Self { index, used: AtomicUsize::new(0), fault: OnceLock::new() }
    }

    /// The devices on show.
    pub fn all() -> &'static [Self] {
        calls::start();
        &DEVICES[..SHOWN.load(Relaxed)]
    }

    /// The device with this index, if it is on show.
    pub fn get(index: usize) -> Option<&'static Self> {
        DEVICES[..SHOWN.load(Relaxed)].get(index)
    }

    /// Its place in [`Device::all`].
    pub fn index(&self) -> usize {
        self.index
    }

    /// The kind under which its contexts are counted, so that a test can tell if it was opened.
    pub fn context_kind(&self) -> &'static str {
        ["context-0", "context-1"][self.index]
    }

    /// The size of its memory.
    pub fn total_bytes(&self) -> usize {
        CAPACITY.load(Relaxed)
    }

    /// How much of its memory is not allocated.
    pub fn free_bytes(&self) -> usize {
        self.total_bytes().saturating_sub(self.used.load(Relaxed))
    }

    /// What killed it, if anything has. A dead device skips its work but still sets its signals,
    /// so a test driver looks here after each wait.
    pub fn fault(&self) -> Option<Fault> {
        self.fault.get().copied()
    }

    /// Kills it. The first cause stays.
    pub fn kill(&self, fault: Fault) {
        self.fault.get_or_init(|| fault);
    }

    pub(crate) fn charge(&self, bytes: usize) -> bool {
        let add = |used: usize| used.checked_add(bytes).filter(|&sum| sum <= self.total_bytes());
        self.used.fetch_update(Relaxed, Relaxed, add).is_ok()
    }

    pub(crate) fn refund(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

pub(crate) fn show(count: usize) -> Result<()> {
    ensure!(count <= DEVICES.len(), "there are only {} devices", DEVICES.len());
    SHOWN.store(count, Relaxed);
    Ok(())
}

/// The compute capability of an NVIDIA device, as one number: 90 for `sm_90`.
pub fn compute_capability() -> u32 {
    CAPABILITY.load(Relaxed)
}

pub(crate) fn set_compute_capability(number: u32) {
    CAPABILITY.store(number, Relaxed);
}

pub(crate) fn set_capacity(mebibytes: u32) {
    CAPACITY.store((mebibytes as usize) << 20, Relaxed);
}

static COMPUTE_UNITS: AtomicU32 = AtomicU32::new(2);

/// How many each NVIDIA or AMD GPU has. They are few, so that a full cooperative launch is quick.
pub fn compute_units() -> u32 {
    COMPUTE_UNITS.load(Relaxed)
}

pub(crate) fn set_compute_units(count: u32) {
    COMPUTE_UNITS.store(count, Relaxed);
}

static INTERPRETED: OnceLock<String> = OnceLock::new();

/// The processor that every AMD GPU is, if they are to run their real machine code.
pub fn interpreted() -> Option<&'static str> {
    INTERPRETED.get().map(String::as_str)
}

pub(crate) fn set_interpreted(processor: &str) -> Result<()> {
    ensure!(["gfx942", "gfx1100", "gfx1201"].contains(&processor), "it is not simulated");
    ensure!(INTERPRETED.set(processor.into()).is_ok(), "the processor is chosen already");
    Ok(())
}

static QUEUE_PACKETS: AtomicU32 = AtomicU32::new(4096);

/// How many packets an AMD GPU's queue can hold.
pub fn queue_packets() -> u32 {
    QUEUE_PACKETS.load(Relaxed)
}

pub(crate) fn set_queue_packets(count: u32) {
    QUEUE_PACKETS.store(count, Relaxed);
}
