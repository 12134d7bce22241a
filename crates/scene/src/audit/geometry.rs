//! Casters too small to matter, and meshes stored twice.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use bytemuck::cast_slice;
use slotmap::SecondaryMap;

use super::Subject;
use super::survey::Survey;
use crate::{Instance, InstanceId, LightKind, Material, Mesh};

/// In a model that is itself small, nothing larger than this share of it is tiny.
const TINY_SHARE: f64 = 0.01;

/// The tiny casters that some shadow-casting light reaches.
pub fn tiny_casters(survey: &Survey) -> Vec<Subject> {
    let scene = survey.scene;
    let limit = survey.options.tiny_caster.min(scene.bounds().size().max_element() * TINY_SHARE);
    let has_sun = scene.lights().any(|(_, light)| light.kind == LightKind::Directional && light.cast_shadows);
    let subject = |(id, instance): (InstanceId, &Instance)| {
        let bounds = scene.world_bounds(instance);
        let length = bounds.size().max_element();
        let is_lit = || has_sun || survey.lamps_on(bounds.center()).any(|lamp| survey.lamps[lamp].light.cast_shadows);
        let triangles = scene.mesh(instance.mesh)?.indices.len() / 3;
        (length > 0.0 && length < limit && is_lit()).then(|| Subject {
            detail: format!("it is {:.1} cm long", length * 100.0),
            ..survey.about_instance(id, instance, triangles)
        })
    };
    scene.instances().filter(|(_, instance)| instance.visible && instance.cast_shadows).filter_map(subject).collect()
}

/// One instance of each mesh that equals an earlier one, and has an equal material.
pub fn duplicate_meshes(survey: &Survey) -> Vec<Subject> {
    let scene = survey.scene;
    let (mut seen, mut originals, mut subjects) = (SecondaryMap::new(), HashMap::new(), Vec::new());
    for (id, instance) in scene.instances().filter(|(_, instance)| seen.insert(instance.mesh, ()).is_none()) {
        let Some(mesh) = scene.mesh(instance.mesh) else { continue };
        // glTF ties a material to a mesh, so an author can share one only between instances that look alike.
        let unnamed = |material: &Material| format!("{:?}", Material { name: String::new(), ..material.clone() });
        match originals.entry((content(mesh), scene.material(instance.material).map(unnamed))) {
            Entry::Vacant(place) => drop(place.insert((id, &mesh.name))),
            Entry::Occupied(entry) => {
                let (original, name) = *entry.get();
                let bytes = entry.key().0.iter().map(|part| part.len()).sum();
                let detail = format!("its mesh {:?} repeats {name:?}", mesh.name);
                subjects.push(Subject {
                    detail,
                    related: Some(original.into()),
                    ..survey.about_instance(id, instance, bytes)
                });
            }
        }
    }
    subjects
}

/// Everything about a mesh but its name.
fn content(mesh: &Mesh) -> Vec<&[u8]> {
    let Mesh { name: _, positions, normals, tangents, uvs, colors, joints, weights, morph_targets, indices } = mesh;
    let mut parts = vec![cast_slice(positions), cast_slice(normals), cast_slice(tangents), cast_slice(indices)];
    parts.extend([
        cast_slice(&uvs[0]),
        cast_slice(&uvs[1]),
        cast_slice(colors),
        cast_slice(joints),
        cast_slice(weights),
    ]);
    let offsets = morph_targets.iter().flat_map(|target| [&target.positions, &target.normals, &target.tangents]);
    parts.extend(offsets.map(|list| cast_slice(list)));
    parts
}
