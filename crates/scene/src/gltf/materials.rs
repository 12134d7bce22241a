//! Materials and their textures.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::document::Progress;
use super::error::{Context, Result};
use super::json::{self, Element, Integer, Label, Slot, TextureInfo, find};
use super::{Document, conversions, images};
use crate::{Alpha, Image, ImageId, Material, MaterialId, Scene, Texture, Wrap};

/// A material in the scene, and what it needs of a mesh.
pub struct Look {
    pub material: MaterialId,
    /// Which of the file's `TEXCOORD` sets become the mesh's two.
    pub uv_sets: [usize; 2],
    /// Which of those two the normal map uses, if there is one.
    pub normal_map_uvs: Option<usize>,
}

/// The looks of the used materials, by index; `None` is glTF's default material.
pub struct Looks(HashMap<Option<usize>, Look>);

impl Looks {
    /// The look of a primitive of a used mesh.
    pub fn of(&self, primitive: &json::Primitive) -> &Look {
        &self.0[&primitive.material.map(|index| index.0)]
    }
}

/// Loads the materials of the meshes at these indices, and their images.
pub fn load(document: &Document, meshes: &[usize], scene: &mut Scene, progress: Progress) -> Result<Looks> {
    let json = &document.json;
    let (mut materials, mut images) = (BTreeSet::new(), BTreeSet::new());
    for &index in meshes {
        for primitive in &json.meshes[index].primitives {
            let found = primitive.material.map(|material| find(&json.materials, material)).transpose();
            let found = found.at(json.meshes[index].label(index))?;
            if let (true, Some((material, label))) = (materials.insert(primitive.material.map(|index| index.0)), found)
            {
                for info in material.textures() {
                    images.extend(image_of(json, info).at(label)?);
                }
            }
        }
    }

    let mut converter = Converter { document, scene, ids: HashMap::new(), uv_sets: [0, 1] };
    converter.add_images(&images, progress)?;
    let default = json::Material::default();
    let mut looks = HashMap::new();
    for index in materials {
        let (material, label) = match index {
            Some(index) => find(&json.materials, Integer(index))?,
            None => (&default, Label { name: "default", ..default.label(0) }),
        };
        looks.insert(index, converter.add_material(material, label).at(label)?);
    }
    for &image in converter.ids.values() {
        // This removes only the images that conversion has replaced; the others are in use.
        converter.scene.remove_image(image).ok();
    }
    Ok(Looks(looks))
}

impl json::Material {
    /// The textures that are drawn, the most visible first.
    fn textures(&self) -> impl Iterator<Item = &TextureInfo> {
        let (pbr, extensions) = (&self.pbr_metallic_roughness, &self.extensions);
        let (color, gloss) = match &extensions.specular_glossiness {
            Some(old) => (&old.diffuse_texture, &old.specular_glossiness_texture),
            None => (&pbr.base_color_texture, &pbr.metallic_roughness_texture),
        };
        let transmission = &extensions.transmission.transmission_texture;
        let slots = [color, &self.emissive_texture, &self.normal_texture, gloss, &self.occlusion_texture, transmission];
        slots.into_iter().flatten().map(Box::as_ref)
    }

    /// A mesh has two UV sets, so a material that uses a later one gets the first two that it names.
    fn uv_sets(&self) -> [usize; 2] {
        let sets = || self.textures().map(TextureInfo::uv_set);
        match sets().next() {
            Some(first) if sets().any(|set| set > 1) => [first, sets().find(|&set| set != first).unwrap_or(0)],
            _ => [0, 1],
        }
    }
}

impl TextureInfo {
    fn uv_set(&self) -> usize {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord).0
    }

    fn transform(&self) -> Affine2 {
        let json::TextureTransform { offset, rotation, scale, .. } = self.extensions.transform;
        // The rotation is counter-clockwise in the image, where V points down.
        Affine2::from_scale_angle_translation(scale.map_or(Vec2::ONE, Vec2::from), -rotation, offset.into())
    }
}

/// The index of a texture's image, if it has one.
fn image_of(json: &json::Root, info: &TextureInfo) -> Result<Option<usize>> {
    let (texture, label) = find(&json.textures, info.index)?;
    let source = texture.extensions.webp.source.or(texture.extensions.basisu.source).or(texture.source);
    source.map(|source| find(&json.images, source).map(|_| source.0)).transpose().at(label)
}

struct Converter<'a> {
    document: &'a Document<'a>,
    scene: &'a mut Scene,
    /// The images that could be loaded, by index.
    ids: HashMap<usize, ImageId>,
    /// Those of the material in hand.
    uv_sets: [usize; 2],
}

