//! A `libcuda.so.1` over the simulated device, which looks like an H100.
//!
//! It keeps to `cuda.h`. A mistake that the real driver reports as a matter of course (a bad image,
//! a launch over the limits) is only an error; any other also draws a complaint. Handles are plain
//! numbers here, and each exported function asks of its pointers what `cuda.h` does.

mod array;
mod body;
mod call;
mod capture;
mod context;
mod copy;
mod cubin;
mod device;
mod event;
mod graph;
mod jit;
mod launch;
mod maths;
mod memory;
mod module;
mod nvrtc;
mod shared_event;
mod stream;
mod texture;
mod virtual_memory;
