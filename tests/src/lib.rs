//! What the test suites share.

pub mod records;
