//! The CPU's share of shadows: which maps exist, and where their tiles are. The GPU decides which to draw.

mod atlas;
mod cascades;
mod layout;
mod local;
pub mod rounds;
mod sun;

use lamplighter_scene::{Bounds, LightId, Scene};
use lamplighter_significance::{Reason, Rung, Viewer};

use atlas::ShadowAtlas;
pub use layout::*;
use local::LocalShadows;
use sun::{SunShadows, SunView};

use crate::error::Result;
use crate::gpu::{Bindings, Buffer, Call, Gpu, Table};
use crate::prepare::order_spatially;
use crate::resident::layout::index_of;
use crate::resident::{GpuScene, Layer, Step};
use crate::settings::{Settings, ShadowFilter};
use crate::view::{View, split};

/// Every cached map is tested against each of a frame's disturbances, so more than this many are merged.
const MAX_DISTURBANCES: usize = 64;
/// The share of the atlas that is handed out. The rest absorbs the gaps that changing tiles leave.
const USABLE_SHARE: f64 = 0.9;
/// The textures are made this much larger than the lights need, so that a walk does not make them grow.
const HEADROOM: f64 = 1.15;

/// Why a point or spot light has the shadow that it has.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LightReport {
    /// Its coverage of the screen, by `significance.metric`.
    pub coverage: f32,
    /// How far down the ladder it is.
    pub rung: Rung,
    /// The side of its tiles in texels, or 0.
    pub tile_size: u32,
    /// Their corners in the atlas.
    pub tiles: Vec<[u32; 2]>,
    /// Why it has a shadow or lacks one, for people.
    pub reason: &'static str,
}

/// What one frame's update reads.
pub struct ShadowInputs<'a> {
    pub scene: &'a Scene,
    pub changed_lights: &'a [LightId],
    pub view: &'a View,
    /// Every camera in use, since all share the atlas.
    pub viewers: &'a [Viewer],
    pub settings: &'a Settings,
    pub step: Step,
}

pub struct Shadows {
    pub atlas: ShadowAtlas,
    pub local: LocalShadows,
    pub sun: SunShadows,
    pub drawn_maps: Buffer,
    mover_blocks: Buffer,
    receivers: Buffer,
    pub disturbances: Table<Disturbance>,
    /// Everything that was drawn is forgotten in this frame.
    pub is_flushed: bool,
    wants_flush: bool,
    /// What was drawn at this time or later lacks casters, and is out of date in this frame.
    pub spoiled_since_ms: Option<u32>,
    map_count: u32,
    clock: f64,
}

