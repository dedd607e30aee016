//! SYCL programs, on Intel's unmodified runtime.

mod cases;
mod dpnp;
mod dpnp_suite;
mod older_runtimes;
