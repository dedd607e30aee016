//! The adapter for AMD GPUs.
