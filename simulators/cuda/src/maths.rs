//! Under their names, this library is cuBLAS, cuSOLVER and cuFFT too.

use simulated_maths::Vendor;

use crate::stream::{Stream, Work};

static VENDOR: Vendor = Vendor {
    dialect: maths_sys::NVIDIA,
    invalid_value: [7, 3, 4],
    not_supported: 15,
    submit: |stream, work| Stream::for_work(stream).map(|it| it.submit(Work::Device(work))).is_ok(),
};

include!(concat!(env!("OUT_DIR"), "/maths.rs"));
