//! Power-of-two squares of a texture.

use std::collections::BTreeSet;

use glam::UVec2;

/// A square, aligned to its own size, so that no mip level mixes it with a neighbour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square {
    /// Texels before it along the Z-order curve.
    pub offset: u64,
    pub side: u32,
}

impl Square {
    pub fn at(corner: UVec2, side: u32) -> Self {
        let spread = |value: u32| (0..32).map(|bit| u64::from((value >> bit) & 1) << (2 * bit)).sum::<u64>();
        Self { offset: spread(corner.x) | (spread(corner.y) << 1), side }
    }

    pub fn area(&self) -> u64 {
        u64::from(self.side).pow(2)
    }

    /// Its first texel.
    pub fn corner(&self) -> UVec2 {
        let even_bits = |code: u64| (0..32).map(|bit| ((code >> (2 * bit)) as u32 & 1) << bit).sum();
        UVec2::new(even_bits(self.offset), even_bits(self.offset >> 1))
    }
}

/// A buddy allocator along the Z-order curve. It prefers low offsets, so the texture need only reach [`Self::end`].
pub struct Quadtree {
    /// The offsets of free squares, by the logarithm of their side.
    free: Vec<BTreeSet<u64>>,
    end: u64,
}

impl Quadtree {
    /// Space for one square of this side.
    pub fn new(side: u32) -> Self {
        let mut free = vec![BTreeSet::new(); side.ilog2() as usize];
        free.push([0].into());
        Self { free, end: 0 }
    }

    /// One past the last texel that was ever in use.
    pub fn end(&self) -> u64 {
        self.end
    }

    pub fn allocate(&mut self, side: u32) -> Option<Square> {
        let wanted = side.ilog2() as usize;
        let found = (wanted..self.free.len()).find(|&level| !self.free[level].is_empty())?;
        let offset = self.free[found].pop_first()?;
        for (level, free) in (wanted..).zip(&mut self.free[wanted..found]) {
            free.extend((1..4).map(|quarter| offset + (quarter << (2 * level))));
        }
        let square = Square { offset, side };
        self.end = self.end.max(offset + square.area());
        Some(square)
    }

    pub fn free(&mut self, Square { mut offset, side }: Square) {
        for (level, free) in self.free.iter_mut().enumerate().skip(side.ilog2() as usize) {
            free.insert(offset);
            offset &= !(3 << (2 * level));
            let quarters = [0, 1, 2, 3].map(|quarter| offset + (quarter << (2 * level)));
            if !quarters.iter().all(|quarter| free.contains(quarter)) {
                return;
            }
            quarters.iter().for_each(|quarter| _ = free.remove(quarter));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn squares_tile_the_space_and_merge_when_freed() {
        let mut tree = Quadtree::new(8);
        let squares: Vec<_> = [2, 4, 1, 4, 2, 2, 1, 4, 1, 1].map(|side| tree.allocate(side).unwrap()).into();
        let texels = |square: &Square| {
            let Square { side, .. } = *square;
            let corner = square.corner();
            (0..side * side).map(move |index| (corner.x + index % side, corner.y + index / side))
        };
        assert_eq!(squares.iter().flat_map(texels).filter(|&(x, y)| x < 8 && y < 8).collect::<BTreeSet<_>>().len(), 64);
        assert_eq!(tree.allocate(1), None);
        squares.into_iter().for_each(|square| tree.free(square));
        assert_eq!(tree.allocate(8), Some(Square { offset: 0, side: 8 }));
    }
}
