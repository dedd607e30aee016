//! An HSA runtime over the simulated device, for AMD's real HIP runtime.
