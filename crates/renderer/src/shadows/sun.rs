//! The suns' shadows: gives tiles to the pages that a view may need, and keeps recent ones for when it turns back.

use glam::{DVec3, I64Vec2, UVec2, Vec2, Vec4};
use lamplighter_scene::Bounds;
use rustc_hash::FxHashMap;

use super::atlas::ShadowAtlas;
use super::cascades::{self, LOOSE_SIZE, Layout, SunAxes, Window};
use super::layout::*;
use crate::error::Result;
use crate::gpu::{Gpu, Table};
use crate::resident::{self, layout::flag};
use crate::settings::{SunSettings, SunTiers};
use crate::view::{View, split};

/// Pages are kept until there are this many times as many as the view needs.
const KEPT_SHARE: f32 = 1.25;
/// A sun that has turned in this many frames running is taken to turn in the next one too.
const SWEEPING_TURNS: u32 = 2;
/// A smaller picture gets the texels of one with this many rows, which is about the detail of four 2048² cascades.
const FEWEST_ROWS: f32 = 720.0;
/// But at most this many times its own each way, so that a thumbnail stays cheap.
const MOST_GAIN: f32 = 2.0;

/// All that a page's contents depend on, besides the casters.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct PageKey {
    sun: u32,
    texel_bits: u64,
    corner: [i64; 2],
    flags: u32,
}

struct Page {
    map: u32,
    last_frame: u64,
}

/// A sun's axes, and the range of heights along it that depth spans.
#[derive(Clone, Copy, PartialEq)]
struct Anchor {
    axes: SunAxes,
    middle: f64,
    half_range: f64,
    /// For how many frames running the sun has lost its pages.
    turns: u32,
}

impl Anchor {
    /// Roomy, so that a scene can change a good deal before its pages are lost.
    fn new(axes: SunAxes, scene: &Bounds, turns: u32) -> Self {
        let step = scene.size().length().max(1e-3).log2().ceil().exp2();
        Self { axes, middle: (axes.of_point(scene.center()).z / step).round() * step, half_range: 2.0 * step, turns }
    }

    fn holds(&self, axes: SunAxes, scene: &Bounds) -> bool {
        let heights = axes.box_round(scene);
        self.axes == axes && (heights.center().z - self.middle).abs() + heights.size().z / 2.0 < self.half_range * 0.99
    }
}

pub struct SunShadows {
    anchors: [Option<Anchor>; MAX_SHADOWED_SUNS as usize],
    pages: FxHashMap<PageKey, Page>,
    free_maps: Vec<u32>,
    frame: u64,
    /// The share of the view's pages that got a tile in this frame.
    pub fresh_share: f32,
    pub uniform: Suns,
    /// Where the eye is in each cascade's window, in pages.
    pub eyes: [[Vec4; MAX_CASCADES as usize]; MAX_SHADOWED_SUNS as usize],
    /// For each page of each window: its map, under its tile's corner in units of `PAGE_SIZE`.
    pub table: Table<u32>,
}

/// One frame's inputs.
pub struct SunView<'a> {
    pub view: &'a View,
    pub suns: &'a [resident::Sun],
    pub scene: Bounds,
    pub settings: &'a SunSettings,
    /// The texels of the atlas that the suns may have. With none, they cast no shadows.
    pub room: u64,
    /// How many cameras take turns with the pages.
    pub cameras: usize,
    /// Whether pages that no later frame will use may be [`FLEETING`].
    pub culls_by_receivers: bool,
    pub is_cached: bool,
}

impl SunShadows {
    pub fn new(gpu: &Gpu) -> Self {
        let (anchors, pages, uniform, eyes) = Default::default();
        let free_maps = (0..SUN_MAPS).rev().collect();
        Self {
            anchors,
            pages,
            free_maps,
            frame: 0,
            fresh_share: 0.0,
            uniform,
            eyes,
            table: Table::new(gpu, "sun pages"),
        }
    }

    /// Forgets every page, after the atlas was reset.
    pub fn forget_tiles(&mut self) {
        (self.anchors, self.pages) = Default::default();
        self.free_maps = (0..SUN_MAPS).rev().collect();
    }

    pub fn any_is_fleeting(&self) -> bool {
        self.uniform.suns[..self.uniform.shadowed as usize].iter().any(|sun| sun.is_fleeting != 0)
    }

