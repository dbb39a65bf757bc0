//! Predicates on hardware and on problems, as data.

use alloc::format;
use alloc::string::String;
use core::fmt;

use super::words::{self, Name, Quoted, Word};

/// A test of one of a problem's sizes, or of one of a device's properties. It displays as a
/// library spells it: `k % 4 == 0`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Condition {
    /// The size or property. The condition fails where there is none of this name.
    pub name: String,
    /// What its value must be.
    pub test: Test,
}

/// What a [`Condition`] asks of a value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Test {
    /// `== 4`
    Equals(u32),
    /// `>= 4`
    AtLeast(u32),
    /// `<= 4`
    AtMost(u32),
    /// `% 4 == 0`
    MultipleOf(u32),
    /// `== "text"`
    Is(String),
    /// `contains "text"`
    Contains(String),
}

/// What a size or property is found to be.
#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Number(u32),
    Text(&'a str),
}

impl Test {
    pub(super) fn is_of_text(&self) -> bool {
        self.text().is_some()
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Is(text) | Self::Contains(text) = self { Some(text) } else { None }
    }
}

impl Condition {
    /// The condition that `name` passes `test`.
    pub fn new(name: impl Into<String>, test: Test) -> Self {
        Self { name: name.into(), test }
    }

    pub(super) fn holds(&self, value: Option<Value<'_>>) -> bool {
        match (&self.test, value) {
            (Test::Equals(wanted), Some(Value::Number(value))) => value == *wanted,
            (Test::AtLeast(least), Some(Value::Number(value))) => value >= *least,
            (Test::AtMost(most), Some(Value::Number(value))) => value <= *most,
            (Test::MultipleOf(factor), Some(Value::Number(value))) => value.is_multiple_of(*factor),
            (Test::Is(wanted), Some(Value::Text(text))) => text == wanted,
            (Test::Contains(part), Some(Value::Text(text))) => text.contains(part.as_str()),
            _ => false,
        }
    }

    /// Says why it does not hold of `value`, if it does not.
    pub(super) fn objection(&self, value: Option<Value<'_>>) -> Option<String> {
        let name = Name(&self.name);
        (!self.holds(value)).then(|| match value {
            Some(Value::Number(value)) => format!("needs {self}, and {name} is {value}"),
            Some(Value::Text(text)) => format!("needs {self}, and {name} is {}", Quoted(text)),
            None => format!("needs {self}, and nothing is named {name}"),
        })
    }

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        Self::from_words(&words::split(text)?)
    }

    pub(super) fn from_words(words: &[Word<'_>]) -> Result<Self, String> {
        let malformed = || {
            "a condition is one of `NAME == 4`, `NAME >= 4`, `NAME <= 4`, `NAME % 4 == 0`, \
             `NAME == \"text\"` and `NAME contains \"text\"`, with the spaces"
                .into()
        };
        let [name, operator, value, rest @ ..] = words else { return Err(malformed()) };
        let test = match (operator.bare(), rest) {
            (Some("=="), []) if value.is_quoted => Test::Is(value.text.as_ref().into()),
            (Some("contains"), []) => Test::Contains(value.text.as_ref().into()),
            (Some("=="), []) => {
                Test::Equals(value.number().map_err(|cause| cause + "; text goes in quotes")?)
            }
            (Some(">="), []) => Test::AtLeast(value.number()?),
            (Some("<="), []) => Test::AtMost(value.number()?),
            (Some("%"), [equals, zero])
                if (equals.bare(), zero.bare()) == (Some("=="), Some("0")) =>
            {
                Test::MultipleOf(value.number()?)
            }
            _ => return Err(malformed()),
        };
        Ok(Self::new(name.text.as_ref(), test))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = Name(&self.name);
        match &self.test {
            Test::Equals(value) => write!(f, "{name} == {value}"),
            Test::AtLeast(least) => write!(f, "{name} >= {least}"),
            Test::AtMost(most) => write!(f, "{name} <= {most}"),
            Test::MultipleOf(factor) => write!(f, "{name} % {factor} == 0"),
            Test::Is(text) => write!(f, "{name} == {}", Quoted(text)),
            Test::Contains(part) => write!(f, "{name} contains {}", Quoted(part)),
        }
    }
}
