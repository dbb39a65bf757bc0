//! What the test suites share.

pub mod layouts;
pub mod records;
