//! The cameras in use, which together decide what each light and moving caster deserves.

use std::sync::{Arc, Weak};

use lamplighter_scene::{Camera, Projection};
use lamplighter_significance::{self as significance, Bucket, CasterMeasure, CasterRule, Viewer};

use crate::settings::SignificanceSettings;
use crate::viewport::Viewport;

/// A camera that has not been drawn for this many seconds has no more say.
const FORGOTTEN_AFTER: f32 = 1.0;
/// Movers fewer pixels across than these get a coarse shadow, and none.
const CASTER_PIXELS: CasterMeasure = CasterMeasure::Pixels { coarse_below: 6.0, none_below: 1.5 };

#[derive(Default)]
pub struct Viewers {
    viewers: Vec<Viewer>,
    /// For each, its viewport and the seconds since that was drawn.
    sources: Vec<(Weak<()>, f32)>,
}

impl Viewers {
    pub fn all(&self) -> &[Viewer] {
        &self.viewers
    }

    pub fn update(&mut self, viewport: &Viewport, camera: &Camera, dt: f32) {
        for index in (0..self.sources.len()).rev() {
            let (source, idle) = &mut self.sources[index];
            *idle += dt;
            if source.strong_count() == 0
                || (*idle > FORGOTTEN_AFTER && source.as_ptr() != Arc::as_ptr(&viewport.identity))
            {
                self.sources.remove(index);
                self.viewers.remove(index);
            }
        }
        let (source, viewer) = (Arc::downgrade(&viewport.identity), viewer(viewport, camera));
        match self.sources.iter().position(|(known, _)| known.ptr_eq(&source)) {
            Some(index) => (self.viewers[index], self.sources[index].1) = (viewer, 0.0),
            None => {
                self.viewers.push(viewer);
                self.sources.push((source, 0.0));
            }
        }
    }

    /// Gives a mover its next bucket from its present one, its centre and its radius.
    pub fn caster_rule(&self, settings: &SignificanceSettings) -> impl Fn(Bucket, [f64; 3], f32) -> Bucket + use<> {
        let rule = CasterRule { measure: CASTER_PIXELS, hysteresis: settings.hysteresis };
        let rule = (settings.enable && settings.casters).then(|| rule.seen_by(&self.viewers));
        move |held, center, radius| rule.as_ref().map_or(Bucket::Full, |rule| rule(held, center, radius))
    }
}

fn viewer(viewport: &Viewport, camera: &Camera) -> Viewer {
    let size = viewport.size();
    Viewer {
        position: camera.position.to_array(),
        forward: camera.forward().to_array(),
        projection: match camera.projection {
            Projection::Perspective { yfov, .. } => significance::Projection::Perspective { yfov },
            Projection::Orthographic { half_height, .. } => significance::Projection::Orthographic { half_height },
        },
        aspect: size.x as f32 / size.y as f32,
        height: size.y,
    }
}
