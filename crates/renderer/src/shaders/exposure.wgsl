// The viewport's exposure, whether set or metered.

// The luminance in cd/m² that the picture shows as 1, before the tone map.
var<uniform> white: f32;

// That luminance as the HDR target stores it.
fn stored_white() -> f32 {
    return white * view.pre_exposure;
}
