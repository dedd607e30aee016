//! Measures what a loader adds to a call: the same cheap call through its export and straight
//! through the adapter's table, in alternating batches.
//!
//! `cargo run --release -p ur-loader-sys --example dispatch_cost -- PREFIX/lib/libur_loader.so.0`

use std::hint::black_box;
use std::ptr::null_mut;
use std::time::Instant;

use c_api::{Library, LoadError};
use ur_sys::*;

const CALLS: u32 = 100_000;
const BATCHES: usize = 301;

fn main() -> Result<(), LoadError> {
    let loader = std::env::args_os().nth(1).expect("name a libur_loader.so.0");
    let ur = Functions::load(&Library::open([loader])?)?;
    let (mut adapters, mut platform) = ([null_mut(); 16], null_mut());
    // SAFETY: each list has the room given, and a platform starts with its tables.
    let direct = unsafe {
        assert_eq!((ur.urLoaderInit)(0, null_mut()), UR_RESULT_SUCCESS);
        (ur.urAdapterGet)(16, adapters.as_mut_ptr(), &mut 0);
        for adapter in adapters.into_iter().filter(|adapter| !adapter.is_null()) {
            (ur.urPlatformGet)(adapter, 1, &mut platform, &mut 0);
        }
        let tables = platform.cast::<&ur_dditable_t>().as_ref().expect("there is no platform");
        tables.Platform.pfnGetApiVersion.expect("every adapter has it")
    };

    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..BATCHES {
        for (function, times) in [direct, ur.urPlatformGetApiVersion].into_iter().zip(&mut times) {
            let (start, mut version) = (Instant::now(), ur_api_version_t(0));
            for _ in 0..CALLS {
                // SAFETY: the platform is live.
                unsafe { black_box(function)(platform, &mut version) };
            }
            times.push(start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS));
            assert_eq!(version, UR_API_VERSION_CURRENT);
        }
    }
    let [direct, exported] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[BATCHES / 2]
    });
    println!(
        "direct {direct:.1} ns, through the loader {exported:.1} ns: {:+.1}",
        exported - direct
    );
    Ok(())
}
