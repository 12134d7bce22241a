//! Builds a ring of pyramids round a lamp, and reads back the picture, the depth and which object is where.
//!
//! `cargo run --release -p lamplighter --example scene_in_code -- OUT.png`

use std::error::Error;
use std::f64::consts::TAU;

use lamplighter::glam::{DAffine3, DVec3, Vec3, dvec3, vec3};
use lamplighter::image::RgbaImage;
use lamplighter::scene::{Camera, Instance, Light, Material, Mesh, Scene, SceneError};
use lamplighter::{Renderer, Settings, Viewport};

fn main() -> Result<(), Box<dyn Error>> {
    let output = std::env::args().nth(1).ok_or("usage: scene_in_code OUT.png")?;
    let sight = look(1280, 720)?;
    println!("In the middle is the {}, {:.2} m away.", sight.name, sight.metres);
    Ok(sight.picture.save(output)?)
}

fn build() -> Result<Scene, SceneError> {
    let mut scene = Scene::default();
    let white = scene.add_material(Material::matte(Vec3::splat(0.8)))?;
    // A mesh without normals is shaded flat.
    let positions = vec![Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Y * 2.0];
    let mut mesh = |name: &str, indices| {
        scene.add_mesh(Mesh { name: name.into(), positions: positions.clone(), indices, ..Mesh::default() })
    };
    let floor = mesh("floor", vec![0, 1, 2, 0, 2, 3])?;
    let pyramid = mesh("pyramid", vec![0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4])?;
    scene.add_instance(Instance::new(floor, white, DAffine3::from_scale(DVec3::splat(40.0))))?;
    for step in 0..8 {
        let turn = DAffine3::from_rotation_y((f64::from(step) + 0.5) / 8.0 * TAU);
        let tint = vec3(1.0, 0.3, 0.1).lerp(vec3(0.1, 0.5, 1.0), step as f32 / 7.0);
        let place = turn * DAffine3::from_translation(DVec3::Z * 4.0);
        scene.add_instance(Instance { tint, ..Instance::new(pyramid, white, place) })?;
    }
    scene.add_light(Light::point(DVec3::Y * 3.5, 800.0))?;
    Ok(scene)
}

/// A picture, and what is in the middle of it.
struct Sight {
    picture: RgbaImage,
    name: String,
    metres: f32,
}

fn look(width: u32, height: u32) -> Result<Sight, Box<dyn Error>> {
    let mut scene = build()?;
    let mut settings = Settings::default();
    settings.output.instances = true;
    let mut renderer = Renderer::new(settings)?;
    let mut viewport = Viewport::new(width, height);
    renderer.draw_settled(&mut scene, &mut viewport, &Camera::look_at(dvec3(0.0, 9.0, 12.0), DVec3::ZERO))?;

    // Nothing waits for the GPU until a result is asked for.
    let picture = renderer.read_picture(&viewport)?;
    let depth = renderer.read_depth(&viewport)?;
    let instances = renderer.read_instances(&viewport)?;
    let middle = (height / 2 * width + width / 2) as usize;
    let name = instances.wait()?[middle].map_or("sky", |id| scene.instance_name(id)).to_owned();
    Ok(Sight { picture: picture.wait()?, name, metres: depth.wait()?.as_raw()[middle] })
}

#[test]
fn the_camera_sees_the_floor_fifteen_metres_away() {
    let sight = look(97, 65).unwrap();
    assert_eq!(sight.name, "floor");
    assert!((sight.metres - 15.0).abs() < 0.2, "{} m", sight.metres);
}
