//! The strict simulated GPU behind the test drivers.
