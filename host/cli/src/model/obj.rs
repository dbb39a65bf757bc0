//! Wavefront OBJ: positions, faces and diffuse colours.
//!
//! tobj is not used because it cannot say which line is wrong, refuses vertices with RGBA colours
//! or a trailing comment, and panics on a grey given as one number.

use std::borrow::Cow;
use std::collections::HashMap;

use glam::Vec3;

use super::{Model, add_triangle};
use crate::files::Companions;
use crate::scene::Material;
use crate::{Context, Result};

const NAMING: [&str; 3] = ["usemtl", "newmtl", "mtllib"];

pub fn parse(bytes: &[u8], beside: &mut Companions) -> Result<(Model, Vec<String>)> {
    let mut reader = Reader::default();
    statements(bytes, |line, keyword, rest| reader.statement(line, keyword, rest, beside))?;
    let Reader { mut model, highest: (index, line), used, colours, warnings, .. } = reader;
    if index as usize > model.positions.len() {
        let count = model.positions.len();
        return Err(
            format!("line {line}: vertex {index} is named, but there are only {count}").into()
        );
    }
    for (name, material) in used {
        if let Some(&colour) = colours.get(&name).filter(|_| material != 0) {
            model.materials[usize::from(material)] = Material::diffuse(colour);
        }
    }
    Ok((model, warnings))
}

/// Calls `handle` with each statement's line number, keyword and arguments.
fn statements(bytes: &[u8], mut handle: impl FnMut(usize, &str, &str) -> Result<()>) -> Result<()> {
    let text = decode(bytes)?;
    let (mut rest, mut number, mut continued) = (&*text, 0, String::new());
    while !(rest.is_empty() && continued.is_empty()) {
        let mut statement = take_line(&mut rest).trim_ascii();
        number += 1;
        if let Some(start) = statement.strip_suffix('\\') {
            continued.extend([start, " "]);
            continue;
        }
        if !continued.is_empty() {
            continued.push_str(statement);
            statement = continued.trim_ascii();
        }
        let keyword = statement.split_ascii_whitespace().next().unwrap_or_default();
        handle(number, keyword, statement[keyword.len()..].trim_ascii_start())
            .within(format_args!("line {number}"))?;
        continued.clear();
    }
    Ok(())
}

/// Text in which all white space is ASCII. Files that were joined have byte-order marks within.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if bytes.contains(&0) {
        return Err("it is binary or UTF-16, not plain text; save it as UTF-8".into());
    }
    Ok(match str::from_utf8(bytes) {
        Ok(text) if text.is_ascii() => text.into(),
        _ => {
            let is_space = |c: char| !c.is_ascii() && (c.is_whitespace() || c == '\u{FEFF}');
            String::from_utf8_lossy(bytes).replace(is_space, " ").into()
        }
    })
}

/// Takes a line, and returns it without its comment. It may end with LF, CRLF or CR.
fn take_line<'a>(text: &mut &'a str) -> &'a str {
    let find = |from: usize, also: u8| {
        let found =
            text.as_bytes()[from..].iter().position(|&b| b == b'\n' || b == b'\r' || b == also);
        found.map_or(text.len(), |at| from + at)
    };
    let mut comment = find(0, b'#');
    let end = find(comment, b'\n');
    // Exporters write names such as `Material #25`, so after a name only `# ` starts a comment.
    if comment < end && NAMING.iter().any(|keyword| text.trim_ascii_start().starts_with(keyword)) {
        comment = text[..end].find("# ").unwrap_or(end);
    }
    let (line, after) = (&text[..comment], &text[end..]);
    *text = after.strip_prefix("\r\n").or_else(|| after.get(1..)).unwrap_or_default();
    line
}

#[derive(Default)]
struct Reader {
    model: Model,
    warnings: Vec<String>,
    /// The highest vertex number in a face, and its line. Faces may come before their vertices.
    highest: (u32, usize),
    material: u16,
    used: HashMap<String, u16>,
    libraries: Vec<String>,
    colours: HashMap<String, Vec3>,
}

