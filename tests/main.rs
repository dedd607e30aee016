//! Tests of the whole system, from outside. Those that need a vendor's packages are ignored.

mod command;
mod examples;
mod manual;
mod released;
mod simulated;
mod support;
mod sycl;
