//! A mountain valley on an autumn evening: a trail leads down a meadow, past cabins, to a lake.

mod cabin;
mod land;
mod plants;

use glam::{Vec2, Vec3, vec2, vec3};

use super::paint::{ramp, rgb};
use super::stage::{Dice, Stage, gaze, standing};
use crate::{Light, Scene};
use land::{Land, trail};
use plants::Plants;

const TREES: usize = 6_000;
const BUSHES: usize = 9_000;
const ROCKS: usize = 3_000;
const TUFTS: usize = 82_000;

/// Where each cabin stands, and which way it faces, in radians from +Z.
const CABINS: [(Vec2, f32); 4] =
    [(vec2(17.0, 22.0), -0.9), (vec2(38.0, -18.0), -0.7), (vec2(-42.0, -16.0), 0.5), (vec2(-80.0, -2.0), 0.9)];
/// Trees that frame the first view, or throw their shadows across it: where each stands, and whether it is a spruce.
const FRAMING_TREES: [(Vec2, bool); 11] = [
    (vec2(15.5, 45.0), false),
    (vec2(24.0, 33.0), false),
    (vec2(27.0, 20.0), true),
    (vec2(22.0, 10.0), true),
    (vec2(-17.0, 39.0), true),
    (vec2(-26.0, 30.0), true),
    (vec2(-19.0, 20.0), false),
    (vec2(-25.0, 63.5), false),
    (vec2(-30.0, 56.5), true),
    (vec2(-34.0, 48.0), true),
    (vec2(-20.0, 46.0), false),
];

/// A valley under a low sun, with 100,000 trees, bushes, rocks and grass tufts, four cabins, and mountains
/// three kilometres away. A tree is two instances, its trunk and its cut-out foliage.
pub fn forest(seed: u64) -> Scene {
    let mut stage = Stage::new(seed);
    let land = Land::new(&mut stage.dice);
    land.lay(&mut stage);
    cabin::build(&mut stage, CABINS.map(|(site, yaw)| standing(land.surface(site) + Vec3::Y * 0.5, yaw, 1.0)));
    grow(&mut stage, &land);
    let sun = Light { color: rgb(0xFFDCA8), ..Light::sun(vec3(0.94, -0.27, -0.15), 30_000.0) };
    stage.light("sun", sun, None);
    stage.fly("walk", |time| {
        let z = 62.0 - 1.15 * time;
        (land.surface(vec2(trail(z), z)) + Vec3::Y * 1.7, gaze(-0.05 + 0.4 * (0.22 * time).sin(), 0.03))
    });
    stage.fly("aerial", |time| (vec3(30.0, 70.0, 150.0 - 3.5 * time), gaze(0.1 + 0.3 * (0.12 * time).sin(), -0.12)));
    stage.scene
}

fn grow(stage: &mut Stage, land: &Land) {
    let plants = Plants::new(stage);
    for (site, is_spruce) in FRAMING_TREES {
        plants.tree(stage, land.surface(site), is_spruce, 1.0);
    }
    for _ in FRAMING_TREES.len()..TREES {
        // The cameras look north, so few trees are spent on the south.
        let foot = find_site(&mut stage.dice, land, 800.0, |site| land.woodland(site) * ramp(200.0, 0.0, site.y));
        let is_spruce = !stage.dice.chance(land.birchwood(foot));
        // Far trees are sparser, so they are larger.
        let scale = stage.dice.between(0.7, 1.25) + 0.8 * ramp(250.0, 700.0, foot.length());
        plants.tree(stage, foot, is_spruce, scale);
    }
    for _ in 0..BUSHES {
        let foot = find_site(&mut stage.dice, land, 320.0, |site| (0.1 + land.woodland(site)) * off_trail(site, 3.0));
        plants.bush(stage, foot);
    }
    for _ in 0..ROCKS {
        let foot = find_site(&mut stage.dice, land, 200.0, |site| off_trail(site, 1.8));
        plants.rock(stage, foot);
    }
    for index in 0..TUFTS {
        let foot = if index % 5 == 0 {
            trailside(&mut stage.dice, land)
        } else {
            find_site(&mut stage.dice, land, 200.0, |site| off_trail(site, 0.7))
        };
        plants.tuft(stage, foot, land.patches(foot));
    }
}

/// A random point of dry, unbuilt ground within `reach` metres of the origin, as likely as `density` says.
fn find_site(dice: &mut Dice, land: &Land, reach: f32, density: impl Fn(Vec2) -> f32) -> Vec3 {
    loop {
        let site = vec2(dice.around(reach), dice.around(reach));
        if dice.chance(density(site))
            && let Some(foot) = free_ground(land, site)
        {
            return foot;
        }
    }
}

/// A random point in the strip of meadow that the walk sees closely.
fn trailside(dice: &mut Dice, land: &Land) -> Vec3 {
    loop {
        let z = dice.between(-25.0, 66.0);
        let site = vec2(trail(z) + dice.around(24.0), z);
        if dice.chance(off_trail(site, 0.7))
            && let Some(foot) = free_ground(land, site)
        {
            return foot;
        }
    }
}

fn free_ground(land: &Land, site: Vec2) -> Option<Vec3> {
    let foot = land.surface(site);
    (foot.y > 0.25 && CABINS.iter().all(|(cabin, _)| cabin.distance(site) > 4.5)).then_some(foot)
}

/// Zero within `margin` metres of the trail's middle, rising to one just outside that.
fn off_trail(site: Vec2, margin: f32) -> f32 {
    ramp(margin, margin + 0.6, (site.x - trail(site.y)).abs())
}
