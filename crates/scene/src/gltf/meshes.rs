//! From primitives to meshes.

use std::ops::RangeInclusive;

use glam::{Vec2, Vec3, Vec4};

use super::Document;
use super::accessor::Accessor;
use super::document::{Progress, in_parallel};
use super::draco::Draco;
use super::error::{Context, LoadError, Result, ensure};
use super::json::{self, Element, Integer, Label};
use super::materials::{Look, Looks};
use crate::mesh::compact;
use crate::{Aabb, MaterialId, Mesh, MeshId, MorphTarget, Scene, pieces};

const TRIANGLES: usize = 4;
const TRIANGLE_STRIP: usize = 5;
const TRIANGLE_FAN: usize = 6;
/// About what MikkTSpace holds for each corner while it works.
const TANGENT_WORKING_BYTES: usize = 96;

/// A primitive, or a piece of a huge one, in the scene.
#[derive(Clone, Copy)]
pub struct Part {
    pub mesh: MeshId,
    pub material: MaterialId,
}

/// Loads the meshes at the indices `used`, and returns the parts of every mesh of the file.
///
/// Those for which `may_split` holds are taken apart if they are huge.
pub fn load(
    document: &Document,
    used: &[usize],
    may_split: impl Fn(usize) -> bool + Sync,
    looks: &Looks,
    scene: &mut Scene,
    progress: Progress,
) -> Result<Vec<Vec<Part>>> {
    let meshes = &document.json.meshes;
    let primitives_of = |&index: &usize| {
        let mesh = &meshes[index];
        mesh.primitives.iter().enumerate().map(move |(number, primitive)| (mesh.label(index), number, primitive))
    };
    let primitives: Vec<_> = used.iter().flat_map(primitives_of).collect();
    let loaded = in_parallel(&primitives, progress, |&(label, number, primitive)| {
        let mesh = load_primitive(document, label, primitive, looks.of(primitive));
        Ok(match mesh.at(format_args!("{label}: primitives[{number}]"))? {
            Some(mesh) if may_split(label.index) => pieces::split(mesh),
            whole => Vec::from_iter(whole),
        })
    })?;

    let mut parts = vec![Vec::new(); meshes.len()];
    for ((label, _, primitive), pieces) in primitives.into_iter().zip(loaded) {
        let material = looks.of(primitive).material;
        for mesh in pieces {
            parts[label.index].push(Part { mesh: scene.add_mesh(mesh).at(label)?, material });
        }
    }
    Ok(parts)
}

/// The mesh, unless the primitive has no triangles.
fn load_primitive(document: &Document, label: Label, json: &json::Primitive, look: &Look) -> Result<Option<Mesh>> {
    let mode = json.mode.map_or(TRIANGLES, |mode| mode.0);
    ensure!(mode <= TRIANGLE_FAN, "{mode} is not a mode");
    if mode < TRIANGLES {
        document.notes.about(label, "points and lines are not drawn");
        return Ok(None);
    }
    let draco = json.extensions.draco.as_ref().map(|draco| Draco::decode(document, draco)).transpose()?;
    let mut reader = Reader { document, label, json, draco, count: 0, used: None };
    let Some(positions) = reader.accessor("POSITION", 3..=3)? else {
        document.notes.about(label, "a primitive without positions is not drawn");
        return Ok(None);
    };
    reader.count = positions.count;
    let mut indices = reader.triangles(mode)?;
    if indices.is_empty() {
        return Ok(None);
    }
    reader.skip_unused_vertices(&mut indices);
    let mut mesh = reader.read_mesh(&positions, indices, look)?;
    complete(&mut mesh, document, look)?;
    Ok(Some(mesh))
}

/// Reads one primitive's attributes.
struct Reader<'a> {
    document: &'a Document<'a>,
    label: Label<'a>,
    json: &'a json::Primitive,
    draco: Option<Draco<'a>>,
    /// How many vertices the file has for it.
    count: usize,
    /// Which of them to read, if not all.
    used: Option<Vec<u32>>,
}

