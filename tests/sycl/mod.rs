//! SYCL programs, on Intel's unmodified runtime.

mod cases;
mod checking;
mod debugging;
mod dpnp;
mod dpnp_suite;
mod images;
mod language;
mod last_result;
mod lazy_kernels;
mod listing;
mod older_runtimes;
mod profiling;
pub mod programs;
pub mod python;
