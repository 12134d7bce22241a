//! Hands out parts of buffers and textures.

mod heap;
mod quadtree;

pub use heap::Heap;
pub use quadtree::{Quadtree, Square};
