//! A ray tracer for direct light, written from the glTF specification. It shares no code with the renderer.
//!
//! It takes one ray through each pixel's centre, and knows base colour textures but no others.

use std::f32::consts::PI;
use std::time::Duration;

use lamplighter::glam::{Affine3A, DVec3, Mat4, UVec2, Vec2, Vec3, Vec3A, Vec4};
use lamplighter::image::Rgba32FImage;
use lamplighter::scene::*;
use obvhs::bvh2::{Bvh2, builder::build_bvh2_from_tris};
use obvhs::{BvhBuildParams, ray::Ray, triangle::Triangle};

use crate::fixture::Radiance;

/// Metres by which a shadow ray starts above its surface.
const LIFT: f32 = 2e-4;

/// The scene as `camera` sees it.
pub fn trace(scene: &Scene, camera: &Camera, size: UVec2) -> Radiance {
    Tracer::new(scene, camera, true).picture(size)
}

/// The same with no shadows.
pub fn trace_unshadowed(scene: &Scene, camera: &Camera, size: UVec2) -> Radiance {
    Tracer::new(scene, camera, false).picture(size)
}

/// Fails unless `picture` is the traced one, give or take `slack` pixels at edges, and would not be without shadows.
#[track_caller]
pub fn assert_shadows(picture: &Radiance, scene: &Scene, camera: &Camera, slack: i32, what: &str) {
    let size = picture.pixels.dimensions().into();
    let (traced, unshadowed) = (trace(scene, camera, size), trace_unshadowed(scene, camera, size));
    let [_, in_shadow] = unshadowed.outliers(&traced, slack);
    let is_telling = in_shadow > size.element_product() as usize / 500;
    unshadowed.check(is_telling, &traced, &format!("{what}: the scene has too little shadow to test"));
    picture.assert_near(&traced, slack, what);
}

/// How far `picture` is from the traced one, over how far a picture with no shadows is. 0 is perfect.
pub fn shadow_error(picture: &Radiance, scene: &Scene, camera: &Camera) -> f32 {
    let size = picture.pixels.dimensions().into();
    let traced = trace(scene, camera, size);
    let distance = |other: &Radiance| other.levels().zip(traced.levels()).map(|(a, b)| (a - b).abs()).sum::<f32>();
    distance(picture) / distance(&trace_unshadowed(scene, camera, size))
}

/// A triangle's instance and its three vertices.
struct Face<'a> {
    instance: &'a Instance,
    vertices: [usize; 3],
    normals: [Vec3; 3],
}

/// Where a ray meets a surface.
struct Hit<'a> {
    distance: f32,
    instance: &'a Instance,
    material: &'a Material,
    color: Vec4,
    /// Both are of the front side.
    normal: Vec3,
    face_normal: Vec3,
}

/// It works in world axes, with the eye at the origin.
struct Tracer<'a> {
    scene: &'a Scene,
    camera: &'a Camera,
    has_shadows: bool,
    triangles: Vec<Triangle>,
    faces: Vec<Face<'a>>,
    bvh: Bvh2,
}

