//! The scene's copy on the GPU. Each frame uploads what the change log names, and nothing else.

mod arena;
mod cells;
mod instances;
pub mod layout;
mod lights;
mod materials;
mod meshes;
pub mod poses;
mod rows;
mod textures;
mod workshop;

use lamplighter_scene::{Bounds, Changes, Instance, InstanceId, MaterialId, Scene};
use rustc_hash::FxHashSet;

use cells::CasterRule;
pub use cells::Layer;
use instances::{Instances, Sources};
pub use lights::{Lights, Sun};
use materials::Materials;
use meshes::Meshes;
use workshop::Allowance;

use crate::error::Result;
use crate::gpu::{Bindings, Call, Gpu};
use crate::settings::{AntiAliasing, Settings, StreamingSettings};

const MIB: f32 = (1 << 20) as f32;

/// How a frame relates to the one before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// It comes this many seconds later, and builds on it.
    RealTime(f32),
    /// It owes it nothing.
    Settled,
}

impl Step {
    pub fn seconds(self) -> f32 {
        if let Self::RealTime(dt) = self { dt } else { 0.0 }
    }
}

pub struct GpuScene {
    pub meshes: Meshes,
    pub materials: Materials,
    pub instances: Instances,
    pub lights: Lights,
    /// New instances that are not drawn until their mesh and textures have arrived.
    pub waiting: Vec<InstanceId>,
    /// What users should hear of, such as textures that did not fit.
    pub notes: Vec<String>,
}

impl GpuScene {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            meshes: Meshes::new(gpu),
            materials: Materials::new(gpu),
            instances: Instances::new(gpu),
            lights: Lights::new(gpu),
            waiting: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Directional lights, brightest first.
    pub fn suns(&self) -> &[Sun] {
        &self.lights.suns
    }

    pub fn local_light_count(&self) -> usize {
        self.lights.local_count()
    }

    pub fn bounds(&self) -> Bounds {
        self.instances.cells.bounds()
    }

    /// Whether any visible instance is drawn in this stream.
    pub fn has_stream(&self, stream: u32) -> bool {
        self.instances.census.clusters[stream as usize] > 0
    }

    /// Applies `changes`, as far as the budget goes. The lights are uploaded later, once their shadows are known.
    pub fn sync(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        changes: &mut Changes,
        settings: &Settings,
        step: Step,
        caster_rule: impl CasterRule,
    ) -> Result<()> {
        let batching = settings.batching.enable;
        self.lights.sync(scene, &changes.lights, &settings.lights, &mut self.notes);
        let edited: Vec<_> = changes.materials.iter().copied().filter(|&id| self.materials.holds(id)).collect();
        let reshaped = self.materials.sync(gpu, scene, changes, settings, &mut self.notes)?;
        let replaced = self.meshes.sync(scene, &changes.meshes, batching);
        if step == Step::Settled || changes.everything {
            self.meshes.hurry(gpu, scene, |_| true, &mut self.notes);
            self.materials.textures.hurry(gpu, |_| true);
        } else if self.any_waits() {
            self.hurry_what_is_shown(gpu, scene, &changes.instances, &edited);
        }
        self.take_in(gpu, scene, &settings.streaming);

        self.instances.begin_frame(step.seconds());
        let mut revisited = std::mem::take(&mut self.waiting);
        if !replaced.is_empty() || !reshaped.is_empty() {
            let is_affected = |user: &Instance| replaced.contains(&user.mesh) || reshaped.contains(&user.material);
            for (id, _) in scene.instances().filter(|(_, user)| is_affected(user)) {
                self.instances.remove(id, &mut self.meshes);
                revisited.push(id);
            }
        }
        let changed = &mut changes.instances;
        if !revisited.is_empty() {
            changed.extend(revisited);
            changed.sort_unstable();
            changed.dedup();
        }
        if self.any_waits() {
            let must_wait =
                |id: &mut InstanceId| scene.instance(*id).is_some_and(|new| new.visible && self.lacks_assets(new));
            self.waiting = changed.extract_if(.., must_wait).collect();
        }

        let Self { meshes, materials, instances, .. } = self;
        instances.follow(changed, &mut Sources { scene, meshes, materials });
        match step {
            Step::RealTime(_) => instances.arrange(batching),
            Step::Settled => instances.settle(scene, batching),
        }
        instances.refit(meshes, caster_rule);
        meshes.upload(gpu)?;
        instances.upload(gpu, settings.aa == AntiAliasing::Taa, step == Step::RealTime(0.0))
    }

    /// Meshes and textures each get half the budget, since an instance needs both, and textures also what is left.
    fn take_in(&mut self, gpu: &mut Gpu, scene: &Scene, settings: &StreamingSettings) {
        let half = (settings.budget_mb * MIB / 2.0) as u64;
        let mut allowance = Allowance { bytes: half, background: settings.background };
        self.meshes.take_in(gpu, scene, &mut allowance, &mut self.notes);
        allowance.bytes += half;
        self.materials.textures.take_in(gpu, &mut allowance);
    }

    fn any_waits(&self) -> bool {
        self.meshes.any_waits() || self.materials.textures.any_waits()
    }

    fn lacks_assets(&self, instance: &Instance) -> bool {
        !self.meshes.holds(instance.mesh) || self.materials.waits(instance.material)
    }

    /// Only what is new may come late: what is on show must not blink when it gets another mesh or texture.
    fn hurry_what_is_shown(&mut self, gpu: &mut Gpu, scene: &Scene, changed: &[InstanceId], edited: &[MaterialId]) {
        let shown = || changed.iter().filter(|&&id| self.instances.holds(id)).filter_map(|&id| scene.instance(id));
        let meshes: FxHashSet<_> = shown().map(|instance| instance.mesh).collect();
        let materials = shown().map(|instance| instance.material).chain(edited.iter().copied());
        let textures: FxHashSet<_> = materials.flat_map(|id| self.materials.texture_keys(id)).collect();
        self.meshes.hurry(gpu, scene, |id| meshes.contains(&id), &mut self.notes);
        self.materials.textures.hurry(gpu, |key| textures.contains(&key));
    }
}

impl Bindings for GpuScene {
    fn bind_to<'a>(&'a self, call: Call<'a>) -> Call<'a> {
        let Self { meshes, materials, instances, .. } = self;
        call.bind("instances", instances.cells.instances.buffer())
            .bind("cells", instances.cells.cells.buffer())
            .bind("motions", &instances.motions)
            .bind("shapes", meshes.shapes.buffer())
            .bind("clusters", &meshes.clusters.buffer)
            .bind("triangles", &meshes.triangles.buffer)
            .bind("vertices", &meshes.vertices.buffer)
            .bind("attributes", &meshes.attributes.buffer)
            .bind("materials", materials.rows.buffer())
            .bind("linear_textures", &materials.textures.linear)
            .bind("srgb_textures", &materials.textures.srgb)
    }
}

/// The changes that would build the whole scene from nothing.
pub fn everything_in(scene: &Scene) -> Changes {
    Changes {
        everything: true,
        meshes: scene.meshes().map(|(id, _)| id).collect(),
        materials: scene.materials().map(|(id, _)| id).collect(),
        images: scene.images().map(|(id, _)| id).collect(),
        instances: scene.instances().map(|(id, _)| id).collect(),
        lights: scene.lights().map(|(id, _)| id).collect(),
    }
}
