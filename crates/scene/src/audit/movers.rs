//! Lights that never move, and whether anything moves near them.

use std::collections::HashSet;

use super::Subject;
use super::survey::{Lamp, Survey};
use super::tree::Tree;
use crate::{Bounds, InstanceId, Mobility, Scene, Target};

const SAMPLES_A_SECOND: f64 = 8.0;
/// A long animation of many movers is sampled more coarsely, to about this many evaluations.
const MOST_SAMPLES: usize = 1 << 22;
/// How far, in metres, a mover's path may stretch one box before it gets another.
const STRETCH: f64 = 2.0;

/// The movable, shadow-casting lights that never move: those that no mover comes near, and the others.
pub fn still_lights(survey: &Survey) -> (Vec<Subject>, Vec<Subject>) {
    let scene = survey.scene;
    let moved = scene.channels().iter().filter_map(|channel| match channel.target {
        Target::Translation(node) | Target::Rotation(node) | Target::Scale(node) => Some(node),
        _ => None,
    });
    let moved: HashSet<_> = moved.collect();
    let moves = |lamp: &Lamp| {
        let mut carriers = std::iter::successors(scene.node_of(lamp.id), |&node| scene.node(node)?.parent);
        lamp.light.animated && carriers.any(|node| moved.contains(&node))
    };
    let is_labelled_movable = |lamp: &&Lamp| lamp.light.cast_shadows && lamp.light.mobility == Mobility::Movable;
    let still: Vec<_> = survey.lamps.iter().filter(is_labelled_movable).filter(|lamp| !moves(lamp)).collect();
    let paths: Tree<InstanceId> = if still.is_empty() { Vec::new() } else { paths(scene) }.into_iter().collect();

    let (mut alone, mut visited) = (Vec::new(), Vec::new());
    for lamp in still {
        let subject = survey.about_lamp(lamp, lamp.shadow_views());
        match paths.search(|path| lamp.reach.touches(path)).next() {
            None => alone.push(subject),
            Some(&mover) => {
                let detail = format!("{:?} comes within reach", scene.instance_name(mover));
                visited.push(Subject { detail, related: Some(mover.into()), ..subject });
            }
        }
    }
    (alone, visited)
}

/// Boxes that cover everywhere that each animated caster goes.
fn paths(scene: &Scene) -> Vec<(Bounds, InstanceId)> {
    let casters = scene.instances().filter(|(_, instance)| instance.animated && instance.cast_shadows);
    let mut open: Vec<_> = casters.map(|(id, _)| (Bounds::EMPTY, id)).collect();
    if open.is_empty() {
        return open;
    }
    let affordable = MOST_SAMPLES / (open.len() + scene.channels().len()).max(1024);
    let steps = ((scene.duration() * SAMPLES_A_SECOND) as usize).clamp(16, affordable.max(16));
    let (mut played, mut closed) = (scene.clone(), Vec::new());
    for step in 0..=steps {
        played.set_time(scene.duration() * step as f64 / steps as f64);
        for (swept, id) in &mut open {
            let Some(now) = played.instance(*id).map(|instance| played.world_bounds(instance)) else { continue };
            *swept = swept.union(now);
            // The next box starts here as well, so that the way between two samples is covered.
            if (swept.size() - now.size()).max_element() > STRETCH {
                closed.push((std::mem::replace(swept, now), *id));
            }
        }
    }
    closed.extend(open);
    closed
}
