//! Builds SPIR-V with the system's C compiler and runs it on the CPU's cores.
