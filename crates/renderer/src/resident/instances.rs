//! Follows the scene's instances: which move, which rest, and which cached shadows their changes spoil.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use lamplighter_scene::{self as scene, Bounds, InstanceId, Scene, ShadowTier};
use lamplighter_significance::Bucket;
use slotmap::SecondaryMap;

use super::cells::{Cells, Layer};
use super::layout::*;
use super::materials::Materials;
use super::meshes::{Meshes, StoredMesh};
use super::poses::Poses;
use crate::error::Result;
use crate::gpu::{Gpu, Table};
use crate::view::split;

/// Seconds that a mover must keep still to rejoin the cached shadows.
const REST_TIME: f64 = 0.5;
/// Seconds after which movers, having drifted apart, are sorted into cells again.
const REGROUP_TIME: f64 = 4.0;
/// Radii in metres that divide the shadow tiers: grass and bushes, trees and houses, landmarks.
const TIER_RADII: [f32; 2] = [2.0, 25.0];

/// How many instances' rows are fetched from memory together.
const PREFETCHED: usize = 64;

/// Gives a mover its next bucket from its present one, its centre and its radius.
pub type CasterRule<'a> = &'a dyn Fn(Bucket, [f64; 3], f32) -> Bucket;

/// What an update reads besides the scene.
pub struct Sources<'a> {
    pub scene: &'a Scene,
    pub meshes: &'a mut Meshes,
    pub materials: &'a Materials,
    pub caster_rule: CasterRule<'a>,
}

struct Record {
    /// Its flags before its bucket changed any.
    flags: u32,
    clusters: u32,
    bucket: Bucket,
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
    fn count(&mut self, record: &Record, sign: i64) {
        let add = |total: &mut u64, amount: u32| *total = total.wrapping_add_signed(sign * i64::from(amount));
        let stream = (record.flags & STREAM_BITS) as usize;
        add(&mut self.clusters[stream], record.clusters);
        add(&mut self.detailed[stream], (record.flags & (EMITS | HAS_DETAILS) != 0).into());
        add(&mut self.emitters, (record.flags & EMITS != 0).into());
    }
}

pub struct Instances {
    records: SecondaryMap<InstanceId, Record>,
    /// The latest handle to have had each index. A frame that shows ids keeps the list as it then was.
    pub handles: Arc<Vec<InstanceId>>,
    pub cells: Cells,
    pub poses: Poses,
    pub motions: Table<Motion>,
    pub census: Census,
    pub blended: BTreeSet<InstanceId>,
    /// Where cached shadows have gone stale since the last frame.
    pub disturbed: Vec<Bounds>,
    /// Counts the frames in which a mover's shadow changed.
    pub mover_epoch: u32,
    /// Counts the frames in which a blended instance changed or may have changed slots.
    pub blended_epoch: u32,
    /// This frame's movers, whose slots are not final until they are arranged.
    moved: Vec<(InstanceId, Motion)>,
    has_motion: bool,
    /// The still cells are what a fresh renderer would make of the scene.
    is_pristine: bool,
    clock: f64,
    regrouped_at: f64,
}

