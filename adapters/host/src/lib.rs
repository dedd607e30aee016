//! The adapter for the host CPU.
