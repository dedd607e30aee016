//! The work that the rows time. Each function readies one column, and gives its batch.

pub mod compute;
pub mod launches;
pub mod memory;
