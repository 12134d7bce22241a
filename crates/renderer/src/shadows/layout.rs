//! Shadow maps as the GPU holds them.

use glam::{IVec3, Mat4, UVec2, Vec2, Vec3};

use crate::gpu::shared;

shared! {
    pub static TYPES;
    /// A spot's one perspective face.
    pub const SPOT_MAP: u32 = 0;
    pub const CUBE_MAP: u32 = 1;
    /// An orthographic square of one cascade of a sun.
    pub const PAGE_MAP: u32 = 2;
    pub const NO_MAP: u32 = u32::MAX;
    /// The first maps are the suns' pages. Each light's follows, at its own index.
    pub const SUN_MAPS: u32 = 2048;
    /// The side of a page's tile, with its border.
    pub const PAGE_SIZE: u32 = 256;
    /// Texels round a page that repeat its neighbours', so that a filter never leaves it.
    pub const PAGE_BORDER: u32 = 4;
    /// How far from a lookup a filter reads, in texels.
    pub const FILTER_REACH: f32 = 2.0;

    pub const SHOWS_MOVERS: u32 = 1;
    /// Drawn whether or not it has a receiver.
    pub const ALWAYS_SEEN: u32 = 2;
    pub const SKIPS_SMALL_CASTERS: u32 = 4;
    pub const FULL_DETAIL: u32 = 8;
    pub const OF_SUN: u32 = 16;
    /// No later frame will use the page, so it needs only the casters that lie over this frame's receivers.
    pub const FLEETING: u32 = 32;
    /// From here up a map's flags hold the lowest tier of caster that it shows.
    pub const LEAST_TIER_SHIFT: u32 = 6;

    pub const STILL_LAYER: u32 = 0;
    pub const MOVER_LAYER: u32 = 1;
    /// The most faces that one layer draws at once. Others wait for the next frame.
    pub const MAX_JOBS: u32 = 8192;
    /// Workgroups that share a job's cells, or its tile. One alone would keep a GPU waiting.
    pub const GROUPS_PER_JOB: u32 = 4;
    /// Blocks along a tile's side. A bit for each says whether movers were drawn there.
    pub const MOVER_BLOCKS: u32 = 8;
    /// Two words of those bits for each face, and one that says whether any is set.
    pub const MOVER_WORDS: u32 = 3;
    /// Blocks along a fleeting page's side. Each keeps the depth of its receiver that is farthest from the sun.
    pub const RECEIVER_BLOCKS: u32 = 16;

    /// The side of the blocks of the still layer that each have a slab round their depths.
    pub const SLAB_SIDE: u32 = 16;
    /// Smaller tiles have none: too few of their blocks are clear of a shadow's edge.
    pub const LEAST_BOUNDED_SIZE: u32 = 64;

    /// The most directional lights that shine, and that cast shadows.
    pub const MAX_SUNS: u32 = 16;
    pub const MAX_SHADOWED_SUNS: u32 = 4;
    pub const MAX_CASCADES: u32 = 16;

    /// One or six views of the scene, each with a tile of the atlas.
    pub struct ShadowMap {
        whole: IVec3,
        kind: u32,
        fraction: Vec3,
        /// Casters further from its origin are left out.
        reach: f32,
        right: Vec3,
        /// From a face's x and y, over its distance in perspective, to clip space.
        scale: f32,
        up: Vec3,
        /// The near plane's distance. For a page, the depth that a metre spans.
        depth_scale: f32,
        forward: Vec3,
        /// The side of its tiles. 0 if it has none.
        size: u32,
        /// Their corners, in 2 × 16 bits.
        tiles: [u32; 6],
        /// Changes when what was drawn can no longer be used.
        lease: u32,
        /// Changes when what was drawn is out of date, but better than nothing.
        version: u32,
        /// Milliseconds for which it may stay out of date.
        period: u32,
        flags: u32,
        padding: [u32; 2],
    }
    /// What a map's tiles hold. Only the GPU writes it.
    pub struct DrawnMap {
        map: ShadowMap,
        /// A bit for each face that holds still casters, and for each of those that a change has spoiled.
        faces: u32,
        stale_faces: u32,
        still_drawn_at: u32,
        movers_drawn_at: u32,
        mover_epochs: [u32; 6],
        /// The triangles that have come into its view since its still casters were drawn.
        new_triangles: f32,
        padding: u32,
    }
    /// A face to draw.
    pub struct ShadowJob {
        clip_from_map: Mat4,
        whole: IVec3,
        /// See `face_index` in shadow_maps.wgsl.
        face: u32,
        fraction: Vec3,
        reach: f32,
        tile: u32,
        size: f32,
        /// A texel's width: in metres, or at 1 m in perspective.
        texel: f32,
        flags: u32,
    }
    /// A box in which a still caster came or went.
    pub struct Disturbance {
        whole: IVec3,
        /// Those that came, at full detail.
        triangles: f32,
        center: Vec3,
        padding0: u32,
        half_size: Vec3,
        padding1: u32,
    }
    /// A directional light, for one view.
    pub struct Sun {
        /// Towards it.
        direction: Vec3,
        first_cascade: u32,
        illuminance: Vec3,
        cascade_count: u32,
        right: Vec3,
        page_size: f32,
        up: Vec3,
        /// Its first entry in the table of pages, where each cascade has a window of `window_size`.
        first_page: u32,
        window_size: UVec2,
        /// In its first cascade. Each of the others has 2 to the power of `cascade_shift` times fewer.
        pages_per_metre: f32,
        cascade_shift: u32,
        /// The scale and offset from the logarithm of the squared distance to a cascade.
        cascade_terms: Vec2,
        /// The scale and offset from the height along `direction` to a depth.
        depth_terms: Vec2,
        /// Whether its pages are `FLEETING`.
        is_fleeting: u32,
        padding0: u32,
        padding1: UVec2,
    }
    /// All of them. Those with shadows come first.
    pub struct Suns {
        count: u32,
        shadowed: u32,
        /// One over the atlas's size.
        atlas_texel: Vec2,
        suns: [Sun; MAX_SUNS as usize],
    }
}