    /// Lays out the view's cascades. Returns the texels to set aside for them.
    pub fn update(&mut self, gpu: &mut Gpu, frame: &SunView, atlas: &mut ShadowAtlas) -> Result<u64> {
        self.frame += 1;
        let mut suns: Vec<_> = frame.suns.iter().take(MAX_SUNS as usize).collect();
        suns.sort_by_key(|sun| !sun.cast_shadows);
        let can_cast = frame.room > 0 && !frame.scene.is_empty();
        let casting = suns.iter().take(MAX_SHADOWED_SUNS as usize).filter(|sun| sun.cast_shadows && can_cast).count();
        let max_pages = (frame.room / u64::from(PAGE_SIZE).pow(2)).min(SUN_MAPS.into()) as u32;
        let layouts: Vec<_> =
            suns[..casting].iter().map(|sun| lay_out(frame, sun, max_pages / casting as u32)).collect();
        let shadowed = layouts.iter().take_while(|layout| !layout.windows.is_empty()).count();

        (self.uniform.count, self.uniform.shadowed) = (suns.len() as u32, shadowed as u32);
        for (row, sun) in self.uniform.suns.iter_mut().zip(&suns) {
            *row = Sun { direction: sun.direction, illuminance: sun.illuminance, ..Sun::default() };
        }
        let (mut wanted, mut table_length) = (Vec::new(), 0);
        for (index, (sun, layout)) in suns.iter().zip(&layouts).take(shadowed).enumerate() {
            let anchor = self.anchor(index, sun, &frame.scene, atlas);
            self.describe(index, frame.view, &anchor, layout, table_length);
            let is_fleeting = frame.culls_by_receivers && (!frame.is_cached || anchor.turns >= SWEEPING_TURNS);
            self.uniform.suns[index].is_fleeting = is_fleeting.into();
            let room = self.uniform.suns[index].window_size;
            for window in &layout.windows {
                let flags = page_flags(frame.settings, sun, window) | flag(FLEETING, is_fleeting);
                let key = |corner: I64Vec2| PageKey {
                    sun: index as u32,
                    texel_bits: window.texel.to_bits(),
                    corner: corner.into(),
                    flags,
                };
                wanted.extend(
                    window
                        .pages()
                        .map(|(place, corner)| (key(corner), window, table_length + place.y * room.x + place.x)),
                );
                table_length += room.element_product();
            }
        }
        let kept =
            ((layouts.iter().map(|layout| layout.page_bound).sum::<u32>() as f32 * KEPT_SHARE) as u32).min(max_pages);
        let limits = if frame.settings.tight_fit { [kept, max_pages] } else { [0; 2] };
        self.make_room(&wanted, limits, frame.cameras, atlas);
        let mut entries = vec![NO_MAP; table_length as usize];
        for (key, window, place) in wanted {
            entries[place as usize] = self.entry(&key, window, atlas);
        }
        self.table.assign(entries.into_iter());
        self.table.upload(gpu)?;
        Ok(u64::from(kept) * u64::from(PAGE_SIZE).pow(2))
    }

    /// A sun that turns, or a scene that outgrows its depth range, loses all its pages.
    fn anchor(&mut self, index: usize, sun: &resident::Sun, scene: &Bounds, atlas: &mut ShadowAtlas) -> Anchor {
        let axes = SunAxes::new(sun.direction);
        if let Some(anchor) = self.anchors[index].as_mut().filter(|anchor| anchor.holds(axes, scene)) {
            anchor.turns = 0;
            return *anchor;
        }
        let turns = self.anchors[index].map_or(0, |old| old.turns.saturating_add(1));
        let lost: Vec<_> = self.pages.keys().filter(|key| key.sun == index as u32).copied().collect();
        lost.iter().for_each(|key| self.evict(key, atlas));
        *self.anchors[index].insert(Anchor::new(axes, scene, turns))
    }

    fn describe(&mut self, index: usize, view: &View, anchor: &Anchor, layout: &Layout, first_page: u32) {
        let eye = anchor.axes.of_point(view.camera.position);
        let [right, up, _] = anchor.axes.for_gpu();
        let (per_metre, first) = (0.5 / anchor.half_range, &layout.windows[0]);
        self.uniform.suns[index] = Sun {
            first_cascade: index as u32 * MAX_CASCADES,
            cascade_count: layout.windows.len() as u32,
            right,
            page_size: first.page_size as f32,
            up,
            first_page,
            window_size: layout.windows.iter().map(|window| window.size).fold(UVec2::ONE, UVec2::max),
            pages_per_metre: (first.texel * first.pitch() as f64).recip() as f32,
            cascade_shift: layout.windows.get(1).map_or(0, |second| (second.texel / first.texel).log2().round() as u32),
            cascade_terms: layout.terms,
            depth_terms: Vec2::new(per_metre as f32, (0.5 + (eye.z - anchor.middle) * per_metre) as f32),
            ..self.uniform.suns[index]
        };
        for (row, window) in self.eyes[index].iter_mut().zip(&layout.windows) {
            let in_pages = (eye.truncate() / window.texel - window.corner.as_dvec2()) / window.pitch() as f64;
            *row = in_pages.as_vec2().extend(0.0).extend(0.0);
        }
    }

