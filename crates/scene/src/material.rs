//! glTF's metallic-roughness materials and their textures.

use glam::{Affine2, Vec3, Vec4};

use crate::error::{finite, require};
use crate::{ImageId, SceneError};

/// Pixels for textures. Whether they are sRGB or linear depends on the slot that uses them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    /// For messages.
    pub name: String,
    /// With straight alpha, top row first.
    pub pixels: image::RgbaImage,
}

/// What a texture shows outside the coordinates 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// Itself again.
    #[default]
    Repeat,
    /// Its edge.
    Clamp,
    /// Itself, with every other copy mirrored.
    Mirror,
}

/// An image, and how it is laid on a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture {
    /// The pixels.
    pub image: ImageId,
    /// Which of the mesh's two sets of coordinates it uses.
    pub uv_set: u8,
    /// Applied to the coordinates.
    pub transform: Affine2,
    /// Along U and V.
    pub wrap: [Wrap; 2],
    /// Whether magnified texels are squares instead of being blended.
    pub nearest: bool,
    /// Whether it is filtered when minified.
    pub mipmaps: bool,
}

impl Texture {
    /// The image repeated and filtered, on the first set of coordinates.
    pub fn new(image: ImageId) -> Self {
        Self { image, uv_set: 0, transform: Affine2::IDENTITY, wrap: [Wrap::Repeat; 2], nearest: false, mipmaps: true }
    }
}

/// What the base colour's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Alpha {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is cut away where alpha is below this.
    Mask(f32),
    /// The surface covers this share of what is behind it.
    Blend,
}

/// How a surface looks. Each texture multiplies its factor. The default is glTF's: rough white metal.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// For messages.
    pub name: String,
    /// Linear RGB, and alpha.
    pub base_color: Vec4,
    /// From 0 for a dielectric to 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// Linear RGB in cd/m².
    pub emission: Vec3,
    /// Scales the X and Y of the normal texture.
    pub normal_scale: f32,
    /// How much the occlusion texture counts, from 0 to 1.
    pub occlusion_strength: f32,
    /// sRGB, and alpha.
    pub base_color_texture: Option<Texture>,
    /// Roughness in green and metalness in blue.
    pub metallic_roughness_texture: Option<Texture>,
    /// In tangent space.
    pub normal_texture: Option<Texture>,
    /// Ambient occlusion in red.
    pub occlusion_texture: Option<Texture>,
    /// sRGB.
    pub emission_texture: Option<Texture>,
    /// What alpha means.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, whatever the light.
    pub unlit: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            metallic: 1.0,
            roughness: 1.0,
            emission: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            base_color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            emission_texture: None,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
        }
    }
}

impl Material {
    /// A fully rough dielectric of a linear colour.
    pub fn matte(color: Vec3) -> Self {
        Self { base_color: color.extend(1.0), metallic: 0.0, ..Self::default() }
    }

    /// The textures that it has.
    pub fn textures(&self) -> impl Iterator<Item = Texture> + use<> {
        let slots = [
            self.base_color_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.occlusion_texture,
            self.emission_texture,
        ];
        slots.into_iter().flatten()
    }

    /// The textures that it has, to be changed.
    pub fn textures_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        let slots = [
            &mut self.base_color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emission_texture,
        ];
        slots.into_iter().flatten()
    }

    pub(crate) fn check(&self) -> Result<(), SceneError> {
        let cutoff = if let Alpha::Mask(cutoff) = self.alpha { cutoff } else { 0.0 };
        let factors = [self.metallic, self.roughness, self.normal_scale, self.occlusion_strength, cutoff];
        finite(self.base_color.is_finite(), "the base colour")?;
        finite(self.emission.is_finite(), "the emission")?;
        finite(factors.iter().all(|factor| factor.is_finite()), "a factor of the material")?;
        for texture in self.textures() {
            finite(texture.transform.is_finite(), "a texture's transform")?;
            require!(texture.uv_set < 2, "a texture uses UV set {}, but a mesh has only sets 0 and 1", texture.uv_set);
        }
        Ok(())
    }
}
