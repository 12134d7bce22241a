// Work that one dispatch leaves for the next. A queue's first words are that dispatch's size.

struct Queue {
    groups: vec3u,
    // More than there is room for, if it overflowed.
    wanted: u32,
    tallies: vec4u,
    entries: array<vec4u>,
}

struct OpenQueue {
    groups: array<atomic<u32>, 3>,
    wanted: atomic<u32>,
    tallies: array<atomic<u32>, 4>,
    entries: array<vec4u>,
}

var<storage> input: Queue;
// Its header starts as zeros.
var<storage, read_write> output: OpenQueue;

fn input_length() -> u32 {
    return min(input.wanted, arrayLength(&input.entries));
}

// The next dispatch gets a workgroup for every `group_size` entries, up to `MAX_GROUPS`, times `slices`.
fn push(entry: vec4u, group_size: u32, slices: u32) {
    let index = atomicAdd(&output.wanted, 1);
    if index >= arrayLength(&output.entries) {
        return;
    }
    output.entries[index] = entry;
    if index % group_size == 0 {
        atomicMax(&output.groups[0], min(index / group_size + 1, MAX_GROUPS));
    }
    if index == 0 || slices > 1 {
        atomicMax(&output.groups[1], max(slices, 1));
        atomicStore(&output.groups[2], 1);
    }
}
