// Finds the lights that reach each bin of tiles, then each tile, and marks the shadow faces that have a receiver.

var<storage> scene_lights: array<Light>;
var<storage, read_write> placed_lights: array<Light>;
// A bit for each light that may reach something on screen.
var<storage, read_write> lights_in_view: array<atomic<u32>>;
var<storage, read_write> new_bin_masks: array<u32>;
var<storage, read_write> new_tile_lists: array<u32>;
// See `depth_spans`.
var<storage> tile_depths: array<vec4f>;
// The bits of the nearest depth of each tile's blended surfaces, and the inverted bits of the farthest.
var<storage> blended_depths: array<vec2u>;

// The smallest sphere round a light's cone.
fn bounding_sphere(light: Light) -> vec4f {
    let is_narrow = light.edge.x > light.edge.y;
    let along = select(max(light.edge.x, 0), 0.5 / light.edge.x, is_narrow);
    let radius = select(select(1.0, light.edge.y, light.edge.x > 0), along, is_narrow);
    return vec4f(light.position, 0) + vec4f(light.direction * along, radius) * light.reach;
}

@compute @workgroup_size(64)
fn place_lights(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= binning.light_count || scene_lights[thread.x].reach == 0 {
        return;
    }
    var light = scene_lights[thread.x];
    light.position = relative_to_eye(light.whole, light.position);
    let sphere = bounding_sphere(light);
    let box = clip_box(view.clip_from_world, sphere.xyz, vec3f(sphere.w));
    if binning.is_on == 0 || (is_in_frustum(box) && !(binning.occlusion != 0 && is_occluded(footprint(box, vec2f(view.size))))) {
        placed_lights[thread.x] = light;
        atomicOr(&lights_in_view[thread.x / 32], 1u << (thread.x % 32));
    }
}

// The rays through a square of the screen: a cone or a tube round `origin + direction * distance`.
struct Beam {
    origin: vec3f,
    direction: vec3f,
    // Its radius, measured like `view.pixel_size`.
    width: f32,
}

fn beam_through(square: vec2u, pixels: u32) -> Beam {
    let center = (vec2f(square) + 0.5) * f32(pixels);
    let origin = world_from_screen(center, 0);
    return Beam(origin, world_from_screen(center, 1) - origin, sqrt(0.5) * f32(pixels) * view.pixel_size);
}

// The faces of a light's shadow in which some of a beam between two distances lies. 0 if the light misses it.
fn faces_reached(light: Light, beam: Beam, span: vec2f) -> u32 {
    let offset = light.position - beam.origin;
    let radius = beam.width * spread_at(min(span.y, dot(offset, view.forward) + light.reach));
    let inverse_stretch = 1 / dot(beam.direction, beam.direction);
    let closest = dot(offset, beam.direction) * inverse_stretch;
    let miss = offset - beam.direction * closest;
    let half_chord_squared = ((light.reach + radius) * (light.reach + radius) - dot(miss, miss)) * inverse_stretch;
    let half_chord = sqrt(max(half_chord_squared, 0));
    let inside = vec2f(max(span.x, closest - half_chord), min(span.y, closest + half_chord));
    if half_chord_squared < 0 || inside.x > inside.y {
        return 0;
    }
    // From here on, that part of the beam is the sphere round it.
    let center = beam.direction * ((inside.x + inside.y) / 2) - offset;
    let size = (inside.y - inside.x) / 2 * inverseSqrt(inverse_stretch) + radius;
    let along = dot(center, light.direction);
    let aside = sqrt(max(dot(center, center) - along * along, 0));
    if light.edge.x >= -0.01 && (aside * light.edge.x - along * light.edge.y > size || along < -size) {
        return 0;
    }
    let rivals = max(abs(center.yzx), abs(center.zxy)) - size * sqrt(2.0);
    let faces = select(vec3u(0), vec3u(1, 4, 16), center >= rivals) | select(vec3u(0), vec3u(2, 8, 32), -center >= rivals);
    return select(faces.x | faces.y | faces.z, 1, light.faces == 1);
}

const NO_SPAN = vec2f(1e30, -1e30);

