//! The scene's copy on the GPU. Each frame uploads what the change log names, and nothing else.

mod arena;
mod backlog;
mod cells;
mod instances;
pub mod layout;
mod lights;
mod materials;
mod meshes;
pub mod poses;
mod textures;

use lamplighter_scene::{Bounds, Changes, InstanceId, Scene};

use backlog::Backlog;
pub use cells::Layer;
use instances::{CasterRule, Instances, Sources};
pub use lights::{Lights, Sun};
use materials::Materials;
use meshes::Meshes;

use crate::error::Result;
use crate::gpu::{Bindings, Call, Gpu};
use crate::settings::{AntiAliasing, Settings};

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
    pub backlog: Backlog,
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
            backlog: Backlog::default(),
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
        caster_rule: CasterRule,
    ) -> Result<()> {
        let batching = settings.batching.enable;
        let Self { meshes, materials, instances, lights, backlog, notes } = self;
        let is_streaming = step != Step::Settled && !changes.everything;
        let budget = if is_streaming { (settings.streaming.budget_mb * MIB) as u64 } else { u64::MAX };
        backlog.ration(scene, changes, budget, (meshes, materials, instances));
        lights.sync(scene, &changes.lights, &settings.lights, notes);
        let reshaped = materials.sync(gpu, scene, changes, settings, notes)?;
        let replaced = meshes.forget(scene, &changes.meshes);
        meshes.store(gpu, scene, &changes.meshes, batching, notes);

        instances.begin_frame(step.seconds());
        let changed = &mut changes.instances;
        if !replaced.is_empty() || !reshaped.is_empty() {
            let users = scene
                .instances()
                .filter(|(_, user)| replaced.contains(&user.mesh) || reshaped.contains(&user.material));
            let users: Vec<InstanceId> = users.map(|(id, _)| id).filter(|&id| instances.holds(id)).collect();
            users.iter().for_each(|&id| instances.remove(id, meshes));
            changed.extend(users);
            changed.sort_unstable();
            changed.dedup();
        }
        let visible = |id| scene.instance(id).filter(|instance| instance.visible);
        // Removals go first, since a new instance may have the index of one that is gone.
        changed.iter().filter(|&&id| visible(id).is_none()).for_each(|&id| instances.remove(id, meshes));
        let mut sources = Sources { scene, meshes, materials, caster_rule };
        for (id, instance) in changed.iter().filter_map(|&id| Some((id, visible(id)?))) {
            instances.update(id, instance, &mut sources);
        }
        match step {
            Step::RealTime(_) => instances.arrange(batching),
            Step::Settled => instances.settle(&sources, batching),
        }
        meshes.upload(gpu)?;
        instances.upload(gpu, meshes, settings.aa == AntiAliasing::Taa, step == Step::RealTime(0.0))
    }
}

impl Bindings for GpuScene {
    fn bind_to<'a>(&'a self, call: Call<'a>) -> Call<'a> {
        let Self { meshes, materials, instances, .. } = self;
        call.bind("instances", instances.cells.instances.buffer())
            .bind("cells", instances.cells.cells.buffer())
            .bind("motions", instances.motions.buffer())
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
