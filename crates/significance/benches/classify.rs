//! The time to classify a city's lights: `cargo bench -p lamplighter-significance`.

use divan::{AllocProfiler, Bencher};
use lamplighter_significance::{Light, Metric, Settings, Significance, Viewer};

/// Adds rows to the table for any benchmark that allocates.
#[global_allocator]
static ALLOCATOR: AllocProfiler = AllocProfiler::system();

const LIGHTS: [u32; 2] = [2_426, 100_000];
const INTERVAL: f32 = 0.2;

fn main() {
    divan::main();
}

/// Scatters lights in no order, one to every 95 m², three spots to a point, as in the demo street.
fn city(lights: u32, settings: Settings) -> Significance {
    let side = (95.0 * f64::from(lights)).sqrt();
    let mut significance = Significance::new(settings);
    for id in 0..lights {
        let [x, z, size, kind] = [2.0, 3.0, 5.0, 7.0].map(|prime: f64| (f64::from(id) * prime.sqrt()).fract());
        let (position, range) = ([(x - 0.5) * side, 6.0, (z - 0.5) * side], 5.0 + 12.0 * size as f32);
        let spot = Light::spot(position, range, [0.0, -1.0, 0.0], 1.1);
        significance.set(id, if kind < 0.73 { spot } else { Light::point(position, range) });
    }
    significance
}

/// Times ticks of `dt` seconds while the viewer circles at 5 m/s.
fn walk(bencher: Bencher, mut significance: Significance, dt: f32) {
    let mut angle = 0.0;
    let mut tick = move || {
        angle += f64::from(dt) * 0.05;
        significance.tick(&[Viewer::at([100.0 * angle.cos(), 1.7, 100.0 * angle.sin()])], dt).len()
    };
    tick();
    bencher.bench_local(tick);
}

fn projected() -> Settings {
    Settings { metric: Metric::Projected, min_screen_coverage: 0.002, ..Settings::default() }
}

/// One tick that classifies every light.
#[divan::bench_group(min_time = 0.3)]
mod every_light {
    use super::*;

    #[divan::bench(args = LIGHTS)]
    fn reference_rule(bencher: Bencher, lights: u32) {
        walk(bencher, city(lights, Settings::default()), INTERVAL);
    }

    #[divan::bench(args = LIGHTS)]
    fn projected_coverage(bencher: Bencher, lights: u32) {
        walk(bencher, city(lights, projected()), INTERVAL);
    }

    #[divan::bench(args = LIGHTS)]
    fn budget_of_64(bencher: Bencher, lights: u32) {
        walk(bencher, city(lights, Settings { max_lights: Some(64), ..projected() }), INTERVAL);
    }

    #[divan::bench(args = LIGHTS)]
    fn short_atlas(bencher: Bencher, lights: u32) {
        walk(bencher, city(lights, Settings { capacity: Some(u64::from(lights) * 2048), ..projected() }), INTERVAL);
    }
}

/// What a frame pays, with the work spread over the interval.
#[divan::bench(args = LIGHTS, min_time = 0.3)]
fn frame_at_60_hz(bencher: Bencher, lights: u32) {
    walk(bencher, city(lights, projected()), 1.0 / 60.0);
}
