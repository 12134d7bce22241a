//! The parts of glTF's JSON that are read, under glTF's own names. Everything else is skipped.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::Deserialize;
use serde_json::Value;

use super::error::{LoadError, Result};
use super::limits::NAME_BYTES;

/// An index, count or offset. glTF allows it to be written as `2.0` or `1e3`.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(try_from = "f64")]
pub struct Integer(pub usize);

impl TryFrom<f64> for Integer {
    type Error = String;

    fn try_from(number: f64) -> std::result::Result<Self, String> {
        // Far above any real value, and low enough that sums of these cannot overflow.
        let valid = (0.0..=(usize::MAX >> 2) as f64).contains(&number) && number.fract() == 0.0;
        valid
            .then_some(Self(number as usize))
            .ok_or_else(|| format!("{number:?} is not a valid index, count or offset"))
    }
}

/// How messages refer to an element: `nodes[3] "door"`.
#[derive(Clone, Copy)]
pub struct Label<'a> {
    pub array: &'static str,
    pub index: usize,
    pub name: &'a str,
}

impl Label<'_> {
    /// The element's name, or its place in the file if it has none.
    pub fn name_or_place(self) -> String {
        if self.name.is_empty() { self.to_string() } else { self.name.to_owned() }
    }
}

impl Display for Label<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}[{}]", self.array, self.index)?;
        if self.name.is_empty() { Ok(()) } else { write!(formatter, " {:?}", self.name) }
    }
}

/// An element of one of the file's top-level arrays.
pub trait Element {
    const ARRAY: &'static str;

    fn label(&self, index: usize) -> Label<'_>;
}

/// The element at an index that the file gave, with its label.
pub fn find<T: Element>(elements: &[T], Integer(index): Integer) -> Result<(&T, Label<'_>)> {
    let missing = || LoadError::invalid(format!("{}[{index}] does not exist; there are {}", T::ARRAY, elements.len()));
    elements.get(index).map(|element| (element, element.label(index))).ok_or_else(missing)
}

