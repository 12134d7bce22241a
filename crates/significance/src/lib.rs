//! Decides which lights and casters deserve shadows, for any engine. No GPU, no dependency.
//!
//! | The host has | It uses | It receives |
//! |---|---|---|
//! | A shadow atlas | [`Significance`] | A [`Grant`] for each light: tile size, update period and strength |
//! | One shadow flag on each light | [`Switchboard`] | The flags to write |
//! | Crowds | [`CasterRule`] | A [`Bucket`] for each moving caster |
//!
//! ```
//! use lamplighter_significance::{Light, Rung, Settings, Significance, Viewer};
//!
//! let mut significance = Significance::new(Settings::default());
//! significance.set(0, Light::point([0.0, 4.0, -10.0], 12.0));
//! significance.set(1, Light::point([0.0, 4.0, -900.0], 12.0));
//!
//! let viewer = Viewer::at([0.0, 1.7, 0.0]);
//! for change in significance.tick(&[viewer], 1.0 / 60.0) {
//!     println!("light {} needs tiles of {} texels", change.id, change.after.tile_size);
//! }
//! assert_eq!(significance.grant(0).rung(), Rung::Full);
//! assert_eq!(significance.grant(1).rung(), Rung::Off);
//! ```
//!
//! Lengths are in metres, angles in radians and times in seconds.

#![forbid(unsafe_code)]

mod casters;
mod coverage;
mod grant;
mod ledger;
mod light;
mod ration;
mod record;
mod settings;
mod significance;
mod switchboard;
mod viewer;

pub use casters::{Bucket, CasterMeasure, CasterRule};
pub use grant::{Change, Grant, MAX_TILE_SIZE, MIN_TILE_SIZE, Reason, Rung};
pub use ledger::Counts;
pub use light::{Light, Mobility, Shape, WIDEST_SINGLE_FACE};
pub use settings::{InvalidSetting, Metric, Settings};
pub use significance::Significance;
pub use switchboard::{Switch, Switchboard};
pub use viewer::{Projection, Viewer};
