// Draws marks, letters and the shadow atlas over the finished picture.

var<storage> stamps: array<Stamp>;
var still_atlas: texture_depth_2d;

// How much shows of a mark that lies behind a surface.
const HIDDEN_ALPHA = 0.3;

struct StampPoint {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) pattern: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> StampPoint {
    let stamp = stamps[index / 6];
    let uv = vec2f((vec2u(0x1a, 0x34) >> vec2u(index % 6)) & vec2u(1));
    let ndc = (stamp.corner + stamp.size * uv) / vec2f(view.size) * vec2f(2, -2) + vec2f(-1, 1);
    let depth = textureLoad(gbuffer_depth, min(vec2u(stamp.corner + stamp.size / 2), view.size - 1), 0);
    let is_hidden = stamp.distance > 0 && depth > 0 && stamp.distance > 1.1 * distance_from_depth(depth);
    let color = unpack4x8unorm(stamp.color).abgr * vec4f(1, 1, 1, select(1, HIDDEN_ALPHA, is_hidden));
    return StampPoint(vec4f(ndc, 0, 1), uv, color, stamp.pattern);
}

// Near casters are bright. Depth is a page's height, or a near plane over a distance, so a root suits both.
fn atlas_color(uv: vec2f) -> vec4f {
    let size = textureDimensions(still_atlas);
    let depth = textureLoad(still_atlas, min(vec2u(uv * vec2f(size)), size - 1), 0);
    return vec4f(vec3f(pow(max(depth, 1e-20), 0.125)), 1);
}

@fragment
fn fragment(point: StampPoint) -> @location(0) vec4f {
    if point.pattern == ATLAS_PATTERN {
        return atlas_color(point.uv);
    }
    let cell = min(vec2u(point.uv * vec2f(3, 5)), vec2u(2, 4));
    return point.color * vec4f(1, 1, 1, f32((point.pattern >> (14 - cell.y * 3 - cell.x)) & 1));
}
