//! How a command fails.

use std::fmt::Display;

/// Any failure that ends a command with exit status 1.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Puts the place where an error arose in front of its message.
pub trait Context<T> {
    fn within(self, place: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn within(self, place: impl Display) -> Result<T> {
        self.map_err(|error| format!("{place}: {error}").into())
    }
}
