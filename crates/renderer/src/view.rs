//! A camera as the shaders see it. They work in world axes with the eye at the origin.

use glam::{DVec3, IVec3, Mat4, UVec2, Vec2, Vec3, Vec4};
use lamplighter_scene::{Camera, Projection};

use crate::error::{Error, Result};
use crate::gpu::{Bindings, Buffer, Call, Gpu, shared};

shared! {
    pub static TYPES;
    /// The side of a screen tile, in pixels: one light list, one texel of the depth pyramid, one workgroup.
    pub const TILE: u32 = 8;
    /// What every pass knows of the camera.
    pub struct ViewUniform {
        /// Jittered, with reversed depth.
        clip_from_world: Mat4,
        /// From this frame's eye-relative world to the last frame's clip space, without jitter.
        previous_clip_from_world: Mat4,
        eye_whole: IVec3,
        is_orthographic: u32,
        eye_fraction: Vec3,
        /// What radiance is multiplied by before it is stored in 16 bits. A power of two.
        pre_exposure: f32,
        /// Half the picture's width: in metres, or at 1 m in perspective.
        right: Vec3,
        /// A pixel's height, measured like `right`.
        pixel_size: f32,
        up: Vec3,
        /// Counts the frames or samples that are being accumulated; 0 without anti-aliasing.
        sample_index: u32,
        forward: Vec3,
        near: f32,
        /// Depth is `x + y * distance`, or `x + y / distance` in perspective.
        depth_terms: Vec2,
        /// What was added to clip space's x and y, over w.
        jitter: Vec2,
        size: UVec2,
        tiles: UVec2,
    }
}

/// Splits a position into whole metres and the rest, so that the GPU can subtract two exactly.
#[inline]
pub fn split(position: DVec3) -> (IVec3, Vec3) {
    let whole = position.as_ivec3();
    (whole, (position - whole.as_dvec3()).as_vec3())
}

/// What differs between two frames of a camera that stands still.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub index: u32,
    /// In pixels, right and down.
    pub jitter: Vec2,
}

/// One camera for one frame.
pub struct View {
    pub camera: Camera,
    pub size: UVec2,
    pub uniform: ViewUniform,
    /// Metres to the far plane, which may be infinite.
    pub far: f32,
    buffer: Buffer,
}

impl View {
    pub fn new(
        gpu: &mut Gpu,
        camera: &Camera,
        previous: &Camera,
        size: UVec2,
        sample: Sample,
        pre_exposure: f32,
    ) -> Self {
        let (lens, rotation) = (Lens::new(camera, size), camera.rotation.normalize());
        let jitter = sample.jitter * Vec2::new(2.0, -2.0) / size.as_vec2();
        let travel = (camera.position - previous.position).as_vec3();
        let (eye_whole, eye_fraction) = split(camera.position);
        let uniform = ViewUniform {
            clip_from_world: Mat4::from_translation(jitter.extend(0.0)) * clip_from_world(camera, size),
            previous_clip_from_world: clip_from_world(previous, size) * Mat4::from_translation(travel),
            eye_whole,
            is_orthographic: lens.is_orthographic.into(),
            eye_fraction,
            pre_exposure,
            right: rotation * Vec3::X * lens.half_size.x,
            pixel_size: 2.0 * lens.half_size.y / size.y as f32,
            up: rotation * Vec3::Y * lens.half_size.y,
            sample_index: sample.index,
            forward: rotation * Vec3::NEG_Z,
            near: lens.near,
            depth_terms: lens.depth_terms(),
            jitter,
            size,
            tiles: (size + TILE - 1) / TILE,
        };
        let buffer = gpu.resources.buffer("view", size_of::<ViewUniform>() as u64);
        gpu.write(&buffer, 0, &[uniform]);
        Self { camera: *camera, size, uniform, far: lens.far, buffer }
    }

    pub fn is_orthographic(&self) -> bool {
        self.uniform.is_orthographic != 0
    }
}

impl Bindings for View {
    fn bind_to<'a>(&'a self, call: Call<'a>) -> Call<'a> {
        call.bind("view", &self.buffer)
    }
}

/// Refuses a camera whose matrix would not be finite.
pub fn validate(camera: &Camera) -> Result<()> {
    let lens = Lens::new(camera, UVec2::ONE);
    let checks = [
        (
            camera.position.is_finite() && camera.rotation.normalize().is_finite(),
            "its position or rotation is not finite",
        ),
        (lens.half_size.y.is_normal() && lens.half_size.y > 0.0, "its field of view or height is out of range"),
        (lens.is_orthographic || lens.near > 0.0, "its near plane is not in front of it"),
        (lens.far > lens.near && lens.depth_terms().is_finite(), "its far plane is not beyond its near plane"),
    ];
    checks.iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, fault)| Err(Error::Camera(fault)))
}

fn clip_from_world(camera: &Camera, size: UVec2) -> Mat4 {
    Lens::new(camera, size).clip_from_view() * Mat4::from_quat(camera.rotation.normalize().inverse())
}

struct Lens {
    is_orthographic: bool,
    half_size: Vec2,
    near: f32,
    far: f32,
}

impl Lens {
    fn new(camera: &Camera, size: UVec2) -> Self {
        let (is_orthographic, half_height, near, far) = match camera.projection {
            Projection::Perspective { yfov, near, far } => {
                (false, (yfov / 2.0).tan(), near, far.unwrap_or(f32::INFINITY))
            }
            Projection::Orthographic { half_height, near, far } => (true, half_height, near, far),
        };
        Self { is_orthographic, half_size: Vec2::new(size.x as f32 / size.y as f32, 1.0) * half_height, near, far }
    }

    /// Depth is 1 at the near plane and 0 at the far one, where floats are densest.
    fn depth_terms(&self) -> Vec2 {
        if self.is_orthographic {
            Vec2::new(self.far, -1.0) / (self.far - self.near)
        } else {
            Vec2::new(-self.near / self.far, self.near) / (1.0 - self.near / self.far)
        }
    }

    fn clip_from_view(&self) -> Mat4 {
        let Vec2 { x: constant, y: factor } = self.depth_terms();
        let (z_axis, w_axis) = if self.is_orthographic {
            (Vec4::new(0.0, 0.0, -factor, 0.0), Vec4::new(0.0, 0.0, constant, 1.0))
        } else {
            (Vec4::new(0.0, 0.0, -constant, -1.0), Vec4::new(0.0, 0.0, factor, 0.0))
        };
        Mat4::from_cols(Vec4::X / self.half_size.x, Vec4::Y / self.half_size.y, z_axis, w_axis)
    }
}
