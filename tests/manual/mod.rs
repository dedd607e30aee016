//! The manual says what the code does.

mod environment;
mod excerpts;
