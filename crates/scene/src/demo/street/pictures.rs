//! What glows: rooms behind windows, shops' shelves, and neon lettering.

use glam::{IVec2, Vec2, Vec3, vec2};
use image::RgbaImage;

use crate::demo::paint::{hash, image, ramp, srgb, stroke_distance};

/// A lamp-lit room behind curtains and glazing bars. Its rim is black.
pub fn room(variant: usize) -> RgbaImage {
    let choice = |salt| hash(IVec2::new(variant as i32, salt));
    let (lamp, curtain) = (vec2(0.3 + 0.4 * choice(0), 0.25 + 0.4 * choice(1)), 0.12 + 0.25 * choice(2));
    image(64, 64, |uv| {
        let from_side = uv.x.min(1.0 - uv.x);
        let bar = from_side.min(uv.y).min(1.0 - uv.y) < 0.035 || from_side > 0.475 || (uv.y - 0.3).abs() < 0.016;
        let drawn = from_side < curtain * (1.15 - 0.6 * uv.y);
        let folds = if drawn { 0.62 + 0.1 * (uv.x * 70.0).sin() } else { 1.0 };
        Vec3::splat(if bar { 0.0 } else { folds * (1.0 - 0.55 * ramp(0.0, 0.7, uv.distance(lamp))) }).extend(1.0)
    })
}

/// Shelves of goods under pendant lamps.
pub fn shelves(variant: i32) -> RgbaImage {
    const GOODS: [u32; 6] = [0xB04A32, 0x4E7048, 0xE0B060, 0x6A4028, 0xF0E2C4, 0x4A6078];
    image(256, 128, |uv| {
        let grid = uv * vec2(30.0 + 8.0 * variant as f32, 5.0 + (variant % 2) as f32);
        let (item, within) = (grid.as_ivec2() + variant * 64, grid.fract());
        let shelved = uv.y > 0.3 && hash(IVec2::new((uv.x * 6.0) as i32, variant)) > 0.25;
        let surface = if uv.y > 0.84 || shelved && within.y > 0.9 {
            srgb(0x583824)
        } else if shelved && within.x > 0.2 && within.y > 0.2 + 0.9 * hash(item).powi(2) {
            srgb(GOODS[(hash(-item) * 6.0) as usize])
        } else {
            srgb(0xE8C8A0) * if shelved { 1.0 - 0.3 * within.y } else { 0.9 }
        };
        let from_lamp = vec2(((uv.x * 4.0).fract() - 0.5) * 0.7, uv.y - 0.16).length();
        (surface * (0.5 + 0.4 * ramp(0.6, 0.0, from_lamp)) + ramp(0.06, 0.035, from_lamp)).extend(1.0)
    })
}

/// A word in glowing tubes on black, written across or downwards. The picture is four times as long as it is wide.
pub fn neon(word: &str, downwards: bool) -> RgbaImage {
    // In the units of `strokes`: the picture's size, and the step from one letter to the next.
    let (size, step) = if downwards { (vec2(10.0, 40.0), vec2(0.0, 7.5)) } else { (vec2(40.0, 10.0), vec2(6.0, 0.0)) };
    let first = (size - step * (word.len() - 1) as f32 - vec2(4.0, 6.0)) / 2.0;
    let mut tubes = Vec::new();
    for (index, letter) in word.chars().enumerate() {
        let point =
            |digits: &[u8]| first + step * index as f32 + vec2((digits[0] - b'0').into(), (digits[1] - b'0').into());
        for stroke in strokes(letter).split(' ') {
            let points: Vec<Vec2> = stroke.as_bytes().chunks(2).map(point).collect();
            tubes.extend(points.array_windows().map(|&[from, to]| (from, to)));
        }
    }
    image((size.x * 6.4) as u32, (size.y * 6.4) as u32, |uv| {
        let distance = tubes.iter().map(|&(from, to)| stroke_distance(uv * size, from, to)).fold(f32::MAX, f32::min);
        Vec3::splat(ramp(0.5, 0.25, distance).max(0.2 * ramp(1.8, 0.0, distance))).extend(1.0)
    })
}

/// A letter as lines through points on a grid 4 wide and 6 deep. Each point is two digits: across, then down.
fn strokes(letter: char) -> &'static str {
    match letter {
        'A' => "062046 1434",
        'B' => "06003041423303 3344453606",
        'C' => "4130100105163645",
        'E' => "40000646 0333",
        'F' => "400006 0333",
        'H' => "0006 4046 0343",
        'I' => "2026 1030 1636",
        'J' => "4045361605",
        'K' => "0006 400346",
        'L' => "000646",
        'M' => "0600234046",
        'N' => "06004640",
        'O' => "103041453616050110",
        'P' => "06003041423303",
        'R' => "06003041423303 2346",
        'S' => "413010010213334445361605",
        'T' => "0040 2026",
        'V' => "002640",
        'Z' => "00400646",
        _ => unreachable!("no sign has the letter {letter}"),
    }
}
