//! Ranges and tags that cost more than they give.

use super::Subject;
use super::survey::{Lamp, Survey};
use super::tree::Ball;

/// A range this many times the visible reach covers eight times the volume.
const EXCESS: f64 = 2.0;
/// The tag is overused on more than this many lights, if they are also more than a tenth of all that cast.
const FEW_TAGS: usize = 16;

pub fn without_range(survey: &Survey) -> Vec<Subject> {
    let subject = |lamp: &Lamp| Subject {
        detail: format!("it reaches {:.1} m", lamp.reach.radius),
        ..survey.about_lamp(lamp, survey.casters.count(lamp.reach))
    };
    survey.lamps.iter().filter(|lamp| lamp.light.range.is_none()).map(subject).collect()
}

pub fn with_excess_range(survey: &Survey) -> Vec<Subject> {
    let subject = |lamp: &Lamp| {
        let visible = f64::from(survey.options.visible_reach(lamp.light));
        (lamp.reach.radius > EXCESS * visible).then(|| {
            let wasted =
                survey.casters.count(lamp.reach) - survey.casters.count(Ball { radius: visible, ..lamp.reach });
            let detail = format!("its range is {:.1} m, and its visible reach {visible:.1} m", lamp.reach.radius);
            Subject { detail, ..survey.about_lamp(lamp, wasted) }
        })
    };
    survey.lamps.iter().filter_map(subject).collect()
}

pub fn overused_tag(survey: &Survey) -> Vec<Subject> {
    let casting = || survey.lamps.iter().filter(|lamp| lamp.light.cast_shadows);
    let tagged = || casting().filter(|lamp| lamp.light.always_shadow);
    if tagged().count() <= FEW_TAGS.max(casting().count() / 10) {
        return Vec::new();
    }
    tagged().map(|lamp| survey.about_lamp(lamp, lamp.shadow_views())).collect()
}
