//! Where the driver's allocations start, for the variants that count on two being apart.

use std::collections::BTreeMap;

use parking_lot::RwLock;
use ur_core::Address;
use urus_compiler::Kernel;

/// Their sizes. All devices share one address space.
static BLOCKS: RwLock<BTreeMap<Address, usize>> = RwLock::new(BTreeMap::new());

pub fn add(at: Address, size: usize) {
    BLOCKS.write().insert(at, size);
}

pub fn remove(at: Address) {
    BLOCKS.write().remove(&at);
}

/// See [`Kernel::pointers_apart`].
pub fn pointers_apart(kernel: &Kernel, block: &[u8]) -> u64 {
    let blocks = BLOCKS.read();
    kernel.pointers_apart(block, |at| blocks.get(&at).copied())
}
