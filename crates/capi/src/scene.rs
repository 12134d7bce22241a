//! Lights and viewers as the host describes them, and the totals that it gets back.

use lamplighter_significance as significance;

use crate::boundary::{Checked, array, variant};

/// Only movable lights are managed.
#[repr(u32)]
pub enum Mobility {
    /// It may lose its shadow.
    Movable,
    /// It keeps its shadow.
    Stationary,
    /// It keeps its shadow.
    Static,
}

const MOBILITIES: [significance::Mobility; 3] =
    [significance::Mobility::Movable, significance::Mobility::Stationary, significance::Mobility::Static];

/// A point or spot light. Start from `lamplighter_light_default`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Light {
    /// The host's name for it. A switchboard takes any number; an atlas takes an index, so keep those dense.
    pub key: u64,
    /// Where it is in the world.
    pub position: [f64; 3],
    /// How far it reaches.
    pub range: f32,
    /// A spot's axis.
    pub direction: [f32; 3],
    /// From a spot's axis to its edge. 0 for a point light.
    pub outer_angle: f32,
    /// Multiplies its coverage. 1 is neutral.
    pub priority: f32,
    /// A `LamplighterMobility`.
    pub mobility: u32,
    /// What the host's shadow flag holds now.
    pub cast_shadows: bool,
    /// Exempts it from management.
    pub always_shadow: bool,
}

/// A movable point light at the origin, with a shadow and a range of 10 m.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_light_default() -> Light {
    Light { range: 10.0, priority: 1.0, cast_shadows: true, ..Light::default() }
}

impl Light {
    pub(crate) fn checked(&self) -> Checked<significance::Light> {
        let spot = significance::Shape::Spot { direction: self.direction, outer_angle: self.outer_angle };
        Ok(significance::Light {
            position: self.position,
            range: self.range,
            shape: if self.outer_angle > 0.0 { spot } else { significance::Shape::Point },
            cast_shadows: self.cast_shadows,
            mobility: variant(self.mobility, &MOBILITIES, "mobility")
                .map_err(|why| format!("light {}: {why}", self.key))?,
            always_shadow: self.always_shadow,
            priority: self.priority,
        })
    }
}

/// A camera and the picture that it draws. One with an empty picture is ignored.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Viewer {
    /// Where it is in the world.
    pub position: [f64; 3],
    /// Where it looks. Only an orthographic view needs this.
    pub forward: [f32; 3],
    /// From the picture's bottom edge to its top. 0 for an orthographic view.
    pub yfov: f32,
    /// From an orthographic picture's centre to its top edge.
    pub half_height: f32,
    /// The picture's width in pixels.
    pub width: u32,
    /// The picture's height in pixels.
    pub height: u32,
}

/// Replaces the contents of `viewers`. Unless it is null, `first` must point to `count` items.
pub(crate) unsafe fn read_viewers(
    first: *const Viewer,
    count: usize,
    viewers: &mut Vec<significance::Viewer>,
) -> Checked {
    // SAFETY: the caller's promise.
    let given = unsafe { array(first, count, "viewers") }?;
    viewers.clear();
    viewers.extend(given.iter().map(|viewer| significance::Viewer {
        position: viewer.position,
        forward: viewer.forward,
        projection: if viewer.yfov > 0.0 {
            significance::Projection::Perspective { yfov: viewer.yfov }
        } else {
            significance::Projection::Orthographic { half_height: viewer.half_height }
        },
        aspect: viewer.width as f32 / viewer.height as f32,
        height: viewer.height,
    }));
    Ok(())
}

/// Totals over the whole scene, seen or not.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Counts {
    /// Lights that may lose their shadow.
    pub managed: u32,
    /// Those whose shadow is off.
    pub off: u32,
    /// Lights of any kind with a shadow.
    pub shadowed: u32,
    /// Managed lights that turned off or on in the last tick.
    pub flips: u32,
}

impl From<significance::Counts> for Counts {
    fn from(significance::Counts { managed, off, shadowed, flips, .. }: significance::Counts) -> Self {
        Self { managed, off, shadowed, flips }
    }
}
