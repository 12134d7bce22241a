//! Which squares of the world a sun's shadow needs for a view. Geometry only.
//!
//! Cascade k has texels of 2ᵏ metres and serves one band of distances from the eye. Its pages lie on a grid that is
//! fixed in the world, so no move or turn of the camera shifts a texel, and a page that was drawn stays right.

use glam::{DVec2, DVec3, I64Vec2, UVec2, Vec2, Vec3};
use lamplighter_scene::Bounds;

use super::layout::{MAX_CASCADES, PAGE_BORDER, PAGE_SIZE};
use crate::view::View;

/// Without a tight fit there are this many cascades, each one page of this size.
const LOOSE_CASCADES: u32 = 4;
pub const LOOSE_SIZE: u32 = 2048;
/// Each of those reaches this many times as far as the one before.
const LOOSE_RATIO: f64 = 4.0;
/// Metres within which all is left to the first cascade, in a scene of ordinary size.
const NEAREST_BAND: f64 = 2.0;
/// The share of a cascade's disc that a view's rectangle takes, at the most.
const SHARE_IN_VIEW: f64 = 0.6;
/// Rays across the view, each way, whose ends bound a cascade.
const RAYS: u32 = 7;

/// A sun's own axes: right, down and towards the sun.
#[derive(Clone, Copy, PartialEq)]
pub struct SunAxes([DVec3; 3]);

impl SunAxes {
    pub fn new(direction: Vec3) -> Self {
        let right = direction.any_orthonormal_vector();
        Self([right, right.cross(direction), direction].map(|axis| axis.as_dvec3()))
    }

    /// Right, up and towards the sun, as the GPU has them.
    pub fn for_gpu(&self) -> [Vec3; 3] {
        [self.0[0], -self.0[1], self.0[2]].map(|axis| axis.as_vec3())
    }

    pub fn of_point(self, point: DVec3) -> DVec3 {
        DVec3::from(self.0.map(|axis| axis.dot(point)))
    }

    /// The exact inverse: the axes are rounded to f32, which at 6,400 km would be half a metre out.
    pub fn to_world(self, point: DVec3) -> DVec3 {
        glam::DMat3::from_cols(self.0[0], self.0[1], self.0[2]).transpose().inverse() * point
    }

    pub fn box_round(self, bounds: &Bounds) -> Bounds {
        let half_size = DVec3::from(self.0.map(|axis| axis.abs().dot(bounds.size() / 2.0)));
        let center = self.of_point(bounds.center());
        Bounds { min: center - half_size, max: center + half_size }
    }
}

/// A rectangle of one cascade's pages.
pub struct Window {
    /// In metres.
    pub texel: f64,
    pub page_size: u32,
    /// Its first texel on the cascade's grid, and its size in pages.
    pub corner: I64Vec2,
    pub size: UVec2,
    /// How far from the eye its band begins.
    pub begins: f64,
}

impl Window {
    /// Texels from one page to the next.
    pub fn pitch(&self) -> i64 {
        i64::from(self.page_size - 2 * PAGE_BORDER)
    }

    /// Each page's place in the window and its first texel, row by row.
    pub fn pages(&self) -> impl Iterator<Item = (UVec2, I64Vec2)> {
        let place = |index| UVec2::new(index % self.size.x, index / self.size.x);
        (0..self.size.element_product())
            .map(place)
            .map(|place| (place, self.corner + place.as_i64vec2() * self.pitch()))
    }

    fn covering(low: DVec2, high: DVec2, texel: f64, begins: f64) -> Self {
        let pitch = f64::from(PAGE_SIZE - 2 * PAGE_BORDER);
        let [first, last] = [low, high].map(|point| (point / (texel * pitch)).floor());
        let size = if low.cmple(high).all() { (last - first + 1.0).as_uvec2() } else { UVec2::ZERO };
        Self { texel, page_size: PAGE_SIZE, corner: (first * pitch).as_i64vec2(), size, begins }
    }
}

