//! Typed arrays in buffer views: interleaved, sparse, normalised or quantised.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::Document;
use super::error::{Context, LoadError, Result, ensure};
use super::json::{self, Integer, find};

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(Integer(code): Integer) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(LoadError::invalid(format!("{code} is not a componentType"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The integer that stands for one when normalised.
    fn unit(self) -> Option<f64> {
        match self {
            Self::I8 => Some(i8::MAX.into()),
            Self::U8 => Some(u8::MAX.into()),
            Self::I16 => Some(i16::MAX.into()),
            Self::U16 => Some(u16::MAX.into()),
            Self::U32 => Some(u32::MAX.into()),
            Self::F32 => None,
        }
    }

    /// The number at the start of `bytes`. Double precision holds every kind exactly.
    #[inline]
    fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => (bytes[0] as i8).into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }
}

/// An array whose elements all lie within its bytes.
pub struct Accessor<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    component: Component,
    /// What a normalised number is divided by.
    unit: Option<f64>,
    /// Numbers in each element.
    pub width: usize,
    pub count: usize,
}

impl<'a> Accessor<'a> {
    /// An array of `width` numbers an element from a decompressor, which gives integers as floats.
    pub fn from_floats(values: &[f32], width: usize, normalized_as: Option<Integer>) -> Result<Self> {
        let unit = normalized_as.map(Component::from_code).transpose()?.and_then(Component::unit);
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Ok(Self { bytes, stride: 4 * width, component: Component::F32, unit, width, count: values.len() / width })
    }

    /// Number `component` of element `index`.
    #[inline]
    pub fn number(&self, index: usize, component: usize) -> f64 {
        let number = self.component.read(&self.bytes[index * self.stride + component * self.component.size()..]);
        self.unit.map_or(number, |unit| (number / unit).max(-1.0))
    }

    /// Element `index`, padded with ones, which is the alpha of an RGB colour.
    #[inline]
    pub fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        std::array::from_fn(|component| if component < self.width { self.number(index, component) } else { 1.0 })
    }

    /// All numbers of all elements.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        (0..self.count).flat_map(move |index| (0..self.width).map(move |component| self.number(index, component)))
    }

    fn element_size(&self) -> usize {
        self.width * self.component.size()
    }

    /// The same array, laid over a view's bytes from an offset.
    fn over<'b>(&self, view: &'b [u8], Integer(offset): Integer) -> Result<Accessor<'b>> {
        let Self { stride, component, unit, width, count, .. } = *self;
        let size = self.element_size();
        ensure!(stride >= size, "its elements have {size} bytes, more than its view's stride of {stride}");
        let end = offset as u128 + count.checked_sub(1).map_or(0, |last| last as u128 * stride as u128 + size as u128);
        ensure!(end <= view.len() as u128, "its {count} elements end at byte {end}, but its view has {}", view.len());
        Ok(Accessor { bytes: view[offset..].into(), stride, component, unit, width, count })
    }

    /// Tightly packed elements, with no bytes yet.
    fn packed(component: Component, width: usize, Integer(count): Integer) -> Self {
        Self { bytes: Cow::default(), stride: width * component.size(), component, unit: None, width, count }
    }
}

impl Document<'_> {
    /// An accessor whose elements have one of `widths` numbers.
    pub fn accessor(&self, index: Integer, widths: RangeInclusive<usize>) -> Result<Accessor<'_>> {
        let (accessor, label) = find(&self.json.accessors, index)?;
        self.open_accessor(accessor, widths).at(label)
    }

    fn open_accessor(&self, json: &json::Accessor, widths: RangeInclusive<usize>) -> Result<Accessor<'_>> {
        let component = Component::from_code(json.component_type)?;
        let mut accessor = Accessor::packed(component, json.width(widths)?, json.count);
        accessor.unit = component.unit().filter(|_| json.normalized);
        if let Some(view) = json.buffer_view {
            let bytes = self.view(view)?;
            // Some exporters write a stride of zero for packed data.
            let stride = self.json.buffer_views[view.0].byte_stride.filter(|stride| stride.0 > 0);
            accessor.stride = stride.map_or(accessor.stride, |stride| stride.0);
            accessor = accessor.over(bytes, json.byte_offset)?;
        }
        if json.buffer_view.is_none() || json.sparse.is_some() {
            self.copy_out(&mut accessor)?;
        }
        if let Some(sparse) = &json.sparse {
            self.substitute(&mut accessor, sparse).at("sparse")?;
        }
        Ok(accessor)
    }

    /// Gives an accessor packed bytes of its own; zeros if it has none.
    fn copy_out(&self, accessor: &mut Accessor) -> Result<()> {
        let size = accessor.element_size();
        self.geometry.spend(accessor.count, size, "elements")?;
        let mut bytes = vec![0; accessor.count * size];
        for (to, from) in bytes.chunks_exact_mut(size).zip(accessor.bytes.chunks(accessor.stride)) {
            to.copy_from_slice(&from[..size]);
        }
        (accessor.bytes, accessor.stride) = (bytes.into(), size);
        Ok(())
    }

    fn substitute(&self, accessor: &mut Accessor, sparse: &json::Sparse) -> Result<()> {
        let part = |component, width, part: &json::SparsePart| {
            Accessor::packed(component, width, sparse.count).over(self.view(part.buffer_view)?, part.byte_offset)
        };
        let (count, size) = (accessor.count, accessor.element_size());
        ensure!(sparse.count.0 <= count, "it replaces {} of only {count} elements", sparse.count.0);
        let indices = part(Component::from_code(sparse.indices.component_type)?, 1, &sparse.indices)?;
        let values = part(accessor.component, accessor.width, &sparse.values)?;
        for (index, value) in indices.numbers().zip(values.bytes.chunks_exact(size)) {
            ensure!((0.0..count as f64).contains(&index), "index {index} is beyond the {count} elements");
            accessor.bytes.to_mut()[index as usize * size..][..size].copy_from_slice(value);
        }
        Ok(())
    }
}

impl json::Accessor {
    /// How many numbers an element has, which must be one of `widths`.
    pub fn width(&self, widths: RangeInclusive<usize>) -> Result<usize> {
        let types = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let allowed = || types.into_iter().filter(|(_, width)| widths.contains(width));
        allowed().find(|&(name, _)| name == self.kind).map(|(_, width)| width).ok_or_else(|| {
            let names: Vec<_> = allowed().map(|(name, _)| name).collect();
            LoadError::invalid(format!("its type is {:?}, where {} is needed", self.kind, names.join(" or ")))
        })
    }
}
