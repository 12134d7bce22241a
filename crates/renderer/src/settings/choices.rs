//! The types of the settings that are neither switches nor plain numbers.

use std::path::PathBuf;

use super::value::{Field, Kind, Value};

/// Declares enums together with the word that names each variant.
macro_rules! choices {
    ($( $(#[$doc:meta])+ $Choice:ident { $( $(#[$variant_doc:meta])+ $Variant:ident = $word:literal, )+ } )+) => {$(
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $Choice {
            $( $(#[$variant_doc])+ $Variant, )+
        }

        impl Field for $Choice {
            const KIND: Kind = Kind::Choice(&[$($word),+]);

            fn parse(text: &str) -> Option<Self> {
                match text.to_lowercase().replace('_', "-").as_str() {
                    $( $word => Some(Self::$Variant), )+
                    _ => None,
                }
            }

            fn to_value(&self) -> Value {
                Value::Text(match self { $( Self::$Variant => $word, )+ }.to_owned())
            }
        }
    )+};
}

choices! {
    /// How edges are smoothed.
    AntiAliasing {
        /// Jittered samples, gathered over frames.
        Taa = "taa",
        /// One sample at each pixel's centre.
        Off = "off",
    }

    /// What shows where there is no surface.
    Background {
        /// The environment.
        Sky = "sky",
        /// Nothing: alpha holds coverage.
        Transparent = "transparent",
    }

    /// An ingredient of the frame to show in place of the picture.
    DebugView {
        /// The picture itself.
        Off = "off",
        /// Base colour.
        BaseColor = "base-color",
        /// Shading normals, in world space.
        Normal = "normal",
        /// Roughness.
        Roughness = "roughness",
        /// Metalness.
        Metallic = "metallic",
        /// Ambient occlusion.
        Occlusion = "occlusion",
        /// Emitted light.
        Emission = "emission",
        /// Distance from the camera.
        Depth = "depth",
        /// How many lights each pixel is shaded with.
        Lights = "lights",
        /// Which of the sun's cascades each pixel reads.
        Cascades = "cascades",
        /// Each instance's level of detail.
        Lod = "lod",
        /// How many surfaces are rasterised at each pixel.
        Overdraw = "overdraw",
    }

    /// How a light's coverage of the screen is measured.
    Metric {
        /// The projection of the light's volume, with the field of view and a spot's cone.
        Projected = "projected",
        /// The light's range divided by its distance from the camera.
        RangeOverDistance = "range-over-distance",
    }

    /// What is asked of the GPU.
    Profile {
        /// Whatever optional features and limits help.
        Desktop = "desktop",
        /// No optional feature, and WebGPU's default limits.
        Portable = "portable",
    }

    /// How shadow maps are sampled.
    ShadowFilter {
        /// One 2×2 hardware comparison.
        Hard = "hard",
        /// Several comparisons, blended.
        Soft = "soft",
    }

    /// How small casters are left out of the sun's far cascades.
    SunTiers {
        /// By their size in the cascade's texels.
        Size = "size",
        /// By their tier and their distance from the camera.
        Distance = "distance",
        /// Every caster is drawn in every cascade.
        Off = "off",
    }

    /// The curve that maps scene luminance to the display.
    Tonemap {
        /// AgX: bright colours fade to white, as on film.
        Agx = "agx",
        /// Khronos PBR Neutral: base colours stay as authored.
        Neutral = "neutral",
        /// A fit of the ACES curve, with more contrast.
        Aces = "aces",
        /// Values above white are clipped.
        None = "none",
    }
}

/// How much light makes white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exposure {
    /// Metered from the picture.
    Auto,
    /// A fixed exposure value at ISO 100, from -30 to 30.
    Ev100(f32),
}

impl Field for Exposure {
    const KIND: Kind = Kind::Open { words: &["auto"], otherwise: "an EV100 from -30 to 30" };

    fn parse(text: &str) -> Option<Self> {
        if text.eq_ignore_ascii_case("auto") {
            return Some(Self::Auto);
        }
        f32::parse(text).filter(|ev100| ev100.abs() <= 30.0).map(Self::Ev100)
    }

    fn to_value(&self) -> Value {
        match *self {
            Self::Auto => Value::Text("auto".to_owned()),
            Self::Ev100(ev100) => Value::Number(ev100),
        }
    }
}

/// The source of the sky and of ambient light.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Environment {
    /// Derived from the scene's lights.
    Auto,
    /// Black.
    None,
    /// An equirectangular image.
    File(PathBuf),
}

impl Field for Environment {
    const KIND: Kind = Kind::Open { words: &["auto", "none"], otherwise: "the path of an .hdr or .exr image" };

    fn parse(text: &str) -> Option<Self> {
        match text.to_lowercase().as_str() {
            "auto" => Some(Self::Auto),
            "none" => Some(Self::None),
            // A word with no extension is more likely a misspelt choice than a file.
            _ => Some(PathBuf::from(text)).filter(|path| path.extension().is_some()).map(Self::File),
        }
    }

    fn to_value(&self) -> Value {
        Value::Text(match self {
            Self::Auto => "auto".to_owned(),
            Self::None => "none".to_owned(),
            Self::File(path) => path.display().to_string(),
        })
    }
}
