// Turns counts into the offsets at which their things go, so that the order of a list owes nothing to timing.

struct Sums {
    length: u32,
    total: u32,
    values: array<u32>,
}

var<storage, read_write> sums: Sums;

const THREADS = 128u;

var<workgroup> chunk_sums: array<u32, THREADS>;

// One workgroup is enough: there is a count for every 32 or 64 things, not for each.
@compute @workgroup_size(THREADS)
fn prefix_sum(@builtin(local_invocation_index) lane: u32) {
    let chunk = (sums.length + THREADS - 1) / THREADS;
    let end = min((lane + 1) * chunk, sums.length);
    var sum = 0u;
    for (var index = lane * chunk; index < end; index++) {
        sum += sums.values[index];
    }
    chunk_sums[lane] = sum;
    workgroupBarrier();

    var offset = 0u;
    for (var other = 0u; other < THREADS; other++) {
        offset += select(0, chunk_sums[other], other < lane);
    }
    for (var index = lane * chunk; index < end; index++) {
        let count = sums.values[index];
        sums.values[index] = offset;
        offset += count;
    }
    if lane == THREADS - 1 {
        sums.total = offset;
    }
}
