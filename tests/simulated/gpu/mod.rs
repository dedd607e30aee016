//! What is particular to the CUDA and HIP adapters.

/// Like `for_each_vendor!`, for the two that share an implementation.
macro_rules! for_cuda_and_hip {
    ($($test:ident),* $(,)?) => {
        for_each_vendor!(@vendor cuda CUDA $($test)*);
        for_each_vendor!(@vendor hip HIP $($test)*);
    };
}

mod bench;
mod copies;
mod events;
mod hip;
mod linking;
mod native_commands;
mod native_images;
mod old_cards;
mod onemkl;
