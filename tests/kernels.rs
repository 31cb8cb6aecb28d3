//! Runs every kernel file in every way. README.md describes the files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use cuda2wasm_runtime::Device;
use cuda2wasm_tests::checks::Case;
use cuda2wasm_tests::judges::{self, Judge};
use cuda2wasm_tests::kernel_file::{KernelFile, Way, npm};
use libtest_mimic::{Arguments, Trial};

/// Each needs every one of its barriers in this launch.
#[rustfmt::skip]
const BENCHMARKS_WITH_BARRIERS: [(&str, &str); 13] = [
    ("classic/histogram", "--grid 2 --block 64 data=random:500 bins=zeros:256 n=500"),
    ("classic/layernorm", "--grid 1 --block 128 x=random:200 gamma=@x beta=@x y=zeros:200 cols=200 eps=1"),
    ("classic/matmul_tiled", "--grid 1 --block 16,16 a=zeros:512 b=@a c=zeros:256 m=16 n=16 k=32"),
    ("classic/nbody", "--grid 1 --block 128 bodies=random:130 accel=zeros:130 n=130 softening=1"),
    ("classic/reduce_shared", "--grid 2 --block 64 --shared 256 x=random:100 sums=zeros:2 n=100"),
    ("classic/softmax_rows", "--grid 1 --block 256 x=random:300 y=zeros:300 cols=300"),
    ("classic/transpose_tiled", "--grid 1 --block 32,8 src=range:900 dst=zeros:900 rows=30 cols=30"),
    ("varied/bitonic_sort", "--grid 1 --block 256 src=random:256 dst=zeros:256"),
    ("varied/conv1d", "--grid 1 --block 256 src=random:200 taps=random:17 dst=zeros:200 n=200"),
    ("varied/dot_product", "--grid 1 --block 256 a=random:300 b=@a partial=zeros:1 n=300"),
    ("varied/fft_shared", "--grid 1 --block 128 src=random:512 dst=zeros:512"),
    ("varied/matmul_registers", "--grid 1 --block 256 a=random:1024 b=@a c=zeros:4096 n=64 k=16"),
    ("varied/scan_kogge_stone", "--grid 1 --block 256 x=random:200 y=zeros:200 n=200"),
];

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
    trials.extend(checks(here)?);
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn checks(here: &Path) -> Result<Vec<Trial>> {
    let mut files = Vec::new();
    for path in entries(&here.join("checks"))? {
        files.push((Case::planted(&path)?, path));
    }
    for (name, launch) in BENCHMARKS_WITH_BARRIERS {
        let path = here.with_file_name("benches").join(format!("kernels/{name}.cu"));
        files.push((Case::without_barriers(&path, launch)?, path));
    }
    let trials = files.into_iter().flat_map(|(cases, path)| {
        let file = path.file_stem().unwrap_or_default().display().to_string();
        let one =
            move |case: Case| trial(format!("checks/{file}::{}", case.name), move || case.check());
        cases.into_iter().map(one)
    });
    Ok(trials.collect())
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
    let package = column("npm".into(), npm::available(), Arc::new(npm::check));
    ways.chain(judges).chain([package]).collect()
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
