//! Significance for a host whose lights have one shadow flag each.

use std::collections::HashMap;
use std::hash::Hash;
use std::mem::replace;

use crate::ledger::reserve_total;
use crate::{Counts, Light, Settings, Significance, Viewer};

/// A shadow flag for the host to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch<Key> {
    /// The light.
    pub key: Key,
    /// Its flag's new value, which differs from the old one.
    pub cast_shadows: bool,
}

/// Switches lights' shadow flags, and remembers what their authors wrote there.
///
/// The host names lights by any key. A key may be reused once its light has been forgotten.
///
/// ```
/// use lamplighter_significance::{Light, Settings, Switch, Switchboard, Viewer};
///
/// let mut board = Switchboard::new(Settings::default());
/// board.observe("far lamp", Light::point([0.0, 4.0, -900.0], 12.0));
///
/// let viewers = [Viewer::at([0.0, 1.7, 0.0])];
/// assert_eq!(board.tick(&viewers, 0.016), [Switch { key: "far lamp", cast_shadows: false }]);
/// assert_eq!(board.tick(&viewers, 0.016), []);
/// assert_eq!(board.restore(), [Switch { key: "far lamp", cast_shadows: true }]);
/// ```
#[derive(Clone, Debug)]
pub struct Switchboard<Key> {
    significance: Significance,
    ids: HashMap<Key, u32>,
    /// Indexed by id.
    entries: Vec<Option<Entry<Key>>>,
    free: Vec<u32>,
    /// Ids whose flag may differ from a grant that has not changed.
    unsure: Vec<u32>,
    switches: Vec<Switch<Key>>,
    since_rescan: f32,
}

#[derive(Clone, Copy, Debug)]
struct Entry<Key> {
    key: Key,
    /// With the authored flag.
    light: Light,
    /// What the host's flag holds now.
    flag: bool,
    /// The rescan in progress has listed it.
    listed: bool,
    unsure: bool,
}

impl<Key: Copy + Eq + Hash> Switchboard<Key> {
    /// Starts with no lights. A flag cannot fade, so [`Settings::fade_time`] is ignored.
    pub fn new(settings: Settings) -> Self {
        Self {
            significance: Significance::new(without_fade(settings)),
            ids: HashMap::new(),
            entries: Vec::new(),
            free: Vec::new(),
            unsure: Vec::new(),
            switches: Vec::new(),
            since_rescan: f32::INFINITY,
        }
    }

    /// Changes the settings. After `enable` turns false, the next tick restores every flag.
    pub fn set_settings(&mut self, settings: Settings) {
        let was_enabled = self.significance.settings().enable;
        self.significance.set_settings(without_fade(settings));
        if was_enabled != settings.enable {
            self.doubt_all();
        }
    }

    /// Adds or updates a light, whose `cast_shadows` is what the host's flag holds now.
    ///
    /// A flag that is not as the switchboard left it was changed by the host, and becomes the authored value.
    pub fn observe(&mut self, key: Key, light: Light) {
        let known = self.ids.get(&key).and_then(|&id| self.entries[id as usize]);
        let authored = known.filter(|entry| entry.flag == light.cast_shadows).map(|entry| entry.light.cast_shadows);
        self.store(key, Light { cast_shadows: authored.unwrap_or(light.cast_shadows), ..light }, light.cast_shadows);
    }

    /// Reports that the host wrote a flag. This also catches "off" written over a shadow that was switched off, which
    /// [`Self::observe`] cannot see. Returns whether the light is known.
    pub fn author(&mut self, key: Key, cast_shadows: bool) -> bool {
        let known = self.ids.get(&key).and_then(|&id| self.entries[id as usize]);
        known.inspect(|entry| self.store(key, Light { cast_shadows, ..entry.light }, cast_shadows)).is_some()
    }

    /// Forgets a light. Returns its authored flag, for a host that keeps the light.
    pub fn forget(&mut self, key: Key) -> Option<bool> {
        let id = self.ids.remove(&key)?;
        self.significance.remove(id);
        self.free.push(id);
        self.entries[id as usize].take().map(|entry| entry.light.cast_shadows)
    }

