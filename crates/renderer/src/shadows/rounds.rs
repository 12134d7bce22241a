//! In how many rounds a frame draws its shadows. It takes more than one only if their triangles outnumber a list.

/// The most rounds in a frame.
pub const MAX_ROUNDS: u32 = 16;
/// Frames that one round would have served, after which an unforeseen rush is over.
const CALM_FRAMES: u32 = 3;
/// A frame in which this share of the shadows is new shows what a full redraw takes.
const REDRAW_SHARE: f32 = 0.5;

/// One frame's rounds, and the share of its shadows that the CPU knew to be new.
#[derive(Clone, Copy)]
pub struct Rounds {
    pub count: u32,
    /// By the shadows' clock.
    pub time_ms: u32,
    fresh_share: f32,
}

impl Rounds {
    pub const ONE: Self = Self { count: 1, time_ms: 0, fresh_share: 0.0 };

    pub fn is_redraw(&self) -> bool {
        self.fresh_share >= REDRAW_SHARE
    }
}

/// What past frames needed. A cut or a turning sun is foreseen from it, and so loses no caster.
#[derive(Default)]
pub struct RoundForecast {
    for_redraw: Option<u32>,
    for_rush: u32,
    calm_frames: u32,
}

impl RoundForecast {
    /// `likely_load` is how many times a full redraw may fill a list. It serves until one has been seen.
    pub fn plan(&self, fresh_share: f32, likely_load: f32) -> Rounds {
        let for_redraw = self.for_redraw.unwrap_or_else(|| rounds_for(likely_load));
        let count = ((for_redraw as f32 * fresh_share).ceil() as u32).max(self.for_rush).max(1);
        Rounds { count, fresh_share, ..Rounds::ONE }
    }

    /// `load` is how full a frame's fullest list was in its busiest round. Above 1, it overflowed.
    pub fn learn(&mut self, rounds: Rounds, load: f32) {
        let needed = rounds_for(load * rounds.count as f32);
        if rounds.is_redraw() {
            let enough = (rounds.count as f32 / rounds.fresh_share) as u32;
            self.for_redraw = Some(if load > 1.0 { needed.max(enough) } else { needed.min(enough) }.min(MAX_ROUNDS));
        } else if load > 1.0 {
            self.for_rush = self.for_rush.max(needed);
        }
        self.calm_frames = if needed == 1 { self.calm_frames.saturating_add(1) } else { 0 };
        if self.calm_frames >= CALM_FRAMES {
            self.for_rush = 0;
        }
    }
}

/// Rounds are shared out by texels, so their triangles are uneven: half of each is left spare.
fn rounds_for(load: f32) -> u32 {
    ((2.0 * load).ceil() as u32).clamp(1, MAX_ROUNDS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_gets_the_rounds_that_the_last_redraw_needed_and_a_walk_gets_one() {
        let mut forecast = RoundForecast::default();
        forecast.learn(forecast.plan(1.0, 0.1), 3.0);
        assert_eq!([1.0, 0.5, 0.05, 0.0].map(|share| forecast.plan(share, 0.1).count), [6, 3, 1, 1]);
        forecast.learn(forecast.plan(1.0, 0.1), 0.01);
        assert_eq!(forecast.plan(1.0, 9.0).count, 1);
    }

    #[test]
    fn an_unforeseen_rush_gets_more_rounds_until_it_is_over() {
        let mut forecast = RoundForecast::default();
        let counts = [1.5, 0.5, 0.1, 0.1, 0.1].map(|load| {
            forecast.learn(forecast.plan(0.0, 0.0), load);
            forecast.plan(0.0, 0.0).count
        });
        assert_eq!(counts, [3, 3, 3, 3, 1]);
    }
}
