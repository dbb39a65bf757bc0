//! Bytes and descriptions that are meant to do harm.

mod amplification;
mod memory;
mod seeded;
