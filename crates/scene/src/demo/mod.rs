//! Two large scenes made from a seed, which need no files.
//!
//! Each has two looping cameras, "walk" and "aerial". Lights and emission are in physical units.
//!
//! ```
//! let street = lamplighter_scene::demo::street(1);
//! assert_eq!(street.lights().len(), 2426);
//! assert!(street.find_camera("aerial").is_ok());
//! ```

mod foliage;
mod forest;
mod paint;
mod shape;
mod stage;
mod street;
#[cfg(test)]
mod tests;

pub use forest::forest;
pub use street::street;
