//! For an engine whose lights have one shadow flag each.

use lamplighter_significance as significance;

use crate::boundary::{Checked, Status, array, guard, required};
use crate::scene::{Counts, Light, Viewer, read_viewers};
use crate::settings::Settings;

/// Switches lights' shadow flags, and remembers what their authors wrote there.
pub struct Switchboard {
    board: significance::Switchboard<u64>,
    viewers: Vec<significance::Viewer>,
    switches: Vec<Switch>,
}

/// A shadow flag for the host to write.
#[repr(C)]
pub struct Switch {
    /// The light.
    pub key: u64,
    /// Its flag's new value, which differs from the old one.
    pub cast_shadows: bool,
}

/// An array of flags to write.
#[repr(C)]
pub struct Switches {
    /// The first.
    pub items: *const Switch,
    /// How many.
    pub count: usize,
}

/// Makes a switchboard with no lights.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_switchboard_create(
    settings: Option<&Settings>,
    out: Option<&mut *mut Switchboard>,
) -> Status {
    guard(|| {
        let (settings, out) = (required(settings, "settings")?.checked()?, required(out, "out")?);
        let board = significance::Switchboard::new(settings);
        *out = Box::into_raw(Box::new(Switchboard { board, viewers: Vec::new(), switches: Vec::new() }));
        Ok(())
    })
}

/// Frees a switchboard, or does nothing to null. Call `lamplighter_switchboard_restore` first if the lights live on.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_switchboard_destroy(board: Option<Box<Switchboard>>) {
    drop(board);
}

/// Changes the settings. After `enable` turns false, the next tick restores every flag.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_switchboard_set_settings(
    board: Option<&mut Switchboard>,
    settings: Option<&Settings>,
) -> Status {
    guard(|| {
        required(board, "board")?.board.set_settings(required(settings, "settings")?.checked()?);
        Ok(())
    })
}

/// Adds or updates a light. A flag that is not as the switchboard left it becomes the authored value.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_switchboard_observe(board: Option<&mut Switchboard>, light: Option<&Light>) -> Status {
    guard(|| {
        let light = required(light, "light")?;
        required(board, "board")?.board.observe(light.key, light.checked()?);
        Ok(())
    })
}

/// Reports that the host wrote a flag. Only this can tell of "off" written over a shadow that was switched off.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_switchboard_author(
    board: Option<&mut Switchboard>,
    key: u64,
    cast_shadows: bool,
) -> Status {
    guard(|| known(required(board, "board")?.board.author(key, cast_shadows).then_some(()), key))
}

/// Forgets a light, so that its key may be reused. Unless `authored` is null, it receives the authored flag.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_switchboard_forget(
    board: Option<&mut Switchboard>,
    key: u64,
    authored: Option<&mut bool>,
) -> Status {
    guard(|| {
        let flag = known(required(board, "board")?.board.forget(key), key)?;
        if let Some(authored) = authored {
            *authored = flag;
        }
        Ok(())
    })
}

/// Whether `rescan_interval` has passed since the last rescan. False for null.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_switchboard_rescan_due(board: Option<&Switchboard>) -> bool {
    board.is_some_and(|board| board.board.rescan_due())
}

/// Observes all of the host's lights and forgets the rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lamplighter_switchboard_rescan(
    board: Option<&mut Switchboard>,
    lights: *const Light,
    count: usize,
) -> Status {
    guard(|| {
        // SAFETY: the crate's contract.
        let lights = unsafe { array(lights, count, "lights") }?;
        let lights: Checked<Vec<_>> = lights.iter().map(|light| Ok((light.key, light.checked()?))).collect();
        required(board, "board")?.board.rescan(lights?);
        Ok(())
    })
}

/// Makes the next tick classify every light. Jumps, zooms and new viewers are noticed without this.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_switchboard_cut(board: Option<&mut Switchboard>) -> Status {
    guard(|| required(board, "board").map(|board| board.board.cut()))
}

/// Advances by `dt` seconds and returns the flags to write. With no viewer it idles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lamplighter_switchboard_tick(
    board: Option<&mut Switchboard>,
    viewers: *const Viewer,
    count: usize,
    dt: f32,
    out: Option<&mut Switches>,
) -> Status {
    guard(|| {
        let (this, out) = (required(board, "board")?, required(out, "out")?);
        // SAFETY: the crate's contract.
        unsafe { read_viewers(viewers, count, &mut this.viewers) }?;
        *out = publish(this.board.tick(&this.viewers, dt), &mut this.switches);
        Ok(())
    })
}

/// Returns the writes that put every flag back as it was authored.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_switchboard_restore(
    board: Option<&mut Switchboard>,
    out: Option<&mut Switches>,
) -> Status {
    guard(|| {
        let (this, out) = (required(board, "board")?, required(out, "out")?);
        *out = publish(this.board.restore(), &mut this.switches);
        Ok(())
    })
}

/// A light's coverage when it was last classified, from 0 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_switchboard_coverage(
    board: Option<&Switchboard>,
    key: u64,
    out: Option<&mut f32>,
) -> Status {
    guard(|| {
        *required(out, "out")? = known(required(board, "board")?.board.coverage(key), key)?;
        Ok(())
    })
}

/// Totals over all lights. All are zero while it is disabled.
#[unsafe(no_mangle)]
pub extern "C" fn lamplighter_switchboard_counts(board: Option<&Switchboard>, out: Option<&mut Counts>) -> Status {
    guard(|| {
        *required(out, "out")? = required(board, "board")?.board.counts().into();
        Ok(())
    })
}

fn known<T>(found: Option<T>, key: u64) -> Checked<T> {
    found.ok_or_else(|| format!("no light has the key {key}"))
}

fn publish(switches: &[significance::Switch<u64>], kept: &mut Vec<Switch>) -> Switches {
    kept.clear();
    kept.extend(switches.iter().map(|&significance::Switch { key, cast_shadows }| Switch { key, cast_shadows }));
    Switches { items: kept.as_ptr(), count: kept.len() }
}