impl<'a> Reader<'a> {
    fn accessor(&self, name: &str, widths: RangeInclusive<usize>) -> Result<Option<Accessor<'a>>> {
        let Some(&index) = self.json.attributes.get(name) else { return Ok(None) };
        if let Some(draco) = &self.draco
            && let Some(unpacked) = draco.attribute(self.document, name, index, widths.clone()).at(name)?
        {
            return Ok(Some(unpacked));
        }
        self.document.accessor(index, widths).map(Some).at(name)
    }

    /// Three checked indices for each triangle.
    fn triangles(&self, mode: usize) -> Result<Vec<u32>> {
        let spend = |count| self.document.geometry.spend(count, if mode == TRIANGLES { 4 } else { 16 }, "indices");
        let (corners, mode) = match (&self.draco, self.json.indices) {
            (Some(draco), _) => (draco.indices(), TRIANGLES),
            (None, Some(index)) => {
                let accessor = self.document.accessor(index, 1..=1).at("indices")?;
                spend(accessor.count)?;
                ((0..accessor.count).map(|index| accessor.number(index, 0) as u32).collect(), mode)
            }
            (None, None) => spend(self.count).map(|()| ((0..self.count as u32).collect(), mode))?,
        };
        match corners.iter().find(|&&index| index as usize >= self.count) {
            Some(index) => Err(LoadError::invalid(format!("index {index} is beyond its {} vertices", self.count))),
            None => Ok(triangle_list(corners, mode)),
        }
    }

    /// Some exporters give every primitive the whole file's vertices, and reading all for each would be quadratic.
    fn skip_unused_vertices(&mut self, indices: &mut [u32]) {
        if self.count > indices.len() {
            self.used = Some(compact(indices));
        }
    }

    fn read_mesh(&self, positions: &Accessor, indices: Vec<u32>, look: &Look) -> Result<Mesh> {
        let uvs = |set: usize| self.attribute::<2, Vec2>(&format!("TEXCOORD_{set}"), 2..=2);
        let (joints, weights) = self.influences()?;
        let target = |(number, target)| self.morph_target(target).at(format_args!("targets[{number}]"));
        Ok(Mesh {
            name: self.label.name_or_place(),
            positions: self.gather::<3, _>(positions).at("POSITION")?,
            normals: self.attribute::<3, _>("NORMAL", 3..=3)?,
            tangents: self.attribute::<4, _>("TANGENT", 3..=4)?,
            uvs: [uvs(look.uv_sets[0])?, uvs(look.uv_sets[1])?],
            colors: self.attribute::<4, _>("COLOR_0", 3..=4)?,
            joints,
            weights,
            morph_targets: self.json.targets.iter().enumerate().map(target).collect::<Result<_>>()?,
            indices,
        })
    }

    /// An attribute's values; none if the primitive lacks it.
    fn attribute<const N: usize, T: From<[f32; N]>>(
        &self,
        name: &str,
        widths: RangeInclusive<usize>,
    ) -> Result<Vec<T>> {
        self.accessor(name, widths)?.map_or(Ok(Vec::new()), |accessor| self.gather(&accessor).at(name))
    }

    fn gather<const N: usize, T: From<[f32; N]>>(&self, accessor: &Accessor) -> Result<Vec<T>> {
        ensure!(accessor.count >= self.count, "it has {} elements for {} positions", accessor.count, self.count);
        let count = self.used.as_ref().map_or(self.count, Vec::len);
        self.document.geometry.spend(count, size_of::<T>(), "vertices")?;
        let source = |vertex: usize| self.used.as_ref().map_or(vertex, |used| used[vertex] as usize);
        Ok((0..count).map(|vertex| accessor.get::<N>(source(vertex)).map(|number| number as f32).into()).collect())
    }

    /// The four heaviest joints of each vertex, and their weights.
    fn influences(&self) -> Result<(Vec<[u16; 4]>, Vec<Vec4>)> {
        let mut heaviest: Vec<[(f32, u16); 4]> = Vec::new();
        for set in 0.. {
            let joints = self.attribute::<4, [f32; 4]>(&format!("JOINTS_{set}"), 4..=4)?;
            let weights = self.attribute::<4, [f32; 4]>(&format!("WEIGHTS_{set}"), 4..=4)?;
            if joints.is_empty() || weights.is_empty() {
                break;
            }
            if set == 1 {
                self.document.notes.about(self.label, "only the four heaviest joints of each vertex move it");
            }
            heaviest.resize(joints.len(), [(0.0, 0); 4]);
            for ((kept, joints), weights) in heaviest.iter_mut().zip(joints).zip(weights) {
                let offered = std::array::from_fn(|slot| (weights[slot].max(0.0), joints[slot] as u16));
                let mut all = [*kept, offered];
                all.as_flattened_mut().sort_by(|a, b| b.0.total_cmp(&a.0));
                *kept = all[0];
            }
        }
        Ok(heaviest.iter().map(|kept| (kept.map(|slot| slot.1), Vec4::from(kept.map(|slot| slot.0)))).unzip())
    }

    fn morph_target(&self, target: &json::Attributes) -> Result<MorphTarget> {
        if target.keys().any(|name| name.starts_with("COLOR_") || name.starts_with("TEXCOORD_")) {
            self.document.notes.about(self.label, "morph targets change only shapes, not colours or UVs");
        }
        let read = |index: Integer| self.gather::<3, Vec3>(&self.document.accessor(index, 3..=4)?);
        let offsets = |name: &str| target.get(name).map_or(Ok(Vec::new()), |&index| read(index).at(name));
        Ok(MorphTarget { positions: offsets("POSITION")?, normals: offsets("NORMAL")?, tangents: offsets("TANGENT")? })
    }
}

