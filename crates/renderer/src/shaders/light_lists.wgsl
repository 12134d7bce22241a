// Which point and spot lights reach each part of the screen.
//
// A tile has a short list. One with more lights than fit uses its bin's bit mask instead, so none is ever dropped.

// Placed relative to the eye. Only those in a list are valid.
var<storage> lights: array<Light>;
// A bit for each light, for each bin.
var<storage> bin_masks: array<u32>;
// For each tile, its count and then up to `TILE_WORDS - 1` lights.
var<storage> tile_lists: array<u32>;
var<uniform> binning: Binning;

const NO_LIGHT = 0xffffffffu;

// A place in a tile's lights, which come in the order of their indices.
struct LightCursor {
    in_bin: bool,
    next: u32,
    end: u32,
    // In a bin: what is left of the word before `next`, and the index of that word's first light.
    bits: u32,
    first: u32,
}

fn bin_index(bin: vec2u) -> u32 {
    return bin.y * ((view.tiles.x + BIN_TILES - 1) / BIN_TILES) + bin.x;
}

fn lights_of_bin(bin: vec2u) -> LightCursor {
    let start = bin_index(bin) * binning.words;
    return LightCursor(true, start, start + binning.words, 0, 0xffffffe0);
}

fn lights_of_tile(tile: vec2u) -> LightCursor {
    let start = tile_index(tile) * TILE_WORDS;
    let count = tile_lists[start];
    if count >= TILE_WORDS {
        return lights_of_bin(tile / BIN_TILES);
    }
    return LightCursor(false, start + 1, start + 1 + count, 0, 0);
}

fn next_in_bin(cursor: ptr<function, LightCursor>) -> u32 {
    while cursor.bits == 0 && cursor.next < cursor.end {
        cursor.bits = bin_masks[cursor.next];
        cursor.next++;
        cursor.first += 32;
    }
    let bits = cursor.bits;
    cursor.bits &= bits - 1;
    return select(cursor.first + firstTrailingBit(bits), NO_LIGHT, bits == 0);
}

fn next_light(cursor: ptr<function, LightCursor>) -> u32 {
    if cursor.in_bin {
        return next_in_bin(cursor);
    }
    cursor.next++;
    return select(tile_lists[cursor.next - 1], NO_LIGHT, cursor.next > cursor.end);
}
