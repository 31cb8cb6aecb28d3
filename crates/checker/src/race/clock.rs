//! A vector clock for millions of threads.
//!
//! It is a persistent radix tree, so a copy costs nothing, and joining two clocks takes time only
//! for the parts that they do not share. A lock that passes through `n` threads costs `n log n`.

use std::rc::Rc;

/// A time for each key, which is zero unless it was raised.
#[derive(Clone, Debug, Default)]
pub struct Clock(Option<Rc<Node>>);

#[derive(Debug)]
struct Node {
    /// A leaf's key, or that of any leaf below.
    key: u64,
    contents: Contents,
}

#[derive(Debug)]
enum Contents {
    Leaf(u64),
    /// The keys below agree above this bit, and differ in it.
    Fork(u32, [Rc<Node>; 2]),
}

impl Clock {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self, key: u64) -> u64 {
        let Some(mut node) = self.0.as_ref() else { return 0 };
        loop {
            match &node.contents {
                Contents::Leaf(time) => return if node.key == key { *time } else { 0 },
                Contents::Fork(bit, sides) => node = &sides[side(key, *bit)],
            }
        }
    }

    /// Makes a key's time at least `time`.
    pub fn raise(&mut self, key: u64, time: u64) {
        self.join(&Self(Some(Rc::new(Node { key, contents: Contents::Leaf(time) }))));
    }

    /// Raises every key to its time in `other`.
    pub fn join(&mut self, other: &Self) {
        if let Some(other) = &other.0 {
            self.0 = Some(self.0.as_ref().map_or_else(|| other.clone(), |own| join(own, other)));
        }
    }
}

fn side(key: u64, bit: u32) -> usize {
    (key >> bit & 1) as usize
}

impl Node {
    /// The number of low bits in which its keys may differ.
    fn height(&self) -> u32 {
        if let Contents::Fork(bit, _) = self.contents { bit + 1 } else { 0 }
    }

    fn has_sides(&self, others: &[Rc<Node>; 2]) -> bool {
        matches!(&self.contents, Contents::Fork(_, sides)
            if Rc::ptr_eq(&sides[0], &others[0]) && Rc::ptr_eq(&sides[1], &others[1]))
    }
}

/// Gives `b` or else `a` itself wherever it can, which keeps later joins short.
fn join(a: &Rc<Node>, b: &Rc<Node>) -> Rc<Node> {
    if Rc::ptr_eq(a, b) {
        return b.clone();
    }
    let (high, low) = if a.height() > b.height() { (a, b) } else { (b, a) };
    let difference = u64::BITS - (a.key ^ b.key).leading_zeros();
    let (bit, sides) = match (&high.contents, &low.contents) {
        _ if difference > high.height() => {
            let sides = if a.key < b.key { [a, b] } else { [b, a] };
            (difference - 1, sides.map(Rc::clone))
        }
        (Contents::Fork(bit, of_b), Contents::Fork(other_bit, of_a)) if bit == other_bit => {
            (*bit, [0, 1].map(|side| join(&of_a[side], &of_b[side])))
        }
        (Contents::Fork(bit, sides), _) => {
            let (mut sides, side) = (sides.clone(), side(low.key, *bit));
            sides[side] = join(low, &sides[side]);
            (*bit, sides)
        }
        (Contents::Leaf(in_b), Contents::Leaf(in_a)) if in_a > in_b => return a.clone(),
        _ => return b.clone(),
    };
    let same = [b, a].into_iter().find(|node| node.has_sides(&sides)).cloned();
    same.unwrap_or_else(|| Rc::new(Node { key: a.key, contents: Contents::Fork(bit, sides) }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_an_array_of_times() {
        const KEYS: usize = 40;
        let mut random = fastrand::Rng::with_seed(1);
        let keys: [u64; KEYS] =
            std::array::from_fn(|index| random.u64(..) << random.u32(6..64) | index as u64);
        let mut clocks = vec![(Clock::default(), [0; KEYS]); 6];
        for time in 1..3000 {
            let other = clocks[random.usize(..6)].clone();
            let (clock, times) = &mut clocks[random.usize(..6)];
            let (key, time) = (random.usize(..KEYS), random.u64(1..=time));
            match random.u32(..20) {
                0 => (*clock, *times) = (Clock::default(), [0; KEYS]),
                1..5 => {
                    clock.join(&other.0);
                    *times = std::array::from_fn(|key| times[key].max(other.1[key]));
                }
                _ => {
                    clock.raise(keys[key], time);
                    times[key] = times[key].max(time);
                }
            }
            assert_eq!(keys.map(|key| clock.get(key)), *times);
        }
    }
}
