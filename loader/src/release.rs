//! Which oneAPI release the client is of.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use c_api::Library;
use ur_core::{Error, Result};
use ur_sys::UR_RESULT_ERROR_UNSUPPORTED_VERSION;

pub const RELEASE_2025_3: u8 = 1;
/// 2026.0 too, which 2026.1 only adds to.
pub const RELEASE_2026_1: u8 = 2;
const RELEASE_2026_2: u8 = 3;

/// The ABI that this process speaks. Every release calls its own 0.12, so it has to be found out.
pub static RELEASE: AtomicU8 = AtomicU8::new(RELEASE_2026_2);

/// Takes the release from `URUS_ABI`, or else from the libsycl that links this loader.
pub fn find() -> Result {
    let release = match c_api::env::text("URUS_ABI").as_deref() {
        Some("2025.3") => RELEASE_2025_3,
        Some("2026.0" | "2026.1") => RELEASE_2026_1,
        Some("2026.2") => RELEASE_2026_2,
        Some(other) => {
            let mistake = format!("URUS_ABI={other} is not 2025.3, 2026.0, 2026.1 or 2026.2");
            return Err(Error::new(UR_RESULT_ERROR_UNSUPPORTED_VERSION, mistake));
        }
        None if ["libsycl.so.8", "libsycl-preview.so.8"].into_iter().any(links_us) => {
            RELEASE_2025_3
        }
        None if ["libsycl.so.9", "libsycl-preview.so.9"].into_iter().any(links_us) => {
            RELEASE_2026_1
        }
        None => RELEASE_2026_2,
    };
    RELEASE.store(release, Relaxed);
    Ok(())
}

/// Whether the library is loaded and depends on us. The libsycl of 2026.2 does not.
fn links_us(library: &str) -> bool {
    Library::loaded(library).is_some_and(|library| library.has("urusListAdapters"))
}
