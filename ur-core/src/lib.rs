//! The adapter trait, the UR objects, the entry points and the error path.
