//! The schedule: which lights are looked at in each tick, and how a decision becomes a grant.

use std::mem::{replace, take};
use std::ops::Range;

use crate::ledger::{Ledger, reserve_total};
use crate::ration::Ration;
use crate::record::Record;
use crate::viewer::Eye;
use crate::{Change, Counts, Grant, Light, MIN_TILE_SIZE, Reason, Settings, Viewer};

/// Gives each light a [`Grant`], for a host that has a shadow atlas.
///
/// Ids index an array, so keep them dense, and reuse those of removed lights. After every tick the grants fit
/// [`Settings::capacity`]; a host that frees the old tiles of all changes before it places the new ones has room.
#[derive(Clone, Debug)]
pub struct Significance {
    settings: Settings,
    ledger: Ledger,
    ration: Ration,
    eyes: Vec<Eye>,
    edited: Vec<u32>,
    unadopted: Vec<u32>,
    fading: Vec<u32>,
    /// How far the sweep through the ids has come, as a fractional id.
    swept: f64,
    since_rescan: f32,
    /// The next tick classifies every light, with no fade.
    cut: bool,
}

impl Significance {
    /// Starts with no lights. The first tick adopts and classifies all that it finds.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            ledger: Ledger::default(),
            ration: Ration::new(),
            eyes: Vec::with_capacity(4),
            edited: Vec::new(),
            unadopted: Vec::new(),
            fading: Vec::new(),
            swept: 0.0,
            since_rescan: 0.0,
            cut: true,
        }
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes the settings. If they differ, the next tick classifies every light.
    pub fn set_settings(&mut self, settings: Settings) {
        if replace(&mut self.settings, settings) != settings {
            self.cut();
        }
    }

    /// Adds a light or updates one. The next tick classifies it.
    pub fn set(&mut self, id: u32, light: Light) {
        if id as usize >= self.ledger.records.len() {
            self.grow(id as usize + 1);
        }
        let record = &mut self.ledger.records[id as usize];
        record.describe(&light);
        if !replace(&mut record.queued.edited, true) {
            self.edited.push(id);
        }
        if !record.adopted && !replace(&mut record.queued.unadopted, true) {
            self.unadopted.push(id);
        }
    }

    /// Forgets a light and returns the grant that it held. No change is reported for it.
    pub fn remove(&mut self, id: u32) -> Grant {
        let grant = self.grant(id);
        if self.record(id).is_some() {
            self.ledger.edit(id, |record| *record = Record { queued: record.queued, ..Record::default() });
        }
        grant
    }

    /// Makes the next tick classify every light, with no fade. Jumps, zooms and new viewers are noticed without this.
    pub fn cut(&mut self) {
        self.cut = true;
    }

    /// Advances by `dt` seconds and returns the grants that changed. With no viewer it idles.
    ///
    /// It classifies the lights that were edited, and as many others as keeps each within
    /// [`Settings::update_interval`]. It does not allocate.
    pub fn tick(&mut self, viewers: &[Viewer], dt: f32) -> &[Change] {
        let dt = dt.max(0.0);
        self.ledger.begin_tick();
        if self.look_through(viewers) {
            self.since_rescan += dt;
            if self.cut || self.since_rescan >= self.settings.rescan_interval {
                self.adopt();
            }
            if self.cut {
                self.classify_all();
            } else {
                self.classify_edited();
                // Lights are compared once a sweep in a shortage, and at once if a newcomer has broken a limit.
                if self.sweep(dt) && self.ration.short || self.exceeds_limits() {
                    self.ration();
                }
            }
            self.fade(dt);
        }
        self.ledger.end_tick()
    }

    /// Classifies every light from its authored state, and returns the grants that changed.
    ///
    /// The grants are then a pure function of the lights, the settings and the viewers. Ticks carry on from there.
    pub fn settle(&mut self, viewers: &[Viewer]) -> &[Change] {
        self.ledger.begin_tick();
        if self.look_through(viewers) {
            for id in self.ids() {
                self.ledger.grant(id, Grant::NONE);
                let record = &mut self.ledger.records[id as usize];
                record.forget_history();
                record.near = false;
            }
            self.ration.forget_history();
            self.adopt();
            self.classify_all();
        }
        self.ledger.end_tick()
    }

    /// What a light has. An unknown one has [`Grant::NONE`].
    pub fn grant(&self, id: u32) -> Grant {
        self.record(id).map_or(Grant::NONE, |record| record.grant)
    }

    /// A light's coverage when it was last classified, from 0 to 1.
    pub fn coverage(&self, id: u32) -> Option<f32> {
        self.record(id).map(|record| record.coverage().min(1.0))
    }

    /// What a light is ranked by: its coverage, which here may exceed 1, times its priority.
    pub fn score(&self, id: u32) -> Option<f32> {
        self.record(id).map(Record::score)
    }

    /// Why a light has a shadow or lacks one.
    pub fn reason(&self, id: u32) -> Option<Reason> {
        self.record(id).map(Record::reason)
    }

    /// Totals over all lights, kept up to date rather than counted.
    pub fn counts(&self) -> Counts {
        self.ledger.counts
    }

    fn record(&self, id: u32) -> Option<&Record> {
        self.ledger.records.get(id as usize).filter(|record| record.alive)
    }

    fn ids(&self) -> Range<u32> {
        0..self.ledger.records.len() as u32
    }

    fn grow(&mut self, lights: usize) {
        self.ledger.grow(lights);
        self.ration.grow(lights);
        reserve_total(&mut self.edited, lights);
        reserve_total(&mut self.fading, lights);
    }

    /// Notices cuts. Returns whether anyone is looking.
    fn look_through(&mut self, viewers: &[Viewer]) -> bool {
        let mut count = 0;
        for eye in viewers.iter().filter_map(Eye::new) {
            if let Some(before) = self.eyes.get_mut(count) {
                self.cut |= eye.has_cut_from(&replace(before, eye), self.settings.cut_distance);
            } else {
                self.cut = true;
                self.eyes.push(eye);
            }
            count += 1;
        }
        self.eyes.truncate(count);
        self.is_watched()
    }

    pub(crate) fn is_watched(&self) -> bool {
        !self.eyes.is_empty()
    }

    pub(crate) fn adopt(&mut self) {
        self.since_rescan = 0.0;
        for id in self.unadopted.drain(..) {
            let record = &mut self.ledger.records[id as usize];
            (record.adopted, record.queued.unadopted) = (record.alive, false);
            if !replace(&mut record.queued.edited, true) {
                self.edited.push(id);
            }
        }
    }

    fn classify_all(&mut self) {
        for id in self.edited.drain(..) {
            self.ledger.records[id as usize].queued.edited = false;
        }
        self.cut = true;
        for id in self.ids() {
            self.update_management(id);
            let record = &mut self.ledger.records[id as usize];
            record.measure(&self.eyes, &self.settings);
            record.apply_threshold(&self.settings);
        }
        self.ration();
        (self.cut, self.swept) = (false, 0.0);
    }

    fn classify_edited(&mut self) {
        let mut edited = take(&mut self.edited);
        for id in edited.drain(..) {
            self.ledger.records[id as usize].queued.edited = false;
            self.update_management(id);
            self.ledger.records[id as usize].measure(&self.eyes, &self.settings);
            self.decide(id);
        }
        self.edited = edited;
    }

    /// Classifies this tick's share of the ids. Returns whether it passed the last.
    fn sweep(&mut self, dt: f32) -> bool {
        let lights = self.ledger.records.len() as f64;
        let share = if dt < self.settings.update_interval { dt / self.settings.update_interval } else { 1.0 };
        let end = self.swept + f64::from(share) * lights;
        self.classify(self.swept as u32..end.min(lights) as u32);
        self.swept = end;
        if end >= lights {
            self.swept -= lights;
            self.classify(0..self.swept.min(lights) as u32);
        }
        end >= lights
    }

    /// The hot loop: measures each light, and decides anew for the few that have left their calm.
    fn classify(&mut self, mut ids: Range<u32>) {
        loop {
            let records = &mut self.ledger.records[ids.start as usize..ids.end as usize];
            let Some(calm) = records.iter_mut().position(|record| {
                record.measure(&self.eyes, &self.settings);
                !record.is_calm() && record.cast_shadows
            }) else {
                return;
            };
            self.decide(ids.start + calm as u32);
            ids.start += calm as u32 + 1;
        }
    }

    fn update_management(&mut self, id: u32) {
        let record = &self.ledger.records[id as usize];
        let managed = self.settings.enable && record.adopted && record.cast_shadows && !record.exempt;
        if managed != record.managed {
            self.ledger
                .edit(id, |record| (record.managed, record.significant, record.outranked) = (managed, true, false));
        }
    }

    /// Decides for one light alone. It takes only what is free; if that is too little, the lights get compared.
    #[inline(never)]
    fn decide(&mut self, id: u32) {
        let record = &mut self.ledger.records[id as usize];
        record.apply_threshold(&self.settings);
        let (mut on, mut tile_size) =
            (record.deserves_shadow(), record.tile_size(self.ration.share, record.grant.tile_size, &self.settings));
        let counts = self.ledger.counts;
        if on && !record.on && record.managed {
            on = self.settings.max_lights.is_none_or(|budget| counts.managed - counts.off < budget);
            record.outranked = !on;
            self.ration.short |= !on;
        }
        if let Some(capacity) = self.settings.capacity.filter(|_| on || record.grant.has_shadow()) {
            let room = capacity.saturating_sub(counts.texels - record.grant.texels());
            while tile_size > MIN_TILE_SIZE && record.texels(tile_size) > room {
                tile_size /= 2;
                self.ration.short = true;
            }
        }
        self.apply(id, on, tile_size);
    }

    fn exceeds_limits(&self) -> bool {
        let counts = self.ledger.counts;
        self.settings.capacity.is_some_and(|capacity| counts.texels > capacity)
            || self.settings.max_lights.is_some_and(|budget| counts.managed - counts.off > budget)
    }

    /// Decides for all lights together, from their last measurements.
    fn ration(&mut self) {
        let share_before = self.ration.share;
        self.ration.divide(&mut self.ledger.records, &self.settings);
        for id in self.ids() {
            let record = &self.ledger.records[id as usize];
            let (on, share) = (record.deserves_shadow(), self.ration.share);
            if on != record.on || share != share_before || record.evicted || !record.is_calm() {
                self.apply(id, on, record.tile_size(share, record.grant.tile_size, &self.settings));
            }
        }
    }

    /// Turns a decision into a grant, and starts a fade if the change could be seen.
    fn apply(&mut self, id: u32, on: bool, tile_size: u32) {
        let record = &mut self.ledger.records[id as usize];
        let fades = !self.cut && record.classified && record.managed && self.settings.fade_time > 0.0;
        let strength = if fades && !record.evicted { record.grant.strength } else { f32::from(u8::from(on)) };
        let grant = if on || strength > 0.0 {
            Grant {
                tile_size,
                faces: record.faces.into(),
                update_period: record.update_period(&self.settings),
                strength,
            }
        } else {
            Grant::NONE
        };
        let was_on = record.on || !record.classified;
        record.classified = record.alive;
        self.ledger.counts.flips += u32::from(record.managed && on != was_on);
        if fades && on != record.on && !replace(&mut record.queued.fading, true) {
            self.fading.push(id);
        }
        if on != record.on || grant != record.grant {
            self.ledger.edit(id, |record| record.on = on);
            self.ledger.grant(id, grant);
        }
        self.ledger.records[id as usize].calm_down(self.ration.share, &self.settings);
    }

    fn fade(&mut self, dt: f32) {
        let step = if dt < self.settings.fade_time { dt / self.settings.fade_time } else { 1.0 };
        self.fading.retain(|&id| {
            let Record { on, grant, .. } = self.ledger.records[id as usize];
            let strength = (grant.strength + if on { step } else { -step }).clamp(0.0, 1.0);
            self.ledger.grant(id, if on || strength > 0.0 { Grant { strength, ..grant } } else { Grant::NONE });
            let unfinished = if on { strength < 1.0 } else { strength > 0.0 };
            self.ledger.records[id as usize].queued.fading = unfinished;
            unfinished
        });
    }
}
