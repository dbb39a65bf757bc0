//! Just enough lexing to find the names that a shader uses and declares.

use alloc::collections::BTreeSet;

/// A word or one punctuation character of WGSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// Its text.
    pub text: &'a str,
    /// Its byte offset in the source.
    pub offset: usize,
}

/// The tokens of `source`, without blank space and comments.
pub fn tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = source;
    core::iter::from_fn(move || {
        rest = skip_blank(rest);
        let first = rest.chars().next()?;
        let word =
            rest.find(|letter| !unicode_ident::is_xid_continue(letter)).unwrap_or(rest.len());
        let offset = source.len() - rest.len();
        let text;
        (text, rest) = rest.split_at(word.max(first.len_utf8()));
        Some(Token { text, offset })
    })
}

fn skip_blank(mut text: &str) -> &str {
    const LINE_BREAKS: [char; 7] = ['\n', '\x0B', '\x0C', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
    loop {
        text = text.trim_start();
        if text.starts_with("//") {
            text = text.find(LINE_BREAKS).map_or("", |end| &text[end..]);
        } else if text.starts_with("/*") {
            text = skip_block_comment(text);
        } else {
            return text;
        }
    }
}

/// Block comments nest.
fn skip_block_comment(text: &str) -> &str {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        match pair {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return &text[at + 2..],
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    ""
}

/// The names that `source` declares at module scope.
pub(super) fn declared_names(source: &str) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    let mut depth = 0usize;
    let mut tokens = tokens(source).map(|token| token.text).peekable();
    while let Some(token) = tokens.next() {
        match token {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            "struct" | "fn" | "const" | "alias" | "override" | "var" if depth == 0 => {
                if tokens.next_if_eq(&"<").is_some() {
                    tokens.find(|&token| token == ">");
                }
                names.extend(tokens.next());
            }
            _ => {}
        }
    }
    names
}

/// The names that `source` calls.
pub(super) fn called_names(source: &str) -> BTreeSet<&str> {
    let pairs = tokens(source).zip(tokens(source).skip(1));
    pairs.filter(|(_, next)| next.text == "(").map(|(name, _)| name.text).collect()
}
