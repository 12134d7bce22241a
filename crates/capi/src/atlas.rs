//! For an engine that can vary a shadow's resolution, rate and strength.

use lamplighter_significance as significance;

use crate::boundary::{Checked, Status, guard, required};
use crate::scene::{Counts, Light, Viewer, read_viewers};
use crate::settings::Settings;

/// Keys index an array, so a pointer passed as one must not be allocated for.
const KEY_LIMIT: u64 = 1 << 22;

/// Shares a shadow atlas among lights, whose keys are below 4,194,304. The host places the tiles.
pub struct Atlas {
    significance: significance::Significance,
    viewers: Vec<significance::Viewer>,
    grants: Vec<Grant>,
}

/// The shadow that a light may now have.
#[repr(C)]
pub struct Grant {
    /// The light.
    pub key: u64,
    /// Each tile's side in texels: a power of two from 16 to 2048, or 0 for no shadow.
    pub tile_size: u32,
    /// How many tiles: 1, 6, or 0 for no shadow.
    pub faces: u32,
    /// How long a stale tile may wait for its redraw.
    pub update_period: f32,
    /// How dark the shadow is, from 0 to 1.
    pub strength: f32,
}

/// An array of grants that changed.
#[repr(C)]
pub struct Grants {
    /// The first.
    pub items: *const Grant,
    /// How many.
    pub count: usize,
}

/// Makes an atlas with no lights.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_atlas_create(settings: Option<&Settings>, out: Option<&mut *mut Atlas>) -> Status {
    guard(|| {
        let (settings, out) = (required(settings, "settings")?.checked()?, required(out, "out")?);
        let significance = significance::Significance::new(settings);
        *out = Box::into_raw(Box::new(Atlas { significance, viewers: Vec::new(), grants: Vec::new() }));
        Ok(())
    })
}

/// Frees an atlas, or does nothing to null.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_atlas_destroy(atlas: Option<Box<Atlas>>) {
    drop(atlas);
}

/// Changes the settings.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_atlas_set_settings(atlas: Option<&mut Atlas>, settings: Option<&Settings>) -> Status {
    guard(|| {
        required(atlas, "atlas")?.significance.set_settings(required(settings, "settings")?.checked()?);
        Ok(())
    })
}

/// Adds or updates a light, whose `cast_shadows` is the authored value.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_atlas_set(atlas: Option<&mut Atlas>, light: Option<&Light>) -> Status {
    guard(|| {
        let light = required(light, "light")?;
        required(atlas, "atlas")?.significance.set(index(light.key)?, light.checked()?);
        Ok(())
    })
}

/// Forgets a light, if there is one. The host frees its tiles; no grant tells it to.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_atlas_remove(atlas: Option<&mut Atlas>, key: u64) -> Status {
    guard(|| {
        required(atlas, "atlas")?.significance.remove(index(key)?);
        Ok(())
    })
}

/// Advances by `dt` seconds and returns the grants that changed. Free all their old tiles, then place the new ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lamplighter_atlas_tick(
    atlas: Option<&mut Atlas>,
    viewers: *const Viewer,
    count: usize,
    dt: f32,
    out: Option<&mut Grants>,
) -> Status {
    guard(|| {
        let (atlas, out) = (required(atlas, "atlas")?, required(out, "out")?);
        // SAFETY: the crate's contract.
        unsafe { read_viewers(viewers, count, &mut atlas.viewers) }?;
        atlas.grants.clear();
        atlas.grants.extend(atlas.significance.tick(&atlas.viewers, dt).iter().map(|change| {
            let significance::Grant { tile_size, faces, update_period, strength } = change.after;
            Grant { key: change.id.into(), tile_size, faces, update_period, strength }
        }));
        *out = Grants { items: atlas.grants.as_ptr(), count: atlas.grants.len() };
        Ok(())
    })
}

/// Totals over all lights.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_atlas_counts(atlas: Option<&Atlas>, out: Option<&mut Counts>) -> Status {
    guard(|| {
        *required(out, "out")? = required(atlas, "atlas")?.significance.counts().into();
        Ok(())
    })
}

fn index(key: u64) -> Checked<u32> {
    if key < KEY_LIMIT {
        Ok(key as u32)
    } else {
        Err(format!("key is {key}, but an atlas needs one below {KEY_LIMIT}"))
    }
}
