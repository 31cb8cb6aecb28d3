//! Runs every kernel file in every way. README.md describes the files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use cuda2wasm_tests::kernel_file::{KernelFile, Way};
use libtest_mimic::{Arguments, Trial};

fn main() -> Result<ExitCode> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut topics = entries(&here.join("kernels"))?;
    topics.push(here.with_file_name("kernels").join("examples"));
    let mut trials = Vec::new();
    for topic in topics {
        let files = entries(&topic)?.into_iter();
        let files = files.filter(|path| path.extension().is_some_and(|ending| ending == "cu"));
        trials.extend(files.flat_map(|path| trials_of(&topic, &path)));
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(folder).with_context(|| format!("cannot list {folder:?}"))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn trials_of(topic: &Path, path: &Path) -> Vec<Trial> {
    let [topic, name] = [topic, path].map(|path| path.file_stem().unwrap_or_default().display());
    let name = format!("{topic}/{name}");
    match KernelFile::read(path).map(Arc::new) {
        Err(error) => vec![trial(name, || Err(error))],
        Ok(file) if file.is_invalid_cuda() => vec![trial(name, move || file.check(Way::Vector))],
        Ok(file) => Vec::from(Way::ALL.map(|way| {
            let file = file.clone();
            trial(format!("{name}::{way}"), move || file.check(way))
        })),
    }
}

fn trial(name: String, check: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || check().map_err(|error| format!("{error:#}").into()))
}
