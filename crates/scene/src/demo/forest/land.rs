//! The lie of the land. A site is a point of the map: X and Z, in metres. The lake's surface is at height zero.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use crate::Material;
use crate::demo::paint::{clouds, image, noise, normal_map, ramp, rgb};
use crate::demo::shape::Shape;
use crate::demo::stage::{Dice, Stage, offset};

const LAKE_CENTER: Vec2 = vec2(-15.0, -110.0);
const LAKE_RADII: Vec2 = vec2(125.0, 80.0);
/// Half the side of the finely modelled square in the middle, and the side of a coarse tile round it.
const VALLEY_HALF: f32 = 400.0;
/// The width of the map over which the noise repeats.
const MAP_WIDTH: f32 = 8192.0;

/// How far along X the trail lies at some Z.
pub fn trail(z: f32) -> f32 {
    3.5 * ((z - 62.0) / 13.0).sin() * ramp(75.0, 40.0, z)
}

pub struct Land {
    /// Which part of the noise this seed sees.
    shift: Vec2,
}

impl Land {
    pub fn new(dice: &mut Dice) -> Self {
        Self { shift: vec2(dice.between(0.0, 1.0), dice.between(0.0, 1.0)) }
    }

    /// The point of the ground at a site.
    pub fn surface(&self, site: Vec2) -> Vec3 {
        let from_shore = from_shore(site);
        let basin = 24.0 * (from_shore * 0.45).tanh();
        let knolls = 5.0 * (self.clouds(site, 128, 3) - 0.5) * (0.35 + ramp(0.3, 2.5, from_shore));
        let distance = site.distance(LAKE_CENTER);
        let mut height = basin + knolls;
        if distance > 200.0 {
            height += 120.0 * ramp(200.0, 750.0, distance) * self.clouds(site, 16, 3).powi(2);
        }
        if distance > 700.0 {
            // The range is low in the west, to let the sun in.
            let north = 0.25 + 0.75 * ramp(0.0, 0.8, -site.y / distance);
            height += 1100.0 * north * ramp(700.0, 2700.0, distance) * self.ridges(site);
        }
        vec3(site.x, height, site.y)
    }

    /// How thickly trees grow, from zero to one. The meadow is open towards the sun and the lake.
    pub fn woodland(&self, site: Vec2) -> f32 {
        let from_meadow = ((site - vec2(-32.0, 15.0)) / vec2(78.0, 70.0)).length();
        ramp(0.9, 1.15, from_meadow) * ramp(0.03, 0.2, from_shore(site)) * ramp(0.3, 0.5, self.clouds(site, 64, 2))
    }

    /// The share of the trees that are birches, which stand in groves.
    pub fn birchwood(&self, foot: Vec3) -> f32 {
        0.05 + 0.75 * ramp(0.5, 0.7, self.clouds(foot.zx(), 128, 1))
    }

    /// From zero where the grass is lush to one where it is dry.
    pub fn patches(&self, foot: Vec3) -> f32 {
        ramp(0.3, 0.7, self.clouds(foot.xz(), 512, 2))
    }

    /// Adds the ground, the trail and the lake.
    pub fn lay(&self, stage: &mut Stage) {
        let grain =
            image(256, 256, |uv| Vec3::splat(0.62 + 0.2 * clouds(uv, 8, 3) + 0.25 * clouds(uv, 64, 2)).extend(1.0));
        let base_color_texture = stage.texture("ground", grain);
        let ground = stage.material("ground", Material { base_color_texture, ..Material::matte(Vec3::ONE) });
        let near = grid(-4..4, -4..4).map(|cell| self.tile(cell * 100.0, 100.0, 32));
        let far = grid(-3..4, -4..2).map(|cell| self.tile((cell * 2.0 - 1.0) * VALLEY_HALF, 2.0 * VALLEY_HALF, 56));
        for shape in near.chain(far).chain([self.path()]) {
            let part = stage.part("terrain", &shape, ground);
            stage.place(part.at(offset(0.0, 0.0, 0.0)));
        }
        let normal_texture = stage.texture("ripples", normal_map(256, |uv| 0.003 * clouds(uv * vec2(1.0, 2.0), 8, 3)));
        let water = Material { roughness: 0.12, normal_texture, ..Material::matte(rgb(0x1C4450)) };
        let water = stage.material("water", water);
        let (across, along) = (Vec3::X * LAKE_RADII.x * 1.4, Vec3::NEG_Z * LAKE_RADII.y * 1.4);
        let lake = stage.part("lake", Shape::new().tile(24.0).quad(Vec3::ZERO, across, along), water);
        stage.place(lake.shadowless(offset(LAKE_CENTER.x, 0.0, LAKE_CENTER.y)));
    }

