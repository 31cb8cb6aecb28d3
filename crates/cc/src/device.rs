//! Compiling device code, one file at a time or for several together.

use std::collections::BTreeMap;
use std::path::{self, Path};
use std::sync::Mutex;
use std::{env, io};

use cuda2wasm_compiler::{Files, Options, Report, Source, SourceOptions, compile, lower};
use cuda2wasm_cudart::Unit;
use cuda2wasm_ir::SourceFile;
use cuda2wasm_parser::preprocess::preprocess;
use cuda2wasm_runtime::Disk;

use crate::assembly::Assembly;
use crate::error::cannot;
use crate::{CommandLine, Error, Result};

/// The name of a file that only includes others.
const UMBRELLA: &str = "<program>";

/// Keeps what the preprocessor reads.
#[derive(Default)]
struct Recorder(Mutex<BTreeMap<String, String>>);

impl Files for Recorder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let bytes = Disk.read(path)?;
        if let Ok(mut files) = self.0.lock() {
            files.insert(path.into(), SourceFile::decode(&bytes));
        }
        Ok(bytes)
    }
}

/// A file's device code, with the text of every header that it reads. Where files may be joined,
/// their paths must not depend on the current folder.
pub(crate) fn unit(line: &CommandLine, source: &Path, kernels: Vec<String>) -> Result<Unit> {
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
        text = line.pre_includes.iter().chain([&unit.name]).map(|path| include(path)).collect();
        unit.name += " with -include";
    }
    // Any error shows again when the unit is compiled.
    cuda2wasm_compiler::on_large_stack(|| {
        preprocess(&unit.name, text.as_bytes(), &unit.options().source, &[], &recorder);
        Ok(())
    })?;
    unit.files = recorder.0.into_inner().unwrap_or_default();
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

/// Units that were compiled separately, each with its image's symbol, as those to compile now.
/// Files that need nothing of each other stay apart, so that their own names cannot clash.
pub(crate) fn link(units: Vec<(String, Unit)>) -> Vec<(Vec<String>, Unit)> {
    let stands_alone = |(_, unit): &(String, Unit)| lower(unit.source(), &unit.options()).is_ok();
    if units.len() == 1 || units.iter().all(stands_alone) {
        return units.into_iter().map(|(symbol, unit)| (vec![symbol], unit)).collect();
    }
    let (symbols, units): (Vec<_>, Vec<_>) = units.into_iter().unzip();
    vec![(symbols, join(units))]
}

/// One unit that includes each of `units`. A file's own macros and its `-D`s end with it.
fn join(units: Vec<Unit>) -> Unit {
    let (mut joined, mut text) =
        (Unit { fmad: true, fast_math: true, ..Unit::default() }, String::new());
    for unit in units {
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
