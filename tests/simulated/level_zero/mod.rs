//! What is particular to Level Zero. The tests of every vendor run on it too.

mod adapter;
mod layer;
mod strictness;
