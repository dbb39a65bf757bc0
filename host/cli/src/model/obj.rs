//! Wavefront OBJ: positions, faces and diffuse colours.
//!
//! tobj is not used because it cannot say which line is wrong, refuses vertices with RGBA colours
//! or a trailing comment, and panics on a grey given as one number.

use std::collections::HashMap;
use std::path::Path;

use glam::Vec3;

use super::{Model, add_triangle};
use crate::scene::Material;
use crate::{Context, Result, files};

pub fn parse(bytes: &[u8], folder: &Path) -> Result<(Model, Vec<String>)> {
    let mut reader = Reader::default();
    statements(bytes, |line, keyword, rest| reader.statement(line, keyword, rest, folder))?;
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
    if bytes.contains(&0) {
        return Err("it is binary or UTF-16, not plain text; save it as UTF-8".into());
    }
    let text = String::from_utf8_lossy(bytes);
    let lines = text.trim_start_matches('\u{FEFF}').lines().flat_map(|line| line.split('\r'));
    let mut statement = String::new();
    for (line, number) in lines.chain([""]).zip(1..) {
        let line = line.split('#').next().unwrap_or_default().trim();
        if let Some(start) = line.strip_suffix('\\') {
            statement.extend([start, " "]);
            continue;
        }
        statement.push_str(line);
        let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or((&statement, ""));
        handle(number, keyword, rest.trim()).within(format_args!("line {number}"))?;
        statement.clear();
    }
    Ok(())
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
    fn statement(&mut self, line: usize, keyword: &str, rest: &str, folder: &Path) -> Result<()> {
        match keyword {
            "v" => {
                let mut words = rest.split_whitespace();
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
                if let Err(error) = self.library(&folder.join(rest.replace('\\', "/"))) {
                    self.warnings.push(format!("{error}; its materials get the default colour"));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn face(&mut self, line: usize, corners: &str) -> Result<()> {
        let mut corners = corners.split_whitespace();
        let mut next =
            |this: &mut Self| corners.next().map(|corner| this.vertex(line, corner)).transpose();
        let (Some(first), Some(mut previous), mut upcoming @ Some(_)) =
            (next(self)?, next(self)?, next(self)?)
        else {
            return Err("a face needs at least three corners".into());
        };
        while let Some(corner) = upcoming {
            add_triangle(&mut self.model, [first, previous, corner], self.material)?;
            (previous, upcoming) = (corner, next(self)?);
        }
        Ok(())
    }

    fn vertex(&mut self, line: usize, corner: &str) -> Result<u32> {
        let word = corner.split('/').next().unwrap_or_default();
        let given: i32 =
            word.parse().map_err(|_| format!("`{corner:.40}` is not a vertex number"))?;
        let count = self.model.positions.len() as u32;
        match given {
            0 => Err("vertices are numbered from 1, not 0".into()),
            1.. => {
                self.highest =
                    if given as u32 > self.highest.0 { (given as u32, line) } else { self.highest };
                Ok(given as u32 - 1)
            }
            _ => (count.checked_add_signed(given)).ok_or_else(|| {
                format!("vertex {given} is named, but only {count} come before it").into()
            }),
        }
    }

    fn library(&mut self, path: &Path) -> Result<()> {
        let mut name = String::new();
        let statement = |_, keyword: &str, rest: &str| {
            match keyword {
                "newmtl" => rest.clone_into(&mut name),
                "Kd" => {
                    let colour = match rest
                        .split_whitespace()
                        .map(number)
                        .collect::<Result<Vec<_>>>()?[..]
                    {
                        [red, green, blue, ..] => Vec3::new(red, green, blue),
                        [grey] => Vec3::splat(grey),
                        _ => return Err("a colour needs one number or three".into()),
                    };
                    self.colours.insert(name.clone(), colour);
                }
                _ => {}
            }
            Ok(())
        };
        statements(&files::read_companion(path)?, statement).within(path.display())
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
            if let Ok((model, _)) = parse(text.concat().as_bytes(), folder.path()) {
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
