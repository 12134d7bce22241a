//! The decisions that compare lights: who is in the budget, and how a short atlas is shared.

use std::cmp::Ordering;

use crate::ledger::reserve_total;
use crate::record::Record;
use crate::{MIN_TILE_SIZE, Settings};

/// Each step of squeeze takes a quarter of an octave from every ideal tile. The last leaves only the smallest tiles.
const STEPS_PER_OCTAVE: f32 = 4.0;
const LAST_STEP: u32 = 40;
/// A squeeze eases only if the tiles then fill no more than this share of the atlas, so that it does not flicker.
const EASE_BELOW: f64 = 0.85;

#[derive(Clone, Debug)]
pub(crate) struct Ration {
    squeeze: u32,
    /// The part of its ideal side that each tile gets.
    pub share: f32,
    /// Some light has less than it would have alone, so the lights need comparing again.
    pub short: bool,
    ranking: Vec<Rank>,
}

#[derive(Clone, Copy, Debug)]
struct Rank {
    /// Higher is better: the light's class above the bits of its score.
    key: u64,
    id: u32,
}

impl Ration {
    pub fn new() -> Self {
        Self { squeeze: 0, share: 1.0, short: false, ranking: Vec::new() }
    }

    pub fn grow(&mut self, lights: usize) {
        reserve_total(&mut self.ranking, lights);
    }

    pub fn forget_history(&mut self) {
        self.squeeze = 0;
    }

    /// Marks the records that are outranked or evicted, and sets the others' share.
    pub fn divide(&mut self, records: &mut [Record], settings: &Settings) {
        if !self.short && settings.max_lights.is_none() && settings.capacity.is_none() {
            return;
        }
        let outranked = self.fill_budget(records, settings);
        self.squeeze = settings.capacity.map_or(0, |capacity| self.squeeze_into(capacity, records, settings));
        self.share = share_at(self.squeeze);
        if self.squeeze == LAST_STEP {
            self.evict(records, settings);
        } else {
            records.iter_mut().for_each(|record| record.evicted = false);
        }
        self.short = outranked || self.squeeze > 0;
    }

    /// Returns whether any light was left out.
    fn fill_budget(&mut self, records: &mut [Record], settings: &Settings) -> bool {
        let budget = settings.max_lights.map_or(usize::MAX, |lights| lights as usize);
        self.rank(records, settings, |record| settings.max_lights.is_some() && record.managed && record.significant);
        records.iter_mut().for_each(|record| record.outranked = false);
        if self.ranking.len() <= budget {
            return false;
        }
        self.ranking.select_nth_unstable_by(budget, |a, b| best_first(a, b, records));
        for rank in &self.ranking[budget..] {
            records[rank.id as usize].outranked = true;
        }
        true
    }

    /// The squeeze nearest to the present one at which the tiles fit.
    fn squeeze_into(&self, capacity: u64, records: &[Record], settings: &Settings) -> u32 {
        let fits = |squeeze| demand(records, share_at(squeeze), settings, |record| record.grant.tile_size) <= capacity;
        // Judged without the tiles' hysteresis too, or the squeeze would creep down with nothing having changed.
        let roomy = |squeeze| {
            demand(records, share_at(squeeze), settings, |_| 0) as f64 <= capacity as f64 * EASE_BELOW && fits(squeeze)
        };
        if !fits(self.squeeze) {
            first_step(self.squeeze + 1, LAST_STEP, fits)
        } else if self.squeeze > 0 && roomy(self.squeeze - 1) {
            first_step(0, self.squeeze - 1, roomy)
        } else {
            self.squeeze
        }
    }

    /// Hands out the smallest tiles by rank until none is left.
    fn evict(&mut self, records: &mut [Record], settings: &Settings) {
        self.rank(records, settings, needs_tiles);
        self.ranking.sort_unstable_by(|a, b| best_first(a, b, records));
        let mut texels = 0;
        for rank in &self.ranking {
            let record = &mut records[rank.id as usize];
            texels += record.texels(MIN_TILE_SIZE);
            record.evicted = settings.capacity.is_some_and(|capacity| texels > capacity);
        }
    }

    fn rank(&mut self, records: &[Record], settings: &Settings, competes: impl Fn(&Record) -> bool) {
        self.ranking.clear();
        let competitors = (0..).zip(records).filter(|(_, record)| competes(record));
        self.ranking.extend(competitors.map(|(id, record)| {
            let holds = record.on || !record.classified;
            let score = record.score() * (1.0 + if holds { settings.hysteresis } else { -settings.hysteresis });
            let stays = record.significant && !record.outranked;
            let class = u64::from(record.exempt) << 2 | u64::from(record.near) << 1;
            let class = class | u64::from(stays || !record.grant.has_shadow());
            Rank { key: class << 32 | u64::from(score.max(0.0).to_bits()), id }
        }));
    }
}

/// Ties are broken by place and size, so that ids decide only between lights that look the same.
fn best_first(a: &Rank, b: &Rank, records: &[Record]) -> Ordering {
    let identity = |rank: &Rank| {
        let Record { volume, faces, .. } = &records[rank.id as usize];
        (volume.position.map(f64::to_bits), volume.range.to_bits(), *faces, rank.id)
    };
    b.key.cmp(&a.key).then_with(|| identity(a).cmp(&identity(b)))
}

/// A shadow that is fading out still holds its tiles.
fn needs_tiles(record: &Record) -> bool {
    record.cast_shadows && (record.significant && !record.outranked || record.classified && record.grant.has_shadow())
}

fn demand(records: &[Record], share: f32, settings: &Settings, held: impl Fn(&Record) -> u32) -> u64 {
    let tiled = records.iter().filter(|record| needs_tiles(record));
    tiled.map(|record| record.texels(record.tile_size(share, held(record), settings))).sum()
}

fn share_at(squeeze: u32) -> f32 {
    if squeeze == LAST_STEP { 0.0 } else { (-(squeeze as f32) / STEPS_PER_OCTAVE).exp2() }
}

/// The first step from `low` that fits, or `high` if none before it does.
fn first_step(mut low: u32, mut high: u32, fits: impl Fn(u32) -> bool) -> u32 {
    while low < high {
        let middle = low.midpoint(high);
        if fits(middle) { high = middle } else { low = middle + 1 }
    }
    high
}
