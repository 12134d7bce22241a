// Where the view has surfaces under a sun, and so which of its pages and casters matter.

// For each block of each fleeting page, the inverted bits of its least depth. 0 where it has no receiver.
var<storage, read_write> receivers: array<atomic<u32>>;

// `in_page` runs from 0 to 1, without the border.
fn receiver_block(in_page: vec2f) -> vec2u {
    return floor_uints(clamp(in_page * f32(RECEIVER_BLOCKS), vec2f(0), vec2f(f32(RECEIVER_BLOCKS - 1))));
}

fn receiver_word(map: u32, block: vec2u) -> u32 {
    return (map * RECEIVER_BLOCKS + block.y) * RECEIVER_BLOCKS + block.x;
}

// Positive floats order as their bits do.
fn lowness(depth: f32) -> u32 {
    return ~bitcast<u32>(max(depth, 1e-30));
}

fn mark_sun_pages(position: vec3f, pixel: vec2u) {
    for (var index = 0u; index < suns.shadowed; index++) {
        let sun = suns.suns[index];
        let place = sun_point(sun, position, pixel);
        if place.map == NO_MAP {
            continue;
        }
        mark_seen(place.map, 1);
        if sun.is_fleeting != 0 {
            let word = receiver_word(place.map, receiver_block(place.in_page));
            let low = lowness(depth_under(sun, position));
            if low > atomicLoad(&receivers[word]) {
                atomicMax(&receivers[word], low);
            }
        }
    }
}

// Whether a box in a job's clip space may lie between the sun and a receiver. It always may, in a map that is kept.
fn shades_a_receiver(job: ShadowJob, center: vec3f, half_size: vec3f) -> bool {
    if (job.flags & FLEETING) == 0 {
        return true;
    }
    // A lookup strays from its pixel's point by no more than the border, in any direction.
    let border = f32(PAGE_BORDER);
    let middle = center.xy * vec2f(0.5, -0.5) * job.size;
    let reach = half_size.xy * 0.5 * job.size + border;
    let first = receiver_block((middle - reach) / (job.size - 2 * border) + 0.5);
    let last = receiver_block((middle + reach) / (job.size - 2 * border) + 0.5);
    let top = lowness(center.z + half_size.z + border * job.texel * depth_per_metre(job));
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            if atomicLoad(&receivers[receiver_word(job.face / 6, vec2u(x, y))]) >= top {
                return true;
            }
        }
    }
    return false;
}

fn depth_per_metre(job: ShadowJob) -> f32 {
    return length(transpose(job.clip_from_map)[2].xyz);
}