fn triangle_list(mut corners: Vec<u32>, mode: usize) -> Vec<u32> {
    let threes = corners.array_windows().copied();
    let in_strip = |(index, [a, b, c]): (usize, [u32; 3])| if index % 2 == 0 { [a, b, c] } else { [a, c, b] };
    match mode {
        TRIANGLE_STRIP => threes.enumerate().flat_map(in_strip).collect(),
        TRIANGLE_FAN => threes.flat_map(|[_, b, c]| [b, c, corners[0]]).collect(),
        _ => {
            corners.truncate(corners.len() / 3 * 3);
            corners
        }
    }
}

/// Repairs what exporters get wrong, and derives the normals and tangents that the mesh lacks.
fn complete(mesh: &mut Mesh, document: &Document, look: &Look) -> Result<()> {
    repair_normals(mesh);
    mesh.uvs.iter_mut().flatten().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = Vec2::ZERO);
    let unit = |tangent: &Vec4| Some(tangent.truncate().try_normalize()?.extend(1.0_f32.copysign(tangent.w)));
    mesh.tangents = mesh.tangents.iter().map(unit).collect::<Option<_>>().unwrap_or_default();

    let joints = mesh.joints.iter().flatten().max().map_or(0, |&highest| highest.into());
    document.geometry.spend(joints, size_of::<Aabb>(), "joints")?;
    // Both derivations can give every corner a vertex of its own.
    let vertex_bytes = size_of::<[Vec4; 6]>() + size_of::<[Vec3; 3]>() * mesh.morph_targets.len();
    if mesh.normals.is_empty() {
        document.geometry.spend(mesh.indices.len(), vertex_bytes / 2, "corners")?;
    }
    mesh.prepare()?;
    if let Some(set) = look.normal_map_uvs.filter(|&set| mesh.tangents.is_empty() && !mesh.uvs[set].is_empty()) {
        document.geometry.spend(mesh.indices.len(), TANGENT_WORKING_BYTES + vertex_bytes / 4, "corners")?;
        mesh.generate_tangents(set)?;
    }
    Ok(())
}

/// Normalises quantised normals, and gives a vertex whose normal is zero or NaN that of a triangle that uses it.
fn repair_normals(mesh: &mut Mesh) {
    mesh.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    if !mesh.normals.contains(&Vec3::ZERO) {
        return;
    }
    let mut of_faces = vec![Vec3::ZERO; mesh.normals.len()];
    for ([a, b, c], indices) in mesh.triangles().zip(mesh.indices.chunks(3)) {
        indices.iter().for_each(|&index| of_faces[index as usize] += (b - a).cross(c - a));
    }
    for (normal, of_faces) in mesh.normals.iter_mut().zip(of_faces).filter(|(normal, _)| **normal == Vec3::ZERO) {
        *normal = of_faces.normalize_or(Vec3::Y);
    }
}
