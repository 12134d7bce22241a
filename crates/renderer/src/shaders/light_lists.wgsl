// Which point and spot lights reach each part of the screen.
//
// A tile has a short list. One with more lights than fit uses its bin's bit mask instead, so none is ever dropped.

// Placed relative to the eye. Only those in a list are valid.
var<storage> lights: array<Light>;
// For each bin, a bit for each light, and then a bit for each of those words that is not zero.
var<storage> bin_masks: array<u32>;
// For each tile, its count and then up to `TILE_WORDS - 1` lights.
var<storage> tile_lists: array<u32>;
var<uniform> binning: Binning;

// Set in a list's entry where the light's shadow is known to miss the whole tile.
const UNSHADOWED = 1u << 31;

// A tile's or a bin's lights, in the order of their indices. Walk its places with `place_from`, up to `end`.
struct LightList {
    is_bin: bool,
    first_word: u32,
    end: u32,
}

fn lights_of_bin(bin: vec2u) -> LightList {
    let index = bin.y * ((view.tiles.x + BIN_TILES - 1) / BIN_TILES) + bin.x;
    return LightList(true, index * (binning.words + binning.summary_words), binning.light_count);
}

fn lights_of_tile(tile: vec2u) -> LightList {
    let start = tile_index(tile) * TILE_WORDS;
    let count = tile_lists[start];
    let bin = lights_of_bin(tile / BIN_TILES);
    let is_bin = count >= TILE_WORDS;
    return LightList(is_bin, select(start + 1, bin.first_word, is_bin), select(count, bin.end, is_bin));
}

// The first place, from `start` on, that holds a light.
fn place_from(list: LightList, start: u32) -> u32 {
    if !list.is_bin || start >= list.end {
        return start;
    }
    let near = bin_masks[list.first_word + start / 32] >> (start % 32);
    if near != 0 {
        return start + firstTrailingBit(near);
    }
    for (var word = start / 32 + 1; word < binning.words; word = (word | 31) + 1) {
        let summary = bin_masks[list.first_word + binning.words + word / 32] >> (word % 32);
        if summary != 0 {
            word += firstTrailingBit(summary);
            return 32 * word + firstTrailingBit(bin_masks[list.first_word + word]);
        }
    }
    return list.end;
}

// A light's index, perhaps with `UNSHADOWED`.
fn entry_at(list: LightList, place: u32) -> u32 {
    return select(tile_lists[list.first_word + place], place, list.is_bin);
}
