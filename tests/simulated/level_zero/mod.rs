//! What is particular to Level Zero. The tests of every vendor run on it too.

mod adapter;
mod bindless;
mod habits;
mod interop;
mod layer;
mod onemkl;
mod rig;
mod strictness;
mod virtual_memory;
