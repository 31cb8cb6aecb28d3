//! Sorting through one compiled copy of the algorithm. Each use of a slice's own `sort` adds about
//! 2 KB to the compiler that a page downloads.

use std::cmp::Ordering;

/// Stable sorting.
pub trait Order<T> {
    /// Like [`slice::sort`].
    fn order(&mut self)
    where
        T: Ord;

    /// Like [`slice::sort_by_key`].
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Order<T> for [T] {
    fn order(&mut self)
    where
        T: Ord,
    {
        let sources = sorted_indices(self.len(), &mut |a, b| self[a].cmp(&self[b]));
        arrange(sources, &mut |a, b| self.swap(a, b));
    }

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        let sources = sorted_indices(self.len(), &mut |a, b| key(&self[a]).cmp(&key(&self[b])));
        arrange(sources, &mut |a, b| self.swap(a, b));
    }
}

#[inline(never)]
fn sorted_indices(len: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices = Vec::from_iter(0..len);
    indices.sort_by(|&a, &b| compare(a, b));
    indices
}

/// Brings to each place the item that was at its source, one cycle after another.
#[inline(never)]
fn arrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_library() {
        for len in 0..100 {
            let items = Vec::from_iter((0..len).map(|index| (index * index * 7 % 13, len - index)));
            let [mut ours, mut theirs] = [items.clone(), items];
            ours.order_by_key(|item| item.0);
            theirs.sort_by_key(|item| item.0);
            assert_eq!(ours, theirs);
            ours.order();
            theirs.sort();
            assert_eq!(ours, theirs);
        }
    }
}
