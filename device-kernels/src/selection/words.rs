//! The words of a line of a library's text form.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

/// The most bytes in a name or other text, which keeps the text form's size near the container's.
const LONGEST_TEXT: usize = 256;
const MOST_WORDS: usize = 64;

#[derive(Debug)]
pub(super) struct Word<'a> {
    pub text: Cow<'a, str>,
    pub is_quoted: bool,
}

impl Word<'_> {
    pub fn bare(&self) -> Option<&str> {
        (!self.is_quoted).then_some(&self.text)
    }

    /// A whole number, in decimal or after `0x`.
    pub fn number(&self) -> Result<u32, String> {
        let parsed = self.bare().and_then(|text| match text.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok(),
            None => text.parse().ok(),
        });
        parsed
            .ok_or_else(|| format!("{:?} is not a whole number from 0 to {}", self.text, u32::MAX))
    }
}

pub(super) fn check_length(text: &str) -> Result<(), String> {
    match text.len() {
        0..=LONGEST_TEXT => Ok(()),
        len => Err(format!("a word of {len} bytes is past the limit of {LONGEST_TEXT}")),
    }
}

/// Splits at white space, up to a `#` that is outside quotes.
pub(super) fn split(mut line: &str) -> Result<Vec<Word<'_>>, String> {
    let mut words = Vec::new();
    loop {
        line = line.trim_start();
        if line.is_empty() || line.starts_with('#') {
            return Ok(words);
        }
        if words.len() == MOST_WORDS {
            return Err(format!("the line has more than {MOST_WORDS} words"));
        }
        let word = if let Some(inside) = line.strip_prefix('"') {
            line = inside;
            Word { text: take_quoted(&mut line)?.into(), is_quoted: true }
        } else {
            let end = line.find(|c: char| c.is_whitespace() || c == '#').unwrap_or(line.len());
            let (text, rest) = line.split_at(end);
            line = rest;
            Word { text: text.into(), is_quoted: false }
        };
        check_length(&word.text)?;
        words.push(word);
    }
}

/// Takes all up to the closing quote, and that too.
fn take_quoted(rest: &mut &str) -> Result<String, String> {
    let mut text = String::new();
    loop {
        let (plain, special) =
            rest.split_at(rest.find(['"', '\\']).ok_or("a quote is not closed")?);
        text += plain;
        if let Some(after) = special.strip_prefix('"') {
            *rest = after;
            return Ok(text);
        }
        let bad = r#"a backslash must be followed by \, " or a code such as u{a}"#;
        let (letter, after) = unescape(&special[1..]).ok_or(bad)?;
        text.push(letter);
        *rest = after;
    }
}

fn unescape(escape: &str) -> Option<(char, &str)> {
    if let Some(after) = escape.strip_prefix(['"', '\\']) {
        return Some((escape.chars().next()?, after));
    }
    let (digits, after) = escape.strip_prefix("u{")?.split_once('}')?;
    Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, after))
}

/// Displays in quotes, as [`split`] reads it back, and with nothing that could steer a terminal.
pub(super) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.0.chars().try_for_each(|letter| match letter {
            '"' | '\\' => write!(f, "\\{letter}"),
            _ if letter.is_control() => write!(f, "{}", letter.escape_unicode()),
            _ => f.write_char(letter),
        })?;
        f.write_char('"')
    }
}

/// As [`Quoted`], but bare if it is a plain name.
pub(super) struct Name<'a>(pub &'a str);

impl Name<'_> {
    fn is_plain(&self) -> bool {
        self.0.starts_with(|first: char| first.is_ascii_alphabetic())
            && self.0.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_plain() { f.write_str(self.0) } else { Quoted(self.0).fmt(f) }
    }
}
