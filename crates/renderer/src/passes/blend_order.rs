//! Sorts blended instances far to near. The CPU does it, and only when they or the camera have moved.

use lamplighter_scene::Camera;

use crate::error::Result;
use crate::frame::Frame;
use crate::gpu::{Buffer, Gpu, Table};
use crate::resident::layout::CELL_SIZE;

pub struct BlendOrder {
    slots: Table<u32>,
    /// The most slices that any of their meshes needs.
    pub slices: u32,
    sorted_for: Option<(Camera, u32)>,
}

impl BlendOrder {
    pub fn new(gpu: &Gpu) -> Self {
        Self { slots: Table::new(gpu, "blended instances"), slices: 1, sorted_for: None }
    }

    pub fn slots(&self) -> &Buffer {
        self.slots.buffer()
    }

    pub fn count(&self) -> u32 {
        self.slots.rows().len() as u32
    }

    pub fn update(&mut self, gpu: &mut Gpu, frame: &Frame) -> Result<()> {
        let (instances, view) = (&frame.scene.instances, &frame.view.uniform);
        let state = Some((frame.view.camera, instances.blended_epoch));
        if std::mem::replace(&mut self.sorted_for, state) == state {
            return Ok(());
        }
        let cells = &instances.cells;
        let remoteness = |slot: u32| {
            let center = cells.instances.rows()[slot as usize].world_box(view.eye_whole).0 - view.eye_fraction;
            if frame.view.is_orthographic() { center.dot(view.forward) } else { center.length_squared() }
        };
        let slots = instances.blended.iter().filter_map(|&id| cells.slot(id));
        let mut order: Vec<_> = slots.map(|slot| (remoteness(slot), slot)).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let slices = order.iter().map(|(_, slot)| cells.cells.rows()[(slot / CELL_SIZE) as usize].slices);
        self.slices = slices.fold(1, u32::max);
        self.slots.assign(order.into_iter().map(|(_, slot)| slot));
        self.slots.upload(gpu)
    }
}