impl Converter<'_> {
    fn add_images(&mut self, used: &BTreeSet<usize>, progress: Progress) -> Result<()> {
        let images = images::load(self.document, used, progress)?;
        let mut added = HashMap::<*const Image, ImageId>::new();
        for (index, image) in used.iter().filter_map(|&index| Some((index, images.get(&index)?))) {
            let id =
                added.get(&Arc::as_ptr(image)).map_or_else(|| self.scene.add_image(image.clone()), |&id| Ok(id))?;
            added.insert(Arc::as_ptr(image), id);
            self.ids.insert(index, id);
        }
        Ok(())
    }

    fn add_material(&mut self, json: &json::Material, label: Label) -> Result<Look> {
        let (notes, pixels) = (&self.document.notes, &self.document.pixels);
        self.uv_sets = json.uv_sets();
        if json.textures().any(|info| !self.uv_sets.contains(&info.uv_set())) {
            notes.about(label, "textures on a third UV set are left out");
        }
        let mut material = self.surface(json, label)?;
        match &json.extensions.specular_glossiness {
            Some(old) => {
                self.set_base_color(&mut material, old.diffuse_factor, &old.diffuse_texture)?;
                let texture = self.texture(&old.specular_glossiness_texture)?;
                conversions::from_specular_glossiness(&mut material, old, texture, self.scene, pixels)?;
            }
            None => self.set_metallic_roughness(&mut material, &json.pbr_metallic_roughness)?,
        }
        let transmission = &json.extensions.transmission;
        if transmission.transmission_factor > 0.0 {
            notes.about(label, "KHR_materials_transmission is drawn as a blended surface, without refraction");
            let texture = self.texture(&transmission.transmission_texture)?;
            conversions::from_transmission(
                &mut material,
                transmission.transmission_factor,
                texture,
                self.scene,
                pixels,
            )?;
        }
        let normal_map_uvs = material.normal_texture.map(|texture| texture.uv_set.into());
        Ok(Look { material: self.scene.add_material(material)?, uv_sets: self.uv_sets, normal_map_uvs })
    }

    /// What both of glTF's workflows share.
    fn surface(&self, json: &json::Material, label: Label) -> Result<Material> {
        let emission_texture = self.texture(&json.emissive_texture)?;
        // Without its texture, the whole surface would glow.
        let lost_emission = json.emissive_texture.is_some() && emission_texture.is_none();
        let strength = if lost_emission { 0.0 } else { json.extensions.emission.emissive_strength.unwrap_or(1.0) };
        let alpha = match json.alpha_mode.as_deref() {
            None | Some("OPAQUE") => Alpha::Opaque,
            Some("MASK") => Alpha::Mask(json.alpha_cutoff.unwrap_or(0.5)),
            Some("BLEND") => Alpha::Blend,
            Some(other) => {
                self.document.notes.about(label, format!("alphaMode {other:?} is unknown, and taken as OPAQUE"));
                Alpha::Opaque
            }
        };
        Ok(Material {
            name: label.name_or_place(),
            emission: (Vec3::from(json.emissive_factor) * strength).max(Vec3::ZERO),
            emission_texture,
            normal_scale: json.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0),
            normal_texture: self.texture(&json.normal_texture)?,
            occlusion_strength: share(json.occlusion_texture.as_ref().and_then(|info| info.strength)),
            occlusion_texture: self.texture(&json.occlusion_texture)?,
            alpha,
            double_sided: json.double_sided,
            unlit: json.extensions.unlit.is_some(),
            ..Material::default()
        })
    }

    fn set_metallic_roughness(&self, material: &mut Material, json: &json::MetallicRoughness) -> Result<()> {
        self.set_base_color(material, json.base_color_factor, &json.base_color_texture)?;
        material.metallic_roughness_texture = self.texture(&json.metallic_roughness_texture)?;
        let lost = json.metallic_roughness_texture.is_some() && material.metallic_roughness_texture.is_none();
        material.metallic = if lost { 0.0 } else { share(json.metallic_factor) };
        material.roughness = share(json.roughness_factor);
        Ok(())
    }

    fn set_base_color(&self, material: &mut Material, factor: Option<[f32; 4]>, slot: &Slot) -> Result<()> {
        const GREY: Vec4 = Vec4::new(0.5, 0.5, 0.5, 1.0);
        material.base_color_texture = self.texture(slot)?;
        let stand_in = if slot.is_some() && material.base_color_texture.is_none() { GREY } else { Vec4::ONE };
        material.base_color = factor.map_or(Vec4::ONE, Vec4::from).clamp(Vec4::ZERO, Vec4::ONE) * stand_in;
        Ok(())
    }

    /// The texture in a slot, unless its image or UV set is lacking.
    fn texture(&self, slot: &Slot) -> Result<Option<Texture>> {
        let Some(info) = slot else { return Ok(None) };
        let json = &self.document.json;
        let (texture, label) = find(&json.textures, info.index)?;
        let Some(index) = image_of(json, info)? else {
            self.document.notes.about(label, "it has no image in a supported format; a plain colour replaces it");
            return Ok(None);
        };
        let uv_set = self.uv_sets.iter().position(|&set| set == info.uv_set());
        let (Some(&image), Some(uv_set)) = (self.ids.get(&index), uv_set) else { return Ok(None) };
        let plain = Texture { uv_set: uv_set as u8, transform: info.transform(), ..Texture::new(image) };
        let sampler = texture.sampler.map(|sampler| find(&json.samplers, sampler)).transpose().at(label)?;
        Ok(Some(sampler.map_or(plain, |(sampler, _)| sampled(plain, sampler))))
    }
}

/// A factor from 0 to 1 whose default is 1.
pub fn share(factor: Option<f32>) -> f32 {
    factor.unwrap_or(1.0).clamp(0.0, 1.0)
}

fn sampled(texture: Texture, sampler: &json::Sampler) -> Texture {
    const NEAREST: usize = 9728;
    const LINEAR: usize = 9729;
    const CLAMP_TO_EDGE: usize = 33071;
    const MIRRORED_REPEAT: usize = 33648;
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|Integer(code)| match code {
        CLAMP_TO_EDGE => Wrap::Clamp,
        MIRRORED_REPEAT => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let (nearest, mipmaps) = (sampler.mag_filter.0 == NEAREST, !matches!(sampler.min_filter.0, NEAREST | LINEAR));
    Texture { wrap, nearest, mipmaps, ..texture }
}
