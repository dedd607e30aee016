//! The adapter for Intel GPUs.
