//! A libcuda over the simulated device.
