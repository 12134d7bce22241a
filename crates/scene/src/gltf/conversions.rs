//! Specular-glossiness and transmissive materials, restated as metallic-roughness ones.

use std::sync::LazyLock;

use glam::{Vec2, Vec3, Vec4};
use image::{Rgba, RgbaImage};
use rayon::prelude::*;

use super::error::Result;
use super::json::SpecularGlossiness;
use super::limits::Allowance;
use super::materials::share;
use crate::{Alpha, Image, Material, Scene, Texture};

/// What any dielectric reflects head on, in glTF.
const DIELECTRIC_SPECULAR: f32 = 0.04;

/// Converts a material whose base colour holds the diffuse one.
pub fn from_specular_glossiness(
    material: &mut Material,
    json: &SpecularGlossiness,
    texture: Option<Texture>,
    scene: &mut Scene,
    allowance: &Allowance,
) -> Result<()> {
    let lost = json.specular_glossiness_texture.is_some() && texture.is_none();
    let specular = if lost { Vec3::ZERO } else { json.specular_factor.map_or(Vec3::ONE, Vec3::from) };
    let factor = specular.clamp(Vec3::ZERO, Vec3::ONE).extend(share(json.glossiness_factor));
    let diffuse = material.base_color;
    let varies =
        texture.is_some() || (material.base_color_texture.is_some() && brightness(specular) > DIELECTRIC_SPECULAR);
    let Some(pair) = Pair::new(material.base_color_texture, texture).filter(|_| varies) else {
        (material.base_color, material.metallic) = base_color_and_metallic(diffuse, factor.truncate());
        material.roughness = 1.0 - factor.w;
        return Ok(());
    };
    let convert =
        |a: Rgba<u8>, b: Rgba<u8>| base_color_and_metallic(linear(a) * diffuse, (linear(b) * factor).truncate());
    let metallic_roughness = |a, b: Rgba<u8>| Rgba([0, byte(1.0 - linear(b).w * factor.w), byte(convert(a, b).1), 255]);
    material.base_color_texture = Some(pair.bake(scene, allowance, |a, b| srgb(convert(a, b).0))?);
    material.metallic_roughness_texture = Some(pair.bake(scene, allowance, metallic_roughness)?);
    (material.base_color, material.metallic, material.roughness) = (Vec4::ONE, 1.0, 1.0);
    Ok(())
}

/// Makes a transmissive material a blended one.
pub fn from_transmission(
    material: &mut Material,
    factor: f32,
    texture: Option<Texture>,
    scene: &mut Scene,
    allowance: &Allowance,
) -> Result<()> {
    /// Clear glass keeps some coverage, or its reflections would vanish with it.
    const CLEAREST: f32 = 0.8;
    // Metal transmits nothing.
    let dielectric = if material.metallic_roughness_texture.is_some() { 1.0 } else { 1.0 - material.metallic };
    let clearness = factor.min(1.0) * dielectric * CLEAREST;
    if clearness == 0.0 {
        return Ok(());
    }
    let (alpha, base_alpha) = (material.alpha, material.base_color.w);
    let coverage = move |texel: u8| match (alpha, base_alpha * f32::from(texel) / 255.0) {
        (Alpha::Opaque, _) => 1.0,
        (Alpha::Mask(cutoff), value) => f32::from(value >= cutoff),
        (Alpha::Blend, value) => value,
    };
    material.alpha = Alpha::Blend;
    material.base_color.w = match Pair::new(material.base_color_texture, texture) {
        None => coverage(255) * (1.0 - clearness),
        Some(pair) => {
            let blend = |Rgba([r, g, b, a]): Rgba<u8>, Rgba([clear, ..]): Rgba<u8>| {
                Rgba([r, g, b, byte(coverage(a) * (1.0 - clearness * f32::from(clear) / 255.0))])
            };
            material.base_color_texture = Some(pair.bake(scene, allowance, blend)?);
            1.0
        }
    };
    Ok(())
}