impl Instances {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            records: SecondaryMap::new(),
            handles: Arc::default(),
            cells: Cells::new(gpu),
            poses: Poses::new(gpu),
            motions: Table::new(gpu, "motions"),
            census: Census::default(),
            blended: BTreeSet::new(),
            disturbed: Vec::new(),
            mover_epoch: 1,
            blended_epoch: 1,
            moved: Vec::new(),
            has_motion: false,
            is_pristine: false,
            clock: 0.0,
            regrouped_at: 0.0,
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
        self.spoil_shadow(&row, layer);
        self.census.count(&record, -1);
        self.blended_epoch += u32::from(self.blended.remove(&id));
        self.poses.remove(id, meshes);
    }

    /// Applies changes. A removed handle must come before any that reuses its index, as it does when they are sorted.
    pub fn follow(&mut self, changed: &[InstanceId], sources: &mut Sources) {
        for batch in changed.chunks(PREFETCHED) {
            self.cells.prefetch(batch);
            for &id in batch {
                match sources.scene.instance(id).filter(|instance| instance.visible) {
                    Some(instance) => self.update(id, instance, sources),
                    None => self.remove(id, sources.meshes),
                }
            }
        }
    }

    /// Takes in a visible instance that is new or has changed.
    fn update(&mut self, id: InstanceId, instance: &scene::Instance, sources: &mut Sources) {
        let mut row = self.row(id, instance, sources);
        let clusters = sources.meshes.get(instance.mesh).cluster_count;
        let mut record = Record { flags: row.flags, clusters, bucket: Bucket::Full, last_moved: self.clock };
        let old = self.cells.slot(id).map(|slot| (slot, self.cells.instances.rows()[slot as usize]));
        let old_layer = old.map(|(slot, _)| self.cells.layer(slot));
        let moved = old.is_some_and(|(_, old)| has_moved(&old, &row));
        let is_mover = moved || old_layer.map_or(instance.animated, |layer| layer == Layer::Movers);
        let layer = if is_mover { Layer::Movers } else { Layer::Still };
        if let Some(known) = self.records.get(id) {
            self.census.count(known, -1);
            (record.bucket, record.last_moved) = (known.bucket, if moved { self.clock } else { known.last_moved });
        }
        if is_mover {
            record.bucket = apply_bucket(&mut row, record.bucket, sources.caster_rule);
        }
        self.census.count(&record, 1);
        self.records.insert(id, record);
        self.track_blending(id, &row, old.as_ref().map(|(_, old)| old));

        let Some(((slot, old), old_layer)) = old.zip(old_layer) else {
            let (handles, index) = (Arc::make_mut(&mut self.handles), index_of(id) as usize);
            handles.resize(handles.len().max(index + 1), InstanceId::default());
            handles[index] = id;
            self.spoil_shadow(&row, layer);
            return self.cells.insert(id, row, layer);
        };
        if moved || casts_differently(&old, &row) {
            self.spoil_shadow(&old, old_layer);
            self.spoil_shadow(&row, layer);
        }
        if moved {
            self.moved.push((id, motion(&old, &row)));
        }
        if layer == old_layer {
            self.cells.rewrite(slot, row);
        } else {
            self.cells.remove(slot);
            self.cells.insert(id, row, layer);
        }
    }

    fn row(&mut self, id: InstanceId, instance: &scene::Instance, sources: &mut Sources) -> Instance {
        let mut row = row(id, instance, sources.meshes.get(instance.mesh), sources.materials.flags(instance.material));
        let was_deformed = self.records.get(id).is_some_and(|record| record.flags & DEFORMED != 0);
        let old_shape = |slot| self.cells.instances.rows()[slot as usize].shape;
        if was_deformed && (instance.pose.is_none() || self.cells.slot(id).map(old_shape) != Some(row.shape)) {
            self.poses.remove(id, sources.meshes);
        }
        if let Some(pose) = &instance.pose {
            let mesh = sources.meshes.get(instance.mesh).clone();
            row.vertex_shift = self.poses.set(id, pose, &mesh, sources.meshes);
        }
        row
    }

    fn track_blending(&mut self, id: InstanceId, row: &Instance, old: Option<&Instance>) {
        let is_blended = |row: &Instance| row.flags & STREAM_BITS == STREAM_BLENDED;
        if is_blended(row) {
            self.blended.insert(id);
            self.blended_epoch += 1;
        } else if old.is_some_and(is_blended) {
            self.blended.remove(&id);
            self.blended_epoch += 1;
        }
    }

    #[inline]
    fn spoil_shadow(&mut self, row: &Instance, layer: Layer) {
        self.is_pristine &= layer == Layer::Movers;
        match layer {
            _ if row.flags & CASTS == 0 => {}
            Layer::Still => self.disturbed.push(row.bounds()),
            Layer::Movers => self.mover_epoch = self.mover_epoch.wrapping_add(1).max(1),
        }
    }

    /// Returns movers that have rested to the cache, and gives the frame's arrivals their slots.
    pub fn arrange(&mut self, spatially: bool) {
        let has_rested = |(id, _): &(InstanceId, u32)| self.clock - self.records[*id].last_moved > REST_TIME;
        for (id, slot) in self.cells.members(Layer::Movers).filter(has_rested).collect::<Vec<_>>() {
            self.change_layer(id, slot, Layer::Still);
        }
        let regroup = self.clock - self.regrouped_at > REGROUP_TIME && !self.cells.range(Layer::Movers).is_empty();
        if regroup {
            self.regrouped_at = self.clock;
        }
        self.blended_epoch += u32::from(self.cells.arrange([false, regroup], spatially));
    }

    /// Leaves no trace of history: the movers are what an animation drives, and all are laid out afresh.
    pub fn settle(&mut self, sources: &Sources, spatially: bool) {
        self.cells.arrange([false; 2], spatially);
        let layers = if self.is_pristine { &[Layer::Movers][..] } else { &[Layer::Movers, Layer::Still] };
        for (id, slot) in layers.iter().flat_map(|&layer| self.cells.members(layer)).collect::<Vec<_>>() {
            let is_animated = sources.scene.instance(id).is_some_and(|instance| instance.animated);
            if is_animated {
                let (mut row, record) = (self.cells.remove(slot), &mut self.records[id]);
                row.flags = record.flags;
                (record.bucket, record.last_moved) =
                    (apply_bucket(&mut row, Bucket::Full, sources.caster_rule), self.clock);
                self.cells.insert(id, row, Layer::Movers);
            } else if self.cells.layer(slot) == Layer::Movers {
                self.change_layer(id, slot, Layer::Still);
            }
        }
        self.cells.arrange([!std::mem::replace(&mut self.is_pristine, true), true], spatially);
        self.moved.clear();
        self.blended_epoch += 1;
    }

    fn change_layer(&mut self, id: InstanceId, slot: u32, layer: Layer) {
        let old_layer = self.cells.layer(slot);
        let old = self.cells.remove(slot);
        let record = &mut self.records[id];
        record.bucket = Bucket::Full;
        let row = Instance { flags: record.flags, ..old };
        self.spoil_shadow(&old, old_layer);
        self.spoil_shadow(&row, layer);
        self.cells.insert(id, row, layer);
    }

    /// How many slots, from the first, have a [`Motion`] in this frame.
    pub fn slots_in_motion(&self) -> u32 {
        if self.has_motion { self.motions.rows().len() as u32 } else { 0 }
    }

    /// With `track_motion`, also says where each mover was. A second view of the same instant keeps the first's.
    pub fn upload(&mut self, gpu: &mut Gpu, meshes: &Meshes, track_motion: bool, is_same_instant: bool) -> Result<()> {
        if !self.moved.is_empty() || !is_same_instant {
            self.has_motion = track_motion && !self.moved.is_empty();
            self.motions.clear();
        }
        for (id, motion) in self.moved.drain(..).filter(|_| track_motion) {
            let Some(slot) = self.cells.slot(id) else { continue };
            *self.motions.edit(slot) = motion;
        }
        self.cells.refit(meshes.shapes.rows());
        self.cells.instances.upload(gpu)?;
        self.cells.cells.upload(gpu)?;
        self.motions.upload(gpu)?;
        self.poses.upload(gpu)
    }
}

