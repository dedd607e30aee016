//! What is particular to the adapters that are built on `adapters/gpu`.

/// Like `for_each_vendor!`, for CUDA and HIP.
macro_rules! for_cuda_and_hip {
    ($($test:ident),* $(,)?) => {
        for_each_vendor!(@vendor cuda CUDA $($test)*);
        for_each_vendor!(@vendor hip HIP $($test)*);
    };
}

/// The same, with the HSA adapter, which shares most of it.
macro_rules! for_cuda_hip_and_hsa {
    ($($test:ident),* $(,)?) => {
        for_cuda_and_hip!($($test),*);
        for_each_vendor!(@vendor hsa HSA $($test)*);
    };
}

mod adaptation;
mod bench;
mod copies;
mod events;
mod linking;
mod native_commands;
mod native_programs;
mod old_cards;
mod onemkl;