/// The metallic-roughness colour that reflects as much, diffusely and specularly.
///
/// With base colour c, metalness m and k = [`DIELECTRIC_SPECULAR`], diffuse · (1 - max specular) = c (1 - k)(1 - m)
/// and specular = k (1 - m) + c m. Eliminating c leaves a quadratic in m.
fn base_color_and_metallic(diffuse: Vec4, specular: Vec3) -> (Vec4, f32) {
    const K: f32 = DIELECTRIC_SPECULAR;
    let scattered = diffuse.truncate() * (1.0 - specular.max_element()) / (1.0 - K);
    let (b, c) = (brightness(scattered) + brightness(specular) - 2.0 * K, K - brightness(specular));
    let metallic = if c >= 0.0 { 0.0 } else { ((-b + (b * b - 4.0 * K * c).sqrt()) / (2.0 * K)).clamp(0.0, 1.0) };
    let from_diffuse = scattered / (1.0 - metallic).max(1e-6);
    let from_specular = (specular - K * (1.0 - metallic)) / metallic.max(1e-6);
    let color = from_diffuse.lerp(from_specular, metallic * metallic).clamp(Vec3::ZERO, Vec3::ONE);
    (color.extend(diffuse.w), metallic)
}

fn brightness(color: Vec3) -> f32 {
    (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt()
}

/// Two textures that are combined into one, which is laid on the mesh as the first of them that exists.
struct Pair {
    textures: [Option<Texture>; 2],
    layout: Texture,
}

impl Pair {
    fn new(first: Option<Texture>, second: Option<Texture>) -> Option<Self> {
        Some(Self { textures: [first, second], layout: first.or(second)? })
    }

    /// Adds an image as large as both, of `combine` of their texels. An absent texture is white.
    fn bake(
        &self,
        scene: &mut Scene,
        allowance: &Allowance,
        combine: impl Fn(Rgba<u8>, Rgba<u8>) -> Rgba<u8> + Sync,
    ) -> Result<Texture> {
        let sources = self.textures.map(|texture| scene.image(texture?.image));
        let sizes = || sources.iter().flatten().map(|image| image.pixels.dimensions());
        let (width, height) = sizes().fold((1, 1), |a, b| (a.0.max(b.0), a.1.max(b.1)));
        allowance.spend(width as usize * height as usize, 4, "converted pixels")?;
        let mut pixels = RgbaImage::new(width, height);
        pixels.par_chunks_mut(4 * width as usize).enumerate().for_each(|(y, row)| {
            for (x, texel) in row.as_chunks_mut().0.iter_mut().enumerate() {
                let uv = (Vec2::new(x as f32, y as f32) + 0.5) / Vec2::new(width as f32, height as f32);
                let [a, b] = sources.map(|source| source.map_or(Rgba([255; 4]), |image| nearest(&image.pixels, uv)));
                *texel = combine(a, b).0;
            }
        });
        let name = sources.iter().flatten().map(|image| image.name.as_str()).collect::<Vec<_>>().join(" with ");
        Ok(Texture { image: scene.add_image(Image { name, pixels })?, ..self.layout })
    }
}

fn nearest(image: &RgbaImage, uv: Vec2) -> Rgba<u8> {
    let index = |share: f32, size: u32| ((share * size as f32) as u32).min(size - 1);
    *image.get_pixel(index(uv.x, image.width()), index(uv.y, image.height()))
}

fn linear(Rgba([r, g, b, a]): Rgba<u8>) -> Vec4 {
    static DECODED: LazyLock<[f32; 256]> = LazyLock::new(|| {
        let decode = |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
        std::array::from_fn(|code| decode(code as f32 / 255.0))
    });
    Vec3::from([r, g, b].map(|code| DECODED[usize::from(code)])).extend(f32::from(a) / 255.0)
}

fn srgb(color: Vec4) -> Rgba<u8> {
    let encode =
        |value: f32| byte(if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 });
    Rgba([encode(color.x), encode(color.y), encode(color.z), byte(color.w)])
}

fn byte(share: f32) -> u8 {
    (share * 255.0 + 0.5) as u8
}