impl Shadows {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            atlas: ShadowAtlas::new(gpu),
            local: LocalShadows::new(),
            sun: SunShadows::new(gpu),
            drawn_maps: gpu.resources.new_buffer("drawn shadow maps", 0),
            mover_blocks: gpu.resources.new_buffer("mover blocks", 0),
            receivers: gpu.resources.new_buffer("receivers of the suns", 0),
            disturbances: Table::new(gpu, "disturbances"),
            is_flushed: false,
            wants_flush: false,
            spoiled_since_ms: None,
            map_count: SUN_MAPS,
            clock: 0.0,
        }
    }

    pub fn map_count(&self) -> u32 {
        self.map_count
    }

    pub fn now_ms(&self) -> u32 {
        (self.clock * 1000.0) as u64 as u32
    }

    /// Whether any light has a tile.
    pub fn are_in_use(&self) -> bool {
        self.sun.uniform.shadowed > 0
            || (self.local.significance.counts().shadowed > 0 && self.atlas.still.size().x > 1)
    }

    /// About what share of the shadows in view has never been drawn.
    pub fn fresh_share(&self) -> f32 {
        if self.is_flushed { 1.0 } else { self.sun.fresh_share }
    }

    /// Has the next frame redraw whatever it sees.
    pub fn flush(&mut self) {
        self.wants_flush = true;
    }

    /// For a further picture of an unchanged scene, which may use all that the last one drew.
    pub fn carry_on(&mut self) {
        self.sun.fresh_share = 0.0;
        self.disturbances.clear();
        self.is_flushed = std::mem::take(&mut self.wants_flush);
    }

    pub fn update(&mut self, gpu: &mut Gpu, resident: &mut GpuScene, inputs: &ShadowInputs) -> Result<()> {
        gpu.section("significance");
        let ShadowInputs { settings, step, .. } = *inputs;
        self.clock += f64::from(step.seconds());
        let side = if settings.shadows.enable { ShadowAtlas::side_for(gpu, settings) } else { 1 };
        let starts_over = step == Step::Settled || side != self.atlas.side;
        if starts_over {
            self.atlas.reset(side);
            self.local.forget_tiles();
            self.sun.forget_tiles();
        }
        self.local.track(inputs.scene, &resident.lights, inputs.changed_lights, &mut self.atlas);
        let expected = self.share_out(gpu, resident, inputs)?;

        let has_movers = settings.shadows.enable && !resident.instances.cells.range(Layer::Movers).is_empty();
        let has_slabs = settings.shadows.enable && settings.shadows.per_tile && resident.local_light_count() > 0;
        let was_lost = self.atlas.fit(gpu, expected, has_movers, starts_over) | self.atlas.fit_slabs(gpu, has_slabs);
        self.is_flushed = std::mem::take(&mut self.wants_flush) || was_lost || starts_over || !settings.shadows.cache;
        self.sun.uniform.atlas_texel = self.atlas.still.size().as_vec2().recip();
        self.disturbances.clear();
        if !self.is_flushed {
            self.disturbances.assign(merged(&resident.instances.disturbed).into_iter());
        }
        self.upload(gpu, resident)
    }

    /// Divides the atlas between the suns and the other lights. Returns the texels that they are likely to use.
    fn share_out(&mut self, gpu: &mut Gpu, resident: &mut GpuScene, inputs: &ShadowInputs) -> Result<u64> {
        let ShadowInputs { settings, view, .. } = *inputs;
        let usable = if settings.shadows.enable { (self.atlas.area() as f64 * USABLE_SHARE) as u64 } else { 0 };
        let has_sun = resident.suns().iter().any(|sun| sun.cast_shadows);
        let local_room = if has_sun { usable / 2 } else { usable };
        if settings.shadows.enable {
            self.local.classify(settings, local_room, inputs.viewers, inputs.step);
            self.local.place(&mut resident.lights, &mut self.atlas);
        } else {
            self.local.idle(&mut resident.lights);
        }
        let local_texels = if settings.shadows.enable { self.local.significance.counts().texels } else { 0 };
        let room = if resident.local_light_count() > 0 { usable / 2 } else { usable };
        let (suns, scene, cameras) = (resident.suns(), resident.bounds(), inputs.viewers.len());
        // A settled frame's later samples use the pages of its first, and see slightly other receivers.
        let culls_by_receivers = settings.cull.receivers && settings.sun.tight_fit && inputs.step != Step::Settled;
        let is_cached = settings.shadows.cache;
        let frame =
            SunView { view, suns, scene, settings: &settings.sun, room, cameras, culls_by_receivers, is_cached };
        Ok(self.sun.update(gpu, &frame, &mut self.atlas)? + (local_texels as f64 * HEADROOM) as u64)
    }

    fn upload(&mut self, gpu: &mut Gpu, resident: &mut GpuScene) -> Result<()> {
        self.map_count = SUN_MAPS + resident.lights.rows.rows().len() as u32;
        if self.atlas.maps.rows().len() < self.map_count as usize {
            self.atlas.maps.edit(self.map_count - 1);
        }
        let (maps, map_bytes) = (u64::from(self.map_count), size_of::<DrawnMap>() as u64);
        crate::Error::unless_within(
            "lights",
            maps - u64::from(SUN_MAPS),
            gpu.binding_limit() / map_bytes - u64::from(SUN_MAPS),
        )?;
        gpu.grow(&mut self.drawn_maps, "drawn shadow maps", maps * map_bytes);
        gpu.grow(&mut self.mover_blocks, "mover blocks", maps * 6 * 4 * u64::from(MOVER_WORDS));
        if self.sun.any_is_fleeting() {
            gpu.grow(&mut self.receivers, "receivers of the suns", 4 * u64::from(SUN_MAPS * RECEIVER_BLOCKS.pow(2)));
            gpu.clear(&self.receivers, None);
        }
        resident.lights.rows.upload(gpu)?;
        self.atlas.maps.upload(gpu)?;
        self.disturbances.upload(gpu)
    }

    /// A buffer in which this frame marks the faces that have a receiver.
    pub fn new_seen(&self, gpu: &mut Gpu) -> Buffer {
        let seen = gpu.resources.buffer("seen faces", 4 * u64::from((self.map_count + 3).next_power_of_two()));
        gpu.clear(&seen, None);
        seen
    }

    /// What `shaders/shadowing.wgsl` needs.
    pub fn bind_lookup<'a>(&'a self, call: Call<'a>, settings: &Settings) -> Call<'a> {
        call.with(self)
            .constant("SOFT_SHADOWS", settings.shadows.filter == ShadowFilter::Soft)
            .constant("ANY_MOVERS", self.atlas.movers.is_some())
    }

    pub fn report(&self, id: LightId) -> Option<LightReport> {
        let (index, significance) = (index_of(id), &self.local.significance);
        self.local.is_tracking(id).then(|| LightReport {
            coverage: significance.coverage(index).unwrap_or(0.0),
            rung: significance.grant(index).rung(),
            tile_size: self.atlas.size_of(SUN_MAPS + index),
            tiles: self.atlas.corners(SUN_MAPS + index).map(Into::into).collect(),
            reason: significance.reason(index).unwrap_or(Reason::Unmanaged).describe(),
        })
    }
}

impl Bindings for Shadows {
    fn bind_to<'a>(&'a self, call: Call<'a>) -> Call<'a> {
        call.uniform("suns", &self.sun.uniform)
            .uniform("cascade_eyes", &self.sun.eyes)
            .bind("sun_pages", self.sun.table.buffer())
            .bind("drawn_maps", &self.drawn_maps)
            .bind("mover_blocks", &self.mover_blocks)
            .bind("receivers", &self.receivers)
            .bind("still_atlas", &self.atlas.still)
            .bind("mover_atlas", self.atlas.movers.as_ref().unwrap_or(&self.atlas.still))
    }
}

/// At most [`MAX_DISTURBANCES`] boxes that hold all of these.
fn merged(boxes: &[(Bounds, u32)]) -> Vec<Disturbance> {
    let Some(origin) = boxes.first().map(|(bounds, _)| bounds.center()) else { return Vec::new() };
    let run = boxes.len().div_ceil(MAX_DISTURBANCES);
    let mut boxes = boxes.to_vec();
    order_spatially(&mut boxes, run, &|(bounds, _)| (bounds.center() - origin).as_vec3());
    boxes.chunks(run).map(disturbance).collect()
}

fn disturbance(boxes: &[(Bounds, u32)]) -> Disturbance {
    let bounds = boxes.iter().map(|&(bounds, _)| bounds).fold(Bounds::EMPTY, Bounds::union);
    let triangles = boxes.iter().map(|&(_, triangles)| triangles as f32).sum();
    let (whole, center) = split(bounds.center());
    Disturbance { whole, triangles, center, half_size: bounds.size().as_vec3() / 2.0, ..Disturbance::default() }
}
