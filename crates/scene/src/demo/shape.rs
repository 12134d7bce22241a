//! Builds meshes from boxes, tubes and balls.

use std::f32::consts::{PI, TAU};

use glam::{Quat, UVec2, Vec2, Vec3, Vec4, vec2, vec3};

use super::paint::rgb;
use crate::Mesh;

/// A mesh under construction. The colour, joint and tiling that were set last apply to what is added next.
pub struct Shape {
    mesh: Mesh,
    color: Vec3,
    joint: u16,
    tile_metres: Option<f32>,
}

impl Shape {
    pub fn new() -> Self {
        Self { mesh: Mesh::default(), color: Vec3::ONE, joint: 0, tile_metres: None }
    }

    /// Sets the colour, as `0xRRGGBB` in sRGB.
    pub fn paint(&mut self, hex: u32) -> &mut Self {
        self.color(rgb(hex))
    }

    /// Sets the colour, in linear light.
    pub fn color(&mut self, color: Vec3) -> &mut Self {
        self.color = color;
        self
    }

    pub fn joint(&mut self, joint: u16) -> &mut Self {
        self.joint = joint;
        self
    }

    /// Lays a texture over flat faces, repeating every so many metres.
    pub fn tile(&mut self, metres: f32) -> &mut Self {
        self.tile_metres = Some(metres);
        self
    }

    /// A flat convex face, whose corners run counter-clockwise.
    pub fn face(&mut self, corners: &[Vec3]) -> &mut Self {
        let first = self.mesh.positions.len() as u32;
        let right = (corners[1] - corners[0]).normalize();
        let normal = right.cross(corners[2] - corners[0]).normalize();
        for &corner in corners {
            let flat = vec2(corner.dot(right), corner.dot(right.cross(normal)));
            self.vertex(corner, normal, right, self.tile_metres.map_or(Vec2::ZERO, |metres| flat / metres));
        }
        let fan = (2..corners.len() as u32).flat_map(|corner| [first, first + corner - 1, first + corner]);
        self.mesh.indices.extend(fan);
        self
    }

    /// A rectangle from its centre and the vectors from there to its right and top edges.
    pub fn quad(&mut self, center: Vec3, right: Vec3, up: Vec3) -> &mut Self {
        self.face(&[center - right - up, center + right - up, center + right + up, center - right + up])
    }

    /// A rectangle that shows a whole texture.
    pub fn picture(&mut self, center: Vec3, right: Vec3, up: Vec3) -> &mut Self {
        let first = self.mesh.positions.len();
        self.quad(center, right, up).mesh.uvs[0][first..].copy_from_slice(&[Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO]);
        self
    }

    /// Bends the normals of the last `count` vertices by a function of position and normal.
    pub fn bend_normals(&mut self, count: usize, bend: impl Fn(Vec3, Vec3) -> Vec3) -> &mut Self {
        for (normal, &position) in self.mesh.normals.iter_mut().zip(&self.mesh.positions).rev().take(count) {
            *normal = bend(position, *normal).normalize_or(*normal);
        }
        self
    }

    pub fn cuboid(&mut self, center: [f32; 3], size: [f32; 3]) -> &mut Self {
        let ([x, y, z], [width, height, depth]) = (center, size);
        self.taper([x, y - height / 2.0, z], [width, depth], [x, y + height / 2.0, z], [width, depth])
    }

