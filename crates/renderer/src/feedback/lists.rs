//! The lists that passes fill, and how long each may be.

use super::REPORT_BYTES;
use crate::gpu::Gpu;
use crate::passes::cull_casters::{CUTOUT_WORDS, OPAQUE_WORDS};
use crate::passes::queue::MAX_ENTRIES;
use crate::resident::GpuScene;
use crate::resident::layout::{STREAM_BLENDED, STREAM_MASKED};

/// A GPU list whose length only the GPU knows.
#[derive(Clone, Copy, PartialEq)]
pub enum List {
    Clusters,
    Triangles,
    CasterCells,
    CasterClusters,
    CastersToClip,
    OpaqueCasters,
    CutoutCasters,
}

pub(super) const LISTS: [List; 7] = {
    use List::*;
    [Clusters, Triangles, CasterCells, CasterClusters, CastersToClip, OpaqueCasters, CutoutCasters]
};

impl List {
    pub(super) fn limit(self, gpu: &Gpu) -> u32 {
        // The two kinds of caster share a buffer.
        let bytes = gpu.binding_limit() - REPORT_BYTES;
        let limit = match self {
            Self::Triangles => bytes / 12,
            Self::OpaqueCasters => bytes * 3 / 8 / u64::from(12 * OPAQUE_WORDS),
            Self::CutoutCasters => bytes * 5 / 8 / u64::from(12 * CUTOUT_WORDS),
            _ => (bytes / 16).min(MAX_ENTRIES.into()),
        };
        limit as u32
    }

    /// Room that such a scene seldom outgrows.
    pub(super) fn first_guess(self, scene: &GpuScene) -> u64 {
        let by_stream = &scene.instances.census.clusters;
        let (all, cutout) =
            (by_stream.iter().sum::<u64>(), by_stream[STREAM_MASKED as usize] + by_stream[STREAM_BLENDED as usize]);
        let views = 64 + 6 * scene.local_light_count() as u64;
        match self {
            Self::Clusters => all.min(1 << 20),
            Self::Triangles => (32 * all).min(1 << 21),
            Self::CasterCells => (views * all).min(1 << 17),
            Self::CasterClusters => (8 * views * all).min(1 << 19),
            Self::CastersToClip => Self::CasterClusters.first_guess(scene).max(Self::CutoutCasters.first_guess(scene)),
            Self::OpaqueCasters => (32 * views * all).min(1 << 19),
            Self::CutoutCasters => (256 * cutout).min(1 << 20),
        }
    }

    pub(super) fn is_for_shadows(self) -> bool {
        !matches!(self, Self::Clusters | Self::Triangles)
    }
}
