//! The GPU adapters over their test drivers. `docs/test-drivers.md` describes the drivers.

/// Makes a test for each vendor of each of these functions, which take a [`vendors::Vendor`]. Those
/// after a `;` are not for the HSA adapter.
macro_rules! for_each_vendor {
    ($($test:ident),* $(,)? $(; $($other:ident),* $(,)?)?) => {
        for_each_vendor!(@vendor cuda CUDA $($test)* $($($other)*)?);
        for_each_vendor!(@vendor hip HIP $($test)* $($($other)*)?);
        for_each_vendor!(@vendor hsa HSA $($test)*);
        for_each_vendor!(@vendor level_zero LEVEL_ZERO $($test)* $($($other)*)?);
    };
    (@vendor $module:ident $vendor:ident $($test:ident)*) => {
        mod $module {$(
            #[test]
            #[ignore = "needs scripts/install-packages"]
            fn $test() {
                super::$test(&crate::simulated::vendors::$vendor)
            }
        )*}
    };
}

#[macro_use]
mod client;
pub mod machine;
mod matrix;
pub mod vendors;

mod amd;
mod codes;
mod discovery;
mod gpu;
mod host;
mod level_zero;
mod memory;
mod reporting;
mod scenarios;
mod strictness;
mod suite;
