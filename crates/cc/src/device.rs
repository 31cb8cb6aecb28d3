//! Compiling device code, one file at a time or for several together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Path, PathBuf};
use std::sync::Mutex;
use std::{env, io};

use cuda2wasm_compiler::{Files, Options, Report, Source, SourceOptions, compile, lower};
use cuda2wasm_cudart::Unit;
use cuda2wasm_ir::SourceFile;
use cuda2wasm_parser::preprocess::preprocess;
use cuda2wasm_runtime::Disk;
use serde::{Deserialize, Serialize};

use crate::assembly::Assembly;
use crate::error::cannot;
use crate::{CommandLine, Error, Result};

/// The name of a file that only includes others.
const UMBRELLA: &str = "<program>";

/// What an object holds of device code that is left for the link.
#[derive(Serialize, Deserialize)]
pub(crate) struct Separate {
    /// The symbol that the link must define as the unit's image.
    pub image: String,
    pub unit: Unit,
    /// Its `static` and inline device functions.
    pub local_functions: BTreeSet<String>,
}

/// Keeps each path that the preprocessor tries, and any text there.
#[derive(Default)]
struct Recorder(Mutex<BTreeMap<String, Option<String>>>);

impl Files for Recorder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let bytes = Disk.read(path);
        if let Ok(mut files) = self.0.lock() {
            files.insert(path.into(), bytes.as_deref().ok().map(SourceFile::decode));
        }
        bytes
    }
}

/// A file's device code, with the text of every header that it reads. Where files may be joined,
/// their paths must not depend on the current folder. Each path that is searched joins `tried`.
pub(crate) fn unit(
    line: &CommandLine,
    source: &Path,
    kernels: Vec<String>,
    tried: &mut BTreeSet<PathBuf>,
) -> Result<Unit> {
    let spell = |path: &Path| match path::absolute(path) {
        Ok(absolute) if line.separate => absolute.display().to_string(),
        _ => path.display().to_string(),
    };
    let Options { source: SourceOptions { arch, std, fast_math, .. }, fmad, .. } = line.device;
    let from_environment = ["CPATH", "CPLUS_INCLUDE_PATH"].into_iter().filter_map(env::var_os);
    let from_environment: Vec<_> =
        from_environment.flat_map(|list| Vec::from_iter(env::split_paths(&list))).collect();
    let folders = line.device.source.include_dirs.iter().map(Path::new);
    let include_dirs =
        folders.chain(from_environment.iter().map(|dir| &**dir)).map(spell).collect();
    let (name, defines) = (spell(source), line.device.source.defines.clone());
    let files = BTreeMap::new();
    let mut unit = Unit { name, files, kernels, include_dirs, defines, arch, std, fast_math, fmad };

    let recorder = Recorder::default();
    let mut text = SourceFile::decode(&recorder.read(&unit.name).map_err(cannot("read", source))?);
    if !line.pre_includes.is_empty() {
        // Each is in the current folder, or else in one of `-I`'s.
        let find = |name: &String| match path::absolute(name) {
            Ok(path) if path.exists() => include(&path.display().to_string()),
            _ => include(name),
        };
        text = line.pre_includes.iter().chain([&unit.name]).map(find).collect();
        unit.name += " with -include";
    }
    // Any error shows again when the unit is compiled.
    cuda2wasm_compiler::on_large_stack(|| {
        preprocess(&unit.name, text.as_bytes(), &unit.options().source, &[], &recorder);
        Ok(())
    })?;
    let files = recorder.0.into_inner().unwrap_or_default();
    tried.extend(files.keys().map(PathBuf::from));
    unit.files = files.into_iter().filter_map(|(path, text)| Some((path, text?))).collect();
    unit.files.insert(unit.name.clone(), text);
    Ok(unit)
}

fn include(path: &str) -> String {
    format!("#include \"{path}\"\n")
}

/// Compiles a unit, and defines `symbols` as its image.
pub(crate) fn embed(
    assembly: &mut Assembly,
    symbols: &[String],
    unit: &Unit,
    line: &CommandLine,
    warn: &dyn Fn(&Report),
) -> Result<()> {
    let Options { force_scalar, ref disabled_passes, .. } = line.device;
    let options =
        Options { force_scalar, disabled_passes: disabled_passes.clone(), ..unit.options() };
    let source: Source = unit.source();
    if line.keep_source {
        warn(&lower(source, &options)?.messages.warnings);
        assembly.image(symbols, unit, &[]);
    } else {
        let compiled = compile(source, &options)?;
        warn(&compiled.messages.warnings);
        if compiled.manifest.kernels.len() != unit.kernels.len() {
            return Err(Error::Ambiguous(unit.name.clone()));
        }
        assembly.image(symbols, &Unit { files: BTreeMap::new(), ..unit.clone() }, &compiled.wasm);
    }
    Ok(())
}

/// The units to compile at the link, each with the symbols of its image. Files that need nothing of
/// each other stay apart, so that their own names cannot clash.
pub(crate) fn link(files: Vec<Separate>) -> Vec<(Vec<String>, Unit)> {
    let stands_alone = |file: &Separate| lower(file.unit.source(), &file.unit.options()).is_ok();
    if files.len() == 1 || files.iter().all(stands_alone) {
        return files.into_iter().map(|file| (vec![file.image], file.unit)).collect();
    }
    vec![(files.iter().map(|file| file.image.clone()).collect(), join(files))]
}

/// One unit that includes each of `files`. A file's own macros and its `-D`s end with it, and a
/// macro renames each local function of its own text whose name an earlier file has.
fn join(files: Vec<Separate>) -> Unit {
    let mut taken = BTreeSet::new();
    let (mut joined, mut text) =
        (Unit { fmad: true, fast_math: true, ..Unit::default() }, String::new());
    for (index, Separate { mut unit, local_functions, .. }) in files.into_iter().enumerate() {
        let in_headers = |name: &str| {
            unit.files.iter().any(|(path, text)| *path != unit.name && text.contains(name))
        };
        let clashes = local_functions
            .into_iter()
            .filter(|name| !taken.insert(name.clone()) && !in_headers(name));
        let renames: Vec<_> = clashes.map(|name| format!("{name}={name}__{index}")).collect();
        unit.defines.extend(renames);
        let mut macros = Vec::new();
        for define in &unit.defines {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            text += &format!("#define {name} {value}\n");
            macros.push(name);
        }
        text += &include(&unit.name);
        let directives =
            unit.files[&unit.name].lines().filter_map(|it| it.trim_start().strip_prefix('#'));
        macros.extend(
            directives.filter_map(|directive| directive.trim_start().strip_prefix("define")),
        );
        for definition in macros {
            let name =
                definition.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next();
            text += &format!("#undef {}\n", name.unwrap_or_default());
        }
        add_new(&mut joined.kernels, unit.kernels);
        add_new(&mut joined.include_dirs, unit.include_dirs);
        joined.files.extend(unit.files);
        (joined.arch, joined.std) = (joined.arch.max(unit.arch), joined.std.max(unit.std));
        (joined.fmad, joined.fast_math) =
            (joined.fmad && unit.fmad, joined.fast_math && unit.fast_math);
    }
    joined.name = UMBRELLA.into();
    joined.files.insert(UMBRELLA.into(), text);
    joined
}

fn add_new(list: &mut Vec<String>, items: Vec<String>) {
    let new: Vec<_> = items.into_iter().filter(|item| !list.contains(item)).collect();
    list.extend(new);
}
