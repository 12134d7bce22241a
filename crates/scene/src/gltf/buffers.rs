//! Buffers, and views of them.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::error::{Context, LoadError, Result};
use super::json::{BufferView, Element, Integer, find};
use super::{Document, meshopt};

#[derive(Default)]
pub struct Buffers<'a> {
    /// None for a buffer without data, such as the fallback of compressed views.
    buffers: Vec<Option<Cow<'a, [u8]>>>,
    /// Compressed views, unpacked when first used.
    unpacked: Vec<OnceLock<Box<Result<Vec<u8>>>>>,
}

impl<'a> Buffers<'a> {
    /// Reads the buffers that views use.
    pub fn load(document: &Document, binary_chunk: Option<&'a [u8]>) -> Result<Self> {
        let json = &document.json;
        let mut buffers = vec![None; json.buffers.len()];
        for (index, view) in json.buffer_views.iter().enumerate() {
            let (buffer, label) = find(&json.buffers, view.stored_range().0).at(view.label(index))?;
            if buffers[label.index].is_none() {
                buffers[label.index] = match &buffer.uri {
                    Some(uri) => Some(document.fetch(uri).at(label)?.into()),
                    None => binary_chunk.filter(|_| label.index == 0).map(Cow::Borrowed),
                };
            }
        }
        Ok(Self { buffers, unpacked: json.buffer_views.iter().map(|_| OnceLock::new()).collect() })
    }

    fn stored(&self, view: &BufferView) -> Result<&[u8]> {
        let (Integer(index), Integer(offset), Integer(length)) = view.stored_range();
        let no_data = || LoadError::invalid(format!("buffers[{index}] has no uri and is no GLB chunk"));
        let buffer = self.buffers[index].as_deref().ok_or_else(no_data)?;
        let (end, size) = (offset + length, buffer.len());
        let beyond = || LoadError::invalid(format!("it ends at byte {end}, but buffers[{index}] has only {size}"));
        buffer.get(offset..end).ok_or_else(beyond)
    }
}

impl BufferView {
    fn compression(&self) -> Option<&super::json::Meshopt> {
        self.extensions.khr_meshopt.as_deref().or(self.extensions.ext_meshopt.as_deref())
    }

    /// The buffer, offset and length of its bytes as they are stored.
    fn stored_range(&self) -> (Integer, Integer, Integer) {
        match self.compression() {
            Some(packed) => (packed.buffer, packed.byte_offset, packed.byte_length),
            None => (self.buffer, self.byte_offset, self.byte_length),
        }
    }
}

impl Document<'_> {
    /// The bytes of a buffer view that a decoder will read from end to end, which a file cannot ask for without end.
    pub fn stream(&self, index: Integer) -> Result<&[u8]> {
        let bytes = self.view(index)?;
        self.geometry.spend(bytes.len(), 1, "bytes").map(|()| bytes)
    }

    /// The bytes of a buffer view, unpacked.
    pub fn view(&self, index: Integer) -> Result<&[u8]> {
        let (view, label) = find(&self.json.buffer_views, index)?;
        let stored = self.buffers.stored(view).at(label)?;
        let Some(compression) = view.compression() else { return Ok(stored) };
        let unpack = || Box::new(meshopt::decode(stored, compression, &self.geometry).at(label));
        self.buffers.unpacked[label.index].get_or_init(unpack).as_deref().map_err(Clone::clone)
    }
}