    /// Whether [`Settings::rescan_interval`] has passed since the last [`Self::rescan`].
    pub fn rescan_due(&self) -> bool {
        self.since_rescan >= self.significance.settings().rescan_interval
    }

    /// Observes all of the host's lights and forgets the rest, for a host that is not told when lights come and go.
    pub fn rescan(&mut self, lights: impl IntoIterator<Item = (Key, Light)>) {
        self.since_rescan = 0.0;
        self.entries.iter_mut().flatten().for_each(|entry| entry.listed = false);
        for (key, light) in lights {
            self.observe(key, light);
        }
        for id in 0..self.entries.len() {
            if let Some(Entry { key, listed: false, .. }) = self.entries[id] {
                self.forget(key);
            }
        }
        self.significance.adopt();
    }

    /// Makes the next tick classify every light. Jumps, zooms and new viewers are noticed without this.
    pub fn cut(&mut self) {
        self.significance.cut();
    }

    /// Advances by `dt` seconds and returns the flags to write. With no viewer it idles, unless it has flags to restore.
    pub fn tick(&mut self, viewers: &[Viewer], dt: f32) -> &[Switch<Key>] {
        self.switches.clear();
        self.since_rescan += dt.max(0.0);
        let enabled = self.significance.settings().enable;
        for change in self.significance.tick(if enabled { viewers } else { &[] }, dt) {
            if let Some(entry) = &mut self.entries[change.id as usize] {
                self.switches.extend(entry.switch(change.after.has_shadow()));
            }
        }
        if !enabled || self.significance.is_watched() {
            for id in self.unsure.drain(..) {
                let Some(entry) = &mut self.entries[id as usize] else { continue };
                entry.unsure = false;
                let on = if enabled { self.significance.grant(id).has_shadow() } else { entry.light.cast_shadows };
                self.switches.extend(entry.switch(on));
            }
        }
        &self.switches
    }

    /// Returns the writes that put every flag back as it was authored, for tearing down. A later tick starts afresh.
    pub fn restore(&mut self) -> &[Switch<Key>] {
        self.doubt_all();
        self.switches.clear();
        self.switches
            .extend(self.entries.iter_mut().flatten().filter_map(|entry| entry.switch(entry.light.cast_shadows)));
        &self.switches
    }

    /// What a light's author wrote in its flag.
    pub fn authored(&self, key: Key) -> Option<bool> {
        self.entries[*self.ids.get(&key)? as usize].map(|entry| entry.light.cast_shadows)
    }

    /// A light's coverage when it was last classified, from 0 to 1.
    pub fn coverage(&self, key: Key) -> Option<f32> {
        self.significance.coverage(*self.ids.get(&key)?)
    }

    /// Totals over all lights. All are zero while it is disabled.
    pub fn counts(&self) -> Counts {
        if self.significance.settings().enable { self.significance.counts() } else { Counts::default() }
    }

    fn store(&mut self, key: Key, light: Light, flag: bool) {
        let id = *self.ids.entry(key).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.entries.push(None);
                self.entries.len() as u32 - 1
            })
        });
        reserve_total(&mut self.switches, self.entries.len());
        let slot = &mut self.entries[id as usize];
        let unsure = slot.is_some_and(|entry| entry.unsure);
        let before = slot.replace(Entry { key, light, flag, listed: true, unsure });
        if before.is_none_or(|before| before.light != light) {
            self.significance.set(id, light);
        }
        if before.is_none_or(|before| before.flag != flag) {
            self.doubt(id);
        }
    }

    fn doubt(&mut self, id: u32) {
        if self.entries[id as usize].as_mut().is_some_and(|entry| !replace(&mut entry.unsure, true)) {
            self.unsure.push(id);
        }
    }

    fn doubt_all(&mut self) {
        self.significance.cut();
        (0..self.entries.len() as u32).for_each(|id| self.doubt(id));
    }
}

impl<Key: Copy> Entry<Key> {
    fn switch(&mut self, cast_shadows: bool) -> Option<Switch<Key>> {
        (replace(&mut self.flag, cast_shadows) != cast_shadows).then_some(Switch { key: self.key, cast_shadows })
    }
}

fn without_fade(settings: Settings) -> Settings {
    Settings { fade_time: 0.0, ..settings }
}
