//! Translates SPIR-V kernels to source for the host, CUDA and HIP compilers.
