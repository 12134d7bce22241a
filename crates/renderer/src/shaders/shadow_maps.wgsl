// Where a point lies in a shadow map: the geometry that drawing, marking and lookup share.

// The maps as they were last drawn: the suns' pages, then one for each light.
var<storage> drawn_maps: array<DrawnMap>;
var<uniform> suns: Suns;
// Where the eye is in each cascade's window, in pages.
var<uniform> cascade_eyes: array<vec4f, MAX_SHADOWED_SUNS * MAX_CASCADES>;
// For each page of each cascade: its map, under its tile's corner in 2 × 8 bits.
var<storage> sun_pages: array<u32>;

// Which faces have a receiver in this frame, as a bit for each, by map.
struct Seen {
    lights: atomic<u32>,
    shadowed_lights: atomic<u32>,
    // Pairs of a tile and a light that need no lookup.
    judged: atomic<u32>,
    faces: array<atomic<u32>>,
}

var<storage, read_write> seen: Seen;

// Returns whether this is the map's first mark. Reading first spares nearly every atomic write.
fn mark_seen(map: u32, faces: u32) -> bool {
    if (faces & ~atomicLoad(&seen.faces[map])) == 0 {
        return false;
    }
    return atomicOr(&seen.faces[map], faces) == 0;
}

// A cube's faces look along +X, -X, +Y, -Y, +Z and -Z of the world.
fn cube_face(offset: vec3f) -> u32 {
    let size = abs(offset);
    let is_x = size.x >= max(size.y, size.z);
    let is_y = size.y >= size.z;
    return select(select(4u, 2u, is_y), 0u, is_x) + u32(select(select(offset.z, offset.y, is_y), offset.x, is_x) < 0);
}

fn face_towards(map: ShadowMap, offset: vec3f) -> u32 {
    return select(0, cube_face(offset), map.kind == CUBE_MAP);
}

// An offset from the map's origin, as right, up and forward of one face.
fn to_face(map: ShadowMap, face: u32, offset: vec3f) -> vec3f {
    if map.kind != CUBE_MAP {
        return offset * mat3x3f(map.right, map.up, map.forward);
    }
    let sign = 1 - 2 * f32(face & 1);
    return select(select(offset, offset.zxy, face < 4), offset.yzx, face < 2) * vec3f(-sign, 1, sign);
}

fn unpack_corner(tile: u32) -> vec2f {
    return vec2f(vec2u(tile & 0xffff, tile >> 16));
}

// The block of a tile in which a texel lies, as a bit of the two words that say where movers are.
fn mover_block(texel: vec2f, size: f32) -> vec2u {
    return floor_uints(clamp(texel * (f32(MOVER_BLOCKS) / size), vec2f(0), vec2f(f32(MOVER_BLOCKS - 1))));
}

// The bits of all the blocks from one texel to another.
fn mover_blocks_between(low: vec2f, high: vec2f, size: f32) -> vec2u {
    let first = mover_block(low, size);
    let last = mover_block(high, size);
    // A row is a byte.
    let rows = vec2u((2u << last.y) - (1u << first.y)) >> vec2u(0, 4);
    return ((rows & vec2u(15)) * 0x204081 & vec2u(0x1010101)) * ((2u << last.x) - (1u << first.x));
}

// A face's place among those of all maps.
fn face_index(map: u32, face: u32) -> u32 {
    return map * 6 + face;
}

// `face` is a `face_index`.
fn mover_words(face: u32) -> u32 {
    return face * MOVER_WORDS;
}

// A point's place among a sun's cascades.
struct SunPoint {
    cascade: u32,
    pages_per_metre: f32,
    // From 0 to 1 across its page.
    in_page: vec2f,
    // `NO_MAP` where there is none.
    map: u32,
    tile: u32,
}

// Near its end a cascade hands ever more pixels to the next, so there is no seam.
const CASCADE_BLEND = 0.25;

fn sun_point(sun: Sun, position: vec3f, pixel: vec2u) -> SunPoint {
    let steps = log2(max(dot(position, position), 1e-20)) * sun.cascade_terms.x + sun.cascade_terms.y;
    let cascade = u32(nearest_int(floor(clamp(steps + pixel_noise(pixel) * CASCADE_BLEND, 0, f32(sun.cascade_count - 1)))));
    let pages_per_metre = sun.pages_per_metre * bitcast<f32>((127 - cascade * sun.cascade_shift) << 23);
    let in_window = across_sun(sun, position) * pages_per_metre + cascade_eyes[sun.first_cascade + cascade].xy;
    let page = floor_uints(in_window);
    let entry = sun_pages[sun.first_page + (cascade * sun.window_size.y + page.y) * sun.window_size.x + page.x];
    let map = select(entry & 0xffff, NO_MAP, entry == NO_MAP || any(page >= sun.window_size));
    return SunPoint(cascade, pages_per_metre, fract(in_window), map, (((entry >> 16) & 0xff) | ((entry >> 24) << 16)) * PAGE_SIZE);
}

// Right and down, as the sun sees it.
fn across_sun(sun: Sun, offset: vec3f) -> vec2f {
    return vec2f(dot(offset, sun.right), -dot(offset, sun.up));
}

fn depth_under(sun: Sun, position: vec3f) -> f32 {
    return dot(position, sun.direction) * sun.depth_terms.x + sun.depth_terms.y;
}
