//! Follows the scene's instances: which move, which rest, and which cached shadows their changes spoil.

use std::collections::BTreeSet;
use std::sync::Arc;

use lamplighter_scene::{self as scene, Bounds, InstanceId, Scene};
use lamplighter_significance::Bucket;
use slotmap::SecondaryMap;

use super::cells::{CasterRule, Cells, Layer};
use super::layout::*;
use super::materials::Materials;
use super::meshes::Meshes;
use super::poses::Poses;
use super::rows::Look;
use crate::error::Result;
use crate::gpu::{Buffer, Gpu};
use crate::prepare::CLUSTER_TRIANGLES;

/// Seconds that a mover must keep still to rejoin the cached shadows.
const REST_TIME: f64 = 0.5;
/// Seconds after which movers, having drifted apart, are sorted into cells again.
const REGROUP_TIME: f64 = 4.0;
/// How many instances' rows are fetched from memory together.
const PREFETCHED: usize = 64;

/// What an update reads besides the scene.
pub struct Sources<'a> {
    pub scene: &'a Scene,
    pub meshes: &'a mut Meshes,
    pub materials: &'a Materials,
}

struct Record {
    look: Option<Look>,
    clusters: u32,
    last_moved: f64,
}

/// Totals over the visible instances, which size buffers and leave out passes that nothing needs.
#[derive(Default)]
pub struct Census {
    /// Full-detail clusters, by stream.
    pub clusters: [u64; 4],
    /// Instances that emit or have more than a base colour texture, by stream.
    pub detailed: [u64; 4],
    pub emitters: u64,
}

impl Census {
    fn count(&mut self, flags: u32, clusters: u32, sign: i64) {
        let add = |total: &mut u64, amount: u32| *total = total.wrapping_add_signed(sign * i64::from(amount));
        let stream = (flags & STREAM_BITS) as usize;
        add(&mut self.clusters[stream], clusters);
        add(&mut self.detailed[stream], (flags & (EMITS | HAS_DETAILS) != 0).into());
        add(&mut self.emitters, (flags & EMITS != 0).into());
    }
}

pub struct Instances {
    records: SecondaryMap<InstanceId, Record>,
    /// The latest handle to have had each index. A frame that shows ids keeps the list as it then was.
    pub handles: Arc<Vec<InstanceId>>,
    pub cells: Cells,
    pub poses: Poses,
    pub motions: Buffer,
    /// How many of those are of this frame.
    pub motion_count: u32,
    pub census: Census,
    pub blended: BTreeSet<InstanceId>,
    /// Where cached shadows have gone stale since the last frame, and about how many triangles are new there.
    pub disturbed: Vec<(Bounds, u32)>,
    /// Counts the frames in which a mover's shadow changed.
    pub mover_epoch: u32,
    /// Counts the frames in which a blended instance changed or may have changed slots.
    pub blended_epoch: u32,
    /// The motions since the last upload.
    moved: Vec<Motion>,
    /// The still cells are what a fresh renderer would make of the scene.
    is_pristine: bool,
    clock: f64,
    regrouped_at: f64,
    /// Every mover has moved at this time or later.
    longest_rest_since: f64,
}