impl<'a> Tracer<'a> {
    fn new(scene: &'a Scene, camera: &'a Camera, has_shadows: bool) -> Self {
        let (mut triangles, mut faces) = (Vec::new(), Vec::new());
        for (_, instance) in scene.instances().filter(|(_, instance)| instance.visible) {
            let mesh = scene.mesh(instance.mesh).unwrap();
            let posed: Vec<_> = (0..mesh.positions.len()).map(|at| pose(mesh, instance, at, camera.position)).collect();
            let is_mirrored = instance.transform.matrix3.determinant() < 0.0;
            for &[a, b, c] in mesh.indices.as_chunks().0 {
                let vertices = if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|index| index as usize);
                let [v0, v1, v2] = vertices.map(|index| Vec3A::from(posed[index].0));
                triangles.push(Triangle { v0, v1, v2 });
                faces.push(Face { instance, vertices, normals: vertices.map(|index| posed[index].1) });
            }
        }
        let bvh = build_bvh2_from_tris(&triangles, BvhBuildParams::fastest_build(), &mut Duration::default());
        Self { scene, camera, has_shadows, triangles, faces, bvh }
    }

    fn picture(&self, size: UVec2) -> Radiance {
        let pixels = Rgba32FImage::from_fn(size.x, size.y, |x, y| {
            let place = (2.0 * UVec2::new(x, y).as_vec2() + 1.0 - size.as_vec2()) / size.y as f32;
            let aside = self.camera.rotation * Vec3::new(place.x, -place.y, 0.0);
            let (origin, direction) = match self.camera.projection {
                Projection::Perspective { yfov, .. } => {
                    (Vec3::ZERO, self.camera.forward() + aside * (yfov / 2.0).tan())
                }
                Projection::Orthographic { half_height, .. } => (aside * half_height, self.camera.forward()),
            };
            self.radiance(origin, direction.normalize()).extend(1.0).to_array().into()
        });
        Radiance::new(pixels, self.camera)
    }

    /// Blends the surfaces along a ray, front to back.
    fn radiance(&self, origin: Vec3, direction: Vec3) -> Vec3 {
        let mut hits = self.hits(origin, direction, f32::INFINITY);
        hits.retain(|hit| hit.material.double_sided || hit.face_normal.dot(direction) < 0.0);
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let (mut sum, mut through) = (Vec3::ZERO, 1.0);
        for hit in hits {
            let cover = if hit.material.alpha == Alpha::Blend { hit.color.w } else { 1.0 };
            sum += self.shade(&hit, origin + direction * hit.distance, -direction) * cover * through;
            through *= 1.0 - cover;
            if through == 0.0 {
                break;
            }
        }
        sum
    }

    /// Every surface along a ray that its material does not cut away.
    fn hits(&self, origin: Vec3, direction: Vec3, length: f32) -> Vec<Hit<'a>> {
        let mut hits = Vec::new();
        self.bvh.ray_traverse_anyhit(Ray::new(origin.into(), direction.into(), 0.0, length), |ray, primitive| {
            let index = self.bvh.primitive_indices[primitive] as usize;
            hits.extend(intersect(&self.triangles[index], ray).map(|(distance, at)| self.hit(index, distance, at)));
        });
        hits.retain(|hit| !matches!(hit.material.alpha, Alpha::Mask(cutoff) if hit.color.w < cutoff));
        // A ray along an edge meets both of its triangles.
        hits.dedup_by(|a, b| (a.distance - b.distance).abs() < 1e-5 && a.face_normal.dot(b.face_normal) > 0.99);
        hits
    }

    fn hit(&self, index: usize, distance: f32, weights: Vec3) -> Hit<'a> {
        let (&Face { instance, vertices, normals }, triangle) = (&self.faces[index], &self.triangles[index]);
        let (mesh, material) =
            (self.scene.mesh(instance.mesh).unwrap(), self.scene.material(instance.material).unwrap());
        let mut color = material.base_color * instance.tint.extend(1.0);
        if !mesh.colors.is_empty() {
            color *= (0..3).map(|corner| mesh.colors[vertices[corner]] * weights[corner]).sum::<Vec4>();
        }
        if let Some(texture) = &material.base_color_texture {
            let uvs = &mesh.uvs[usize::from(texture.uv_set)];
            color *= self.texel(texture, (0..3).map(|corner| uvs[vertices[corner]] * weights[corner]).sum());
        }
        let normal = (0..3).map(|corner| normals[corner] * weights[corner]).sum::<Vec3>().normalize();
        let face_normal = (triangle.v1 - triangle.v0).cross(triangle.v2 - triangle.v0).normalize().into();
        Hit { distance, instance, material, color, normal, face_normal }
    }

    /// The nearest texel, in linear light.
    fn texel(&self, texture: &Texture, uv: Vec2) -> Vec4 {
        let pixels = &self.scene.image(texture.image).unwrap().pixels;
        let (uv, size) = (texture.transform.transform_point2(uv), [pixels.width(), pixels.height()]);
        let [x, y] = [0, 1].map(|axis| {
            let wrapped = match texture.wrap[axis] {
                Wrap::Repeat => uv[axis].rem_euclid(1.0),
                Wrap::Clamp => uv[axis].clamp(0.0, 1.0),
                Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
            };
            ((wrapped * size[axis] as f32) as u32).min(size[axis] - 1)
        });
        let encoded = Vec4::from(pixels[(x, y)].0.map(f32::from)) / 255.0;
        let decode = |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
        encoded.truncate().map(decode).extend(encoded.w)
    }

    fn shade(&self, hit: &Hit, position: Vec3, to_eye: Vec3) -> Vec3 {
        let side = hit.face_normal.dot(to_eye).signum();
        let mut sum = hit.material.emission + hit.instance.emission;
        for (_, light) in self.scene.lights().filter(|(_, light)| light.visible) {
            let (to_light, distance, lux) =
                arriving(light, (light.position - self.camera.position).as_vec3() - position);
            let lux = lux * (hit.normal * side).dot(to_light);
            let is_shadowed = || self.is_blocked(position + hit.face_normal * side * LIFT, to_light, distance);
            if lux > 0.0 && !(self.has_shadows && light.cast_shadows && is_shadowed()) {
                sum += brdf(hit, hit.normal * side, to_light, to_eye) * light.color * lux;
            }
        }
        sum
    }

    /// A blended surface casts a shadow where it is at least half opaque.
    fn is_blocked(&self, origin: Vec3, direction: Vec3, length: f32) -> bool {
        let casts = |hit: &Hit| hit.instance.cast_shadows && (hit.material.alpha != Alpha::Blend || hit.color.w >= 0.5);
        self.hits(origin, direction, length).iter().any(casts)
    }
}

