//! The scene as the GPU holds it.

use glam::{IVec3, UVec2, Vec2, Vec3, Vec4};

use crate::gpu::shared;
use crate::prepare;

shared! {
    pub static TYPES;
    /// The most levels of detail of a mesh.
    pub const MAX_LODS: u32 = prepare::MAX_LODS as u32;
    /// Instances in a cell, and threads in the workgroup that culls them.
    pub const CELL_SIZE: u32 = 32;
    /// One thread expands at most this many of an instance's clusters; larger meshes take more workgroups.
    pub const CLUSTERS_PER_SLICE: u32 = 512;

    /// The two lowest bits of an instance's flags choose its draw.
    pub const STREAM_BITS: u32 = 3;
    /// Opaque, with no texture or vertex colour.
    pub const STREAM_PLAIN: u32 = 0;
    pub const STREAM_TEXTURED: u32 = 1;
    pub const STREAM_MASKED: u32 = 2;
    pub const STREAM_BLENDED: u32 = 3;
    pub const DOUBLE_SIDED: u32 = 1 << 2;
    pub const MIRRORED: u32 = 1 << 3;
    pub const CASTS: u32 = 1 << 4;
    /// The mesh is watertight and opaque, so from outside its back faces add nothing to a shadow.
    pub const CLOSED: u32 = 1 << 5;
    /// Skinned or morphed, so its clusters' spheres do not hold.
    pub const DEFORMED: u32 = 1 << 6;
    /// A mover's bucket, unless it is the full one.
    pub const COARSE_SHADOW: u32 = 1 << 7;
    pub const NO_SHADOW: u32 = 1 << 8;
    pub const EMITS: u32 = 1 << 9;
    /// Its material has a texture other than its base colour's.
    pub const HAS_DETAILS: u32 = 1 << 10;
    /// Its base colour texture, whose alpha may cut its shadow, uses the second UV set.
    pub const CUTOUT_SECOND_UV: u32 = 1 << 11;
    /// Two bits hold the shadow tier: 0 for detail, 1 for medium, 2 for a landmark.
    pub const TIER_SHIFT: u32 = 12;
    /// From here up the flags hold the low bits of its place among the frame's motions, if it has moved.
    pub const MOTION_SHIFT: u32 = 14;

    pub const UNLIT: u32 = 1;
    pub const BASE_COLOR_TEXTURE: u32 = 0;
    pub const METALLIC_ROUGHNESS_TEXTURE: u32 = 1;
    pub const NORMAL_TEXTURE: u32 = 2;
    pub const OCCLUSION_TEXTURE: u32 = 3;
    pub const EMISSION_TEXTURE: u32 = 4;

    /// Flags of a texture, above its layer (bits 0 to 15) and the logarithms of its width and height (4 bits each).
    pub const TEXTURE_PRESENT: u32 = 1 << 24;
    pub const TEXTURE_NEAREST: u32 = 1 << 25;
    pub const TEXTURE_MIPMAPS: u32 = 1 << 26;
    pub const TEXTURE_SECOND_UV: u32 = 1 << 27;
    /// Two bits for each axis.
    pub const TEXTURE_WRAP_SHIFT: u32 = 28;
    pub const WRAP_REPEAT: u32 = 0;
    pub const WRAP_CLAMP: u32 = 1;
    pub const WRAP_MIRROR: u32 = 2;

    /// A mesh in a place. Its origin is `whole + fraction` metres.
    pub struct Instance {
        x_axis: Vec3,
        shape: u32,
        y_axis: Vec3,
        material: u32,
        z_axis: Vec3,
        flags: u32,
        fraction: Vec3,
        /// RGB9E5, as is `emission`.
        tint: u32,
        whole: IVec3,
        emission: u32,
        /// The box round it, in its own space.
        center: Vec3,
        /// From the mesh's vertices to this instance's deformed copy of them.
        vertex_shift: u32,
        half_size: Vec3,
        /// The index in its handle, plus one.
        id: u32,
    }
    /// Where a mover was in the last frame.
    pub struct Motion {
        x_axis: Vec3,
        vertex_shift: u32,
        y_axis: Vec3,
        /// Its instance's. One that finds another's here did not move.
        id: u32,
        z_axis: Vec3,
        padding0: u32,
        /// From where its origin is now.
        offset: Vec3,
        padding1: u32,
    }
    /// Neighbouring instances of like size, and the box round them.
    pub struct Cell {
        whole: IVec3,
        /// A bit for each slot that holds an instance.
        occupied: u32,
        center: Vec3,
        /// How many `CLUSTERS_PER_SLICE` its largest mesh needs.
        slices: u32,
        half_size: Vec3,
        /// The radius of its largest instance.
        largest: f32,
    }
    /// One level of detail.
    pub struct Lod {
        first_cluster: u32,
        cluster_count: u32,
        triangle_count: u32,
        /// In the mesh's units. Infinite where there is no such level.
        error: f32,
    }
    /// A mesh's levels, finest first.
    pub struct Shape {
        lods: [Lod; MAX_LODS as usize],
    }
    /// Up to 32 neighbouring triangles and the sphere round them.
    pub struct Cluster {
        center: Vec3,
        radius: f32,
        base_vertex: u32,
        /// The first triangle, above five bits of their count less one.
        triangles: u32,
        /// Which level of detail it belongs to.
        level: u32,
        padding: u32,
    }
    /// All that a plain surface or a shadow needs of a vertex.
    pub struct Vertex {
        position: Vec3,
        /// Octahedral, in two snorm16.
        normal: u32,
    }
    /// The rest of a vertex.
    pub struct Attributes {
        uvs: [Vec2; 2],
        /// RGBA8, with the colour's square root.
        color: u32,
        /// Like a normal, with the lowest bit set for a negative bitangent. 0 for none.
        tangent: u32,
    }
    /// Where a texture lies in the atlas, and how it is sampled.
    pub struct TextureSlot {
        /// The columns of the UV transform, then its offset.
        transform: Vec4,
        offset: Vec2,
        /// x: its corner, in 2 × 16 bits. y: its layer, size and flags.
        place: UVec2,
    }
    /// glTF's metallic-roughness material.
    pub struct Material {
        base_color: Vec4,
        emission: Vec3,
        alpha_cutoff: f32,
        metallic: f32,
        roughness: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        flags: u32,
        padding: [u32; 3],
        textures: [TextureSlot; 5],
    }
    /// A point or spot light. A point light is a cone that holds every direction.
    pub struct Light {
        whole: IVec3,
        /// 0 where the slot is empty or the light is dark.
        reach: f32,
        /// Added to `whole`. Once the light is placed for a view, this alone is its position.
        position: Vec3,
        inverse_reach_squared: f32,
        /// In candela.
        intensity: Vec3,
        /// How dark its shadow is, from 0 to 1.
        shadow: f32,
        direction: Vec3,
        /// 1 or 6.
        faces: u32,
        /// The scale and offset that turn the cosine from its axis into its falloff.
        cone: Vec2,
        /// The cosine and sine of its outer angle.
        edge: Vec2,
    }
}

