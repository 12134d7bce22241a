//! Structs and constants that are declared once, in Rust, and used in WGSL too.

use glam::{IVec2, IVec3, Mat4, UVec2, UVec4, Vec2, Vec3, Vec4};

/// A Rust type that WGSL has too.
pub trait WgslType {
    fn wgsl_name() -> String;
}

macro_rules! wgsl_types {
    ($($rust:ty => $wgsl:literal),*) => {
        $(impl WgslType for $rust {
            fn wgsl_name() -> String {
                $wgsl.to_owned()
            }
        })*
    };
}

wgsl_types!(
    u32 => "u32", i32 => "i32", f32 => "f32", UVec2 => "vec2u", UVec4 => "vec4u", IVec2 => "vec2i", IVec3 => "vec3i",
    Vec2 => "vec2f", Vec3 => "vec3f", Vec4 => "vec4f", Mat4 => "mat4x4f"
);

impl<T: WgslType, const N: usize> WgslType for [T; N] {
    fn wgsl_name() -> String {
        format!("array<{}, {N}>", T::wgsl_name())
    }
}

/// Declares constants and structs, and a shader that repeats them for others to import.
///
/// Padding is written out. Every field's offset is compared with WGSL's when a shader is compiled.
macro_rules! shared {
    (
        $shader_vis:vis static $shader:ident;
        $($(#[doc = $doc:literal])* pub
            $(const $constant:ident: $const_type:ty = $value:expr;)?
            $(struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty),* $(,)? })?
        )*
    ) => {
        $($crate::gpu::shared!(@item $(#[doc = $doc])*
            $(const $constant: $const_type = $value)?
            $(struct $name { $($(#[$field_doc])* $field: $type),* })?
        );)*
        $shader_vis static $shader: $crate::gpu::Shader = $crate::gpu::Shader {
            name: stringify!($shader),
            source: || {
                use $crate::gpu::WgslType;
                [$(
                    $(format!("const {}: {} = {:?};\n", stringify!($constant), <$const_type>::wgsl_name(), $constant))?
                    $(format!(
                        "struct {} {{ {} }}\n",
                        stringify!($name),
                        [$(format!("{}: {}", stringify!($field), <$type>::wgsl_name())),*].join(", ")
                    ))?
                ),*]
                .concat()
            },
            imports: &[],
            layouts: &[$($((stringify!($name), &[$(std::mem::offset_of!($name, $field),)* size_of::<$name>()]),)?)*],
        };
    };
    (@item $(#[$doc:meta])* const $name:ident: $type:ty = $value:expr) => {
        $(#[$doc])*
        pub const $name: $type = $value;
    };
    (@item $(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty),* }) => {
        $(#[$doc])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type),*
        }

        impl $crate::gpu::WgslType for $name {
            fn wgsl_name() -> String {
                stringify!($name).to_owned()
            }
        }
    };
}
pub(crate) use shared;
