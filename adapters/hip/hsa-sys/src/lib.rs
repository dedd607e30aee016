//! The parts of the HSA runtime that Urus uses.