/// Declares objects whose properties may all be absent. One marked `in "array"` is an [`Element`], with a name.
macro_rules! objects {
    () => {};
    (struct $name:ident in $array:literal { $($fields:tt)* } $($rest:tt)*) => {
        objects!(struct $name { name: Option<String>, $($fields)* } $($rest)*);

        impl Element for $name {
            const ARRAY: &'static str = $array;

            fn label(&self, index: usize) -> Label<'_> {
                let name = self.name.as_deref().unwrap_or_default();
                Label { array: $array, index, name: &name[..name.floor_char_boundary(NAME_BYTES)] }
            }
        }
    };
    (struct $name:ident { $($field:ident $(as $key:literal)?: $type:ty,)* } $($rest:tt)*) => {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase", expecting = "an object")]
        pub struct $name {
            $($(#[serde(rename = $key)])? pub $field: $type,)*
        }

        objects!($($rest)*);
    };
}

pub type Attributes = BTreeMap<String, Integer>;

objects! {
    struct Root {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        extensions: RootExtensions,
        scene: Option<Integer>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        cameras: Vec<Camera>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
    }
    struct Asset { version: String, min_version: Option<String>, generator: Option<String>, }
    struct Header { asset: Asset, }
    struct RootExtensions { punctual as "KHR_lights_punctual": Lights, }
    struct Lights { lights: Vec<Light>, }
    struct Scene in "scenes" { nodes: Vec<Integer>, }

    // A file may have millions of nodes, so what few of them use is boxed.
    struct Node in "nodes" {
        children: Box<[Integer]>,
        translation: [f64; 3],
        rotation: [f64; 4],
        scale: Option<[f64; 3]>,
        matrix: Option<Box<[f64; 16]>>,
        mesh: Option<Integer>,
        skin: Option<Integer>,
        camera: Option<Integer>,
        weights: Option<Box<[f32]>>,
        extensions: Option<Box<NodeExtensions>>,
        extras: Option<Box<Value>>,
    }
    struct NodeExtensions {
        punctual as "KHR_lights_punctual": NodeLight,
        visibility as "KHR_node_visibility": Visibility,
        instancing as "EXT_mesh_gpu_instancing": Instancing,
    }
    struct NodeLight { light: Option<Integer>, }
    struct Visibility { visible: Option<bool>, }
    struct Instancing { attributes: Attributes, }
    struct Skin in "skins" { joints: Vec<Integer>, inverse_bind_matrices: Option<Integer>, }

    struct Light in "lights" {
        kind as "type": String,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        spot: Option<Spot>,
        extras: Option<Box<Value>>,
    }
    struct Spot { inner_cone_angle: Option<f32>, outer_cone_angle: Option<f32>, }
    struct Camera in "cameras" { kind as "type": String, perspective: Option<Lens>, orthographic: Option<Lens>, }
    struct Lens { yfov: f32, ymag: f32, znear: f32, zfar: Option<f32>, }
}

objects! {
    struct Mesh in "meshes" { primitives: Vec<Primitive>, weights: Vec<f32>, extras: Option<Box<Value>>, }
    struct Primitive {
        attributes: Attributes,
        indices: Option<Integer>,
        material: Option<Integer>,
        mode: Option<Integer>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    struct PrimitiveExtensions { draco as "KHR_draco_mesh_compression": Option<Draco>, }
    struct Draco { buffer_view: Integer, attributes: Attributes, }

    struct Accessor in "accessors" {
        buffer_view: Option<Integer>,
        byte_offset: Integer,
        component_type: Integer,
        normalized: bool,
        count: Integer,
        kind as "type": String,
        sparse: Option<Box<Sparse>>,
    }
    struct Sparse { count: Integer, indices: SparsePart, values: SparsePart, }
    struct SparsePart { buffer_view: Integer, byte_offset: Integer, component_type: Integer, }
    struct BufferView in "bufferViews" {
        buffer: Integer,
        byte_offset: Integer,
        byte_length: Integer,
        byte_stride: Option<Integer>,
        extensions: ViewExtensions,
    }
    struct ViewExtensions {
        ext_meshopt as "EXT_meshopt_compression": Option<Box<Meshopt>>,
        khr_meshopt as "KHR_meshopt_compression": Option<Box<Meshopt>>,
    }
    struct Meshopt {
        buffer: Integer,
        byte_offset: Integer,
        byte_length: Integer,
        byte_stride: Integer,
        count: Integer,
        mode: String,
        filter: Option<String>,
    }
    struct Buffer in "buffers" { uri: Option<String>, }

    struct Animation in "animations" { channels: Vec<Channel>, samplers: Vec<AnimationSampler>, }
    struct Channel { sampler: Integer, target: ChannelTarget, }
    struct ChannelTarget { node: Option<Integer>, path: String, extensions: TargetExtensions, }
    struct TargetExtensions { pointer as "KHR_animation_pointer": Pointer, }
    struct Pointer { pointer: String, }
    struct AnimationSampler { input: Integer, output: Integer, interpolation: Option<String>, }
}

objects! {
    struct Material in "materials" {
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Slot,
        occlusion_texture: Slot,
        emissive_texture: Slot,
        emissive_factor: [f32; 3],
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    struct MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Slot,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Slot,
    }
    struct MaterialExtensions {
        emission as "KHR_materials_emissive_strength": EmissiveStrength,
        unlit as "KHR_materials_unlit": Option<serde::de::IgnoredAny>,
        transmission as "KHR_materials_transmission": Transmission,
        specular_glossiness as "KHR_materials_pbrSpecularGlossiness": Option<Box<SpecularGlossiness>>,
    }
    struct EmissiveStrength { emissive_strength: Option<f32>, }
    struct Transmission { transmission_factor: f32, transmission_texture: Slot, }
    struct SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Slot,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Slot,
    }
    struct TextureInfo {
        index: Integer,
        tex_coord: Integer,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: InfoExtensions,
    }
    struct InfoExtensions { transform as "KHR_texture_transform": TextureTransform, }
    struct TextureTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<Integer>, }
    struct Texture in "textures" { source: Option<Integer>, sampler: Option<Integer>, extensions: TextureExtensions, }
    struct TextureExtensions { basisu as "KHR_texture_basisu": Source, webp as "EXT_texture_webp": Source, }
    struct Source { source: Option<Integer>, }
    struct Sampler in "samplers" { mag_filter: Integer, min_filter: Integer, wrap_s: Integer, wrap_t: Integer, }
    struct Image in "images" { uri: Option<String>, buffer_view: Option<Integer>, }
}

/// A material's place for a texture.
pub type Slot = Option<Box<TextureInfo>>;