/// Möller and Trumbore's test, a little generous at the edges so that no ray slips between two triangles.
fn intersect(triangle: &Triangle, ray: &Ray) -> Option<(f32, Vec3)> {
    let [corner, b, c, origin, direction] =
        [triangle.v0, triangle.v1, triangle.v2, ray.origin, ray.direction].map(|vector| vector.as_dvec3());
    let (first, second, offset) = (b - corner, c - corner, origin - corner);
    let (across, along) = (direction.cross(second), offset.cross(first));
    let solved = DVec3::new(second.dot(along), offset.dot(across), direction.dot(along)) / first.dot(across);
    let (distance, weights) = (solved.x as f32, DVec3::new(1.0 - solved.y - solved.z, solved.y, solved.z).as_vec3());
    (weights.cmpge(Vec3::splat(-1e-7)).all() && distance > 0.0 && distance < ray.tmax).then_some((distance, weights))
}

/// A vertex's position less the eye's, and its normal: morphed, then skinned, then placed.
fn pose(mesh: &Mesh, instance: &Instance, index: usize, eye: DVec3) -> (Vec3, Vec3) {
    let (mut position, mut normal) = (mesh.positions[index], mesh.normals[index]);
    if let Some(pose) = &instance.pose {
        for (target, &weight) in mesh.morph_targets.iter().zip(&pose.weights) {
            position += target.positions.get(index).copied().unwrap_or_default() * weight;
            normal += target.normals.get(index).copied().unwrap_or_default() * weight;
        }
        if !pose.joints.is_empty() {
            let joint = |nth: usize| -> Affine3A { pose.joints[usize::from(mesh.joints[index][nth])] };
            let skin: Mat4 = (0..4).map(|nth| Mat4::from(joint(nth)) * mesh.weights[index][nth]).sum();
            (position, normal) = (skin.transform_point3(position), skin.transform_vector3(normal));
        }
    }
    let normal = instance.transform.matrix3.inverse().transpose() * normal.as_dvec3();
    ((instance.transform.transform_point3(position.as_dvec3()) - eye).as_vec3(), normal.normalize().as_vec3())
}

/// KHR_lights_punctual: the direction and distance to a light, and its illuminance on a surface that faces it.
fn arriving(light: &Light, offset: Vec3) -> (Vec3, f32, f32) {
    let (to_light, distance) = offset.normalize_and_length();
    let cone = match light.kind {
        LightKind::Directional => return (-light.direction(), f32::INFINITY, light.intensity),
        LightKind::Point => 1.0,
        LightKind::Spot { inner, outer } => {
            ((-light.direction().dot(to_light) - outer.cos()) / (inner.cos() - outer.cos()).max(0.001)).clamp(0.0, 1.0)
        }
    };
    let window = light.range.map_or(1.0, |range| (1.0 - (distance / range).powi(4)).max(0.0));
    (to_light, distance, light.intensity * cone * cone * window / (distance * distance))
}

/// Appendix B of the glTF specification.
fn brdf(hit: &Hit, normal: Vec3, to_light: Vec3, to_eye: Vec3) -> Vec3 {
    let (base, half) = (hit.color.truncate(), (to_light + to_eye).normalize());
    let alpha_squared = hit.material.roughness.powi(4);
    let distribution = alpha_squared / (PI * (normal.dot(half).powi(2) * (alpha_squared - 1.0) + 1.0).powi(2));
    let masking = |cosine: f32| 1.0 / (cosine.abs() + (alpha_squared + (1.0 - alpha_squared) * cosine * cosine).sqrt());
    let specular = Vec3::splat(distribution * masking(normal.dot(to_light)) * masking(normal.dot(to_eye)));
    let fresnel = |f0: Vec3| f0 + (1.0 - f0) * (1.0 - to_eye.dot(half).abs()).powi(5);
    let dielectric = (base / PI).lerp(specular, fresnel(Vec3::splat(0.04)).x);
    dielectric.lerp(specular * fresnel(base), hit.material.metallic)
}
