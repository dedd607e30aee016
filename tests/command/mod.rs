//! The `urus` command, as a user runs it.

mod compile;
mod conform;
mod devices;
mod example_adapter;
mod host_bench;
mod installing;
mod run;
mod wheel;