impl Instances {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            records: SecondaryMap::new(),
            handles: Arc::default(),
            cells: Cells::new(gpu),
            poses: Poses::new(gpu),
            motions: gpu.resources.new_buffer("motions", 0),
            motion_count: 0,
            census: Census::default(),
            blended: BTreeSet::new(),
            disturbed: Vec::new(),
            mover_epoch: 1,
            blended_epoch: 1,
            moved: Vec::new(),
            is_pristine: false,
            clock: 0.0,
            regrouped_at: 0.0,
            longest_rest_since: 0.0,
        }
    }

    pub fn holds(&self, id: InstanceId) -> bool {
        self.records.contains_key(id)
    }

    pub fn begin_frame(&mut self, dt: f32) {
        self.clock += f64::from(dt);
        self.disturbed.clear();
        self.poses.deformations.clear();
    }

    /// Forgets an instance, if it is known.
    pub fn remove(&mut self, id: InstanceId, meshes: &mut Meshes) {
        let (Some(record), Some(slot)) = (self.records.remove(id), self.cells.slot(id)) else { return };
        let layer = self.cells.layer(slot);
        let row = self.cells.remove(slot);
        self.spoil_shadow(&row, layer, 0);
        self.census.count(row.flags, record.clusters, -1);
        self.blended_epoch += u32::from(self.blended.remove(&id));
        self.poses.remove(id, meshes);
    }

    /// Applies changes. A removed handle must come before any that reuses its index, as it does when they are sorted.
    pub fn follow(&mut self, changed: &[InstanceId], sources: &mut Sources) {
        for batch in changed.chunks(PREFETCHED) {
            self.cells.prefetch(batch);
            for &id in batch {
                match sources.scene.instance(id).filter(|instance| instance.visible) {
                    Some(instance) if self.glide(id, instance) => {}
                    Some(instance) => self.update(id, instance, sources),
                    None => self.remove(id, sources.meshes),
                }
            }
        }
    }

    /// Follows a rigid mover that has only moved, which is most changes. Returns false for any other.
    #[inline]
    fn glide(&mut self, id: InstanceId, instance: &scene::Instance) -> bool {
        let (Some(record), Some(slot)) = (self.records.get_mut(id), self.cells.slot(id)) else { return false };
        if self.cells.layer(slot) == Layer::Still || record.look.is_none() || record.look != Look::of(instance) {
            return false;
        }
        let row = self.cells.edit(slot);
        let old = *row;
        row.place(instance);
        if row.has_moved_from(&old) {
            record.last_moved = self.clock;
            row.record_motion(&old, &mut self.moved);
        }
        self.blended_epoch += u32::from(row.is_blended());
        if row.casts() {
            self.spoil_mover_shadows();
        }
        true
    }

    /// Takes in a visible instance that is new or has changed.
    fn update(&mut self, id: InstanceId, instance: &scene::Instance, sources: &mut Sources) {
        let old = self.cells.slot(id).map(|slot| (slot, self.cells.instances.rows()[slot as usize]));
        let mut row = self.row(id, instance, old.as_ref().map(|(_, old)| old), sources);
        let clusters = sources.meshes.get(instance.mesh).cluster_count;
        let mut record = Record { look: Look::of(instance), clusters, last_moved: self.clock };
        let old_layer = old.map(|(slot, _)| self.cells.layer(slot));
        let moved = old.is_some_and(|(_, old)| row.has_moved_from(&old));
        let is_mover = moved || old_layer.map_or(instance.animated, |layer| layer == Layer::Movers);
        let layer = if is_mover { Layer::Movers } else { Layer::Still };
        if let Some((known, (_, old))) = self.records.get(id).zip(old) {
            self.census.count(old.flags, known.clusters, -1);
            record.last_moved = if moved { self.clock } else { known.last_moved };
            row.set_bucket(old.bucket());
        }
        self.census.count(row.flags, clusters, 1);
        self.records.insert(id, record);
        self.track_blending(id, &row, old.as_ref().map(|(_, old)| old));

        let Some(((slot, old), old_layer)) = old.zip(old_layer) else {
            let (handles, index) = (Arc::make_mut(&mut self.handles), index_of(id) as usize);
            handles.resize(handles.len().max(index + 1), InstanceId::default());
            handles[index] = id;
            self.spoil_shadow(&row, layer, clusters);
            return self.cells.insert(id, row, layer);
        };
        if moved || row.casts_unlike(&old) {
            self.spoil_shadow(&old, old_layer, 0);
            self.spoil_shadow(&row, layer, 0);
        }
        if moved {
            row.record_motion(&old, &mut self.moved);
        }
        if layer == old_layer {
            *self.cells.edit(slot) = row;
        } else {
            self.cells.remove(slot);
            self.cells.insert(id, row, layer);
        }
    }

    fn row(
        &mut self,
        id: InstanceId,
        instance: &scene::Instance,
        old: Option<&Instance>,
        sources: &mut Sources,
    ) -> Instance {
        let mut row =
            Instance::new(id, instance, sources.meshes.get(instance.mesh), sources.materials.flags(instance.material));
        if old.is_some_and(|old| old.flags & DEFORMED != 0 && (instance.pose.is_none() || old.shape != row.shape)) {
            self.poses.remove(id, sources.meshes);
        }
        if let Some(pose) = &instance.pose {
            let mesh = sources.meshes.get(instance.mesh).clone();
            row.vertex_shift = self.poses.set(id, pose, &mesh, sources.meshes);
        }
        row
    }

    fn track_blending(&mut self, id: InstanceId, row: &Instance, old: Option<&Instance>) {
        if row.is_blended() {
            self.blended.insert(id);
            self.blended_epoch += 1;
        } else if old.is_some_and(Instance::is_blended) {
            self.blended.remove(&id);
            self.blended_epoch += 1;
        }
    }

    #[inline]
    fn spoil_shadow(&mut self, row: &Instance, layer: Layer, new_clusters: u32) {
        self.is_pristine &= layer == Layer::Movers;
        match layer {
            _ if !row.casts() => {}
            Layer::Still => self.disturbed.push((row.bounds(), new_clusters * CLUSTER_TRIANGLES as u32)),
            Layer::Movers => self.spoil_mover_shadows(),
        }
    }

    #[inline]
    fn spoil_mover_shadows(&mut self) {
        self.mover_epoch = self.mover_epoch.wrapping_add(1).max(1);
    }

    fn return_rested_movers(&mut self) {
        self.longest_rest_since = self.clock;
        for (id, slot) in self.cells.members(Layer::Movers).collect::<Vec<_>>() {
            let last_moved = self.records[id].last_moved;
            if self.clock - last_moved > REST_TIME {
                self.make_still(id, slot);
            } else {
                self.longest_rest_since = self.longest_rest_since.min(last_moved);
            }
        }
    }

    /// Returns movers that have rested to the cache, and gives the frame's arrivals their slots.
    pub fn arrange(&mut self, spatially: bool) {
        if self.clock - self.longest_rest_since > REST_TIME {
            self.return_rested_movers();
        }
        let regroup = self.clock - self.regrouped_at > REGROUP_TIME && !self.cells.range(Layer::Movers).is_empty();
        if regroup {
            self.regrouped_at = self.clock;
        }
        self.blended_epoch += u32::from(self.cells.arrange([false, regroup], spatially));
    }

    /// Leaves no trace of history: the movers are what an animation drives, and all are laid out afresh.
    pub fn settle(&mut self, scene: &Scene, spatially: bool) {
        self.cells.arrange([false; 2], spatially);
        let layers = if self.is_pristine { &[Layer::Movers][..] } else { &[Layer::Movers, Layer::Still] };
        for (id, slot) in layers.iter().flat_map(|&layer| self.cells.members(layer)).collect::<Vec<_>>() {
            let is_animated = scene.instance(id).is_some_and(|instance| instance.animated);
            if is_animated {
                let mut row = self.cells.remove(slot);
                row.set_bucket(Bucket::Full);
                self.records[id].last_moved = self.clock;
                self.cells.insert(id, row, Layer::Movers);
            } else if self.cells.layer(slot) == Layer::Movers {
                self.make_still(id, slot);
            }
        }
        self.cells.arrange([!std::mem::replace(&mut self.is_pristine, true), true], spatially);
        self.moved.clear();
        self.blended_epoch += 1;
    }

    fn make_still(&mut self, id: InstanceId, slot: u32) {
        let mut row = self.cells.remove(slot);
        self.spoil_shadow(&row, Layer::Movers, 0);
        row.set_bucket(Bucket::Full);
        self.spoil_shadow(&row, Layer::Still, 0);
        self.cells.insert(id, row, Layer::Still);
    }

    /// Fits the cells that changed, and sorts their movers into buckets.
    pub fn refit(&mut self, meshes: &Meshes, rule: impl CasterRule) {
        if self.cells.refit(meshes.shapes.rows(), rule) {
            self.spoil_mover_shadows();
        }
    }

    /// With `track_motion`, also says where each mover was. A second view of the same instant keeps the first's.
    pub fn upload(&mut self, gpu: &mut Gpu, track_motion: bool, is_same_instant: bool) -> Result<()> {
        self.cells.instances.upload(gpu)?;
        self.cells.cells.upload(gpu)?;
        if !self.moved.is_empty() || !is_same_instant {
            self.motion_count = if track_motion { self.moved.len() as u32 } else { 0 };
        }
        if track_motion && !self.moved.is_empty() {
            gpu.grow(&mut self.motions, "motions", size_of_val(&self.moved[..]) as u64);
            gpu.write(&self.motions, 0, &self.moved);
        }
        self.moved.clear();
        self.poses.upload(gpu)
    }
}
