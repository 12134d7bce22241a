// The scene's instances and meshes.

var<storage> cells: array<Cell>;
var<storage> instances: array<Instance>;
var<storage> shapes: array<Shape>;
var<storage> clusters: array<Cluster>;
// Three 10-bit offsets from a cluster's base vertex.
var<storage> triangles: array<u32>;
var<storage> vertices: array<Vertex>;
var<storage> attributes: array<Attributes>;

const CORNER_BITS = 10u;

fn axes_of(instance: Instance) -> mat3x3f {
    return mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis);
}

// `origin` is the instance's, in the space that `clip_from_space` takes.
fn clip_from_instance(clip_from_space: mat4x4f, instance: Instance, origin: vec3f) -> mat4x4f {
    let axes = mat3x4f(clip_from_space[0], clip_from_space[1], clip_from_space[2]);
    return mat4x4f(axes * instance.x_axis, axes * instance.y_axis, axes * instance.z_axis, clip_from_space * vec4f(origin, 1));
}

fn largest_scale(instance: Instance) -> f32 {
    let x = dot(instance.x_axis, instance.x_axis);
    return sqrt(max(x, max(dot(instance.y_axis, instance.y_axis), dot(instance.z_axis, instance.z_axis))));
}

// Half the size of the world-aligned box round an instance.
fn world_half_size(instance: Instance) -> vec3f {
    return mat3x3f(abs(instance.x_axis), abs(instance.y_axis), abs(instance.z_axis)) * instance.half_size;
}

// From the origin to the nearest point of an axis-aligned box.
fn distance_to_box(center: vec3f, half_size: vec3f) -> f32 {
    return length(max(abs(center) - half_size, vec3f(0)));
}

// The coarsest level whose error is below `tolerance`, in metres.
fn pick_lod(instance: Instance, tolerance: f32) -> Lod {
    let allowed = tolerance / largest_scale(instance);
    var level = 0u;
    for (var step = 8u; step > 0; step >>= 1) {
        let next = level + step;
        if next < MAX_LODS && shapes[instance.shape].lods[next].error < allowed {
            level = next;
        }
    }
    return shapes[instance.shape].lods[level];
}

// A cluster's `triangles` word, unpacked.
fn first_triangle(range: u32) -> u32 {
    return range >> 5;
}

fn triangle_count(range: u32) -> u32 {
    return (range & 31) + 1;
}

fn corners_of(triangle: u32) -> vec3u {
    return (vec3u(triangles[triangle]) >> (vec3u(0, 1, 2) * CORNER_BITS)) & vec3u((1 << CORNER_BITS) - 1);
}

// A triangle's corners in clip space.
fn clip_triangle(clip_from_local: mat4x4f, indices: vec3u) -> mat3x4f {
    return mat3x4f(
        clip_from_local * vec4f(vertices[indices.x].position, 1),
        clip_from_local * vec4f(vertices[indices.y].position, 1),
        clip_from_local * vec4f(vertices[indices.z].position, 1),
    );
}
