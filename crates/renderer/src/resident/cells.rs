//! Which slot each instance has. Slots come in cells of neighbours, which are culled whole.
//!
//! The movers' cells come first, so that a frame's uploads are contiguous and a shadow can draw movers alone.

use glam::{DVec3, Vec3};
use lamplighter_scene::{Bounds, InstanceId};
use lamplighter_significance::Bucket;
use slotmap::SecondaryMap;

use super::layout::{CELL_SIZE, CLUSTERS_PER_SLICE, Cell, Instance, Shape, bounds_of};
use crate::gpu::{Gpu, Table};
use crate::prepare::order_spatially;

/// Loose instances that are tolerated in any scene before it is packed again.
const TOLERATED_LOOSE: usize = 256;

/// Gives a mover its next bucket from its present one, its centre and its radius.
pub trait CasterRule: Fn(Bucket, [f64; 3], f32) -> Bucket {}
impl<T: Fn(Bucket, [f64; 3], f32) -> Bucket> CasterRule for T {}

/// Whether an instance's shadow is cached.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Still,
    Movers,
}

pub struct Cells {
    slots: SecondaryMap<InstanceId, u32>,
    owners: Vec<InstanceId>,
    pub instances: Table<Instance>,
    pub cells: Table<Cell>,
    /// The cells that are set aside for movers, and how many of them are in use.
    mover_capacity: u32,
    mover_cells: u32,
    /// Instances that wait for a slot, by layer.
    arrivals: [Vec<(InstanceId, Instance)>; 2],
    /// Still cells with nothing in them.
    empty: Vec<u32>,
    /// The still cell that takes arrivals too few to fill one, and how many such there have been.
    open: Option<u32>,
    loose: usize,
    /// Cells whose boxes are out of date, with repeats.
    unfitted: Vec<u32>,
    bounds: [Bounds; 2],
}

