//! Textures, cut-outs and blending.

use lamplighter::glam::{Affine2, DAffine3, Vec2, Vec3, Vec4};
use lamplighter::image::RgbaImage;
use lamplighter::scene::{Alpha, Image, Material, Mesh, Texture, Wrap};

use crate::fixture::*;
use crate::oracle;

/// Sixteen colours, no two alike.
fn swatches(stage: &mut Stage) -> Texture {
    let texture = stage.texture(4, |x, y| [60 + 60 * x as u8, 60 + 60 * y as u8, 200 - 40 * ((x + y) % 2) as u8, 255]);
    Texture { nearest: true, ..texture }
}

fn white() -> Material {
    Material::matte(Vec3::ONE)
}

/// A square of 2 m with this material, under a sun straight above.
fn swatch(mesh: Mesh, material: impl FnOnce(&mut Stage) -> Material) -> Stage {
    let mut stage = Stage::empty();
    let material = material(&mut stage);
    let (mesh, material) = (stage.add_mesh(mesh).unwrap(), stage.paint(material));
    stage.put(mesh, material, placed([0.0; 3], [2.0; 3]));
    stage.light(sun([0.0, 1.0, 0.0]));
    stage
}

#[track_caller]
fn assert_traced(rig: &mut Rig, stage: &mut Stage, what: &str) {
    let camera = overhead(0.0, 0.0, 2.0);
    let traced = oracle::trace(stage, &camera, rig.viewport.size());
    rig.settled(stage, &camera).assert_near(&traced, 1, what);
}

#[test]
fn every_pair_of_wrap_modes_holds_under_a_transform() {
    let mut rig = Rig::new([96, 96], "");
    let modes = [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror];
    let transform = Affine2::from_scale_angle_translation(Vec2::new(3.0, 2.5), 0.3, Vec2::new(-0.7, -1.2));
    for wrap in modes.into_iter().flat_map(|u| modes.map(|v| [u, v])) {
        let texture = |stage: &mut Stage| Some(Texture { wrap, transform, ..swatches(stage) });
        let mut stage = swatch(shapes::quad(), |stage| Material { base_color_texture: texture(stage), ..white() });
        assert_traced(&mut rig, &mut stage, &format!("{wrap:?}"));
    }
}

#[test]
fn a_filtered_texture_blends_across_a_repeating_edge_and_no_other() {
    let mut rig = Rig::new([65, 65], "");
    for (wrap, expected) in [(Wrap::Repeat, 0.5), (Wrap::Clamp, 1.0), (Wrap::Mirror, 1.0)] {
        let mut stage = swatch(shapes::quad(), |stage| {
            let halves = stage.texture(4, |x, _| if x < 2 { [255; 4] } else { [0, 0, 0, 255] });
            let transform = Affine2::from_translation(Vec2::new(-0.5, 0.0));
            let emission_texture = Some(Texture { wrap: [wrap; 2], transform, ..halves });
            // A neighbour in the atlas, which must not bleed.
            let base_color_texture = Some(stage.texture(4, |_, _| [0, 0, 0, 255]));
            Material { emission: Vec3::splat(100.0), emission_texture, base_color_texture, ..white() }
        });
        let level = rig.settled(&mut stage, &overhead(0.0, 0.0, 2.0)).at([0.0; 3]) / 100.0;
        assert!((level - expected).abs() < 0.02, "{wrap:?}: {level}");
    }
}

#[test]
fn the_second_uv_set_and_vertex_colours_are_used() {
    let mut mesh = shapes::quad();
    mesh.uvs[1] = mesh.uvs[0].iter().map(|uv| Vec2::new(1.0 - uv.y, 0.5 * uv.x)).collect();
    mesh.colors = vec![Vec4::ONE, Vec4::new(1.0, 0.2, 0.2, 1.0), Vec4::new(0.2, 1.0, 0.5, 1.0), Vec4::splat(0.5)];
    let mut rig = Rig::new([64, 64], "");
    assert_traced(&mut rig, &mut swatch(mesh.clone(), |_| white()), "colours alone");
    let texture = |stage: &mut Stage| Some(Texture { uv_set: 1, ..swatches(stage) });
    assert_traced(
        &mut rig,
        &mut swatch(mesh, |stage| Material { base_color_texture: texture(stage), ..white() }),
        "both",
    );
}

