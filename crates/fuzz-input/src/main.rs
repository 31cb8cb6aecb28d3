//! Coverage-guided fuzzing of everything that reads a user's input. `cargo xtask fuzz-input` builds
//! it with libFuzzer, and `tests/README.md` tells how to use it.
//!
//! Built as any other program, it runs a target on the files that it is given.

#![cfg_attr(not(fuzzing), expect(dead_code, reason = "only libFuzzer needs seeds and mutations"))]

#[cfg(fuzzing)]
mod engine;
mod launches;
mod mutate;
mod seeds;
mod sources;

use std::{env, fs};

use anyhow::{Context, Result};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Something that must take any bytes, and give a result or an error.
struct Target {
    name: &'static str,
    /// Panics at a fault.
    run: fn(&[u8]),
    seeds: fn() -> Result<Vec<Vec<u8>>>,
    /// What mutations insert besides the input's own words, with spaces between.
    words: &'static str,
}

const TARGETS: [Target; 5] = [
    Target {
        name: "preprocessor",
        run: sources::preprocess,
        seeds: seeds::directives,
        words: sources::PREPROCESSOR_WORDS,
    },
    Target {
        name: "compiler",
        run: sources::compile,
        seeds: seeds::kernels,
        words: sources::CUDA_WORDS,
    },
    Target {
        name: "module",
        run: launches::module,
        seeds: seeds::modules,
        words: launches::MANIFEST_WORDS,
    },
    Target {
        name: "arguments",
        run: launches::arguments,
        seeds: seeds::command_lines,
        words: launches::ARGUMENT_WORDS,
    },
    Target { name: "npy", run: launches::npy, seeds: seeds::arrays, words: launches::NPY_WORDS },
];

fn main() -> Result<()> {
    let mut words = env::args().skip(1);
    let name = words.next().unwrap_or_default();
    let target = (TARGETS.iter().find(|target| target.name == name)).with_context(|| {
        format!("the targets are {}", TARGETS.map(|target| target.name).join(", "))
    })?;
    #[cfg(fuzzing)]
    if env::args().skip(2).all(|word| word.starts_with('-')) {
        return engine::fuzz(target, words);
    }
    words.try_for_each(|path| {
        (target.run)(&fs::read(&path).with_context(|| format!("cannot read {path}"))?);
        Ok(())
    })
}
