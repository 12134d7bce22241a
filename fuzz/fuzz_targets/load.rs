//! Loads damaged glTF files. Each must be refused, or give a scene that is safe to draw.

#![no_main]

#[path = "../../crates/scene/tests/scene/damage.rs"]
mod damage;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use serde_json::Value;

fuzz_target!(|file: &[u8]| {
    damage::load_and_exercise(file);
});

// Changing a GLB's bytes blindly breaks its lengths or its JSON, so most changes go to one chunk.
fuzz_mutator!(|file: &mut [u8], size: usize, capacity: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let Some((mut json, mut binary)) = split(&file[..size]).filter(|_| random.u8(..16) > 0) else {
        return fuzzer_mutate(file, size, capacity);
    };
    if binary.is_empty() || random.bool() {
        damage::damage_json(&mut json, &mut random);
    } else {
        let length = binary.len();
        fuzzer_mutate(&mut binary, length, length);
    }
    let damaged = damage::glb(&json, &binary);
    let size = damaged.len().min(capacity);
    file[..size].copy_from_slice(&damaged[..size]);
    size
});

/// The JSON and binary data of a `.glb` or `.gltf`.
fn split(file: &[u8]) -> Option<(Value, Vec<u8>)> {
    if !file.starts_with(b"glTF") {
        return Some((serde_json::from_slice(file).ok()?, Vec::new()));
    }
    let (size, rest) = file.get(12..)?.split_first_chunk()?;
    let (text, rest) = rest.get(4..)?.split_at_checked(u32::from_le_bytes(*size) as usize)?;
    Some((serde_json::from_slice(text).ok()?, rest.get(8..).unwrap_or_default().to_vec()))
}
