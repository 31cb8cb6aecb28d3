//! Runs every kernel file in every way. README.md describes the files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use cuda2wasm_runtime::Device;
use cuda2wasm_tests::judges::{self, Judge};
use cuda2wasm_tests::kernel_file::{KernelFile, Way};
use libtest_mimic::{Arguments, Trial};

type Check = Arc<dyn Fn(&KernelFile) -> Result<()> + Send + Sync>;

/// One test of every file that is valid CUDA.
struct Column {
    name: String,
    check: Check,
    /// Whether this machine or build lacks what it needs.
    skipped: bool,
}

fn main() -> Result<ExitCode> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut topics = entries(&here.join("kernels"))?;
    topics.push(here.with_file_name("kernels").join("examples"));
    let (columns, mut trials) = (columns(), Vec::new());
    for topic in topics {
        let files = entries(&topic)?.into_iter();
        let files = files.filter(|path| path.extension().is_some_and(|ending| ending == "cu"));
        trials.extend(files.flat_map(|path| trials_of(&topic, &path, &columns)));
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn columns() -> Vec<Column> {
    let column = |name: String, needs: Result<()>, check: Check| {
        let skipped = needs.inspect_err(|why| eprintln!("skipping `::{name}`: {why:#}")).is_err();
        Column { name, check, skipped }
    };
    let ways = Way::ALL.iter().map(|&way| {
        let device = Device::builder().backend(way.backend()).build();
        let needs = device.map(drop).map_err(Into::into);
        column(way.to_string(), needs, Arc::new(move |file| file.check(way)))
    });
    let judges = judges::all()
        .into_iter()
        .map(|Judge { name, available, check }| column(name.into(), available(), Arc::new(check)));
    ways.chain(judges).collect()
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(folder).with_context(|| format!("cannot list {folder:?}"))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn trials_of(topic: &Path, path: &Path, columns: &[Column]) -> Vec<Trial> {
    let [topic, name] = [topic, path].map(|path| path.file_stem().unwrap_or_default().display());
    let name = format!("{topic}/{name}");
    match KernelFile::read(path).map(Arc::new) {
        Err(error) => vec![trial(name, || Err(error))],
        Ok(file) if file.is_invalid_cuda() => vec![trial(name, move || file.check(Way::Vector))],
        Ok(file) => Vec::from_iter(columns.iter().map(|column| {
            let (file, check) = (file.clone(), column.check.clone());
            trial(format!("{name}::{}", column.name), move || check(&file))
                .with_ignored_flag(column.skipped)
        })),
    }
}

fn trial(name: String, check: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || check().map_err(|error| format!("{error:#}").into()))
}
