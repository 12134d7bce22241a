//! `KHR_draco_mesh_compression`.

use std::ops::RangeInclusive;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder};

use super::Document;
use super::accessor::Accessor;
use super::error::{Context, LoadError, Result};
use super::json::{self, Integer, find};

/// About what the decoder holds for each face or point while it works.
const WORKING_BYTES: usize = 96;

/// An unpacked primitive.
pub struct Draco<'a> {
    mesh: draco_core::Mesh,
    ids: &'a json::Attributes,
}

impl<'a> Draco<'a> {
    pub fn decode(document: &Document, json: &'a json::Draco) -> Result<Self> {
        let bytes = document.geometry.left();
        let most = bytes / WORKING_BYTES as u64;
        let limits = DecodeLimits::default().with_max_points(most).with_max_faces(most).with_max_decoded_bytes(bytes);
        let mut buffer = DecoderBuffer::new(document.stream(json.buffer_view)?).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        let decoded = MeshDecoder::new().decode(&mut buffer, &mut mesh);
        decoded.map_err(|error| LoadError::invalid(format!("its Draco data cannot be decoded: {error}")))?;
        document.geometry.spend(mesh.num_faces().max(mesh.num_points()), WORKING_BYTES, "compressed elements")?;
        Ok(Self { mesh, ids: &json.attributes })
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// An attribute, if it is one of the compressed ones. Its accessor only says how to interpret it.
    pub fn attribute(
        &self,
        document: &Document,
        name: &str,
        accessor: Integer,
        widths: RangeInclusive<usize>,
    ) -> Result<Option<Accessor<'static>>> {
        let Some(&Integer(id)) = self.ids.get(name) else { return Ok(None) };
        let attribute = u32::try_from(id).ok().and_then(|id| self.mesh.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(|| LoadError::invalid(format!("the Draco data has no attribute {id}")))?;
        let (accessor, label) = find(&document.json.accessors, accessor)?;
        let width = accessor.width(widths).at(label)?;
        let normalized = accessor.normalized && attribute.data_type() != DataType::Float32;
        let values = attribute.read_f32s(self.mesh.num_points(), width);
        Accessor::from_floats(&values, width, normalized.then_some(accessor.component_type)).map(Some).at(label)
    }
}
