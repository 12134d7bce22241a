// Whether a box or a triangle can show, for the camera and for shadows alike. Depth is reversed.

// The farthest depth of each screen tile, then of each 2×2 of those, and so on. See `pyramid_index`.
var<storage> pyramid: array<f32>;

// Rasterisers snap corners to 1/256 of a pixel or finer, and their sums round differently from ours.
const SNAP_MARGIN = 1.0 / 64;

// A box's centre and half axes in clip space.
struct ClipBox {
    center: vec4f,
    axes: mat3x4f,
}

fn clip_box(clip_from_local: mat4x4f, center: vec3f, half_size: vec3f) -> ClipBox {
    let axes = mat3x4f(clip_from_local[0] * half_size.x, clip_from_local[1] * half_size.y, clip_from_local[2] * half_size.z);
    return ClipBox(clip_from_local * vec4f(center, 1), axes);
}

// How far inside the four sides of the frustum a point is, and inside its two ends.
fn inside_sides(point: vec4f) -> vec4f {
    return point.w + vec4f(point.x, -point.x, point.y, -point.y);
}

fn inside_ends(point: vec4f) -> vec2f {
    return vec2f(point.z, point.w - point.z);
}

fn is_in_frustum(box: ClipBox) -> bool {
    let a = box.axes;
    let sides = inside_sides(box.center) + abs(inside_sides(a[0])) + abs(inside_sides(a[1])) + abs(inside_sides(a[2]));
    let ends = inside_ends(box.center) + abs(inside_ends(a[0])) + abs(inside_ends(a[1])) + abs(inside_ends(a[2]));
    return all(sides >= vec4f(0)) && all(ends >= vec2f(0));
}

// Pixels from the top left of a target of this size, and depth.
fn project(point: vec4f, size: vec2f) -> vec3f {
    let ndc = point.xyz * (1 / point.w);
    return vec3f((ndc.xy * vec2f(0.5, -0.5) + 0.5) * size, ndc.z);
}

// What a box covers of a target, in pixels, and its nearest depth.
struct Footprint {
    low: vec2f,
    high: vec2f,
    depth: f32,
}

fn footprint(box: ClipBox, size: vec2f) -> Footprint {
    let a = box.axes;
    let to_near = inside_ends(box.center).y - abs(inside_ends(a[0]).y) - abs(inside_ends(a[1]).y) - abs(inside_ends(a[2]).y);
    var low = vec3f(1e30);
    var high = vec3f(-1e30);
    for (var corner = 0u; corner < 8; corner++) {
        let point = project(box.center + a * (vec3f((vec3u(corner) >> vec3u(0, 1, 2)) & vec3u(1)) * 2 - 1), size);
        low = min(low, point);
        high = max(high, point);
    }
    if to_near <= 0 {
        return Footprint(vec2f(0), size, 1);
    }
    return Footprint(low.xy, high.xy, high.z);
}

fn misses_pixel_centers(low: vec2f, high: vec2f) -> bool {
    return any(round(low - SNAP_MARGIN) == round(high + SNAP_MARGIN));
}

// Every level has the first's stride, which wastes a little memory and saves a table of offsets.
fn pyramid_index(texel: vec2u, level: u32) -> u32 {
    return tile_index(vec2u(texel.x, texel.y + level * view.tiles.y));
}

fn is_occluded(print: Footprint) -> bool {
    let last_tile = vec2f(view.tiles - 1);
    let low = floor_uints(clamp(print.low / f32(TILE), vec2f(0), last_tile));
    let high = floor_uints(clamp(print.high / f32(TILE), vec2f(0), last_tile));
    // The finest level at which the box spans at most 4×4 texels.
    let level = 32 - countLeadingZeros((max(max(high.x - low.x, high.y - low.y), 1) - 1) / 3);
    // A wall's box has the wall's own depth, give or take rounding.
    let nearest = print.depth * 1.0002;
    for (var y = low.y >> level; y <= high.y >> level; y++) {
        for (var x = low.x >> level; x <= high.x >> level; x++) {
            if pyramid[pyramid_index(vec2u(x, y), level)] <= nearest {
                return false;
            }
        }
    }
    return true;
}

struct TriangleView {
    // Wholly beyond one side of the frustum, or in front of its near plane.
    is_outside: bool,
    // Part of it is.
    needs_clipping: bool,
    // Counter-clockwise.
    faces_viewer: bool,
    // It lies between the pixels' centres.
    is_too_small: bool,
    // The size of the box round it, in pixels. Huge if it crosses the near plane.
    extent: vec2f,
}

fn view_triangle(clip: mat3x4f, size: vec2f) -> TriangleView {
    let sides = mat3x4f(inside_sides(clip[0]), inside_sides(clip[1]), inside_sides(clip[2]));
    let to_near = vec3f(inside_ends(clip[0]).y, inside_ends(clip[1]).y, inside_ends(clip[2]).y);
    let crosses_near = any(to_near < vec3f(0));
    let a = project(clip[0], size).xy;
    let b = project(clip[1], size).xy;
    let c = project(clip[2], size).xy;
    // Projected edges keep their precision for far, small triangles; the determinant holds behind the eye too.
    let area = (c.x - a.x) * (b.y - a.y) - (b.x - a.x) * (c.y - a.y);
    let volume = determinant(mat3x3f(clip[0].xyw, clip[1].xyw - clip[0].xyw, clip[2].xyw - clip[0].xyw));
    let low = min(a, min(b, c));
    let high = max(a, max(b, c));
    return TriangleView(
        any(max(sides[0], max(sides[1], sides[2])) < vec4f(0)) || all(to_near < vec3f(0)),
        any(min(sides[0], min(sides[1], sides[2])) < vec4f(0)) || crosses_near,
        select(area, volume, crosses_near) > 0,
        !crosses_near && misses_pixel_centers(low, high),
        select(high - low, vec2f(1e9), crosses_near),
    );
}
