//! The parts of AMD's code object manager that Urus uses.
