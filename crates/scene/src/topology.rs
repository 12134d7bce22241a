//! Which vertices are the same, and which hang together.

use rustc_hash::FxHashMap;

/// For each key, the index of the first key equal to it.
pub fn first_of_equals<K: Eq + std::hash::Hash>(keys: impl ExactSizeIterator<Item = K>) -> Vec<u32> {
    let mut first = FxHashMap::with_capacity_and_hasher(keys.len(), Default::default());
    keys.zip(0..).map(|(key, index)| *first.entry(key).or_insert(index)).collect()
}

/// For each of `count` points, the lowest point that the edges connect it to (union-find).
pub fn connect(count: usize, edges: impl Iterator<Item = [u32; 2]>) -> Vec<u32> {
    fn root(parents: &mut [u32], mut point: u32) -> u32 {
        while parents[point as usize] != point {
            parents[point as usize] = parents[parents[point as usize] as usize];
            point = parents[point as usize];
        }
        point
    }
    let mut parents: Vec<u32> = (0..count as u32).collect();
    for [from, to] in edges {
        let (a, b) = (root(&mut parents, from), root(&mut parents, to));
        parents[a.max(b) as usize] = a.min(b);
    }
    (0..count as u32).map(|point| root(&mut parents, point)).collect()
}
