//! A Level Zero driver over the simulated device, for Intel's real loader.
