//! Every light's record, the totals over them, and the changes not yet reported.

use crate::record::Record;
use crate::{Change, Grant};

/// Totals over the whole scene, seen or not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Lights that may lose their shadow: adopted, movable, untagged and authored with one.
    pub managed: u32,
    /// Managed lights whose shadow is off or fading out.
    pub off: u32,
    /// Lights of any kind that hold tiles.
    pub shadowed: u32,
    /// The area of those tiles.
    pub texels: u64,
    /// Managed lights that turned off or on in the last tick.
    pub flips: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Ledger {
    /// Indexed by id. The fields that [`Counts`] depends on change only through [`Self::edit`].
    pub records: Vec<Record>,
    pub counts: Counts,
    changes: Vec<Change>,
}

impl Ledger {
    /// Makes room for `lights` ids, so that no tick allocates.
    pub fn grow(&mut self, lights: usize) {
        self.records.resize(lights, Record::default());
        reserve_total(&mut self.changes, lights);
    }

    /// Changes a record and keeps the totals true.
    pub fn edit(&mut self, id: u32, edit: impl FnOnce(&mut Record)) {
        let record = &mut self.records[id as usize];
        let before = share_of(record);
        edit(record);
        let (counts, after) = (&mut self.counts, share_of(record));
        counts.managed = counts.managed + after.managed - before.managed;
        counts.off = counts.off + after.off - before.off;
        counts.shadowed = counts.shadowed + after.shadowed - before.shadowed;
        counts.texels = counts.texels + after.texels - before.texels;
    }

    /// Gives a light a grant, to be reported at the end of the tick.
    pub fn grant(&mut self, id: u32, grant: Grant) {
        let record = &mut self.records[id as usize];
        if !std::mem::replace(&mut record.queued.changed, true) {
            self.changes.push(Change { id, before: record.grant, after: grant });
        }
        self.edit(id, |record| record.grant = grant);
    }

    pub fn begin_tick(&mut self) {
        self.changes.clear();
        self.counts.flips = 0;
    }

    /// The net changes since the tick began, each light once.
    pub fn end_tick(&mut self) -> &[Change] {
        self.changes.retain_mut(|change| {
            let record = &mut self.records[change.id as usize];
            record.queued.changed = false;
            change.after = record.grant;
            change.before != change.after
        });
        &self.changes
    }
}

fn share_of(record: &Record) -> Counts {
    Counts {
        managed: record.managed.into(),
        off: (record.managed && !record.on).into(),
        shadowed: record.grant.has_shadow().into(),
        texels: record.grant.texels(),
        flips: 0,
    }
}

pub(crate) fn reserve_total<T>(list: &mut Vec<T>, total: usize) {
    list.reserve(total.saturating_sub(list.len()));
}