impl Cells {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            slots: SecondaryMap::new(),
            owners: Vec::new(),
            instances: Table::new(gpu, "instances"),
            cells: Table::new(gpu, "cells"),
            mover_capacity: 0,
            mover_cells: 0,
            arrivals: Default::default(),
            empty: Vec::new(),
            open: None,
            loose: 0,
            unfitted: Vec::new(),
            bounds: [Bounds::EMPTY; 2],
        }
    }

    pub fn range(&self, layer: Layer) -> std::ops::Range<u32> {
        match layer {
            Layer::Movers => 0..self.mover_cells,
            Layer::Still => self.mover_capacity..self.cells.rows().len() as u32,
        }
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds[0].union(self.bounds[1])
    }

    #[inline]
    pub fn slot(&self, id: InstanceId) -> Option<u32> {
        self.slots.get(id).copied()
    }

    #[inline]
    pub fn layer(&self, slot: u32) -> Layer {
        if slot < self.mover_capacity * CELL_SIZE { Layer::Movers } else { Layer::Still }
    }

    /// Each instance of a layer with its slot.
    pub fn members(&self, layer: Layer) -> impl Iterator<Item = (InstanceId, u32)> {
        let slots = self.range(layer).flat_map(|cell| occupied_slots(cell, self.cells.rows()[cell as usize].occupied));
        slots.map(|slot| (self.owners[slot as usize], slot))
    }

    /// Brings these instances' rows into the cache. Slots are in spatial order, so each row is a miss of about 100 ns,
    /// and misses overlap only in a loop as short as this.
    pub fn prefetch(&self, ids: &[InstanceId]) {
        let rows = ids.iter().filter_map(|&id| Some(&self.instances.rows()[self.slot(id)? as usize]));
        std::hint::black_box(rows.fold(0, |any, row| any | row.x_axis.x.to_bits() | row.tint | row.id));
    }

    /// The instance gets its slot in [`Self::arrange`].
    pub fn insert(&mut self, id: InstanceId, row: Instance, layer: Layer) {
        self.arrivals[layer as usize].push((id, row));
    }

    #[inline]
    pub fn edit(&mut self, slot: u32) -> &mut Instance {
        self.unfitted.push(slot / CELL_SIZE);
        self.instances.edit(slot)
    }

    pub fn remove(&mut self, slot: u32) -> Instance {
        let cell = slot / CELL_SIZE;
        let occupied = &mut self.cells.edit(cell).occupied;
        *occupied &= !(1 << (slot % CELL_SIZE));
        if *occupied == 0 && cell >= self.mover_capacity && self.open != Some(cell) {
            self.empty.push(cell);
        }
        self.unfitted.push(cell);
        self.slots.remove(self.owners[slot as usize]);
        self.instances.rows()[slot as usize]
    }

    /// Places the arrivals. The layers named in `repack` are laid out afresh, in a way that no history affects.
    ///
    /// Returns whether an instance that had a slot may now have another.
    pub fn arrange(&mut self, mut repack: [bool; 2], spatially: bool) -> bool {
        let [still, movers] = [Layer::Still, Layer::Movers].map(|layer| layer as usize);
        repack[movers] |= !self.arrivals[movers].is_empty();
        if repack[movers] {
            self.evacuate(Layer::Movers);
        }
        let wanted_capacity = (self.arrivals[movers].len() as u32).div_ceil(CELL_SIZE);
        let is_scattered = self.loose > TOLERATED_LOOSE.max(self.slots.len() / 8);
        let is_sparse =
            (self.range(Layer::Still).len() - self.empty.len()) * CELL_SIZE as usize > 3 * self.slots.len() + 1024;
        if repack[still]
            || self.mover_capacity == 0
            || is_scattered
            || is_sparse
            || wanted_capacity > self.mover_capacity
        {
            self.start_over(wanted_capacity);
        }
        let any_placed = self.arrivals.iter().any(|arrivals| !arrivals.is_empty());
        for layer in [Layer::Movers, Layer::Still] {
            let arrivals = std::mem::take(&mut self.arrivals[layer as usize]);
            self.place(arrivals, layer, spatially);
        }
        any_placed
    }

    fn evacuate(&mut self, layer: Layer) {
        for (id, slot) in self.members(layer).collect::<Vec<_>>() {
            let row = self.remove(slot);
            self.insert(id, row, layer);
        }
        if layer == Layer::Movers {
            self.mover_cells = 0;
        }
    }

    fn start_over(&mut self, mover_cells: u32) {
        self.evacuate(Layer::Movers);
        self.evacuate(Layer::Still);
        // Room for the first few things that start to move, so that they do not upset the still cells.
        self.mover_capacity = self.mover_capacity.max(2 * mover_cells).max(8);
        self.instances.clear();
        self.cells.clear();
        self.cells.edit(self.mover_capacity - 1);
        (self.empty, self.unfitted, self.open, self.loose) = Default::default();
        self.bounds = [Bounds::EMPTY; 2];
    }

    fn place(&mut self, arrivals: Vec<(InstanceId, Instance)>, layer: Layer, spatially: bool) {
        let Some(origin) = arrivals.iter().min_by_key(|(id, _)| id).map(|(_, row)| row.whole) else { return };
        let by_size = spatially && layer == Layer::Still && arrivals.len() > 8 * CELL_SIZE as usize;
        let mut order: Vec<_> = (arrivals.iter().zip(0..))
            .map(|((id, row), index): (_, usize)| {
                let (center, half_size) = row.world_box(origin);
                // Each class spans a factor of four.
                let class = if by_size { half_size.length().to_bits() >> 24 } else { 0 };
                (class, *id, center, index)
            })
            .collect();
        order.sort_unstable_by_key(|&(class, id, ..)| (class, id));
        let is_few = layer == Layer::Still && arrivals.len() < CELL_SIZE as usize / 2;
        for class in order.chunk_by_mut(|a, b| a.0 == b.0) {
            if spatially {
                order_spatially(class, CELL_SIZE as usize, &|&(_, _, center, _)| center);
            }
            for members in class.chunks(CELL_SIZE as usize) {
                let cell = (!is_few).then(|| self.new_cell(layer));
                for &(.., index) in members {
                    let cell = cell.unwrap_or_else(|| self.open_cell());
                    self.occupy(cell, arrivals[index]);
                }
            }
        }
    }

    fn new_cell(&mut self, layer: Layer) -> u32 {
        match layer {
            Layer::Still => self.empty.pop().unwrap_or(self.cells.rows().len() as u32),
            Layer::Movers => {
                self.mover_cells += 1;
                self.mover_cells - 1
            }
        }
    }

    fn open_cell(&mut self) -> u32 {
        self.loose += 1;
        let has_room = self.open.filter(|&cell| self.cells.rows()[cell as usize].occupied != u32::MAX);
        let cell = has_room.unwrap_or_else(|| self.new_cell(Layer::Still));
        *self.open.insert(cell)
    }

    fn occupy(&mut self, cell: u32, (id, row): (InstanceId, Instance)) {
        let occupied = &mut self.cells.edit(cell).occupied;
        let lane = occupied.trailing_ones();
        *occupied |= 1 << lane;
        let slot = cell * CELL_SIZE + lane;
        self.owners.resize(self.owners.len().max(slot as usize + 1), InstanceId::default());
        self.owners[slot as usize] = id;
        self.slots.insert(id, slot);
        *self.edit(slot) = row;
    }

    /// Brings the boxes of changed cells, and of the whole scene, up to date, and with them their movers' buckets.
    ///
    /// Returns whether any changed its bucket.
    pub fn refit(&mut self, shapes: &[Shape], rule: impl CasterRule) -> bool {
        let mut is_unfitted = vec![false; self.unfitted.iter().max().map_or(0, |last| *last as usize + 1)];
        let (mut changed, mut rebucketed) = ([false; 2], Vec::new());
        for cell in std::mem::take(&mut self.unfitted) {
            if !std::mem::replace(&mut is_unfitted[cell as usize], true) {
                let (occupied, layer) = (self.cells.rows()[cell as usize].occupied, self.layer(cell * CELL_SIZE));
                let rows = self.instances.rows();
                *self.cells.edit(cell) = fit(cell, occupied, rows, shapes, |slot, center, radius_squared| {
                    let held = rows[slot as usize].bucket();
                    let bucket =
                        if layer == Layer::Movers { rule(held, center.into(), radius_squared.sqrt()) } else { held };
                    if bucket != held {
                        rebucketed.push((slot, bucket));
                    }
                });
                changed[layer as usize] = true;
            }
        }
        for layer in [Layer::Still, Layer::Movers].into_iter().filter(|&layer| changed[layer as usize]) {
            let cells =
                self.range(layer).map(|cell| &self.cells.rows()[cell as usize]).filter(|cell| cell.occupied != 0);
            let boxes = cells.map(|cell| bounds_of(cell.whole, cell.center, cell.half_size));
            self.bounds[layer as usize] = boxes.fold(Bounds::EMPTY, Bounds::union);
        }
        rebucketed.iter().for_each(|&(slot, bucket)| self.instances.edit(slot).set_bucket(bucket));
        !rebucketed.is_empty()
    }
}

