//! Levels of detail for leaf cards and grass blades, which have no edges to collapse.
//!
//! Each level keeps a share of the cards and enlarges them to the same total area, so that foliage
//! stays as dense as it was (Cook et al., "Stochastic Simplification of Aggregate Detail", 2007).

use glam::Vec3;
use lamplighter_scene::Mesh;

use super::clusters::order_spatially;
use super::surface::Surface;
use super::{Level, MAX_LODS, PreparedVertex, Triangle, area_normal, share_per_level};

/// A part with more triangles is left to the simplifier.
const MAX_CARD_TRIANGLES: usize = 24;
/// Fewer cards than this are separate things, not foliage.
const FEWEST_CARDS: usize = 8;
/// The coarsest level keeps this many cards, since fewer can all be seen edge-on.
const FEWEST_KEPT: usize = 3;
/// A level's error as a share of the side of its largest card.
const ERROR_PER_SIDE: f32 = 1.0;

/// A small open sheet.
pub(super) struct Card {
    triangles: Vec<Triangle>,
    center: Vec3,
    area: f32,
    /// The direction in which it is longest.
    axis: Vec3,
    /// Its length over its width.
    slenderness: f32,
}

impl Card {
    /// The connected part as a card, if it is small and roughly flat.
    fn new(mesh: &Mesh, mesh_size: f32, triangles: &[Triangle]) -> Option<Self> {
        if triangles.len() > MAX_CARD_TRIANGLES {
            return None;
        }
        let normals = || triangles.iter().map(|&triangle| area_normal(&mesh.positions, triangle));
        let area: f32 = normals().map(Vec3::length).sum();
        // The normals of a box or a tube cancel out.
        let is_sheet = normals().sum::<Vec3>().length() > 0.5 * area;
        if !is_sheet || area.sqrt() > 0.5 * mesh_size {
            return None;
        }
        let corners = || triangles.as_flattened().iter().map(|&vertex| mesh.positions[vertex as usize]);
        let center = corners().sum::<Vec3>() / corners().len() as f32;
        let arms = || corners().map(|corner| corner - center);
        let longest = arms().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
        let axis = longest.try_normalize()?;
        let half_width = arms().map(|arm| arm.reject_from_normalized(axis).length()).fold(f32::MIN_POSITIVE, f32::max);
        Some(Self { triangles: triangles.to_vec(), center, area, axis, slenderness: longest.length() / half_width })
    }

    /// Its triangles with `growth` times the area. A blade gets wider before it gets longer, so a lawn keeps its height.
    fn enlarged(&self, positions: &[Vec3], growth: f32) -> impl Iterator<Item = [PreparedVertex; 3]> {
        let across = (growth * self.slenderness).sqrt().min(growth);
        let along = growth / across;
        let moved = move |source: u32| {
            let arm = positions[source as usize] - self.center;
            let lengthwise = arm.project_onto_normalized(self.axis);
            PreparedVertex { source, offset: lengthwise * (along - 1.0) + (arm - lengthwise) * (across - 1.0) }
        };
        self.triangles.iter().map(move |triangle| triangle.map(moved))
    }
}

/// Splits a surface into its cards and the remaining triangles.
pub(super) fn separate(mesh: &Mesh, surface: &Surface) -> (Vec<Card>, Vec<Triangle>) {
    let mut by_part = surface.triangles.clone();
    by_part.sort_by_key(|&triangle| surface.part_of(triangle));
    let (mut cards, mut solid) = (Vec::new(), Vec::new());
    for part in by_part.chunk_by(|&a, &b| surface.part_of(a) == surface.part_of(b)) {
        match Card::new(mesh, surface.size, part) {
            Some(card) => cards.push(card),
            None => solid.extend_from_slice(part),
        }
    }
    if cards.len() < FEWEST_CARDS { (Vec::new(), by_part) } else { (cards, solid) }
}

/// All the cards, then ever fewer and larger ones.
pub(super) fn levels(mesh: &Mesh, mut cards: Vec<Card>) -> Vec<Level> {
    let all: Vec<Triangle> = cards.iter().flat_map(|card| &card.triangles).copied().collect();
    let mut levels = vec![Level::unmoved(&all, 0.0)];
    order_spatially(&mut cards, 1, &|card| card.center);
    let total_area: f32 = cards.iter().map(|card| card.area).sum();
    let largest_area = cards.iter().map(|card| card.area).fold(0.0, f32::max);
    let share = share_per_level(cards.len());
    let mut kept: Vec<&Card> = cards.iter().collect();
    while levels.len() < MAX_LODS {
        let count = (kept.len() as f32 * share).round() as usize;
        if count < FEWEST_KEPT {
            break;
        }
        // Even steps along a spatial order leave no bald patch.
        kept = (0..count).map(|k| kept[(2 * k + 1) * kept.len() / (2 * count)]).collect();
        let growth = total_area / kept.iter().map(|card| card.area).sum::<f32>();
        let triangles = kept.iter().flat_map(|card| card.enlarged(&mesh.positions, growth)).collect();
        levels.push(Level { triangles, error: ERROR_PER_SIDE * (largest_area * growth).sqrt() });
    }
    levels
}
