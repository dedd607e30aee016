//! The Unified Runtime C ABI of oneAPI 2026.2.
