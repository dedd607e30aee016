//! The parts of the CUDA driver API and NVRTC that Urus uses.
