//! The adapter for AMD GPUs that needs no HIP: the HSA runtime as a [`ur_gpu::Driver`].
//!
//! HSA has no streams or events, only signals, queues of packets and copy engines. Every command
//! gets a signal. A stream is the signals that its next command must wait for, and an event is a
//! copy of that list.
//!
//! Lock order: a stream, a GPU's queues, one queue, a GPU's spare signals or chunks.

mod agent;
mod api;
mod arguments;
mod codes;
mod copy;
mod discovery;
mod driver;
mod fault;
mod host_tasks;
mod memory;
mod module;
mod queue;
mod signal;
mod stream;

type Adapter = ur_gpu::Gpu<driver::Hsa>;

ur_core::export_adapter!(Adapter);
