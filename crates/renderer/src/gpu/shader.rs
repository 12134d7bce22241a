//! WGSL sources, their imports, and what a compiled shader asks to have bound.

use std::fmt::Write;

/// A piece of WGSL and the pieces that it needs. Make one with [`shader!`] or [`shared!`].
pub struct Shader {
    pub name: &'static str,
    pub source: fn() -> String,
    pub imports: &'static [&'static Shader],
    /// Structs that Rust declares: their names and field offsets, the size coming last.
    pub layouts: &'static [(&'static str, &'static [usize])],
}

/// `shader!("file.wgsl", IMPORT, ...)`: a WGSL file beside the caller, and the shaders that it uses.
macro_rules! shader {
    ($file:literal $(, $import:path)* $(,)?) => {
        $crate::gpu::Shader {
            name: $file,
            source: || include_str!($file).to_owned(),
            imports: &[$(&$import),*],
            layouts: &[],
        }
    };
}
pub(crate) use shader;

impl Shader {
    /// The whole module: each import once, with a binding number on every resource.
    ///
    /// Shaders declare resources bare, at the start of a line, so that shared files never collide.
    pub fn compose(&'static self) -> String {
        let mut text = String::new();
        let mut binding = 0;
        for line in self.parts().iter().map(|part| (part.source)()).collect::<String>().lines() {
            if ["var ", "var<uniform", "var<storage"].iter().any(|start| line.starts_with(start)) {
                let _ = write!(text, "@group(0) @binding({binding}) ");
                binding += 1;
            }
            text += line;
            text.push('\n');
        }
        text
    }

    fn parts(&'static self) -> Vec<&'static Shader> {
        let mut parts: Vec<&Shader> = Vec::new();
        for part in self.imports.iter().flat_map(|import| import.parts()).chain([self]) {
            if !parts.iter().any(|known| std::ptr::eq(*known, part)) {
                parts.push(part);
            }
        }
        parts
    }

    /// Parses and validates the module. A failure is a bug in this crate, which any test of the pass shows.
    pub fn reflect(&'static self) -> Reflection {
        use naga::valid::{Capabilities, ValidationFlags, Validator};
        let text = self.compose();
        let module = naga::front::wgsl::parse_str(&text)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string_with_path(&text, self.name)));
        let wide = Capabilities::SHADER_INT64 | Capabilities::SHADER_INT64_ATOMIC_MIN_MAX;
        let info = Validator::new(ValidationFlags::all(), wide)
            .validate(&module)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string_with_path(&text, self.name)));
        for (name, rust) in self.parts().iter().flat_map(|part| part.layouts) {
            assert_eq!(layout(&module, name), *rust, "WGSL and Rust lay out {name} differently");
        }
        Reflection { text, module, info }
    }
}

fn layout(module: &naga::Module, name: &str) -> Vec<usize> {
    let named = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name));
    match named.map(|(_, ty)| &ty.inner) {
        Some(naga::TypeInner::Struct { members, span }) => {
            members.iter().map(|member| member.offset).chain([*span]).map(|bytes| bytes as usize).collect()
        }
        _ => Vec::new(),
    }
}

/// A validated module.
pub struct Reflection {
    pub text: String,
    pub module: naga::Module,
    pub info: naga::valid::ModuleInfo,
}

impl Reflection {
    /// The name and binding number of each resource that these entry points use.
    pub fn resources(&self, entries: &[&str]) -> Vec<(String, u32)> {
        let entry_points = self.module.entry_points.iter().enumerate();
        let wanted = entry_points.filter(|(_, entry)| entries.contains(&entry.name.as_str()));
        let uses: Vec<_> = wanted.map(|(index, _)| self.info.get_entry_point(index)).collect();
        let globals = self.module.global_variables.iter();
        globals
            .filter(|(handle, _)| uses.iter().any(|entry| !entry[*handle].is_empty()))
            .filter_map(|(_, global)| Some((global.name.clone()?, global.binding.as_ref()?.binding)))
            .collect()
    }
}
