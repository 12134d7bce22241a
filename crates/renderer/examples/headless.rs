//! Draws a glTF file to a PNG, with no window.
//!
//! `cargo run --release -p lamplighter --example headless -- SCENE.glb OUT.png`

use std::error::Error;

use lamplighter::image::RgbaImage;
use lamplighter::scene::{Camera, gltf};
use lamplighter::{Renderer, Settings, Viewport};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [input, output] = &arguments[..] else { return Err("usage: headless SCENE.glb OUT.png".into()) };
    Ok(picture(input, 1280, 720)?.save(output)?)
}

fn picture(path: &str, width: u32, height: u32) -> Result<RgbaImage, Box<dyn Error>> {
    let mut scene = gltf::load(path, &Default::default())?.scene;
    let camera = Camera::framing(scene.bounds(), width as f32 / height as f32);
    let mut renderer = Renderer::new(Settings::default())?;
    let mut viewport = Viewport::new(width, height);
    renderer.draw_settled(&mut scene, &mut viewport, &camera)?;
    Ok(renderer.read_picture(&viewport)?.wait()?)
}

#[test]
fn a_brick_house_fills_the_middle_of_the_picture() {
    let picture = picture(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/kit/building_low.gltf"), 64, 48).unwrap();
    let reddish = picture.pixels().filter(|pixel| i32::from(pixel[0]) > i32::from(pixel[2]) + 20).count();
    assert!((100..2000).contains(&reddish), "{reddish} reddish pixels");
}
