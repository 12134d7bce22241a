// The light that leaves a surface towards the eye, for opaque and blended surfaces alike.

override ANY_LOCAL_LIGHTS: bool = true;
override ANY_SUNS: bool = true;
override SHADOWS: bool = true;

const PI = 3.14159265;
// Below this a punctual light's highlight is narrower than a pixel and only sparkles.
const MIN_ROUGHNESS = 0.045;
const MAX_HALF_FLOAT = 65000.0;

// The parts of glTF's BRDF (its specification's appendix B) that no light changes.
struct Brdf {
    diffuse: vec3f,
    f0: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    n_dot_v: f32,
    alpha_squared: f32,
    // α² over π and the eye's half of the Smith term.
    specular_scale: f32,
}

fn smith(cosine: f32, alpha_squared: f32) -> f32 {
    return cosine + sqrt(alpha_squared + (1 - alpha_squared) * cosine * cosine);
}

fn brdf_of(surface: Surface, to_eye: vec3f) -> Brdf {
    let roughness = max(surface.roughness, MIN_ROUGHNESS);
    let alpha_squared = (roughness * roughness) * (roughness * roughness);
    let n_dot_v = dot(surface.normal, to_eye);
    return Brdf(
        surface.base_color * ((1 - surface.metallic) / PI),
        mix(vec3f(0.04), surface.base_color, surface.metallic),
        surface.normal,
        to_eye,
        n_dot_v,
        alpha_squared,
        alpha_squared / (PI * smith(abs(n_dot_v), alpha_squared)),
    );
}

// The half vector is never built: its two cosines follow from those of the light and the eye.
fn reflectance(brdf: Brdf, to_light: vec3f, n_dot_l: f32) -> vec3f {
    let l_dot_v = dot(to_light, brdf.to_eye);
    let inverse_length = inverseSqrt(max(2 + 2 * l_dot_v, 1e-8));
    let n_dot_h = clamp((n_dot_l + brdf.n_dot_v) * inverse_length, -1, 1);
    let complement = saturate(1 - (1 + l_dot_v) * inverse_length);
    let grazing = (complement * complement) * (complement * complement) * complement;
    let spread = (1 - n_dot_h * n_dot_h) + n_dot_h * n_dot_h * brdf.alpha_squared;
    let specular = brdf.specular_scale / (spread * spread * smith(n_dot_l, brdf.alpha_squared));
    return brdf.diffuse * (0.96 - 0.96 * grazing) + brdf.f0 * (specular * (1 - grazing)) + specular * grazing;
}

// KHR_lights_punctual's falloff: inverse square under a window, and the cone's ramp squared.
fn local_light(entry: u32, brdf: Brdf, receiver: Receiver) -> vec3f {
    let index = entry & ~UNSHADOWED;
    let light = lights[index];
    let offset = light.position - receiver.position;
    let distance_squared = max(dot(offset, offset), 1e-10);
    let inverse_distance = inverseSqrt(distance_squared);
    let to_light = offset * inverse_distance;
    let n_dot_l = saturate(dot(brdf.normal, to_light));
    let share = distance_squared * light.inverse_reach_squared;
    let cone = saturate(light.cone.y - dot(light.direction, to_light) * light.cone.x) * inverse_distance;
    var falloff = saturate(1 - share * share) * cone * cone * n_dot_l;
    if falloff <= 0 {
        return vec3f(0);
    }
    if SHADOWS && entry == index && light.shadow > 0 {
        falloff *= mix(1, local_visibility(index, receiver), light.shadow);
    }
    return reflectance(brdf, to_light, n_dot_l) * light.intensity * falloff;
}

fn sunlight(index: u32, brdf: Brdf, receiver: Receiver) -> vec3f {
    let sun = suns.suns[index];
    let n_dot_l = saturate(dot(brdf.normal, sun.direction));
    var falloff = n_dot_l;
    if SHADOWS && index < suns.shadowed && n_dot_l > 0 {
        falloff *= sun_visibility(sun, receiver);
    }
    return reflectance(brdf, sun.direction, n_dot_l) * sun.illuminance * falloff;
}

// Pre-exposed and finite, as `emission` is. `tile` is passed apart from `pixel` so that it can be uniform.
fn radiance(surface: Surface, emission: vec3f, position: vec3f, pixel: vec2u, tile: vec2u, visibility: f32) -> vec3f {
    let to_eye = direction_to_eye(position);
    let brdf = brdf_of(surface, to_eye);
    let receiver = Receiver(position, surface.normal, view.pixel_size * spread_at(dot(position, view.forward)), pixel);
    var direct = vec3f(0);
    if ANY_LOCAL_LIGHTS {
        let list = lights_of_tile(tile);
        for (var place = place_from(list, 0); place < list.end; place = place_from(list, place + 1)) {
            direct += local_light(entry_at(list, place), brdf, receiver);
        }
    }
    if ANY_SUNS {
        for (var sun = 0u; sun < suns.count; sun++) {
            direct += sunlight(sun, brdf, receiver);
        }
    }
    let lit = direct * view.pre_exposure + ambient_light(surface, to_eye, visibility) + emission;
    let shown = select(apply_haze(lit, position), surface.base_color * unlit_radiance(), surface.unlit);
    return select(vec3f(0), min(shown, vec3f(MAX_HALF_FLOAT)), shown > vec3f(0));
}
