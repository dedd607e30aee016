//! The agents that discovery found, and what each GPU keeps for reuse.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use hsa_sys::*;
use parking_lot::Mutex;

use crate::fault::Fault;
use crate::memory::Allocation;
use crate::queue::Queue;
use crate::signal;

pub static SYSTEM: OnceLock<System> = OnceLock::new();

thread_local! {
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

pub struct System {
    pub gpus: Vec<Gpu>,
    pub cpu: hsa_agent_t,
    /// Host memory that is coherent with every GPU, and the same for kernels' arguments.
    pub host_pool: hsa_amd_memory_pool_t,
    pub argument_pool: hsa_amd_memory_pool_t,
    pub ticks_per_second: u64,
}

#[derive(Default)]
pub struct Gpu {
    pub agent: hsa_agent_t,
    pub pool: hsa_amd_memory_pool_t,
    /// The GPUs that can reach that pool, this one included.
    pub users: Vec<hsa_agent_t>,
    pub max_packets: u32,
    pub fault: OnceLock<Fault>,
    pub queues: Mutex<Vec<Arc<Queue>>>,
    /// `None` while the GPU is closed, when another's stream may still drop a signal of ours.
    pub spare_signals: Mutex<Option<Vec<hsa_signal_t>>>,
    pub spare_chunks: Mutex<Vec<Allocation>>,
}

pub fn system() -> &'static System {
    SYSTEM.get().expect("only discovery's devices are used")
}

impl Gpu {
    pub fn make_current(id: usize) {
        CURRENT.set(id);
    }

    pub fn current() -> &'static Self {
        &system().gpus[CURRENT.get()]
    }

    pub fn with_agent(agent: hsa_agent_t) -> Option<&'static Self> {
        SYSTEM.get()?.gpus.iter().find(|gpu| gpu.agent.handle == agent.handle)
    }

    pub fn reaches(&self, other: &Self) -> bool {
        other.users.iter().any(|user| user.handle == self.agent.handle)
    }

    pub fn open(&self) {
        self.spare_signals.lock().get_or_insert_default();
    }

    /// Gives back all that is kept. No stream or event of the GPU is left.
    pub fn close(&self) {
        self.queues.lock().clear();
        self.spare_chunks.lock().clear();
        self.spare_signals.lock().take().into_iter().flatten().for_each(signal::destroy);
    }
}
