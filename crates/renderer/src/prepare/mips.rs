//! Mip chains, filtered in linear light.

use std::sync::LazyLock;

use glam::{Vec3, Vec4};
use image::RgbaImage;

/// Steps in the table from linear light to bytes: five to the darkest sRGB byte.
const LINEAR_STEPS: usize = 1 << 14;

/// Every level of an image, down to 1×1. The first has sides that are powers of two, at most `max_side`.
///
/// With an `alpha_cutoff`, the same share of each level passes the alpha test, so that leaves keep
/// their density at a distance, and the colour of what is cut away does not bleed into them.
pub(crate) fn mips(image: &RgbaImage, srgb: bool, alpha_cutoff: Option<f32>, max_side: u32) -> Vec<RgbaImage> {
    let filter = Filter { transfer: if srgb { &SRGB } else { &LINEAR }, weigh_by_alpha: alpha_cutoff.is_some() };
    let (mut width, mut height) = top_level_size(image, max_side).into();
    let fits = image.dimensions() == (width, height);
    let mut levels = vec![if fits { image.clone() } else { filter.resample(image, width, height) }];
    while width.max(height) > 1 {
        (width, height) = (width.div_ceil(2), height.div_ceil(2));
        levels.push(filter.resample(&levels[levels.len() - 1], width, height));
    }
    if let Some(cutoff) = alpha_cutoff {
        let cutoff = (cutoff * 255.0).ceil().clamp(1.0, 255.0) as u8;
        let coverage = coverages(image)[usize::from(cutoff)];
        for level in &mut levels[usize::from(fits)..] {
            keep_coverage(level, cutoff, coverage);
        }
    }
    levels
}

/// The size of the first of an image's [`mips`].
pub(crate) fn top_level_size(image: &RgbaImage, max_side: u32) -> glam::UVec2 {
    glam::UVec2::from(image.dimensions()).map(|side| fitted_side(side, max_side))
}

/// The next power of two, or the one below if that loses under a ninth of the detail.
fn fitted_side(side: u32, max_side: u32) -> u32 {
    (side - side / 9).min(1 << max_side.max(1).ilog2()).next_power_of_two()
}

/// Tables between bytes and linear light.
struct Transfer {
    to_linear: [f32; 256],
    to_byte: Vec<u8>,
}

static LINEAR: LazyLock<Transfer> = LazyLock::new(|| Transfer::new(|value| value));
static SRGB: LazyLock<Transfer> = LazyLock::new(|| {
    Transfer::new(|value| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) })
});

impl Transfer {
    fn new(decode: fn(f32) -> f32) -> Self {
        let boundaries: [f32; 255] = std::array::from_fn(|byte| decode((byte as f32 + 0.5) / 255.0));
        let byte = |step| boundaries.partition_point(|&boundary| boundary < step as f32 / LINEAR_STEPS as f32) as u8;
        Self {
            to_linear: std::array::from_fn(|byte| decode(byte as f32 / 255.0)),
            to_byte: (0..=LINEAR_STEPS).map(byte).collect(),
        }
    }
}

struct Filter {
    transfer: &'static Transfer,
    weigh_by_alpha: bool,
}

impl Filter {
    /// Resizes a row at a time, so that no large image is ever held in floats.
    fn resample(&self, source: &RgbaImage, width: u32, height: u32) -> RgbaImage {
        let source_width = source.width() as usize;
        let texels = source.as_chunks::<4>().0;
        let columns: Vec<Vec<_>> = (0..width).map(|x| taps(x, source.width(), width).collect()).collect();
        let mut result = RgbaImage::new(width, height);
        let mut line = vec![Vec4::ZERO; source_width];
        for (row, y) in result.as_chunks_mut::<4>().0.chunks_mut(width as usize).zip(0..) {
            line.fill(Vec4::ZERO);
            for (source_y, weight) in taps(y, source.height(), height) {
                for (sum, &texel) in line.iter_mut().zip(&texels[source_y * source_width..]) {
                    *sum += self.decode(texel) * weight;
                }
            }
            for (texel, column) in row.iter_mut().zip(&columns) {
                *texel = self.encode(column.iter().map(|&(x, weight)| line[x] * weight).sum());
            }
        }
        result
    }

    #[inline]
    fn decode(&self, [r, g, b, a]: [u8; 4]) -> Vec4 {
        let linear = |byte: u8| self.transfer.to_linear[usize::from(byte)];
        let alpha = f32::from(a);
        (Vec3::new(linear(r), linear(g), linear(b)) * self.color_weight(alpha)).extend(alpha)
    }

