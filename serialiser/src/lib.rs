//! The serialiser.