// From two depths, nearest first, to two distances.
fn span_from(depths: vec2f) -> vec2f {
    return select(vec2f(distance_from_depth(depths.x), distance_from_depth(depths.y)), NO_SPAN, depths.x == 0);
}

// A tile's near and far opaque spans, and its blended one.
fn spans_of(tile: vec2u) -> mat3x2f {
    if any(tile >= view.tiles) {
        return mat3x2f(NO_SPAN, NO_SPAN, NO_SPAN);
    }
    let opaque = tile_depths[tile_index(tile)];
    var blended = NO_SPAN;
    if binning.any_blended != 0 {
        blended = span_from(bitcast<vec2f>(blended_depths[tile_index(tile)] ^ vec2u(0, 0xffffffff)));
    }
    return mat3x2f(span_from(opaque.xy), span_from(opaque.zw), blended);
}

var<workgroup> tile_spans: array<vec2f, BIN_TILES * BIN_TILES>;

@compute @workgroup_size(BIN_TILES, BIN_TILES)
fn fill_bins(@builtin(global_invocation_id) tile: vec3u, @builtin(workgroup_id) bin: vec3u, @builtin(local_invocation_index) lane: u32) {
    let spans = spans_of(tile.xy);
    tile_spans[lane] = vec2f(min(spans[0].x, spans[2].x), max(spans[1].y, spans[2].y));
    workgroupBarrier();

    var span = NO_SPAN;
    for (var other = 0u; other < BIN_TILES * BIN_TILES; other++) {
        span = vec2f(min(span.x, tile_spans[other].x), max(span.y, tile_spans[other].y));
    }
    let beam = beam_through(bin.xy, BIN_TILES * TILE);
    let first = lights_of_bin(bin.xy).first_word;
    for (var word = lane; word < binning.words; word += BIN_TILES * BIN_TILES) {
        var mask = select(atomicLoad(&lights_in_view[word]), 0, span.x > span.y);
        for (var bits = mask; bits != 0 && binning.is_on != 0; bits &= bits - 1) {
            let bit = firstTrailingBit(bits);
            mask ^= u32(faces_reached(lights[word * 32 + bit], beam, span) == 0) << bit;
        }
        new_bin_masks[first + word] = mask;
    }
    storageBarrier();

    for (var index = lane; index < binning.summary_words; index += BIN_TILES * BIN_TILES) {
        var summary = 0u;
        for (var word = 32 * index; word < min(32 * index + 32, binning.words); word++) {
            summary |= u32(new_bin_masks[first + word] != 0) << (word % 32);
        }
        new_bin_masks[first + binning.words + index] = summary;
    }
}

// A tile deeper than this many times its radius has each of its two spans tested apart.
const GAP = 12.0;

fn count_light(light: Light) {
    atomicAdd(&seen.lights, 1);
    atomicAdd(&seen.shadowed_lights, u32(light.shadow > 0));
}

@compute @workgroup_size(BIN_TILES, BIN_TILES)
fn fill_tiles(@builtin(global_invocation_id) tile: vec3u, @builtin(workgroup_id) bin: vec3u) {
    let spans = spans_of(tile.xy);
    let beam = beam_through(tile.xy, TILE);
    // Most tiles show one surface, which one test serves.
    let has_gap = spans[1].y - spans[0].x > GAP * beam.width * spread_at(spans[0].x);
    let list = tile_index(tile.xy) * TILE_WORDS;
    var count = 0u;
    let candidates = lights_of_bin(bin.xy);
    for (var index = place_from(candidates, 0); index < candidates.end; index = place_from(candidates, index + 1)) {
        let light = lights[index];
        var faces = faces_reached(light, beam, select(vec2f(spans[0].x, spans[1].y), spans[0], has_gap));
        if has_gap {
            faces |= faces_reached(light, beam, spans[1]);
        }
        if binning.any_blended != 0 {
            faces |= faces_reached(light, beam, spans[2]);
        }
        if faces != 0 {
            count++;
            if count < TILE_WORDS {
                new_tile_lists[list + count] = index;
            }
            if mark_seen(SUN_MAPS + index, faces) {
                count_light(light);
            }
        }
    }
    if all(tile.xy < view.tiles) {
        new_tile_lists[list] = select(TILE_WORDS, count, binning.is_on != 0);
    }
}
