//! What is particular to Level Zero. The tests of every vendor run on it too.

mod adapter;
mod habits;
mod interop;
mod layer;
mod strictness;
