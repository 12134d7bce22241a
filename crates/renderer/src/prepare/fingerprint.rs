//! Content hashes, by which copies under different names become one.

use bytemuck::cast_slice;
use lamplighter_scene::{Image, Mesh};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128_with_seed};

/// A hash of everything in a mesh but its name.
pub(crate) fn fingerprint(mesh: &Mesh) -> u128 {
    let mut hasher = Xxh3Default::new();
    for bytes in attribute_bytes(mesh).into_iter().chain([cast_slice(&mesh.indices)]) {
        // Lengths tell apart the same bytes in different attributes.
        hasher.update(&bytes.len().to_le_bytes());
        hasher.update(bytes);
    }
    hasher.digest128()
}

/// A hash of everything in an image but its name.
pub(crate) fn image_fingerprint(image: &Image) -> u128 {
    xxh3_128_with_seed(&image.pixels, image.pixels.width().into())
}

/// The bytes of each vertex attribute, those of morph targets included. Absent ones are empty.
pub(super) fn attribute_bytes(mesh: &Mesh) -> Vec<&[u8]> {
    let Mesh { name: _, indices: _, positions, normals, tangents, uvs, colors, joints, weights, morph_targets } = mesh;
    let mut streams = vec![
        cast_slice(positions),
        cast_slice(normals),
        cast_slice(tangents),
        cast_slice(&uvs[0]),
        cast_slice(&uvs[1]),
        cast_slice(colors),
        cast_slice(joints),
        cast_slice(weights),
    ];
    for target in morph_targets {
        streams
            .extend([&target.positions, &target.normals, &target.tangents].map(|deltas| cast_slice::<_, u8>(deltas)));
    }
    streams
}