impl Reader {
    fn statement(
        &mut self,
        line: usize,
        keyword: &str,
        rest: &str,
        beside: &mut Companions,
    ) -> Result<()> {
        match keyword {
            "v" => {
                let mut words = rest.split_ascii_whitespace();
                let mut next = || number(words.next().ok_or("a vertex needs three coordinates")?);
                self.model.positions.push(Vec3::new(next()?, next()?, next()?));
            }
            "f" => self.face(line, rest)?,
            "usemtl" => {
                let default = self.model.materials[0];
                let known = self.used.entry(rest.into());
                self.material = *known.or_insert_with(|| self.model.add_material(default));
            }
            "mtllib" if !self.libraries.iter().any(|name| name == rest) => {
                self.libraries.push(rest.into());
                if let Err(error) = self.library(&rest.replace('\\', "/"), beside) {
                    self.warnings.push(format!("{error}; its materials get the default colour"));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn face(&mut self, line: usize, corners: &str) -> Result<()> {
        let (mut first, mut previous, mut count) = (0, 0, 0);
        for corner in corners.split_ascii_whitespace() {
            let vertex = self.vertex(line, corner)?;
            match count {
                0 => first = vertex,
                1 => {}
                _ => add_triangle(&mut self.model, [first, previous, vertex], self.material)?,
            }
            (previous, count) = (vertex, count + 1);
        }
        if count < 3 { Err("a face needs at least three corners".into()) } else { Ok(()) }
    }

    fn vertex(&mut self, line: usize, corner: &str) -> Result<u32> {
        let word = &corner[..corner.bytes().position(|byte| byte == b'/').unwrap_or(corner.len())];
        let given: i32 =
            word.parse().map_err(|_| format!("`{corner:.40}` is not a vertex number"))?;
        let count = self.model.positions.len() as u32;
        match given {
            0 => Err("vertices are numbered from 1, not 0".into()),
            1.. => {
                if given as u32 > self.highest.0 {
                    self.highest = (given as u32, line);
                }
                Ok(given as u32 - 1)
            }
            _ => (count.checked_add_signed(given)).ok_or_else(|| {
                format!("vertex {given} is named, but only {count} come before it").into()
            }),
        }
    }

    fn library(&mut self, file: &str, beside: &mut Companions) -> Result<()> {
        // What looked like part of the name may be a comment after all.
        let before_comment = file.split_once('#').filter(|_| !beside.exists(file));
        let file = before_comment.map_or(file, |(file, _)| file.trim_end());
        let mut name = String::new();
        let statement = |_, keyword: &str, rest: &str| {
            match keyword {
                "newmtl" => rest.clone_into(&mut name),
                "Kd" => _ = self.colours.insert(name.clone(), colour(rest)?),
                _ => {}
            }
            Ok(())
        };
        statements(&beside.read(file)?, statement).within(file)
    }
}

fn colour(words: &str) -> Result<Vec3> {
    match words.split_ascii_whitespace().map(number).collect::<Result<Vec<_>>>()?[..] {
        [red, green, blue, ..] => Ok(Vec3::new(red, green, blue)),
        [grey] => Ok(Vec3::splat(grey)),
        _ => Err("a colour needs one number or three".into()),
    }
}

fn number(word: &str) -> Result<f32> {
    word.parse().map_err(|_| format!("`{word:.40}` is not a number such as -1.25").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seeded twin of the `obj` fuzz target.
    #[test]
    fn damaged_text_gives_an_error_or_triangles_whose_indices_are_in_range() {
        let words: Vec<_> =
            include_str!("../../tests/square.obj").split_inclusive([' ', '\n', '/']).collect();
        let (mut rng, folder, mut accepted) =
            (fastrand::Rng::with_seed(1), tempfile::tempdir().unwrap(), 0);
        for _ in 0..5000 {
            let mut text = words.clone();
            for _ in 0..rng.u32(1..4) {
                let odd = [
                    "0 ",
                    "-9 ",
                    "2147483648 ",
                    "1e99 ",
                    "nan ",
                    "\\\n",
                    "é",
                    "#",
                    "",
                    *rng.choice(&words).unwrap(),
                ];
                text[rng.usize(..words.len())] = odd[rng.usize(..odd.len())];
            }
            if let Ok((model, _)) =
                parse(text.concat().as_bytes(), &mut Companions::of(&folder.path().join("a.obj")))
            {
                assert!(
                    model
                        .triangles
                        .as_flattened()
                        .iter()
                        .all(|&at| (at as usize) < model.positions.len())
                );
                assert!(
                    model
                        .triangle_materials
                        .iter()
                        .all(|&at| usize::from(at) < model.materials.len())
                );
                accepted += 1;
            }
        }
        assert!((100..4900).contains(&accepted), "{accepted} were accepted");
    }
}
