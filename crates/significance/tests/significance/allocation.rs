//! Ticks never allocate.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use crate::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn ticks_cuts_and_settling_do_not_allocate() {
    for (max_lights, capacity) in [(None, None), (Some(20), None), (None, Some(20_000))] {
        let mut significance = with_lights(Settings { max_lights, capacity, ..projected() }, avenue(2000));
        let before = ALLOCATIONS.get();
        let mut changes = significance.settle(&from(0.0)).len();
        for metres in (0..200).chain(3000..3200) {
            changes += significance.tick(&from(-f64::from(metres)), FRAME).len();
        }
        assert_eq!(ALLOCATIONS.get(), before);
        assert!(before > 0 && changes > 100);
    }
}
