//! The parts of Level Zero that Urus uses.
