//! `compile-timer FILE.cu COUNT` compiles a file repeatedly in one process, and prints the
//! milliseconds that each time took.

use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use cuda2wasm_compiler::{Options, Source, compile};

fn main() -> Result<()> {
    let [_, path, count] = &env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: compile-timer FILE.cu COUNT");
    };
    let text = fs::read(path).with_context(|| format!("cannot read {path}"))?;
    for _ in 0..count.parse::<u32>()? {
        let start = Instant::now();
        compile(Source::new(path, &text), &Options::default())?;
        println!("{}", start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(())
}
