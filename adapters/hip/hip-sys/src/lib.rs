//! The parts of the HIP runtime that Urus uses.