/// A sun's cascades for one view, nearest first.
pub struct Layout {
    pub windows: Vec<Window>,
    /// See `Sun::cascade_terms`.
    pub terms: Vec2,
    /// About the most pages that the view needs, whichever way it turns.
    pub page_bound: u32,
}

/// The cascades with `resolution` texels to a pixel, or fewer if they would need more than `max_pages`.
pub fn tight(view: &View, axes: SunAxes, scene: &Bounds, resolution: f32, max_pages: u32) -> Layout {
    let pixels =
        std::iter::successors(Some(f64::from(view.uniform.pixel_size / resolution)), |pixel| Some(pixel * 1.19));
    // However coarse a cascade is, it may straddle the corner between four pages.
    let max_cascades = (max_pages / 4).clamp(1, MAX_CASCADES);
    let mut layouts = pixels.take(256).map(|pixel| match view.is_orthographic() {
        true => orthographic(view, axes, scene, pixel),
        false => perspective(view, axes, scene, pixel, max_cascades),
    });
    let none = || Layout { windows: Vec::new(), terms: Vec2::ZERO, page_bound: 0 };
    layouts.find(|layout| layout.page_bound <= max_pages).unwrap_or_else(none)
}

/// How near and how far from the eye a surface can be.
fn distances(view: &View, scene: &Bounds) -> (f64, f64) {
    let (offset, half_size) = ((view.camera.position - scene.center()).abs(), scene.size() / 2.0);
    let longest_ray = (view.uniform.right + view.uniform.up + view.uniform.forward).length();
    let farthest = (offset + half_size).length().min(f64::from(view.far * longest_ray));
    let nearest = (offset - half_size).max(DVec3::ZERO).length().max(NEAREST_BAND.min(half_size.length() / 4.0));
    (nearest.min(farthest).max(1e-6), farthest.max(1e-6))
}

/// `pixel` is the width of a texel over its distance.
fn perspective(view: &View, axes: SunAxes, scene: &Bounds, pixel: f64, max_cascades: u32) -> Layout {
    let (nearest, farthest) = distances(view, scene);
    // A cascade takes the distances at which its texel is within a factor of √2 of the ideal.
    let level_at = |distance: f64| (distance * pixel).log2().round() as i32;
    let last = level_at(farthest);
    let first = level_at(nearest).max(last + 1 - max_cascades as i32);
    let (eye, limits) = (axes.of_point(view.camera.position).truncate(), axes.box_round(scene));
    let (low, high) = spread(view, axes);
    let window = |level: i32| {
        let texel = f64::from(level).exp2();
        let ends = texel * std::f64::consts::SQRT_2 / pixel;
        let (low, high) =
            ((eye + low * ends).max(limits.min.truncate()), (eye + high * ends).min(limits.max.truncate()));
        Window::covering(low - texel, high + texel, texel, if level == first { 0.0 } else { ends / 2.0 })
    };
    let windows: Vec<_> = (first..=last).map(window).collect();
    let bound = |window: &Window| {
        let across = DVec2::splat(2.0 * std::f64::consts::SQRT_2 / pixel) / window.pitch() as f64;
        let in_scene = limits.size().truncate() / (window.texel * window.pitch() as f64) + 2.0;
        let turning = ((across + 1.0).element_product() * SHARE_IN_VIEW).min(in_scene.element_product());
        turning.max(window.size.as_dvec2().element_product())
    };
    let terms = Vec2::new(0.5, (pixel.log2() + 0.5 - f64::from(first)) as f32);
    Layout { page_bound: windows.iter().map(bound).sum::<f64>().ceil() as u32, windows, terms }
}

