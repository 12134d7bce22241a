//! What significance decided, drawn over the picture: a mark on each light, the counts, and the shadow atlas.

use glam::{Vec2, Vec3};
use lamplighter_significance::Rung;

use super::gbuffer::GBuffer;
use crate::gpu::{Call, Draw, Geometry, Gpu, Raster, Shader, Targets, Texture, shader, shared};
use crate::resident::Lights;
use crate::shaders::GBUFFER;
use crate::shadows::Shadows;
use crate::view::View;

pub static SHADER: Shader = shader!("overlay.wgsl", TYPES, GBUFFER);

shared! {
    static TYPES;
    pub const ATLAS_PATTERN: u32 = u32::MAX;
    /// A rectangle of the picture, in pixels.
    pub struct Stamp {
        corner: Vec2,
        size: Vec2,
        /// 0xRRGGBBAA.
        color: u32,
        /// Five rows of three cells, an octal digit each, from the top.
        pattern: u32,
        /// From the camera, or 0 for what nothing hides.
        distance: f32,
        padding: u32,
    }
}

const SOLID: u32 = 0o77777;
const WHITE: u32 = 0xffffffff;
const PANEL: u32 = 0x000000c0;

const RUNGS: [(Rung, &str, u32); 5] = [
    (Rung::Full, "FULL", 0x00ff00ff),
    (Rung::ReducedResolution, "SMALL", 0x00c0ffff),
    (Rung::ReducedRate, "SLOW", 0xffff00ff),
    (Rung::Fading, "FADING", 0xff00ffff),
    (Rung::Off, "NONE", 0xff0000ff),
];

#[rustfmt::skip]
const FONT: [(char, u32); 23] = [
    ('0', 0o75557), ('1', 0o26227), ('2', 0o71747), ('3', 0o71317), ('4', 0o55711), ('5', 0o74717), ('6', 0o74757),
    ('7', 0o71122), ('8', 0o75757), ('9', 0o75717), ('A', 0o25755), ('D', 0o65556), ('E', 0o74647), ('F', 0o74644),
    ('G', 0o34553), ('I', 0o72227), ('L', 0o44447), ('M', 0o57755), ('N', 0o65555), ('O', 0o25552), ('S', 0o34216),
    ('U', 0o55557), ('W', 0o55775),
];

pub fn draw(gpu: &mut Gpu, view: &View, gbuffer: &GBuffer, lights: &Lights, shadows: &Shadows, picture: &Texture) {
    gpu.section("debug view");
    let significance = &shadows.local.significance;
    // The side of a letter's cells, in pixels.
    let cell = (view.size.y / 240).max(1) as f32;
    let (mut stamps, mut by_rung) = (Vec::new(), [0; RUNGS.len()]);
    for (index, light) in (0..).zip(lights.rows.rows()).filter(|(_, light)| light.reach > 0.0) {
        let rung = significance.grant(index).rung();
        let place = RUNGS.iter().position(|&(known, ..)| known == rung).unwrap_or(0);
        by_rung[place] += 1;
        let whole = light.whole.wrapping_sub(view.uniform.eye_whole).as_vec3();
        stamps.extend(mark(view, whole + light.position - view.uniform.eye_fraction, 2.0 * cell, RUNGS[place].2));
    }
    let counts = significance.counts();
    let totals = [("MANAGED", counts.managed, WHITE), ("OFF", counts.off, WHITE)];
    let rungs = RUNGS.iter().zip(by_rung).map(|(&(_, name, color), count)| (name, count, color));
    stamps.extend(table(&totals.into_iter().chain(rungs).collect::<Vec<_>>(), cell));
    stamps.push(atlas_inset(view, &shadows.atlas.still));

    let buffer = gpu.resources.buffer("stamps", size_of_val(&stamps[..]).next_power_of_two() as u64);
    gpu.write(&buffer, 0, &stamps);
    let draw = Draw {
        call: Call::new(&SHADER).with(view).with(gbuffer).with(shadows).bind("stamps", &buffer),
        raster: Raster { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..Raster::new("vertex", Some("fragment")) },
        geometry: Geometry::Direct { vertices: 6 * stamps.len() as u32, instances: 1 },
    };
    gpu.render(&Targets { colors: &[Some(&picture.view)], ..Targets::default() }, &[draw]);
}

/// A square at a position relative to the eye, if that is in the picture.
fn mark(view: &View, position: Vec3, side: f32, color: u32) -> Option<Stamp> {
    let distance = position.dot(view.uniform.forward);
    let ndc = view.uniform.clip_from_world.project_point3(position).truncate() - view.uniform.jitter;
    let corner = ((ndc * Vec2::new(0.5, -0.5) + 0.5) * view.size.as_vec2() - side / 2.0).round();
    let stamp = Stamp { corner, size: Vec2::splat(side), color, pattern: SOLID, distance, padding: 0 };
    (distance > 0.0 && ndc.abs().max_element() <= 1.0).then_some(stamp)
}

/// Names and counts on a dark panel, in the top left corner.
fn table(rows: &[(&str, u32, u32)], cell: f32) -> Vec<Stamp> {
    let pitch = Vec2::new(4.0, 7.0) * cell;
    let size = pitch * Vec2::new(15.0, rows.len() as f32) + 2.0 * cell;
    let mut stamps = vec![Stamp { size, color: PANEL, pattern: SOLID, ..Stamp::default() }];
    for (row, &(name, count, color)) in rows.iter().enumerate() {
        for (column, letter) in format!("{name:<7}{count:>7}").chars().enumerate() {
            let corner = Vec2::new(column as f32, row as f32) * pitch + 2.0 * cell;
            let glyph = FONT.iter().find(|&&(known, _)| known == letter);
            stamps.extend(glyph.map(|&(_, pattern)| Stamp {
                corner,
                size: Vec2::new(3.0, 5.0) * cell,
                color,
                pattern,
                ..Stamp::default()
            }));
        }
    }
    stamps
}

/// In the bottom right corner.
fn atlas_inset(view: &View, atlas: &Texture) -> Stamp {
    let (picture, atlas) = (view.size.as_vec2(), atlas.size().as_vec2());
    let size = (atlas * (0.4 * picture / atlas).min_element()).round();
    Stamp { corner: picture - size, size, pattern: ATLAS_PATTERN, ..Stamp::default() }
}
