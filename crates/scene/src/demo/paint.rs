//! Colours, noise, and images painted by a function. Painters work in sRGB, as the images are stored.

use glam::{IVec2, Vec2, Vec3, Vec4, vec2};
use image::{Rgba, RgbaImage};

/// `0xRRGGBB` as sRGB components from zero to one.
pub fn srgb(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
    Vec3::new(red, green, blue)
}

/// `0xRRGGBB` in linear light, by a plain gamma.
pub fn rgb(hex: u32) -> Vec3 {
    srgb(hex).powf(2.2)
}

/// An image whose colour and alpha are a function of UV.
pub fn image(width: u32, height: u32, painter: impl Fn(Vec2) -> Vec4) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        let color = painter(vec2((x as f32 + 0.5) / width as f32, (y as f32 + 0.5) / height as f32));
        Rgba((color * 255.0 + 0.5).to_array().map(|value| value as u8))
    })
}

/// A normal map of a relief, whose heights are in widths of the image.
pub fn normal_map(side: u32, height: impl Fn(Vec2) -> f32) -> RgbaImage {
    let step = 1.0 / side as f32;
    image(side, side, |uv| {
        let here = height(uv);
        let normal = Vec3::new(here - height(uv + Vec2::X * step), here - height(uv - Vec2::Y * step), step);
        (normal.normalize() * 0.5 + 0.5).extend(1.0)
    })
}

/// Rises smoothly from zero at `from` to one at `to`, which may be the lesser.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A number from zero to one for each cell of a grid.
pub fn hash(cell: IVec2) -> f32 {
    let mixed = (cell.x as u32).wrapping_mul(0x9E37_79B1) ^ (cell.y as u32).wrapping_mul(0x85EB_CA77);
    let mixed = (mixed ^ mixed >> 15).wrapping_add(0x68E3_1DA4).wrapping_mul(0x2C1B_3C6D);
    ((mixed ^ mixed >> 13).wrapping_mul(0x297A_2D39) >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise from zero to one, with `cells` features (a power of two) across the unit square, on which it repeats.
pub fn noise(uv: Vec2, cells: i32) -> f32 {
    let point = uv * cells as f32;
    let cell = point.floor();
    let (across, down) = (ramp(0.0, 1.0, point.x - cell.x), ramp(0.0, 1.0, point.y - cell.y));
    let corner = |x, y| hash(((cell.as_ivec2() + IVec2::new(x, y)) & (cells - 1)) + cells);
    let row = |y| corner(0, y) * (1.0 - across) + corner(1, y) * across;
    row(0) * (1.0 - down) + row(1) * down
}

/// Several octaves of [`noise`], each twice as fine and half as strong as the last.
pub fn clouds(uv: Vec2, cells: i32, octaves: i32) -> f32 {
    let sum: f32 = (0..octaves).map(|octave| noise(uv, cells << octave) / (2 << octave) as f32).sum();
    sum / (1.0 - 0.5_f32.powi(octaves))
}

/// Masonry with every other course shifted: a number for the block at `uv`, and the distance in UV to its edge.
pub fn courses(uv: Vec2, blocks: IVec2) -> (f32, f32) {
    let mut point = uv * blocks.as_vec2();
    point.x += point.y.floor() * 0.5;
    let inside = (0.5 - (point - point.floor() - 0.5).abs()) / blocks.as_vec2();
    (hash(point.floor().as_ivec2().rem_euclid(blocks)), inside.min_element())
}

/// The distance from a point to a line segment.
pub fn stroke_distance(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    let along = (point - from).dot(to - from) / from.distance_squared(to);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}