    /// The solid between two level rectangles, each given by its centre, width and depth.
    pub fn taper(&mut self, bottom: [f32; 3], bottom_size: [f32; 2], top: [f32; 3], top_size: [f32; 2]) -> &mut Self {
        let corners = |center: [f32; 3], [width, depth]: [f32; 2]| {
            let signs = [(-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5)];
            signs.map(|(x, z)| Vec3::from(center) + vec3(x * width, 0.0, z * depth))
        };
        let (low, high) = (corners(bottom, bottom_size), corners(top, top_size));
        for (this, next) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
            self.face(&[low[this], low[next], high[next], high[this]]);
        }
        self.face(&high).face(&[low[3], low[2], low[1], low[0]])
    }

    /// A solid turned about the vertical through `base`, from pairs of a radius and a height, bottom first.
    pub fn lathe(&mut self, base: [f32; 3], profile: &[[f32; 2]], sides: u32) -> &mut Self {
        self.turned(base.into(), Quat::IDENTITY, profile, sides)
    }

    /// A closed tube, with a radius for each end.
    pub fn tube(&mut self, start: impl Into<Vec3>, end: impl Into<Vec3>, radii: [f32; 2], sides: u32) -> &mut Self {
        let start = start.into();
        let (axis, length) = (end.into() - start).normalize_and_length();
        self.turned(start, Quat::from_rotation_arc(Vec3::Y, axis), &[[radii[0], 0.0], [radii[1], length]], sides)
    }

    pub fn ball(&mut self, center: impl Into<Vec3>, radii: [f32; 3], rings: u32) -> &mut Self {
        self.pillow(center, radii, 1.0, rings)
    }

    /// A superellipsoid: a ball at a `roundness` of one, and nearer to a box below that.
    pub fn pillow(&mut self, center: impl Into<Vec3>, radii: [f32; 3], roundness: f32, rings: u32) -> &mut Self {
        let (center, radii) = (center.into(), Vec3::from(radii));
        // Rounding leaves sin π just off zero, which a small power would magnify into a crack.
        let power =
            |unit: Vec3, power| unit.map(|x| if x.abs() < 1e-6 { 0.0 } else { x.abs().powf(power).copysign(x) });
        self.sheet(UVec2::new(2 * rings, rings), |at| {
            let unit = ring(at.x) * (at.y * PI).sin() - Vec3::Y * (at.y * PI).cos();
            (center + power(unit, roundness) * radii, power(unit, 2.0 - roundness) / radii)
        })
    }

    /// A grid of quads whose position and normal are a function of a point in the unit square.
    pub fn sheet(&mut self, cells: UVec2, surface: impl Fn(Vec2) -> (Vec3, Vec3)) -> &mut Self {
        let above = cells.x + 1;
        for (row, column) in (0..=cells.y).flat_map(|row| (0..=cells.x).map(move |column| (row, column))) {
            if row < cells.y && column < cells.x {
                let here = self.mesh.positions.len() as u32;
                self.mesh.indices.extend([0, 1, above + 1, 0, above + 1, above].map(|step| here + step));
            }
            let (position, normal) = surface(UVec2::new(column, row).as_vec2() / cells.as_vec2());
            let uv = self.tile_metres.map_or(Vec2::ZERO, |metres| vec2(position.x, position.z) / metres);
            self.vertex(position, normal.normalize(), Vec3::X, uv);
        }
        self
    }

    /// Colours every vertex so far by a function of its position and normal.
    pub fn shade(&mut self, color: impl Fn(Vec3, Vec3) -> Vec3) -> &mut Self {
        let vertices = self.mesh.positions.iter().zip(&self.mesh.normals);
        self.mesh.colors = vertices.map(|(&position, &normal)| color(position, normal).extend(1.0)).collect();
        self
    }

    /// The mesh, without the attributes that were never set.
    pub fn to_mesh(&self, name: &str) -> Mesh {
        let mut mesh = Mesh { name: name.into(), ..self.mesh.clone() };
        if mesh.uvs[0].iter().all(|&uv| uv == Vec2::ZERO) {
            mesh.uvs[0].clear();
        }
        if self.tile_metres.is_none() {
            mesh.tangents.clear();
        }
        if mesh.colors.iter().all(|&color| color == Vec4::ONE) {
            mesh.colors.clear();
        }
        if mesh.joints.iter().all(|joints| joints[0] == 0) {
            mesh.joints.clear();
        }
        mesh.weights = vec![Vec4::X; mesh.joints.len()];
        mesh
    }

    fn turned(&mut self, base: Vec3, tilt: Quat, profile: &[[f32; 2]], sides: u32) -> &mut Self {
        let (bottom, top) = ([0.0, profile[0][1]], [0.0, profile[profile.len() - 1][1]]);
        let outline: Vec<Vec2> = [&[bottom], profile, &[top]].concat().into_iter().map(Vec2::from).collect();
        for band in outline.windows(2).filter(|band| band[0] != band[1]) {
            let outward = -(band[1] - band[0]).perp();
            self.sheet(UVec2::new(sides, 1), |at| {
                let spin = |flat: Vec2| tilt * (ring(at.x) * flat.x + Vec3::Y * flat.y);
                (base + spin(band[at.y as usize]), spin(outward))
            });
        }
        self
    }

    fn vertex(&mut self, position: Vec3, normal: Vec3, tangent: Vec3, uv: Vec2) {
        self.mesh.positions.push(position);
        self.mesh.normals.push(normal);
        self.mesh.tangents.push(tangent.extend(1.0));
        self.mesh.uvs[0].push(uv);
        self.mesh.colors.push(self.color.extend(1.0));
        self.mesh.joints.push([self.joint, 0, 0, 0]);
    }
}

/// A point on the level unit circle, so many turns from +Z towards +X. A whole turn closes exactly.
pub fn ring(turns: f32) -> Vec3 {
    let (sin, cos) = (turns.fract() * TAU).sin_cos();
    vec3(sin, 0.0, cos)
}
