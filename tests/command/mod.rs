//! The `urus` command, as a user runs it.

mod bare_machines;
mod compile;
mod conform;
mod devices;
pub mod example_adapter;
mod host_bench;
pub mod installing;
mod opencl_c;
mod run;
mod wheel;