    /// A square of ground. A coarse one sinks out of sight inside the valley, where it only backs the fine ones' rim.
    fn tile(&self, corner: Vec2, side: f32, cells: u32) -> Shape {
        let is_coarse = side > VALLEY_HALF;
        let mut shape = Shape::new();
        shape.tile(if is_coarse { 300.0 } else { 6.0 }).sheet(UVec2::splat(cells), |at| {
            let site = corner + vec2(at.x, 1.0 - at.y) * side;
            let (position, normal) = self.slope(site, side / cells as f32 / 2.0);
            let sunk = is_coarse && site.abs().max_element() < VALLEY_HALF - 1.0;
            (position - Vec3::Y * if sunk { 8.0 } else { 0.0 }, normal)
        });
        shape.shade(|position, normal| self.color(position, normal));
        shape
    }

    /// A strip of bare earth, whose edges dip under the turf.
    fn path(&self) -> Shape {
        let mut shape = Shape::new();
        shape.paint(0xA88E68).tile(2.0).sheet(UVec2::new(4, 200), |at| {
            let (z, across) = (75.0 - 105.0 * at.y, 2.0 * at.x - 1.0);
            let (position, normal) = self.slope(vec2(trail(z) + 1.5 * across, z), 1.0);
            (position + Vec3::Y * (0.06 - 0.14 * across * across), normal)
        });
        shape
    }

    /// The point of the ground at a site, and its normal measured over `step` metres.
    fn slope(&self, site: Vec2, step: f32) -> (Vec3, Vec3) {
        let here = self.surface(site);
        (here, (self.surface(site + Vec2::Y * step) - here).cross(self.surface(site + Vec2::X * step) - here))
    }

    fn color(&self, position: Vec3, normal: Vec3) -> Vec3 {
        let altitude = position.y + 160.0 * (self.clouds(position.xz(), 64, 2) - 0.5);
        let layers = [
            (0xB0A048, self.patches(position)),
            (0x4C5C34, self.woodland(position.xz()).max(ramp(250.0, 450.0, position.length()))),
            (0x9C9078, ramp(0.6, 0.1, position.y)),
            (0x6C6A6C, ramp(190.0, 300.0, altitude)),
            (0xF4F6FA, ramp(0.0, 40.0, altitude - 780.0 + 560.0 * normal.y)),
        ];
        layers
            .into_iter()
            .filter(|&(_, cover)| cover > 0.0)
            .fold(rgb(0x7C9438), |under, (hex, cover)| under.lerp(rgb(hex), cover))
    }

    /// Sharp crests, from zero to one, with more detail the higher they are.
    fn ridges(&self, site: Vec2) -> f32 {
        let (mut sum, mut weight) = (0.0, 0.45);
        for octave in 0..6 {
            // Each octave is turned, which hides the noise's grid.
            let uv = Vec2::from_angle(0.6 + octave as f32).rotate(site) / MAP_WIDTH + self.shift;
            // A crest is rounded a little, since a knife's edge would be jagged on the mesh.
            let crest = 1.05 - (2.0 * noise(uv, 8 << octave) - 1.0).hypot(0.1);
            sum += weight * crest * crest;
            weight *= 0.42 + 0.14 * crest;
        }
        sum
    }

    fn clouds(&self, site: Vec2, cells: i32, octaves: i32) -> f32 {
        clouds(site / MAP_WIDTH + self.shift, cells, octaves)
    }
}

/// How far a site is from the lake's shore, in radii of the lake; negative in the water.
fn from_shore(site: Vec2) -> f32 {
    let (bearing, distance) = ((site - LAKE_CENTER) / LAKE_RADII).normalize_and_length();
    let angle = bearing.x.atan2(bearing.y);
    // Bays and headlands, which flatten out away from the water.
    let bays = 0.16 * (3.0 * angle).sin() + 0.1 * (5.0 * angle + 2.6).sin() + 0.04 * (11.0 * angle).sin();
    distance - 1.0 + bays * distance.min(distance.recip())
}

fn grid(columns: Range<i32>, rows: Range<i32>) -> impl Iterator<Item = Vec2> {
    columns.flat_map(move |x| rows.clone().map(move |z| vec2(x as f32, z as f32)))
}
