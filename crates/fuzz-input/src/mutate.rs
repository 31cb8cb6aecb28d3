//! Mutations that mostly keep the syntax, and so reach further than changes to single bytes.

use fastrand::Rng;

/// Numbers at which something overflows or changes its way.
const NUMBERS: &str = "0 1 2 3 7 31 32 33 63 64 65 255 256 1024 4096 65535 65536 2147483647 \
    2147483648 4294967295 4294967296 9223372036854775807 18446744073709551615";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Name,
    Number,
    Operator,
    Space,
    Other,
}

fn kind(byte: u8) -> Kind {
    match byte {
        b'0'..=b'9' => Kind::Number,
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => Kind::Name,
        _ if b"+-*/%&|^<>=!~#".contains(&byte) => Kind::Operator,
        _ if byte.is_ascii_whitespace() => Kind::Space,
        _ => Kind::Other,
    }
}

fn split(text: &[u8]) -> Vec<&[u8]> {
    let joined = |&a: &u8, &b: &u8| match (kind(a), kind(b)) {
        (Kind::Name | Kind::Number, Kind::Name | Kind::Number) => true,
        (a, b) => a == b && a != Kind::Other,
    };
    text.chunk_by(joined).collect()
}

/// Changes a word or a few, to others of the input or of `vocabulary`.
pub fn words(input: &[u8], vocabulary: &str, random: &mut Rng) -> Vec<u8> {
    let mut words = split(input);
    let known = vocabulary.split(' ').chain(NUMBERS.split(' '));
    let known: Vec<_> = known.map(str::as_bytes).collect();
    let places = (0..words.len()).filter(|&at| kind(words[at][0]) != Kind::Space);
    let Some(at) = random.choice(Vec::from_iter(places)) else {
        return known[random.usize(..known.len())].into();
    };
    let pool = if random.bool() { known } else { words.clone() };
    let from = random.usize(..pool.len());
    match random.u8(..10) {
        0 => drop(words.drain(at..words.len().min(at + random.usize(1..=4)))),
        1 => drop(words.splice(at..at, [b" ", pool[from], b" "])),
        2 => drop(words.splice(at..at, pool[from..].iter().copied().take(random.usize(1..=12)))),
        3 => return lines(input, input, random),
        way => {
            let old = words[at];
            let alike = pool.into_iter().filter(|word| kind(word[0]) == kind(old[0]));
            let new = random.choice(Vec::from_iter(alike)).unwrap_or(old);
            // A type or a size often has to change everywhere at once.
            let changed = if way < 6 { &mut words[..] } else { &mut words[at..=at] };
            changed.iter_mut().filter(|word| **word == old).for_each(|word| *word = new);
        }
    }
    words.concat()
}

/// Puts a few lines of `other`, or none, in the place of a line of `input` or before it.
pub fn lines(input: &[u8], other: &[u8], random: &mut Rng) -> Vec<u8> {
    let [mut lines, other] =
        [input, other].map(|text| Vec::from_iter(text.split_inclusive(|&byte| byte == b'\n')));
    let (at, from) = (random.usize(..=lines.len()), random.usize(..=other.len()));
    let end = lines.len().min(at + random.usize(..2));
    lines.splice(at..end, other[from..].iter().copied().take(random.usize(..4)));
    lines.concat()
}