#[inline]
fn row(id: InstanceId, instance: &scene::Instance, mesh: &StoredMesh, material_flags: u32) -> Instance {
    let axes = instance.transform.matrix3.as_mat3();
    let (whole, fraction) = split(instance.transform.translation);
    let bounds = instance.pose.as_ref().map_or(mesh.bounds, |pose| pose.bounds);
    let (center, half_size) =
        if bounds.is_empty() { Default::default() } else { (bounds.center(), bounds.size() / 2.0) };
    let tier = match instance.shadow_tier {
        Some(ShadowTier::Detail) => 0,
        Some(ShadowTier::Medium) => 1,
        Some(ShadowTier::Landmark) => 2,
        None => {
            let scales = Vec3::from([axes.x_axis, axes.y_axis, axes.z_axis].map(Vec3::length_squared));
            TIER_RADII.iter().filter(|&&radius| scales.dot(half_size * half_size) > radius * radius).count() as u32
        }
    };
    let stream = material_flags & STREAM_BITS;
    let flags = (material_flags & !flag(CASTS, !instance.cast_shadows))
        | flag(STREAM_TEXTURED, stream == STREAM_PLAIN && mesh.has_colors)
        | flag(MIRRORED, axes.determinant() < 0.0)
        | flag(CLOSED, mesh.closed && stream < STREAM_MASKED)
        | flag(DEFORMED, instance.pose.is_some())
        | flag(EMITS, instance.emission != Vec3::ZERO)
        | (tier << TIER_SHIFT);
    Instance {
        x_axis: axes.x_axis,
        shape: mesh.shape,
        y_axis: axes.y_axis,
        material: index_of(instance.material),
        z_axis: axes.z_axis,
        flags,
        fraction,
        tint: pack_usually(Vec3::ONE, instance.tint),
        whole,
        emission: pack_usually(Vec3::ZERO, instance.emission),
        center,
        vertex_shift: 0,
        half_size,
        id: index_of(id) + 1,
    }
}

/// Packs a colour. The `usual` one is packed at compile time.
#[inline(always)]
fn pack_usually(usual: Vec3, color: Vec3) -> u32 {
    if color == usual { pack_rgb9e5(usual) } else { pack_rgb9e5(color) }
}

#[inline]
fn has_moved(old: &Instance, new: &Instance) -> bool {
    let pose = |row: &Instance| (row.fraction, row.whole, row.x_axis, row.y_axis, row.z_axis, row.vertex_shift);
    pose(old) != pose(new)
}

fn casts_differently(old: &Instance, new: &Instance) -> bool {
    let is_cut_out = new.flags & STREAM_BITS >= STREAM_MASKED;
    old.shape != new.shape || (old.flags ^ new.flags) & !EMITS != 0 || (is_cut_out && old.material != new.material)
}

#[inline]
fn apply_bucket(row: &mut Instance, held: Bucket, rule: CasterRule) -> Bucket {
    let (center, half_size) = row.world_box(row.whole);
    let bucket = rule(held, (row.whole.as_dvec3() + center.as_dvec3()).to_array(), half_size.length());
    row.flags = (row.flags | flag(COARSE_SHADOW, bucket == Bucket::Coarse)) & !flag(CASTS, bucket == Bucket::None);
    bucket
}

#[inline]
fn motion(old: &Instance, new: &Instance) -> Motion {
    Motion {
        x_axis: old.x_axis,
        y_axis: old.y_axis,
        z_axis: old.z_axis,
        vertex_shift: if old.shape == new.shape { old.vertex_shift } else { new.vertex_shift },
        offset: old.whole.wrapping_sub(new.whole).as_vec3() + (old.fraction - new.fraction),
        id: new.id,
        ..Motion::default()
    }
}
