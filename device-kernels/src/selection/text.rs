//! A library as lines of text, for people to read and change.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use super::row::is_time;
use super::words::{self, Name, Word};
use super::{Condition, LibraryError, Row, Scope};

const HEADING: &str = "dunnage-library";
const VERSION: u32 = 1;

pub(super) fn write(rows: impl Iterator<Item = Row>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    writeln!(f, "{HEADING} {VERSION}")?;
    let mut open = None;
    for row in rows {
        if open.as_ref() != Some(&row.scope) {
            write_scope(open.insert(row.scope.clone()), f)?;
        }
        if row.sizes.is_empty() {
            write!(f, "fallback ")?;
        }
        row.sizes.iter().try_for_each(|size| write!(f, "{size:5} "))?;
        match Name(&row.variant) {
            name if row.has_failed() => writeln!(f, "{name} failed")?,
            name if row.sizes.is_empty() && row.nanoseconds == 0.0 => writeln!(f, "{name}")?,
            name => writeln!(f, "{name} {}", row.nanoseconds)?,
        }
    }
    Ok(())
}

fn write_scope(scope: &Scope, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    writeln!(f, "\nkernel {}", Name(&scope.kernel))?;
    scope.types.iter().try_for_each(|types| writeln!(f, "types {types:016x}"))?;
    scope.device.iter().try_for_each(|condition| writeln!(f, "device {condition}"))?;
    scope.problem.iter().try_for_each(|condition| writeln!(f, "when {condition}"))?;
    if scope.axes.is_empty() {
        return Ok(());
    }
    write!(f, "sizes")?;
    scope.axes.iter().try_for_each(|axis| write!(f, " {}", Name(axis)))?;
    writeln!(f)
}

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Row>, LibraryError> {
    let mut reader = Reader::default();
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    for (index, line) in bytes.split(|&byte| byte == b'\n').enumerate() {
        reader.line(line).map_err(|cause| LibraryError::Line { line: index + 1, cause })?;
    }
    if reader.has_heading {
        Ok(reader.rows)
    } else {
        Err(LibraryError::Line { line: 1, cause: no_heading() })
    }
}

fn no_heading() -> String {
    format!("not a solution library: the text must start with `{HEADING} {VERSION}`")
}

#[derive(Default)]
struct Reader {
    has_heading: bool,
    scope: Option<Arc<Scope>>,
    /// Whether the open section has a row, after which its scope is settled.
    has_rows: bool,
    rows: Vec<Row>,
}

impl Reader {
    fn line(&mut self, line: &[u8]) -> Result<(), String> {
        let line = str::from_utf8(line).map_err(|_| "this is not UTF-8; save the file as that")?;
        if line.trim_end().contains('\r') {
            return Err("a line ends with CR alone; save the file with LF or CRLF".into());
        }
        let words = words::split(line)?;
        let Some((first, rest)) = words.split_first() else { return Ok(()) };
        match (first.bare().unwrap_or_default(), rest) {
            (HEADING, [version]) => match version.number()? {
                VERSION => self.has_heading = true,
                found => {
                    return Err(format!(
                        "this is version {found}, and this release reads version {VERSION}; update dunnage"
                    ));
                }
            },
            _ if !self.has_heading => return Err(no_heading()),
            ("kernel", [name]) => {
                (self.scope, self.has_rows) = (Some(Scope::any(&*name.text).into()), false);
            }
            ("kernel", _) => {
                return Err("`kernel` takes one name, in quotes if it has spaces".into());
            }
            (keyword @ ("types" | "device" | "when" | "sizes"), _) => self.narrow(keyword, rest)?,
            ("fallback", _) => self.fallback(rest)?,
            (size, _) if size.starts_with(|c: char| c.is_ascii_digit()) => self.row(&words)?,
            _ => {
                return Err(format!(
                    "a line starts with a size, or with kernel, types, device, when, sizes or \
                     fallback, and not with {:?}",
                    first.text
                ));
            }
        }
        Ok(())
    }

    fn scope(&mut self) -> Result<&mut Arc<Scope>, String> {
        Ok(self.scope.as_mut().ok_or("a `kernel` line must come before this")?)
    }

    fn narrow(&mut self, keyword: &str, words: &[Word<'_>]) -> Result<(), String> {
        if self.has_rows {
            return Err(format!("`{keyword}` comes after rows; start a new section with `kernel`"));
        }
        let scope = Arc::make_mut(self.scope()?);
        match (keyword, words) {
            ("device", _) => scope.device.push(Condition::from_words(words)?),
            ("when", _) => scope.problem.push(Condition::from_words(words)?),
            ("sizes", [_, ..]) if scope.axes.is_empty() => {
                scope.axes = words.iter().map(|word| word.text.as_ref().into()).collect();
            }
            ("types", [hash]) if scope.types.is_none() => {
                let bad = |_| format!("{:?} is not 16 hexadecimal digits", hash.text);
                scope.types = Some(u64::from_str_radix(&hash.text, 16).map_err(bad)?);
            }
            ("sizes", _) => {
                return Err("a section has one `sizes` line, with one or more names".into());
            }
            _ => return Err("a section has one `types` line, with one hash".into()),
        }
        scope.check()
    }

    fn row(&mut self, words: &[Word<'_>]) -> Result<(), String> {
        let scope = self.scope()?.clone();
        let (axes, found) = (scope.axes.len(), words.len());
        match words.split_at_checked(axes) {
            _ if axes == 0 => Err("a `sizes` line must come before this".into()),
            Some((sizes, [variant, time])) => {
                let sizes = sizes.iter().map(Word::number).collect::<Result<_, _>>()?;
                self.push(scope, sizes, variant, Some(time))
            }
            _ => Err(format!(
                "a row has {axes} sizes, a variant and a time in nanoseconds, and this has {found} words"
            )),
        }
    }

    fn fallback(&mut self, words: &[Word<'_>]) -> Result<(), String> {
        let mut scope = self.scope()?.clone();
        if !scope.axes.is_empty() {
            Arc::make_mut(&mut scope).axes.clear();
        }
        match words {
            [variant] | [variant, _] => self.push(scope, Vec::new(), variant, words.get(1)),
            _ => Err("`fallback` takes a variant, and may take a time in nanoseconds".into()),
        }
    }

    fn push(
        &mut self,
        scope: Arc<Scope>,
        sizes: Vec<u32>,
        variant: &Word<'_>,
        time: Option<&Word<'_>>,
    ) -> Result<(), String> {
        let nanoseconds = time.map_or(Ok(0.0), |time| nanoseconds(&time.text))?;
        self.rows.push(Row { scope, sizes, variant: variant.text.as_ref().into(), nanoseconds });
        self.has_rows = true;
        Ok(())
    }
}

fn nanoseconds(text: &str) -> Result<f32, String> {
    match text.parse::<f32>() {
        Ok(time) if time.is_finite() && is_time(time.to_bits()) => Ok(time),
        _ if text == "failed" => Ok(f32::INFINITY),
        _ => Err(format!("{text:?} is not a time: give nanoseconds, such as 1520.5, or `failed`")),
    }
}
