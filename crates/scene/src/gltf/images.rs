//! Decoding PNG, JPEG, WebP and KTX2 images.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::io::Cursor;
use std::sync::Arc;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{ImageFormat, ImageReader, RgbaImage};

use super::Document;
use super::document::{Progress, in_parallel};
use super::error::{Context, LoadError, LoadErrorKind, Result, ensure};
use super::json::{self, Element, Label};
use super::limits::IMAGE_SIDE;
use crate::Image;

const KTX2_SIGNATURE: &[u8] = b"\xABKTX 20\xBB";

/// Decodes the images at these indices. One that is missing, or of an unknown format, is noted and left out.
pub fn load(document: &Document, used: &BTreeSet<usize>, progress: Progress) -> Result<HashMap<usize, Arc<Image>>> {
    let images = &document.json.images;
    // Some exporters list an image once for each material that uses it.
    let source = |index: usize| (images[index].uri.as_deref(), images[index].buffer_view.map(|view| view.0));
    let mut sources = HashMap::new();
    let mut encoded = Vec::new();
    for &index in used {
        if *sources.entry(source(index)).or_insert(index) == index {
            let label = images[index].label(index);
            encoded.extend(Encoded::open(document, &images[index], label).at(label)?);
        }
    }
    // All sizes are accepted before any image is decoded.
    for Encoded { label, size: (width, height), .. } in &encoded {
        document.pixels.spend(*width as usize * *height as usize, 4, "pixels").at(label)?;
    }
    let decode = |image: &Encoded| Ok((image.label.index, Arc::new(image.decode().at(image.label)?)));
    let decoded = HashMap::<_, _>::from_iter(in_parallel(&encoded, progress, decode)?);
    Ok(used.iter().filter_map(|&index| Some((index, decoded.get(&sources[&source(index)])?.clone()))).collect())
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Plain(ImageFormat),
    Ktx2,
}

impl Format {
    /// Goes by the content, since MIME types and file names are often wrong.
    fn of(bytes: &[u8]) -> Option<Self> {
        match image::guess_format(bytes) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => Some(Self::Plain(format)),
            _ => bytes.starts_with(KTX2_SIGNATURE).then_some(Self::Ktx2),
        }
    }
}

/// An image of which only the header has been read.
struct Encoded<'a> {
    label: Label<'a>,
    bytes: Cow<'a, [u8]>,
    format: Format,
    size: (u32, u32),
}

impl<'a> Encoded<'a> {
    fn open(document: &'a Document, image: &json::Image, label: Label<'a>) -> Result<Option<Self>> {
        let replace = |cause: &str| {
            document.notes.about(label, format!("{cause}; a plain colour replaces it"));
            Ok(None)
        };
        let bytes: Cow<[u8]> = match (image.buffer_view, &image.uri) {
            (Some(view), _) => document.stream(view)?.into(),
            (None, Some(uri)) if !uri.is_empty() => match document.fetch(uri) {
                Err(error) if error.kind == LoadErrorKind::Missing => return replace(&error.cause),
                fetched => fetched?.into(),
            },
            (None, _) => return replace("it has no uri and no bufferView"),
        };
        let Some(format) = Format::of(&bytes) else { return replace("it is not a PNG, JPEG, WebP or KTX2 image") };
        let size = match format {
            Format::Plain(format) => {
                ImageReader::with_format(Cursor::new(&*bytes), format).into_dimensions().map_err(damaged)?
            }
            Format::Ktx2 => match basis_size(&bytes)? {
                Some(size) => size,
                None => return replace("it is a KTX2 image, but not a flat one in ETC1S or UASTC"),
            },
        };
        let encoded = Self { label, bytes, format, size };
        encoded.check_size().map(|()| Some(encoded))
    }

    fn check_size(&self) -> Result<()> {
        /// Any image may be this large, since one of a single colour packs to almost nothing.
        const FREE_PIXELS: u64 = 4096 * 4096;
        let ((width, height), bytes) = (self.size, self.bytes.len() as u64);
        if width.max(height) > IMAGE_SIDE {
            return Err(LoadError::too_large(format!(
                "its {width}x{height} pixels exceed the limit of {IMAGE_SIDE} a side"
            )));
        }
        // JPEG takes at least a bit for each block of 64 pixels.
        let pixels_a_byte = if self.format == Format::Plain(ImageFormat::Jpeg) { 512 } else { 2048 };
        let plausible = 1..=FREE_PIXELS.max(bytes * pixels_a_byte);
        ensure!(
            plausible.contains(&(u64::from(width) * u64::from(height))),
            "it claims {width}x{height} pixels in {bytes} bytes"
        );
        Ok(())
    }

    fn decode(&self) -> Result<Image> {
        let (width, height) = self.size;
        let pixels = match self.format {
            Format::Plain(format) => {
                let mut reader = ImageReader::with_format(Cursor::new(&*self.bytes), format);
                // Room for 16-bit RGBA, and for the decoder's own tables.
                let mut limits = image::Limits::default();
                limits.max_alloc = Some(8 * u64::from(width) * u64::from(height) + (64 << 20));
                reader.limits(limits);
                reader.decode().map_err(damaged)?.into_rgba8()
            }
            Format::Ktx2 => {
                let transcode = |basis: Transcoder| basis.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE);
                let texels =
                    Transcoder::new(&self.bytes).and_then(transcode).map_err(|error| damaged(format!("{error:?}")))?;
                RgbaImage::from_raw(width, height, texels).ok_or_else(|| damaged("it has too few texels"))?
            }
        };
        Ok(Image { name: self.label.name_or_place(), pixels })
    }
}

/// The size of a KTX2 image, if it is of the kind that `KHR_texture_basisu` allows.
fn basis_size(bytes: &[u8]) -> Result<Option<(u32, u32)>> {
    ensure!(!has_huge_texel_blocks(bytes), "the image is damaged: its blocks are 256 texels across");
    let reader = ktx2::Reader::new(bytes).map_err(damaged)?;
    let header = reader.header();
    let is_basis = matches!(reader.color_model(), Some(ktx2::ColorModel::ETC1S | ktx2::ColorModel::UASTC));
    let is_flat = header.pixel_depth == 0 && header.layer_count <= 1 && header.face_count == 1;
    if !is_basis || !is_flat || header.format.is_some() {
        return Ok(None);
    }
    // UASTC has 16 bytes for each block of 4x4 texels.
    let blocks = u64::from(header.pixel_width.div_ceil(4)) * u64::from(header.pixel_height.div_ceil(4));
    ensure!(
        reader.levels().all(|level| level.uncompressed_byte_length / 16 <= blocks),
        "a level is larger than the image"
    );
    Ok(Some((header.pixel_width, header.pixel_height)))
}

/// Whether a block of the data format descriptor has a side of 255 + 1, on which the `ktx2` crate panics.
fn has_huge_texel_blocks(bytes: &[u8]) -> bool {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let Some((start, length)) = word(48).zip(word(52)) else { return false };
    let next = |&at: &usize| Some(at + (word(at + 4)? as usize >> 16).max(8));
    let blocks =
        std::iter::successors(Some(start as usize + 4), next).take_while(|&at| at < start as usize + length as usize);
    // Only Khronos's basic block, whose first word is zero, has sides.
    blocks
        .filter(|&at| word(at) == Some(0))
        .filter_map(|at| word(at + 12))
        .any(|sides| sides.to_le_bytes().contains(&255))
}

fn damaged(error: impl std::fmt::Display) -> LoadError {
    LoadError::new(
        LoadErrorKind::Invalid,
        format!("the image is damaged: {error}"),
        "save the image again, or remove it",
    )
}
