//! Materials as rows of one table. A material costs no draw, so a repeated one costs only its row.

use glam::{UVec2, Vec3, Vec4};
use lamplighter_scene::{self as scene, Alpha, Changes, MaterialId, Scene, Wrap};
use rustc_hash::FxHashSet;
use slotmap::SecondaryMap;

use super::layout::*;
use super::textures::{Placement, TextureKey, Textures};
use crate::error::Result;
use crate::gpu::{Gpu, Table};
use crate::settings::Settings;

/// A blended surface casts a shadow where it is at least this opaque: leaves do, glass does not.
const BLEND_SHADOW_CUTOFF: f32 = 0.5;

#[derive(PartialEq)]
struct StoredMaterial {
    /// Its share of an instance's flags.
    flags: u32,
    /// What shapes its shadow, if alpha does: the factor, the cutoff and the texture.
    cutout: Option<(f32, f32, Option<scene::Texture>)>,
}

pub struct Materials {
    stored: SecondaryMap<MaterialId, (StoredMaterial, [Option<TextureKey>; 5])>,
    pub textures: Textures,
    pub rows: Table<Material>,
}

impl Materials {
    pub fn new(gpu: &Gpu) -> Self {
        Self { stored: SecondaryMap::new(), textures: Textures::new(gpu), rows: Table::new(gpu, "materials") }
    }

    pub fn holds(&self, id: MaterialId) -> bool {
        self.stored.contains_key(id)
    }

    pub fn flags(&self, id: MaterialId) -> u32 {
        self.stored[id].0.flags
    }

    /// Whether one of its textures is still on its way to the GPU.
    pub fn waits(&self, id: MaterialId) -> bool {
        self.texture_keys(id).any(|key| !self.textures.is_written(key))
    }

    pub fn texture_keys(&self, id: MaterialId) -> impl Iterator<Item = TextureKey> {
        self.stored.get(id).into_iter().flat_map(|(_, keys)| keys.iter().flatten().copied())
    }

    /// Returns the materials whose instances now draw or cast differently.
    pub fn sync(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        changes: &Changes,
        settings: &Settings,
        notes: &mut Vec<String>,
    ) -> Result<FxHashSet<MaterialId>> {
        self.textures.track(scene, &changes.images);
        let old: Vec<_> = changes.materials.iter().map(|&id| self.stored.remove(id)).collect();
        let mut reshaped = FxHashSet::default();
        for (&id, old) in changes.materials.iter().zip(&old) {
            let Some(material) = scene.material(id) else { continue };
            let stored = describe(material);
            reshaped.extend(old.as_ref().filter(|(old, _)| *old != stored).map(|_| id));
            let keys = self.acquire_textures(scene, material);
            self.stored.insert(id, (stored, keys));
        }
        old.into_iter().flatten().flat_map(|(_, keys)| keys).flatten().for_each(|key| self.textures.release(key));

        let moved = self.textures.arrange(gpu, u64::from(settings.textures.memory_mb) << 20, notes)?;
        let rewritten = if moved { &self.stored.keys().collect() } else { &changes.materials };
        for &id in rewritten {
            let (Some(material), Some((_, keys))) = (scene.material(id), self.stored.get(id)) else { continue };
            let placements = keys.map(|key| self.textures.placement(key?));
            *self.rows.edit(index_of(id)) = row(material, placements, settings.lights.emission_scale);
        }
        self.rows.upload(gpu)?;
        Ok(reshaped)
    }

    fn acquire_textures(&mut self, scene: &Scene, material: &scene::Material) -> [Option<TextureKey>; 5] {
        let textures = textures(material);
        std::array::from_fn(|slot| {
            let is_base = slot as u32 == BASE_COLOR_TEXTURE;
            let cutoff =
                if let Alpha::Mask(cutoff) = material.alpha { Some(cutoff / material.base_color.w) } else { None };
            let srgb = is_base || slot as u32 == EMISSION_TEXTURE;
            self.textures.acquire(scene, textures[slot]?.image, srgb, cutoff.filter(|cutoff| is_base && *cutoff <= 1.0))
        })
    }
}

/// In the order of the `*_TEXTURE` constants.
fn textures(material: &scene::Material) -> [Option<scene::Texture>; 5] {
    [
        material.base_color_texture,
        material.metallic_roughness_texture,
        material.normal_texture,
        material.occlusion_texture,
        material.emission_texture,
    ]
}

fn alpha_cutoff(material: &scene::Material) -> f32 {
    match material.alpha {
        Alpha::Opaque => 0.0,
        Alpha::Mask(cutoff) => cutoff,
        Alpha::Blend => BLEND_SHADOW_CUTOFF,
    }
}

fn describe(material: &scene::Material) -> StoredMaterial {
    let stream = match material.alpha {
        Alpha::Opaque if material.textures().next().is_none() => STREAM_PLAIN,
        Alpha::Opaque => STREAM_TEXTURED,
        Alpha::Mask(_) => STREAM_MASKED,
        Alpha::Blend => STREAM_BLENDED,
    };
    let (alpha, cutoff) = (material.base_color.w, alpha_cutoff(material));
    StoredMaterial {
        flags: stream
            | flag(DOUBLE_SIDED, material.double_sided)
            | flag(CASTS, alpha >= cutoff)
            | flag(HAS_DETAILS, textures(material)[1..].iter().any(Option::is_some))
            | flag(CUTOUT_SECOND_UV, material.base_color_texture.is_some_and(|texture| texture.uv_set == 1))
            | flag(EMITS, material.emission != Vec3::ZERO),
        cutout: (stream >= STREAM_MASKED).then_some((alpha, cutoff, material.base_color_texture)),
    }
}

fn row(material: &scene::Material, placements: [Option<Placement>; 5], emission_scale: f32) -> Material {
    let textures = textures(material);
    Material {
        base_color: material.base_color,
        emission: material.emission * emission_scale,
        alpha_cutoff: alpha_cutoff(material),
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        flags: flag(UNLIT, material.unlit),
        padding: [0; 3],
        textures: std::array::from_fn(|slot| {
            textures[slot].as_ref().zip(placements[slot].as_ref()).map(texture_slot).unwrap_or_default()
        }),
    }
}

fn texture_slot((texture, Placement { layer, corner, size }): (&scene::Texture, &Placement)) -> TextureSlot {
    let [wrap_u, wrap_v] = texture.wrap.map(|wrap| match wrap {
        Wrap::Repeat => WRAP_REPEAT,
        Wrap::Clamp => WRAP_CLAMP,
        Wrap::Mirror => WRAP_MIRROR,
    });
    let flags = TEXTURE_PRESENT
        | flag(TEXTURE_NEAREST, texture.nearest)
        | flag(TEXTURE_MIPMAPS, texture.mipmaps)
        | flag(TEXTURE_SECOND_UV, texture.uv_set == 1)
        | ((wrap_u | (wrap_v << 2)) << TEXTURE_WRAP_SHIFT);
    TextureSlot {
        transform: Vec4::from(texture.transform.matrix2.to_cols_array()),
        offset: texture.transform.translation,
        place: UVec2::new(corner.x | (corner.y << 16), layer | (size.x.ilog2() << 16) | (size.y.ilog2() << 20) | flags),
    }
}
