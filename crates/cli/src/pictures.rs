//! Reads a drawn frame back and encodes it.

use std::io::Cursor;
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageFormat};
use lamplighter::settings::Background;
use lamplighter::{Renderer, Viewport};

use crate::failure::{Failure, Result};
use crate::output;

pub const EXTENSIONS: &[&str] = &["png", "exr"];

/// The last frame as `path`'s extension asks: finished for a PNG, scene-linear for an EXR.
/// It has alpha only if the background is transparent.
pub fn read(renderer: &mut Renderer, viewport: &Viewport, path: &Path) -> Result<DynamicImage> {
    let opaque = renderer.settings().background != Background::Transparent;
    Ok(if output::has_extension(path, "exr") {
        let radiance = DynamicImage::from(renderer.read_radiance(viewport)?.wait()?);
        if opaque { radiance.into_rgb32f().into() } else { radiance }
    } else {
        let picture = DynamicImage::from(renderer.read_picture(viewport)?.wait()?);
        if opaque { picture.into_rgb8().into() } else { picture }
    })
}

/// The bytes of the PNG or EXR file at `path`.
pub fn encode(image: &DynamicImage, path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let encoded = if output::has_extension(path, "exr") {
        image.write_to(Cursor::new(&mut bytes), ImageFormat::OpenExr)
    } else {
        image.write_with_encoder(PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up))
    };
    encoded.map(|()| bytes).map_err(|error| Failure::in_file(path, error))
}

pub fn save(image: &DynamicImage, path: &Path) -> Result<()> {
    output::write(path, &encode(image, path)?)
}
