//! Declares a C API once, opens it at run time and holds it against its headers.
