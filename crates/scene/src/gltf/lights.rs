//! Lights and cameras, as exporters write them.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{DVec3, Quat, Vec3};

use super::json::{self, Label};
use super::notes::Notes;
use crate::{Camera, Light, LightKind, Projection};

/// The light at the origin, unless it is of an unknown type.
pub fn light(json: &json::Light, label: Label, notes: &Notes) -> Option<Light> {
    let kind = match json.kind.as_str() {
        "point" => LightKind::Point,
        "spot" => cone(json.spot.as_ref().unwrap_or(&json::Spot::default()), label, notes),
        "directional" => LightKind::Directional,
        other => {
            notes.about(label, format!("a light of type {other:?} is left out; use point, spot or directional"));
            return None;
        }
    };
    let (color, intensity) = (json.color.map_or(Vec3::ONE, Vec3::from), json.intensity.unwrap_or(1.0));
    if color.min_element().min(intensity) < 0.0 {
        notes.about(label, "a negative intensity or colour is taken as zero");
    }
    // Some exporters write a range of zero for none, or give the sun one.
    let range = json.range.filter(|&range| range > 0.0 && range < f32::MAX && kind != LightKind::Directional);
    Some(Light { kind, color: color.max(Vec3::ZERO), range, ..Light::point(DVec3::ZERO, intensity.max(0.0)) })
}

fn cone(spot: &json::Spot, label: Label, notes: &Notes) -> LightKind {
    const NARROWEST: f32 = 1e-3;
    let (inner, outer) = (spot.inner_cone_angle.unwrap_or(0.0), spot.outer_cone_angle.unwrap_or(FRAC_PI_4));
    // The margin is for π/2 rounded up.
    if !(0.0..FRAC_PI_2 + 0.01).contains(&outer) {
        notes.about(label, "outerConeAngle is clamped; it is half the cone's angle in radians, at most 1.571");
    }
    LightKind::Spot { inner: inner.clamp(0.0, FRAC_PI_2), outer: outer.clamp(NARROWEST, FRAC_PI_2) }
}

/// The camera at the origin, unless it sees nothing.
pub fn camera(json: &json::Camera, label: Label, notes: &Notes) -> Option<Camera> {
    let projection = match (json.kind.as_str(), &json.perspective, &json.orthographic) {
        ("orthographic", _, Some(lens)) => {
            let far = lens.zfar.unwrap_or_default();
            Some(Projection::Orthographic { half_height: lens.ymag.abs(), near: lens.znear, far })
        }
        (_, Some(lens), _) => {
            let near = if lens.znear > 0.0 { lens.znear } else { 0.01 };
            Some(Projection::Perspective {
                yfov: lens.yfov,
                near,
                far: lens.zfar.filter(|&far| far > near && far < f32::MAX),
            })
        }
        _ => None,
    };
    let placed = |projection| Camera { position: DVec3::ZERO, rotation: Quat::IDENTITY, projection }.checked().ok();
    let camera = projection.and_then(placed);
    if camera.is_none() {
        notes.about(label, "the camera is left out, as its field of view (in radians) or depth range is not valid");
    }
    camera
}
