//! Ranges of an array that grows.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Best fit, with freed neighbours joined.
#[derive(Default)]
pub struct Heap {
    end: u32,
    /// Holes, as start → length and as (length, start).
    by_start: BTreeMap<u32, u32>,
    by_length: BTreeSet<(u32, u32)>,
}

impl Heap {
    /// One past the last element in use.
    pub fn end(&self) -> u32 {
        self.end
    }

    pub fn allocate(&mut self, length: u32) -> Range<u32> {
        if length == 0 {
            return 0..0;
        }
        let Some(&(room, start)) = self.by_length.range((length, 0)..).next() else {
            self.end += length;
            return self.end - length..self.end;
        };
        self.fill(start, room);
        self.free(start + length..start + room);
        start..start + length
    }

    pub fn free(&mut self, Range { mut start, mut end }: Range<u32>) {
        if start == end {
            return;
        }
        if let Some((&before, &length)) = self.by_start.range(..start).next_back().filter(|(at, n)| *at + *n == start) {
            self.fill(before, length);
            start = before;
        }
        if let Some(&length) = self.by_start.get(&end) {
            self.fill(end, length);
            end += length;
        }
        if end == self.end {
            self.end = start;
        } else {
            self.by_start.insert(start, end - start);
            self.by_length.insert((end - start, start));
        }
    }

    fn fill(&mut self, start: u32, length: u32) {
        self.by_start.remove(&start);
        self.by_length.remove(&(length, start));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn freed_neighbours_join_and_are_reused() {
        let mut heap = Heap::default();
        let [a, b, c] = [10, 20, 5].map(|length| heap.allocate(length));
        heap.free(a);
        heap.free(b);
        let reused = heap.allocate(25);
        assert_eq!((reused.clone(), heap.allocate(6)), (0..25, 35..41));
        [reused, 35..41, c].into_iter().for_each(|range| heap.free(range));
        assert_eq!(heap.end(), 0);
    }
}
