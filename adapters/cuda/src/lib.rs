//! The adapter for NVIDIA GPUs.