    /// Evicts the pages that have gone unwanted for longest, until the wanted ones and the rest are at most `kept`.
    ///
    /// What the other cameras last wanted stays too, up to `most` in all.
    fn make_room(
        &mut self,
        wanted: &[(PageKey, &Window, u32)],
        [kept, most]: [u32; 2],
        cameras: usize,
        atlas: &mut ShadowAtlas,
    ) {
        let mut missing = 0;
        for (key, ..) in wanted {
            match self.pages.get_mut(key) {
                Some(page) => page.last_frame = self.frame,
                None => missing += 1,
            }
        }
        self.fresh_share = missing as f32 / wanted.len().max(1) as f32;
        let in_use = missing + self.pages.values().filter(|page| self.frame - page.last_frame < cameras as u64).count();
        let excess = (self.pages.len() + missing).saturating_sub(in_use.clamp(kept as usize, most as usize));
        if excess > 0 {
            let unwanted = self.pages.iter().filter(|(_, page)| page.last_frame != self.frame);
            let mut oldest: Vec<_> = unwanted.map(|(key, page)| (page.last_frame, *key)).collect();
            oldest.sort_unstable();
            oldest.iter().take(excess).for_each(|(_, key)| self.evict(key, atlas));
        }
    }

    fn evict(&mut self, key: &PageKey, atlas: &mut ShadowAtlas) {
        if let Some(page) = self.pages.remove(key) {
            atlas.release(page.map);
            self.free_maps.push(page.map);
        }
    }

    fn entry(&mut self, key: &PageKey, window: &Window, atlas: &mut ShadowAtlas) -> u32 {
        let map = self.pages.get(key).map(|page| page.map).or_else(|| self.create(key, window, atlas));
        let tile = map.and_then(|map| atlas.corners(map).next()).map(|corner| corner / PAGE_SIZE);
        map.zip(tile).map_or(NO_MAP, |(map, tile)| map | (tile.x << 16) | (tile.y << 24))
    }

    fn create(&mut self, key: &PageKey, window: &Window, atlas: &mut ShadowAtlas) -> Option<u32> {
        let anchor = self.anchors[key.sun as usize]?;
        let index = self.free_maps.pop_if(|index| atlas.lease(*index, 1, window.page_size))?;
        let center = (I64Vec2::from(key.corner).as_dvec2() + window.pitch() as f64 / 2.0) * window.texel;
        let (whole, fraction) = split(anchor.axes.to_world(DVec3::from((center, anchor.middle))));
        let [right, up, direction] = anchor.axes.for_gpu();
        let map = atlas.maps.edit(index);
        *map = ShadowMap {
            whole,
            kind: PAGE_MAP,
            fraction,
            reach: f32::MAX,
            right,
            scale: (2.0 / (window.texel * f64::from(window.page_size))) as f32,
            up,
            depth_scale: (0.5 / anchor.half_range) as f32,
            forward: -direction,
            flags: key.flags,
            ..*map
        };
        self.pages.insert(*key, Page { map: index, last_frame: self.frame });
        Some(index)
    }
}

fn lay_out(frame: &SunView, sun: &resident::Sun, max_pages: u32) -> Layout {
    let axes = SunAxes::new(sun.direction);
    if frame.settings.tight_fit {
        let gain = (FEWEST_ROWS / frame.view.size.y as f32).clamp(1.0, MOST_GAIN);
        cascades::tight(frame.view, axes, &frame.scene, frame.settings.resolution * gain, max_pages)
    } else {
        let largest = PAGE_SIZE << (max_pages / 4).max(1).isqrt().ilog2();
        cascades::loose(frame.view, axes, &frame.scene, LOOSE_SIZE.min(largest))
    }
}

/// Distance tiers go by where a cascade begins, so that its pages do not depend on where the camera is in it.
fn page_flags(settings: &SunSettings, sun: &resident::Sun, window: &Window) -> u32 {
    let limits = [settings.detail_distance, settings.medium_distance];
    let tiers = match settings.tiers {
        SunTiers::Size => SKIPS_SMALL_CASTERS,
        SunTiers::Distance => {
            (limits.iter().filter(|&&limit| window.begins >= limit.into()).count() as u32) << LEAST_TIER_SHIFT
        }
        SunTiers::Off => FULL_DETAIL,
    };
    OF_SUN | tiers | flag(SHOWS_MOVERS, sun.shows_movers) | flag(ALWAYS_SEEN, !settings.tight_fit)
}
