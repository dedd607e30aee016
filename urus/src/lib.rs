//! The urus command and a safe Rust API over the loader.
