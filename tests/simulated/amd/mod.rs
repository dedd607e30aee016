//! What is particular to AMD's GPUs, and their two adapters.

mod hip;
mod hsa;
mod machine_code;
mod textures;
