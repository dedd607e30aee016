//! A suite that judges any UR adapter through the C ABI.