/// The rectangle, across the sun, round all that the view holds within 1 m of the eye.
fn spread(view: &View, axes: SunAxes) -> (DVec2, DVec2) {
    let uniform = &view.uniform;
    let along = |step: u32| 2.0 * step as f32 / (RAYS - 1) as f32 - 1.0;
    let ray =
        |index| (uniform.right * along(index % RAYS) + uniform.up * along(index / RAYS) + uniform.forward).normalize();
    let ends = (0..RAYS * RAYS).map(|index| axes.of_point(ray(index).as_dvec3()).truncate());
    let (low, high) = ends.fold((DVec2::ZERO, DVec2::ZERO), |(low, high), end| (low.min(end), high.max(end)));
    // Between the rays the sphere bulges, by no more than this.
    let gap = ((uniform.right + uniform.up).length() / (RAYS - 1) as f32).atan();
    let bulge = f64::from(1.0 - gap.cos()) + 0.01;
    (low - bulge, high + bulge)
}

/// One cascade serves an orthographic view, whose pixels are all `pixel` metres wide.
fn orthographic(view: &View, axes: SunAxes, scene: &Bounds, pixel: f64) -> Layout {
    let (uniform, limits) = (&view.uniform, axes.box_round(scene));
    let forward = uniform.forward.as_dvec3();
    let (middle, half_depth) =
        (forward.dot(scene.center() - view.camera.position), forward.abs().dot(scene.size() / 2.0));
    let (near, far) = ((middle - half_depth).max(uniform.near.into()), (middle + half_depth).min(view.far.into()));
    let edges = [uniform.right.as_dvec3(), uniform.up.as_dvec3(), forward * (far - near) / 2.0];
    let half_size: DVec3 = edges.iter().map(|&edge| axes.of_point(edge).abs()).sum();
    let center = axes.of_point(view.camera.position + forward * (near + far) / 2.0);
    let texel = pixel.log2().round().exp2();
    let (low, high) =
        ((center - half_size).max(limits.min).truncate(), (center + half_size).min(limits.max).truncate());
    let window = Window::covering(low - texel, high + texel, texel, 0.0);
    Layout { page_bound: window.size.as_dvec2().element_product() as u32, windows: vec![window], terms: Vec2::ZERO }
}

/// Conventional cascades: a sphere round each slice of the view, snapped to its texels.
pub fn loose(view: &View, axes: SunAxes, scene: &Bounds, page_size: u32) -> Layout {
    let uniform = &view.uniform;
    let farthest = distances(view, scene).1.log2().ceil().exp2();
    let aside = f64::from((uniform.right + uniform.up).length());
    // An orthographic view is as wide near as far, so one cascade serves it.
    let count = if view.is_orthographic() { 1 } else { LOOSE_CASCADES };
    let window = |cascade: u32| {
        let ends = farthest / LOOSE_RATIO.powi((count - 1 - cascade) as i32);
        let (ahead, radius) = match aside.atan() {
            _ if view.is_orthographic() => (ends / 2.0, aside.hypot(ends / 2.0)),
            angle if aside > 1.0 => (ends * angle.cos(), ends * angle.sin()),
            angle => (ends / (2.0 * angle.cos()), ends / (2.0 * angle.cos())),
        };
        let texel = 2.0 * radius as f32 / (page_size - 2 * PAGE_BORDER - 2) as f32;
        // Few bits are kept, so that rounding in the camera's axes cannot change it.
        let texel = f64::from(f32::from_bits((texel.to_bits() | 0xffff) + 1));
        let center = axes.of_point(view.camera.position + uniform.forward.as_dvec3() * ahead).truncate();
        let corner = ((center - radius) / texel).floor().as_i64vec2();
        Window {
            texel,
            page_size,
            corner,
            size: UVec2::ONE,
            begins: if cascade == 0 { 0.0 } else { ends / LOOSE_RATIO },
        }
    };
    let step = LOOSE_RATIO.log2();
    let terms = DVec2::new(0.5 / step, f64::from(LOOSE_CASCADES) - farthest.log2() / step).as_vec2();
    let page_bound = LOOSE_CASCADES * (page_size / PAGE_SIZE).pow(2);
    Layout { windows: (0..count).map(window).collect(), terms, page_bound }
}
