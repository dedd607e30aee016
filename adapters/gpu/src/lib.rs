//! Everything that the CUDA and HIP adapters share.