/// The twin of WGSL's `octahedral_from_direction`, then `pack2x16snorm`.
pub fn pack_direction(direction: Vec3) -> u32 {
    let n = direction / direction.abs().element_sum().max(1e-30);
    let folded = (1.0 - Vec2::new(n.y, n.x).abs()) * n.truncate().signum();
    let bits = (if n.z < 0.0 { folded } else { n.truncate() } * 32767.0).round().as_ivec2().as_uvec2();
    (bits.x & 0xffff) | (bits.y << 16)
}

/// The twin of WGSL's `pack_rgb9e5`.
#[inline]
pub fn pack_rgb9e5(color: Vec3) -> u32 {
    let clamped = color.clamp(Vec3::ZERO, Vec3::splat(65000.0));
    let exponent = ((clamped.max_element() * (513.0 / 512.0)).to_bits() >> 23).max(111) - 111;
    let mantissas = (clamped * f32::from_bits((151 - exponent) << 23) + 0.5).as_uvec3();
    mantissas.x | (mantissas.y << 9) | (mantissas.z << 18) | (exponent << 27)
}

/// The index inside a handle, which is dense and is reused after a removal.
pub fn index_of(handle: impl slotmap::Key) -> u32 {
    handle.data().as_ffi() as u32
}

/// `bit` if `is_set`, else nothing.
pub fn flag(bit: u32, is_set: bool) -> u32 {
    bit * u32::from(is_set)
}

impl Instance {
    /// The centre of the world-aligned box round it, from `origin`, and that box's half size.
    #[inline]
    pub fn world_box(&self, origin: IVec3) -> (Vec3, Vec3) {
        let axes = glam::Mat3::from_cols(self.x_axis, self.y_axis, self.z_axis);
        (self.whole.wrapping_sub(origin).as_vec3() + self.fraction + axes * self.center, axes.abs() * self.half_size)
    }

    pub fn bounds(&self) -> lamplighter_scene::Bounds {
        let (center, half_size) = self.world_box(self.whole);
        bounds_of(self.whole, center, half_size)
    }
}

/// The box whose centre is `center` from `whole`.
pub fn bounds_of(whole: IVec3, center: Vec3, half_size: Vec3) -> lamplighter_scene::Bounds {
    let center = whole.as_dvec3() + center.as_dvec3();
    lamplighter_scene::Bounds { min: center - half_size.as_dvec3(), max: center + half_size.as_dvec3() }
}
