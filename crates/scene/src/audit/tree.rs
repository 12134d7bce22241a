//! A tree of boxes, which keeps the audit's searches from being quadratic.

use glam::DVec3;

use crate::Bounds;

const LEAF_SIZE: usize = 8;

/// Items split in halves along their longest axis. Node `n` has the children `2n + 1` and `2n + 2`.
pub struct Tree<T> {
    items: Vec<(Bounds, T)>,
    nodes: Vec<Bounds>,
}

impl<T> FromIterator<(Bounds, T)> for Tree<T> {
    fn from_iter<I: IntoIterator<Item = (Bounds, T)>>(items: I) -> Self {
        let mut items: Vec<_> = items.into_iter().collect();
        let mut nodes = vec![Bounds::EMPTY; 2 * items.len().div_ceil(LEAF_SIZE).next_power_of_two()];
        split(&mut items, &mut nodes, 0);
        Self { items, nodes }
    }
}

fn split<T>(items: &mut [(Bounds, T)], nodes: &mut [Bounds], node: usize) {
    nodes[node] = items.iter().map(|item| item.0).fold(Bounds::EMPTY, Bounds::union);
    if items.len() > LEAF_SIZE {
        let axis = Bounds::from_points(items.iter().map(|item| item.0.center())).size().max_position();
        let key = |bounds: &Bounds| bounds.min[axis] + bounds.max[axis];
        let middle = items.len() / 2;
        items.select_nth_unstable_by(middle, |a, b| key(&a.0).total_cmp(&key(&b.0)));
        let (left, right) = items.split_at_mut(middle);
        split(left, nodes, 2 * node + 1);
        split(right, nodes, 2 * node + 2);
    }
}

impl<T> Tree<T> {
    /// The items whose boxes pass a test, which any box round a passing one must pass too.
    pub fn search(&self, passes: impl Fn(&Bounds) -> bool) -> impl Iterator<Item = &T> {
        let mut stack = vec![(0, self.items.as_slice())];
        let mut leaf = [].iter();
        std::iter::from_fn(move || {
            loop {
                if let Some((_, item)) = leaf.find(|(bounds, _): &&(Bounds, T)| passes(bounds)) {
                    return Some(item);
                }
                let (node, items) = stack.pop()?;
                if items.len() <= LEAF_SIZE {
                    leaf = items.iter();
                } else if passes(&self.nodes[node]) {
                    let (left, right) = items.split_at(items.len() / 2);
                    stack.extend([(2 * node + 2, right), (2 * node + 1, left)]);
                }
            }
        })
    }

    /// How many boxes touch a ball. Branches that lie wholly inside it are not visited.
    pub fn count(&self, ball: Ball) -> usize {
        self.count_below(0, &self.items, ball)
    }

    fn count_below(&self, node: usize, items: &[(Bounds, T)], ball: Ball) -> usize {
        if items.len() <= LEAF_SIZE {
            items.iter().filter(|(bounds, _)| ball.touches(bounds)).count()
        } else if !ball.touches(&self.nodes[node]) {
            0
        } else if ball.holds(&self.nodes[node]) {
            items.len()
        } else {
            let (left, right) = items.split_at(items.len() / 2);
            self.count_below(2 * node + 1, left, ball) + self.count_below(2 * node + 2, right, ball)
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Ball {
    pub center: DVec3,
    pub radius: f64,
}

impl Ball {
    pub fn touches(&self, bounds: &Bounds) -> bool {
        self.center.max(bounds.min).min(bounds.max).distance_squared(self.center) <= self.radius * self.radius
    }

    fn holds(&self, bounds: &Bounds) -> bool {
        (self.center - bounds.min).max(bounds.max - self.center).length_squared() <= self.radius * self.radius
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.center - self.radius, max: self.center + self.radius }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn ball() -> impl Strategy<Value = Ball> {
        (prop::array::uniform3(-20.0..20.0), 0.0..15.0)
            .prop_map(|(center, radius)| Ball { center: center.into(), radius })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn finds_what_a_scan_finds(items in prop::collection::vec(ball(), 0..300), query in ball()) {
            let tree: Tree<usize> = items.iter().map(Ball::bounds).zip(0..).collect();
            let expected: Vec<_> = (0..items.len()).filter(|&index| query.touches(&items[index].bounds())).collect();
            let mut found: Vec<_> = tree.search(|bounds| query.touches(bounds)).copied().collect();
            found.sort_unstable();
            prop_assert_eq!(tree.count(query), expected.len());
            prop_assert_eq!(found, expected);
        }
    }
}
