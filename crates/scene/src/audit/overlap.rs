//! Places that very many lights reach.

use glam::DVec3;

use super::Subject;
use super::survey::{Lamp, Survey};
use crate::LightKind;

/// Counting the lights on a crowded place is slow, and more of them would tell the user nothing new.
const MOST_PLACES: usize = 256;

/// Probes the middle of each lamp's beam. The lamps of a crowded place are not probed again.
pub fn crowded_places(survey: &Survey) -> Vec<Subject> {
    let mut reported = vec![false; survey.lamps.len()];
    let probe = |(index, lamp): (usize, &Lamp)| {
        let point = (!reported[index]).then(|| middle_of_beam(lamp))?;
        let crowd: Vec<_> = survey.lamps_on(point).collect();
        (crowd.len() >= survey.options.crowded_lights).then(|| {
            crowd.iter().for_each(|&other| reported[other] = true);
            let detail = format!("{} lights reach this point", crowd.len());
            Subject { position: point.into(), detail, ..survey.about_lamp(lamp, crowd.len()) }
        })
    };
    survey.lamps.iter().enumerate().filter_map(probe).take(MOST_PLACES).collect()
}

fn middle_of_beam(lamp: &Lamp) -> DVec3 {
    let ahead = if lamp.light.kind == LightKind::Point { 0.0 } else { lamp.reach.radius / 3.0 };
    lamp.light.position + lamp.light.direction().as_dvec3() * ahead
}
