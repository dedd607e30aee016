"""Adds NVIDIA and AMD GPUs and the host CPU to dpnp, with no need to be imported."""