fn occupied_slots(cell: u32, occupied: u32) -> impl Iterator<Item = u32> {
    (0..CELL_SIZE).filter(move |lane| (occupied >> lane) & 1 != 0).map(move |lane| cell * CELL_SIZE + lane)
}

/// `visit` hears of each member's slot, centre and squared radius.
fn fit(
    cell: u32,
    occupied: u32,
    instances: &[Instance],
    shapes: &[Shape],
    mut visit: impl FnMut(u32, DVec3, f32),
) -> Cell {
    let mut members = occupied_slots(cell, occupied).map(|slot| (slot, &instances[slot as usize])).peekable();
    let Some(whole) = members.peek().map(|(_, first)| first.whole) else { return Cell::default() };
    let (mut min, mut max, mut largest, mut clusters) = (Vec3::MAX, Vec3::MIN, 0f32, 0u32);
    for (slot, instance) in members {
        let (center, half_size) = instance.world_box(whole);
        (min, max) = (min.min(center - half_size), max.max(center + half_size));
        visit(slot, whole.as_dvec3() + center.as_dvec3(), half_size.length_squared());
        largest = largest.max(half_size.length_squared());
        clusters = clusters.max(shapes[instance.shape as usize].lods[0].cluster_count);
    }
    let slices = clusters.div_ceil(CLUSTERS_PER_SLICE);
    Cell { whole, occupied, center: (min + max) / 2.0, slices, half_size: (max - min) / 2.0, largest: largest.sqrt() }
}
