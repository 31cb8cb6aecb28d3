//! Damaged source gives errors with a place, or IR that verifies. It never causes a panic.

use crate::{errors, parse};

macro_rules! kernel_tests {
    ($($name:literal),*) => { [$(include_str!(concat!("../../../../tests/kernels/", $name, ".cu"))),*] };
}

const SOURCES: &[&str] = &kernel_tests![
    "c/gnu_extensions",
    "cpp/ambiguous_grammar",
    "cpp/bindings_and_ranges",
    "cpp/class_layout",
    "cpp/closures",
    "cpp/compile_time",
    "cpp/lifetimes",
    "cpp/name_lookup",
    "cpp/overload_ranking",
    "cpp/virtual_calls",
    "ptx/registers_and_memory",
    "templates/concepts",
    "templates/members_apart",
    "templates/packs",
    "templates/substitution_failure"
];

/// Words, and single characters that are not part of one.
fn pieces(source: &str) -> Vec<String> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let characters: Vec<_> = source.chars().collect();
    characters
        .chunk_by(|&a, &b| is_word(a) && is_word(b) || b == ' ')
        .map(String::from_iter)
        .collect()
}

fn mutated(random: &mut fastrand::Rng) -> String {
    let mut pieces = pieces(SOURCES[random.usize(..SOURCES.len())]);
    for _ in 0..random.usize(1..=3) {
        let [at, other] = [(); 2].map(|()| random.usize(..pieces.len()));
        let is_word = |piece: &String| piece.starts_with(char::is_alphanumeric);
        match random.u8(..5) {
            0 => pieces[at].clear(),
            1 => pieces.swap(at, other),
            2 => pieces.insert(at, pieces[other].clone()),
            // Replacing like with like keeps the syntax, and so gets further.
            _ if is_word(&pieces[at]) == is_word(&pieces[other]) => {
                pieces[at] = pieces[other].clone()
            }
            _ => {}
        }
    }
    pieces.concat()
}

#[test]
fn templates_that_lack_a_declarator() {
    let stray_typedef = "template <int n> struct V { int x; } typedef;
        template <int n> __device__ int f(V<n> v) { return v.y; }
        __global__ void k(int* out) { *out = f(V<1>{}); }";
    let variable_as_class = "template <class T> constexpr int v = 1;
        template <> struct v<int> {};
        __global__ void k(int* out) { *out = v<int>; }";
    for source in [stray_typedef, variable_as_class] {
        assert!(!errors(&parse(source, &[])).is_empty(), "{source}");
    }
}

#[test]
fn damaged_kernels() {
    let count = std::env::var("MUTATIONS").map_or(100, |count| count.parse().unwrap());
    for seed in 0..count {
        let source = mutated(&mut fastrand::Rng::with_seed(seed));
        let Ok(parsed) = std::panic::catch_unwind(|| parse(&source, &[])) else {
            panic!("seed {seed}:\n{source}")
        };
        for error in errors(&parsed) {
            assert!(
                parsed.sources.position(error.span).is_some(),
                "seed {seed}: {error:?}\n{source}"
            );
        }
    }
}
