//! Computes a record in the layout that it has in memory, if its fields all go through the same
//! arithmetic. Its loads and stores then need no shuffles, as in `float4 c = a + b`.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Simd;
use crate::code::{Node, Pure, Ty};

/// As many as putting one record together from its fields takes.
const MOST_SHUFFLES: u32 = 2;

/// Where each 32-bit word of a vector comes from: another vector, and a word of that.
type Words = [(Node, u8); 4];

impl Simd<'_> {
    /// The same value as `record`, with fewer shuffles if that is possible.
    pub(super) fn untangle(&mut self, record: Node) -> Node {
        let words = [0, 1, 2, 3].map(|word| (record, word));
        Untangler { simd: self, made: FxHashMap::default(), shuffles: 0 }
            .make(words)
            .unwrap_or(record)
    }
}

struct Untangler<'a, 's> {
    simd: &'a mut Simd<'s>,
    made: FxHashMap<Words, Node>,
    shuffles: u32,
}

impl Untangler<'_, '_> {
    fn make(&mut self, words: Words) -> Option<Node> {
        let words = words.map(|word| self.origin(word));
        if let Some(&node) = self.made.get(&words) {
            return Some(node);
        }
        let (first, _) = words[0];
        let node = if (0..).zip(words).all(|(index, word)| word == (first, index)) {
            first
        } else if let Some(node) = self.uniform(words) {
            node
        } else if let Some(op) = self.common_operation(words) {
            self.apply(op, words)?
        } else {
            self.shuffle(words)?
        };
        self.made.insert(words, node);
        Some(node)
    }

    /// Follows a word back through shuffles.
    fn origin(&self, (node, word): (Node, u8)) -> (Node, u8) {
        let Some((Pure::I8x16Shuffle(bytes), args)) = self.simd.code.recipe(node) else {
            return (node, word);
        };
        let bytes = &bytes[4 * usize::from(word)..][..4];
        match (bytes[0] / 4 * 4..).zip(bytes).all(|(next, &byte)| byte == next) {
            true => self.origin((args[usize::from(bytes[0] / 16)], bytes[0] / 4 % 4)),
            false => (node, word),
        }
    }

    /// The words, if all are constants, or all fill their own vectors.
    fn uniform(&mut self, words: Words) -> Option<Node> {
        let code = &*self.simd.code;
        let (mut bytes, mut scalars) = (Vec::new(), Vec::new());
        for (node, word) in words {
            match code.recipe(node)? {
                (Pure::V128Const(all), _) => bytes.extend(&all[4 * usize::from(word)..][..4]),
                (Pure::I32x4Splat | Pure::F32x4Splat, args) => scalars.push(args[0]),
                _ => return None,
            }
        }
        if let Ok(bytes) = bytes.try_into() {
            return Some(self.simd.code.pure(Pure::V128Const(bytes), &[]));
        }
        let &[first, _, _, _] = &scalars[..] else { return None };
        if scalars.iter().all(|&scalar| scalar == first) {
            return Some(words[0].0);
        }
        scalars
            .iter()
            .all(|&scalar| code.ty(scalar) == code.ty(first))
            .then(|| self.simd.build(&scalars))
    }

    /// The operation that gives every word, unless there is code for one of them already.
    fn common_operation(&self, words: Words) -> Option<Pure> {
        let code = &self.simd.code;
        let (op, _) = code.recipe(words[0].0)?;
        let is_alike = |&(node, _): &(Node, u8)| {
            !code.is_computed(node) && code.recipe(node).is_some_and(|(own, _)| own == op)
        };
        let differ = words.iter().any(|&(node, _)| node != words[0].0);
        (differ && words.iter().all(is_alike) && keeps_lanes(words, op.lane_words()?)).then_some(op)
    }

    fn apply(&mut self, op: Pure, words: Words) -> Option<Node> {
        let recipes = words.map(|(node, word)| {
            let (_, args) = self.simd.code.recipe(node).expect("it is an operation");
            (SmallVec::<[Node; 3]>::from_slice(args), word)
        });
        let argument = |index: usize| {
            let words = recipes.each_ref().map(|(args, word)| (args[index], *word));
            let (first, _) = words[0];
            match self.simd.code.ty(first) {
                Ty::V128 => self.make(words),
                // The count of a shift.
                _ => words.iter().all(|&(node, _)| node == first).then_some(first),
            }
        };
        let args: SmallVec<[Node; 3]> =
            (0..recipes[0].0.len()).map(argument).collect::<Option<_>>()?;
        Some(self.simd.code.pure(op, &args))
    }

    fn shuffle(&mut self, words: Words) -> Option<Node> {
        let (a, _) = words[0];
        let b = words.iter().map(|&(node, _)| node).find(|&node| node != a).unwrap_or(a);
        self.shuffles += 1;
        (self.shuffles <= MOST_SHUFFLES && words.iter().all(|&(node, _)| node == a || node == b))
            .then(|| {
                self.simd.shuffle(a, b, words.map(|(node, word)| word + 4 * u8::from(node != a)))
            })
    }
}

/// Whether the words are whole lanes of `size` words.
fn keeps_lanes(words: Words, size: usize) -> bool {
    size == 1
        || words.chunks(2).all(|lane| lane[0].1 % 2 == 0 && lane[1] == (lane[0].0, lane[0].1 + 1))
}
