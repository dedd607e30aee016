//! Runs AMD code objects for gfx942, gfx11 and gfx12, one instruction at a time.
//!
//! comgr disassembles an instruction when it is first reached, and its text is decoded here. The
//! meanings are those of AMD's instruction set manuals. Every instruction ends before the next
//! begins, so the counters and caches have nothing to do.

mod access;
mod compute;
mod disassembler;
mod dispatch;
mod formulas;
mod image;
mod instruction;
mod number;
mod operand;
mod resource;
mod text;
mod texture;
mod wave;

pub use disassembler::Disassembler;
pub use dispatch::{Dispatch, Packet, Program};
pub use image::{Image, Symbol};
pub use resource::{Encoding, Resource};
