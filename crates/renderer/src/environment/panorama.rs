//! Reads an equirectangular `.hdr` or `.exr` image.

use std::f32::consts::PI;
use std::path::Path;

use glam::Vec3;
use half::f16;
use image::{ImageReader, Rgb32FImage};

use super::luminance_of;
use crate::error::{Error, Result};

/// An 8K panorama. Larger ones are scaled down.
const MOST_ROWS: u32 = 4096;
const LEAST_ROWS: u32 = 32;
/// Enough to decode a 16K panorama with alpha.
const MOST_BYTES: u64 = 2 << 30;

/// An image twice as wide as high, in half floats.
pub struct Panorama {
    /// A power of two, so that every mip level keeps the energy of a small sun.
    pub rows: u32,
    pub texels: Vec<[f16; 4]>,
    /// The cd/m² that a texel of 1 stands for.
    pub unit: f32,
    /// Over the sphere, in cd/m².
    pub mean_luminance: f32,
}

impl Panorama {
    /// The file's values are taken as cd/m².
    pub fn read(path: &Path) -> Result<Self> {
        let refuse = |cause: String| {
            let path = path.display().to_string();
            let fix = "give an equirectangular .hdr or .exr image, `auto` or `none`";
            Error::Settings(format!("environment: {}: {cause}: {fix}", path.escape_debug()))
        };
        let image = decode(path).map_err(|error| refuse(error.to_string()))?;
        let (width, height) = image.dimensions();
        if height == 0 || !(1.5..=2.5).contains(&(width as f32 / height as f32)) {
            return Err(refuse(format!("it is {width}x{height}, and a panorama is about twice as wide as high")));
        }
        Ok(Self::from_image(&image))
    }

    fn from_image(image: &Rgb32FImage) -> Self {
        let rows = image.height().next_power_of_two().clamp(LEAST_ROWS, MOST_ROWS);
        let colors: Vec<_> = (0..rows).flat_map(|y| (0..2 * rows).map(move |x| resampled(image, rows, x, y))).collect();
        let row_luminance = |(y, row): (usize, &[Vec3])| {
            let area = ((y as f32 + 0.5) / rows as f32 * PI).sin() * PI / 2.0;
            row.iter().map(|&color| luminance_of(color)).sum::<f32>() * area / colors.len() as f32
        };
        let mean_luminance: f32 = colors.chunks(2 * rows as usize).enumerate().map(row_luminance).sum();
        let peak = colors.iter().map(|color| color.max_element()).fold(0.0, f32::max);
        let unit = mean_luminance.max(peak / 60_000.0).max(1e-12);
        let texels = colors.iter().map(|&color| (color / unit).extend(1.0).to_array().map(f16::from_f32)).collect();
        Self { rows, texels, unit, mean_luminance }
    }
}

fn decode(path: &Path) -> image::ImageResult<Rgb32FImage> {
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MOST_BYTES);
    reader.limits(limits);
    let mut image = reader.decode()?;
    if !matches!(image.color(), image::ColorType::Rgb32F | image::ColorType::Rgba32F) {
        // An ordinary photograph is sRGB-encoded.
        image = image.into_rgb32f().into();
        image.apply_color_space(image::metadata::Cicp::SRGB_LINEAR, Default::default())?;
    }
    Ok(image.into_rgb32f())
}

/// The mean of the image over one texel of a panorama with this many rows. Negative values and NaN count as black.
fn resampled(image: &Rgb32FImage, rows: u32, x: u32, y: u32) -> Vec3 {
    let usable = |value: f32| if value > 0.0 { value.min(1e12) } else { 0.0 };
    let mut sum = Vec3::ZERO;
    for (row, height) in overlaps(y, rows, image.height()) {
        for (column, width) in overlaps(x, 2 * rows, image.width()) {
            sum += Vec3::from(image.get_pixel(column, row).0.map(usable)) * width * height;
        }
    }
    sum
}

/// The cells of a line of `old` that cell `index` of a line of `new` overlaps, each with its share.
fn overlaps(index: u32, new: u32, old: u32) -> impl Iterator<Item = (u32, f32)> {
    let (new, old) = (u64::from(new), u64::from(old));
    let (start, end) = (u64::from(index) * old, (u64::from(index) + 1) * old);
    (start / new..end.div_ceil(new))
        .map(move |cell| (cell as u32, (end.min((cell + 1) * new) - start.max(cell * new)) as f32 / old as f32))
}
