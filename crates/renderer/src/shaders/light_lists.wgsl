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

// Set in a list's entry where the light's shadow is known to miss the whole tile.
const UNSHADOWED = 1u << 31;

// A tile's or a bin's lights, in the order of their indices. Walk its places with `place_from`, up to `end`.
struct LightList {
    is_bin: bool,
    first_word: u32,
    end: u32,
}

fn bin_index(bin: vec2u) -> u32 {
    return bin.y * ((view.tiles.x + BIN_TILES - 1) / BIN_TILES) + bin.x;
}

fn lights_of_bin(bin: vec2u) -> LightList {
    return LightList(true, bin_index(bin) * binning.words, binning.light_count);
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
    var place = start;
    if list.is_bin {
        for (; place < list.end; place = (place | 31) + 1) {
            let bits = bin_masks[list.first_word + place / 32] >> (place % 32);
            if bits != 0 {
                place += firstTrailingBit(bits);
                break;
            }
        }
    }
    return place;
}

// A light's index, perhaps with `UNSHADOWED`.
fn entry_at(list: LightList, place: u32) -> u32 {
    return select(tile_lists[list.first_word + place], place, list.is_bin);
}
