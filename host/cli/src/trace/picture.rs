//! A picture's size, and its PNG.

use glam::UVec2;

use crate::Result;

/// The most pixels along a side.
const LONGEST_SIDE: u32 = 16_384;

pub fn parse_size(text: &str) -> std::result::Result<UVec2, String> {
    let side =
        |text: &str| text.trim().parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(x, y)| Some(UVec2::new(side(x)?, side(y)?)));
    size.ok_or(format!("give a width and a height from 1 to {LONGEST_SIDE}, such as 800x600"))
}

pub fn encode(size: UVec2, pixels: &[[u8; 3]]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.x, size.y);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
