//! What a frame cost, in work and in time.

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The work of one frame. Triangles are counted after LOD and the culling of instances and clusters.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Counters {
            $($(#[$doc])* pub $name: u64,)*
        }

        impl std::ops::Add for Counters {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                Self { $($name: self.$name + other.$name),* }
            }
        }

        impl Counters {
            /// Every counter with its name.
            pub fn named(&self) -> Vec<(&'static str, u64)> {
                vec![$((stringify!($name), self.$name)),*]
            }
        }
    };
}

counters! {
    /// Draw commands recorded.
    draw_calls,
    /// The indirect slots of those commands.
    draw_slots,
    /// Compute dispatches recorded.
    dispatches,
    /// Render passes recorded.
    render_passes,
    /// Instances that the camera drew.
    instances_drawn,
    /// New instances that were left out because their mesh or a texture is still streaming in.
    instances_pending,
    /// Triangles that the camera drew.
    triangles,
    /// Those of `triangles` that faced the camera and could cover a pixel's centre.
    triangles_rasterized,
    /// Triangles drawn into the shadows of spot and point lights.
    local_shadow_triangles,
    /// Triangles drawn into the shadows of directional lights.
    sun_shadow_triangles,
    /// Shadow tiles whose still casters were redrawn, plus those into which movers were drawn.
    shadow_views_drawn,
    /// Texels in the tiles whose still casters were redrawn.
    shadow_texels_drawn,
    /// Shadow tiles that are seen and out of date, and that the budget left for a later frame.
    shadow_views_pending,
    /// Pairs of a screen tile and a light whose shadow was found to miss or cover the whole tile.
    tile_shadows_judged,
    /// Lights that reach a visible surface.
    lights_visible,
    /// Those of `lights_visible` that have a shadow.
    lights_shadowed,
    /// Lights that significance may switch off, seen or not.
    lights_managed,
    /// Those of `lights_managed` whose shadow is off.
    lights_off,
    /// Shadows that significance switched on or off.
    significance_flips,
    /// GPU lists that were too short. Each grows, and a settled frame is drawn again.
    overflows,
    /// Bytes sent to the GPU.
    upload_bytes,
    /// Bytes of attachments that render passes load and store, if no tile is skipped or compressed.
    attachment_bytes,
    /// Bytes of the images that passes hand on, counted whole for each shader that reads or writes one.
    image_bytes,
    /// Bytes in the renderer's buffers and textures.
    gpu_memory_bytes,
    /// Bytes of depth, normal, material and emission for each pixel.
    gbuffer_bytes_per_pixel,
}

/// A stretch of time in a frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    /// The pass. A frame may run one several times.
    pub name: &'static str,
    /// Milliseconds since the frame began, on the same processor.
    pub start_ms: f64,
    /// Milliseconds that it lasted.
    pub duration_ms: f64,
}

/// The cost of the latest frame that the GPU has finished.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// The work done.
    pub counters: Counters,
    /// The GPU's time by pass. Empty unless passes are being timed and the driver's clock can be believed.
    pub passes: Vec<Span>,
    /// The CPU's time by pass.
    pub cpu: Vec<Span>,
}