    #[inline]
    fn encode(&self, sum: Vec4) -> [u8; 4] {
        let steps = sum * (LINEAR_STEPS as f32 / self.color_weight(sum.w)) + 0.5;
        let byte = |step: f32| self.transfer.to_byte[(step as usize).min(LINEAR_STEPS)];
        [byte(steps.x), byte(steps.y), byte(steps.z), (sum.w + 0.5) as u8]
    }

    /// Never quite zero, so that a wholly transparent region keeps its colour.
    #[inline]
    fn color_weight(&self, alpha: f32) -> f32 {
        if self.weigh_by_alpha { alpha + 0.01 } else { 1.0 }
    }
}

/// The source texels under one target texel, and their weights. The filter is a box at least one
/// source texel wide, which averages when shrinking and interpolates linearly when enlarging.
fn taps(target: u32, source_side: u32, target_side: u32) -> impl Iterator<Item = (usize, f32)> {
    let ratio = source_side as f32 / target_side as f32;
    let (center, radius) = ((target as f32 + 0.5) * ratio, ratio.max(1.0) / 2.0);
    let (start, end) = ((center - radius).max(0.0), (center + radius).min(source_side as f32));
    let overlap = move |texel: usize| end.min(texel as f32 + 1.0) - start.max(texel as f32);
    (start as usize..end.ceil() as usize).map(move |texel| (texel, overlap(texel) / (end - start)))
}

/// For each alpha, the share of the texels that have at least that much.
fn coverages(image: &RgbaImage) -> [f32; 256] {
    let mut counts = [0_u32; 256];
    for texel in image.pixels() {
        counts[usize::from(texel[3])] += 1;
    }
    for alpha in (0..255).rev() {
        counts[alpha] += counts[alpha + 1];
    }
    counts.map(|count| count as f32 / counts[0] as f32)
}

/// Scales alpha so that as near as possible to `coverage` of the texels pass, and never none in place of some.
fn keep_coverage(level: &mut RgbaImage, cutoff: u8, coverage: f32) {
    let coverages = coverages(level);
    let misfit = |threshold: u8| {
        let passing = coverages[usize::from(threshold)];
        // The bits of positive floats sort as the floats do.
        (passing == 0.0 && coverage > 0.0, (passing - coverage).abs().to_bits(), threshold.abs_diff(cutoff))
    };
    let threshold = (1..=255).min_by_key(|&threshold| misfit(threshold)).unwrap_or(cutoff);
    let scaled: [u8; 256] = std::array::from_fn(|a| (a * usize::from(cutoff) / usize::from(threshold)).min(255) as u8);
    for texel in level.pixels_mut() {
        texel[3] = scaled[usize::from(texel[3])];
    }
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    fn sizes(width: u32, height: u32, max_side: u32) -> Vec<(u32, u32)> {
        mips(&RgbaImage::new(width, height), true, None, max_side).iter().map(RgbaImage::dimensions).collect()
    }

    #[test]
    fn sides_become_powers_of_two_and_halve_to_one() {
        assert_eq!(sizes(7, 2, 64), [(8, 2), (4, 1), (2, 1), (1, 1)]);
        assert_eq!(sizes(1030, 300, 4096)[0], (1024, 512));
        assert_eq!(sizes(256, 16, 100)[0], (64, 16));
    }

    #[test]
    fn black_and_white_average_in_linear_light() {
        let stripes = RgbaImage::from_fn(4, 4, |x, _| Rgba(if x % 2 == 0 { [0, 0, 0, 255] } else { [255; 4] }));
        assert_eq!(mips(&stripes, true, None, 4)[0], stripes);
        assert_eq!(mips(&stripes, true, None, 4)[2][(0, 0)], Rgba([188, 188, 188, 255]));
        assert_eq!(mips(&stripes, false, None, 4)[2][(0, 0)][0].abs_diff(128) / 2, 0);
    }

    #[test]
    fn every_flat_colour_survives_resampling() {
        for value in 0..=255 {
            let texel = Rgba([value, 255 - value, value, value]);
            for level in mips(&RgbaImage::from_pixel(5, 3, texel), true, None, 64) {
                assert!(level.pixels().all(|&found| found == texel), "{texel:?} became {level:?}");
            }
        }
    }

    #[test]
    fn cut_outs_keep_their_coverage_and_colour() {
        let mut random = fastrand::Rng::with_seed(1);
        let speck = |_, _| Rgba(if random.f32() < 0.2 { [0, 200, 0, 255] } else { [255, 0, 255, 0] });
        let levels = mips(&RgbaImage::from_fn(128, 128, speck), true, Some(0.5), 128);
        for level in &levels[1..5] {
            assert!((coverages(level)[128] - 0.2).abs() < 0.05, "{} at {}", coverages(level)[128], level.width());
        }
        let Rgba([red, green, _, alpha]) = levels[7][(0, 0)];
        assert!(alpha >= 128 && green > 195 && red < 16, "{red} {green} {alpha}");
    }
}