#[test]
fn a_minified_texture_averages_in_linear_light() {
    let mut rig = Rig::new([16, 16], "");
    let mut stage = swatch(shapes::quad(), |stage| {
        let checks = stage.texture(256, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
        Material { base_color_texture: Some(checks), ..white() }
    });
    let mut grey = swatch(shapes::quad(), |_| Material::matte(Vec3::splat(0.5)));
    let camera = overhead(0.013, 0.0, 1.9);
    rig.settled(&mut stage, &camera).assert_near(&rig.settled(&mut grey, &camera), 0, "checks");
}

#[test]
fn the_metallic_roughness_texture_multiplies_its_factors() {
    let gold = Material { metallic: 1.0, roughness: 0.8, ..Material::matte(Vec3::new(0.9, 0.6, 0.2)) };
    let mut textured = swatch(shapes::ball(24), |stage| {
        let metallic_roughness_texture = Some(stage.texture(2, |_, _| [255, 153, 102, 255]));
        Material { metallic_roughness_texture, ..gold.clone() }
    });
    let mut plain = swatch(shapes::ball(24), |_| Material { metallic: 0.4, roughness: 0.48, ..gold.clone() });
    let (mut rig, camera) = (Rig::new([64, 64], ""), overhead(0.0, 0.0, 2.0));
    rig.settled(&mut textured, &camera).assert_near(&rig.settled(&mut plain, &camera), 0, "gold");
}

#[test]
fn a_normal_map_tilts_right_and_up_in_its_image() {
    // The image's right is +X and its up is -Z, until the instance is mirrored or turned over.
    let cases = [
        ([2.0, 2.0, 2.0], 1.0, Vec3::new(0.6, 0.6, -0.2)),
        ([2.0, 2.0, 2.0], 0.5, Vec3::new(0.3, 0.6, -0.1)),
        ([-2.0, 2.0, 2.0], 1.0, Vec3::new(-0.6, 0.6, -0.2)),
        ([2.0, 2.0, -2.0], 1.0, Vec3::new(0.6, 0.6, 0.2)),
        ([2.0, -2.0, 2.0], 1.0, Vec3::new(-0.6, 0.6, 0.2)),
    ];
    let mut generated = Mesh { tangents: Vec::new(), ..shapes::quad() };
    generated.generate_tangents(0).unwrap();
    let mut rig = Rig::new([16, 16], "");
    for (scale, normal_scale, expected) in cases {
        let mut stage = swatch(generated.clone(), |stage| {
            let normal_texture = Some(stage.texture(2, |_, _| [204, 153, 204, 255]));
            Material { normal_texture, normal_scale, double_sided: true, ..white() }
        });
        let (id, _) = stage.instances().next().unwrap();
        stage.set_transform(id, placed([0.0; 3], scale)).unwrap();
        rig.settled(&mut stage, &overhead(0.0, 0.0, 2.0));
        let (renderer, viewport) = rig.parts();
        let normal = Vec3::from(renderer.read_normals(viewport).unwrap().wait().unwrap()[(8, 8)].0);
        assert!(normal.abs_diff_eq(expected.normalize(), 0.01), "scale {scale:?} × {normal_scale}: {normal}");
    }
}

#[test]
fn an_unlit_surface_shows_its_colour_in_light_and_in_shadow() {
    let color = Vec3::new(0.8, 0.4, 0.1);
    let mut stage = swatch(shapes::quad(), |_| Material { unlit: true, ..Material::matte(color) });
    stage.block([1.0, 30.0, 0.0], [2.0, 0.1, 4.0]);
    let mut rig = Rig::new([16, 16], "tonemap=none");
    for exposure in ["exposure=2", "exposure=12"] {
        rig.set(exposure);
        rig.settled(&mut stage, &overhead(0.0, 0.0, 2.0));
        for pixel in rig.picture().pixels() {
            let errors = [0, 1, 2].map(|channel| pixel[channel].abs_diff([231, 170, 89][channel]));
            assert!(errors.iter().all(|&error| error <= 2), "{exposure}: {pixel:?}");
        }
    }
}

#[test]
fn a_cut_out_casts_the_shadow_of_what_is_left() {
    let mut rig = Rig::new([192, 144], "");
    for light in [lamp([0.5, 4.0, -2.0], 12.0), spot_down([0.5, 4.0, -2.0], 12.0, 60.0), sun([0.2, 1.0, -1.0])] {
        let mut stage = Stage::with_floor(30.0);
        let holes = stage.texture(64, |x, y| [255, 255, 255, if (x / 16 + y / 32) % 2 == 0 { 255 } else { 0 }]);
        let holes = Texture { transform: Affine2::from_angle(0.4), ..holes };
        let lattice = Material { base_color_texture: Some(holes), alpha: Alpha::Mask(0.5), ..white() };
        let lattice = stage.paint(lattice);
        stage.put(stage.quad, lattice, placed([0.0, 1.5, -1.0], [2.0; 3]));
        stage.light(light);
        let camera = camera([0.0, 4.5, 4.0], [0.0, 0.5, 0.0]);
        oracle::assert_shadows(&rig.settled(&mut stage, &camera), &stage, &camera, 2, &format!("{:?}", light.kind));
    }
}

#[test]
fn blended_surfaces_are_sorted_lit_and_shadowed() {
    let mut stage = Stage::with_floor(30.0);
    stage.block([0.5, 2.8, -1.0], [0.6, 0.1, 0.6]);
    // In no order. The one that is mostly opaque casts a shadow too.
    for (height, color) in [(1.0, [0.9, 0.1, 0.1, 0.4]), (1.6, [0.1, 0.1, 0.9, 0.3]), (0.4, [0.1, 0.9, 0.1, 0.8])] {
        let glass = Material { base_color: color.into(), alpha: Alpha::Blend, double_sided: true, ..white() };
        let glass = stage.paint(glass);
        stage.put(stage.quad, glass, placed([0.0, height, 0.0], [3.0 - height; 3]));
    }
    stage.light(lamp([1.0, 4.5, -2.0], 12.0));
    stage.light(sun([0.6, 1.0, -0.5]));
    // It reaches the top pane and no opaque surface.
    stage.light(lamplighter::scene::Light { intensity: 3.0, ..lamp([-0.3, 2.0, 0.3], 0.7) });
    for profile in PROFILES {
        let mut rig = Rig::new([192, 144], profile);
        for eye in [[0.0, 5.0, 3.5], [-3.0, 4.5, 1.0]] {
            let camera = camera(eye, [0.0, 0.7, 0.0]);
            oracle::assert_shadows(&rig.frame(&mut stage, &camera), &stage, &camera, 2, &format!("{profile} {eye:?}"));
        }
    }
}

#[test]
fn blended_surfaces_are_sorted_again_when_the_camera_crosses_them() {
    let mut stage = Stage::empty();
    for (z, emission) in [(-0.5, Vec3::X), (0.5, Vec3::Y)] {
        let base_color = Vec4::new(0.0, 0.0, 0.0, 0.5);
        let glass = stage.paint(Material { base_color, emission, alpha: Alpha::Blend, double_sided: true, ..white() });
        let upright = DAffine3::from_rotation_x(std::f64::consts::FRAC_PI_2);
        stage.put(stage.quad, glass, placed([0.0, 0.0, z], [2.0; 3]) * upright);
    }
    let mut rig = Rig::new([16, 16], "");
    for (z, expected) in [(3.0, Vec3::new(0.25, 0.5, 0.0)), (-3.0, Vec3::new(0.5, 0.25, 0.0))] {
        let color = rig.frame(&mut stage, &camera([0.0, 0.0, z], [0.0; 3])).color_at([0.0; 3]);
        assert!(color.abs_diff_eq(expected, 0.005), "from {z}: {color}");
    }
}

#[test]
fn blended_surfaces_are_sorted_again_when_the_scene_is_another() {
    let (mut rig, camera) = (Rig::new([8, 8], ""), overhead(0.0, 0.0, 1.0));
    for (side, expected) in [(1.0, Vec3::new(0.25, 0.5, 0.0)), (-1.0, Vec3::new(0.5, 0.25, 0.0))] {
        let mut stage = Stage::empty();
        for (height, emission) in [(-side, Vec3::X), (side, Vec3::Y)] {
            let glass = stage.paint(Material { base_color: Vec4::W / 2.0, emission, alpha: Alpha::Blend, ..white() });
            stage.put(stage.quad, glass, placed([0.0, height, 0.0], [2.0; 3]));
        }
        let color = rig.frame(&mut stage, &camera).color_at([0.0; 3]);
        assert!(color.abs_diff_eq(expected, 0.005), "side {side}: {color}");
    }
}

#[test]
fn emission_keeps_its_strength_from_an_ember_to_a_filament() {
    let mut rig = Rig::new([8, 8], "");
    for (strength, scale) in [(0.01, 1.0), (40.0, 1.0), (40.0, 683.0)] {
        rig.set(&format!("lights.emission_scale={scale} lights.scale=0"));
        let emission = Vec3::new(1.0, 0.5, 0.25) * strength;
        let mut stage = swatch(shapes::quad(), |_| Material { emission, ..white() });
        let ratio = rig.settled(&mut stage, &overhead(0.0, 0.0, 1.0)).color_at([0.0; 3]) / (emission * scale);
        assert!(ratio.abs_diff_eq(Vec3::ONE, 0.01), "{strength} cd/m² × {scale}: {ratio}");
    }
}

#[test]
fn a_texture_of_any_size_fills_its_surface() {
    let mut rig = Rig::new([48, 48], "");
    for (width, height) in [(1, 1), (100, 100), (300, 70), (1, 200), (257, 2)] {
        let ramp = |at: u32, of: u32| if of > 2 { 120 + (120 * at / of) as u8 } else { 180 };
        let pixels = RgbaImage::from_fn(width, height, |x, y| [ramp(x, width), ramp(y, height), 200, 255].into());
        let mut stage = swatch(shapes::quad(), |stage| {
            let image = stage.add_image(Image { pixels, ..Image::default() }).unwrap();
            Material {
                base_color_texture: Some(Texture { mipmaps: false, wrap: [Wrap::Clamp; 2], ..Texture::new(image) }),
                ..white()
            }
        });
        assert_traced(&mut rig, &mut stage, &format!("{width}×{height}"));
    }
}
