// Light from the environment, the background, and haze. Every result is pre-exposed.

override ENVIRONMENT: u32 = ENVIRONMENT_SKY;
override OCCLUSION: bool = true;
override TRANSPARENT: bool = true;

var<uniform> surroundings: Surroundings;
var<uniform> irradiance: Harmonics;
var reflection_map: texture_2d<f32>;

// From the environment's own units.
fn environment_scale() -> f32 {
    return surroundings.luminance * view.pre_exposure;
}

fn unlit_radiance() -> f32 {
    return min(stored_white(), 60000);
}

// The share of the environment that an opaque pixel sees.
fn ambient_visibility(pixel: vec2u, distance: f32) -> f32 {
    if !OCCLUSION {
        return 1;
    }
    return screen_visibility(pixel, distance);
}

// What a white matte surface with this normal shows.
fn diffuse_environment(normal: vec3f) -> vec3f {
    let basis = harmonic_basis(normal);
    let sum = irradiance.constant + irradiance.first * basis[0] + irradiance.second * basis[1];
    return max(sum.rgb, vec3f(0));
}

// A rough dielectric reflects so little, so widely, that the diffuse light stands in and saves the fetch.
fn specular_environment(surface: Surface, to_eye: vec3f, diffuse: vec3f) -> vec3f {
    let detail = max(surface.metallic, saturate((0.7 - surface.roughness) * 5));
    if detail == 0 {
        return diffuse;
    }
    // A rough lobe leans towards the normal.
    let alpha = surface.roughness * surface.roughness;
    let direction = mix(reflect(-to_eye, surface.normal), surface.normal, alpha * alpha);
    let level = reflection_level(surface.roughness);
    return mix(diffuse, textureSampleLevel(reflection_map, linear_sampler, reflection_uv(direction), level).rgb, detail);
}

// The scale and bias of F0 in the split sum, by Karis's fit, "Physically Based Shading on Mobile" (2014).
fn split_sum(roughness: f32, facing: f32) -> vec2f {
    let fit = roughness * vec4f(-1, -0.0275, -0.572, 0.022) + vec4f(1, 0.0425, 1.04, -0.04);
    let grazing = min(fit.x * fit.x, exp2(-9.28 * facing)) * fit.x + fit.y;
    return vec2f(-1.04, 1.04) * grazing + fit.zw;
}

// Bright surfaces light their own creases (Jimenez et al. 2016).
fn with_bounces(visibility: f32, albedo: vec3f) -> vec3f {
    let fit = ((2.0404 * albedo - 0.3324) * visibility + 0.6417 - 4.7951 * albedo) * visibility + 2.7552 * albedo + 0.6903;
    return clamp(fit * visibility, vec3f(visibility), vec3f(1));
}

// With multiple scattering after Fdez-Agüera (2019), so that a white surface loses no light at any roughness.
fn ambient_light(surface: Surface, to_eye: vec3f, visibility: f32) -> vec3f {
    if ENVIRONMENT == ENVIRONMENT_NONE {
        return vec3f(0);
    }
    let f0 = mix(vec3f(0.04), surface.base_color, surface.metallic);
    let terms = split_sum(surface.roughness, saturate(dot(surface.normal, to_eye)));
    let once = max(f0 * terms.x + terms.y, vec3f(0));
    let missing = (1 - terms.x - terms.y) * mix(f0, vec3f(1), 1.0 / 21);
    let again = once * missing / (1 - missing);
    let matte = surface.base_color * (1 - surface.metallic) * (1 - once - again);

    let diffuse = diffuse_environment(surface.normal);
    let open = min(visibility, surface.occlusion);
    let scattered = diffuse * (matte + again) * with_bounces(open, surface.base_color);
    return (scattered + specular_environment(surface, to_eye, diffuse) * once * open) * environment_scale();
}

// Premultiplied.
fn background(direction: vec3f) -> vec4f {
    if TRANSPARENT {
        return vec4f(0);
    }
    var radiance = vec3f(0);
    switch ENVIRONMENT {
        case ENVIRONMENT_SKY: { radiance = sky_backdrop(direction, view.pixel_size); }
        case ENVIRONMENT_STUDIO: { radiance = studio_backdrop(direction); }
        case ENVIRONMENT_IMAGE: { radiance = panorama_towards(direction, select(view.pixel_size, 0, view.is_orthographic != 0)); }
        default: {}
    }
    return vec4f(min(radiance * environment_scale(), vec3f(65000)), 1);
}

fn apply_haze(color: vec3f, position: vec3f) -> vec3f {
    if ENVIRONMENT != ENVIRONMENT_SKY {
        return color;
    }
    let distance = max(length(position), 1e-6);
    let clear = exp(-distance * surroundings.haze_density);
    return mix(horizon_color(position / distance) * environment_scale(), color, clear);
}
