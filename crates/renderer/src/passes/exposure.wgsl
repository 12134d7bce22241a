// Meters a frame in one workgroup: a histogram of a grid of pixels, then the mean of a band of its percentiles.

var<uniform> metering: Metering;
var hdr: texture_2d<f32>;
var<storage, read_write> white: f32;

const THREADS = 128u;
const GRID = 96u;
const BINS = THREADS;
// The histogram spans what a half float holds.
const LOWEST_STOP = -20.0;
const STOPS_PER_BIN = 36.0 / f32(BINS - 1);
// A pixel is shared between two bins in this many parts, so that the result has no steps.
const PARTS = 64u;
// Shadows below the band and highlights above it do not count.
const BAND = vec2f(0.6, 0.96);
// The expected luminance counts as much as this many pixels, and takes over as the last surface leaves the view.
const EXPECTED_PIXELS = 2.0;
// Even a black surface reflects this much at its interface.
const LEAST_REFLECTANCE = 0.04;

var<workgroup> histogram: array<atomic<u32>, BINS>;

// What a white surface would show here, as an incident-light meter reads it: snow stays white and coal black.
// Zero where there is nothing to meter.
fn incident_luminance(pixel: vec2u) -> f32 {
    let surface = unpack_surface(textureLoad(gbuffer_surface, pixel, 0).xy);
    if textureLoad(gbuffer_depth, pixel, 0) == 0 || surface.unlit {
        return 0;
    }
    let shown = finite_color(textureLoad(hdr, pixel, 0)).rgb;
    let emitted = emission_at(pixel);
    let reflectance = mix(LEAST_REFLECTANCE, 1, luminance_of(surface.base_color));
    return luminance_of(max(shown - emitted, vec3f(0))) / reflectance + luminance_of(emitted);
}

fn count(luminance: f32) {
    let place = (log2(luminance) - LOWEST_STOP) / STOPS_PER_BIN;
    let parts = u32(clamp(place, 0, f32(BINS - 1) - 0.001) * f32(PARTS));
    atomicAdd(&histogram[parts / PARTS], PARTS - parts % PARTS);
    atomicAdd(&histogram[parts / PARTS + 1], parts % PARTS);
}

// log2 of the metered luminance in cd/m².
fn metered_stops() -> f32 {
    var total = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        total += f32(atomicLoad(&histogram[bin]));
    }
    let band = BAND * total;
    var weight = EXPECTED_PIXELS * f32(PARTS) * (BAND.y - BAND.x);
    var sum = weight * metering.expected;
    var below = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        let above = below + f32(atomicLoad(&histogram[bin]));
        let inside = clamp(above, band.x, band.y) - clamp(below, band.x, band.y);
        sum += inside * (LOWEST_STOP + f32(bin) * STOPS_PER_BIN - log2(view.pre_exposure));
        weight += inside;
        below = above;
    }
    return sum / weight;
}

@compute @workgroup_size(THREADS)
fn meter(@builtin(local_invocation_index) thread: u32) {
    for (var cell = thread; cell < GRID * GRID; cell += THREADS) {
        let luminance = incident_luminance((vec2u(cell % GRID, cell / GRID) * 2 + 1) * view.size / (2 * GRID));
        if luminance > exp2(LOWEST_STOP) {
            count(luminance);
        }
    }
    workgroupBarrier();
    if thread == 0 {
        let wanted = max(metered_stops(), metering.expected - metering.most_gain) + metering.darkening;
        white = exp2(select(mix(log2(white), wanted, metering.blend), wanted, metering.blend >= 1));
    }
}
