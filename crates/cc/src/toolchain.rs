//! Running the host's compiler.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::command_line::Language;
use crate::error::cannot;
use crate::rewrite::Marker;
use crate::{CommandLine, Error, Result, headers};

const COMPILERS: [&str; 3] = ["g++", "c++", "clang++"];
/// Our headers need it, and it accepts what the earlier standards do.
const OLDEST_STANDARD: u32 = 14;
const NVCC_MACROS: &str = "__CUDA2WASM__ __NVCC__ __CUDACC_VER_MAJOR__=12 __CUDACC_VER_MINOR__=9 \
    __CUDACC_VER_BUILD__=86";
/// Host code becomes a shared object, and its assembly must hold the launch stubs.
const CODE_FLAGS: [&str; 3] = ["-fPIC", "-fno-semantic-interposition", "-fno-lto"];

/// The host's compiler, with a folder for one build's files.
pub(crate) struct Toolchain<'a> {
    line: &'a CommandLine,
    compiler: PathBuf,
    folder: TempDir,
}

impl<'a> Toolchain<'a> {
    pub fn new(line: &'a CommandLine) -> Result<Self> {
        let compiler = compiler(line)?;
        let folder =
            TempDir::with_prefix("cuda2wasm-").map_err(cannot("write in", &env::temp_dir()))?;
        if line.inputs.iter().any(|input| line.language_of(input).is_some()) {
            headers::write(&folder.path().join("include"))?;
        }
        Ok(Self { line, compiler, folder })
    }

    /// A path that lasts as long as the build.
    pub fn temporary(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.temporary(name);
        fs::write(&path, contents).map_err(cannot("write", &path))?;
        Ok(path)
    }

    /// The compiler, with the user's flags for it.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.compiler);
        command.args(&self.line.host_flags).args(CODE_FLAGS);
        command
    }

    /// The compiler without the user's flags, for text of our own.
    pub fn plain(&self) -> Command {
        Command::new(&self.compiler)
    }

    /// A command that reads source, or with `preprocessed` what `rewrite` made of it.
    pub fn reading(&self, language: Language, preprocessed: bool) -> Command {
        let mut command = self.command();
        if language == Language::C {
            command.args(self.line.c_standard.iter().map(|name| format!("-std={name}")));
            command.args(["-x", if preprocessed { "cpp-output" } else { "c" }]);
        } else {
            command.arg(format!("-std=gnu++{}", self.line.device.source.std.max(OLDEST_STANDARD)));
            command.args(["-Wno-unknown-pragmas", "-Wno-attributes"]);
            command.args(["-x", if preprocessed { "c++-cpp-output" } else { "c++" }]);
        }
        command
    }

    /// The text of `source` after the preprocessor.
    pub fn preprocess(&self, source: &Path, language: Language) -> Result<Vec<u8>> {
        let (mut command, line) = (self.reading(language, false), self.line);
        command.arg("-I").arg(self.temporary("include"));
        command.args(line.device.source.include_dirs.iter().flat_map(|dir| ["-I", dir]));
        let defines = line.device.source.defines.iter().map(String::as_str);
        command.args(NVCC_MACROS.split(' ').chain(defines).flat_map(|define| ["-D", define]));
        if language == Language::Cuda {
            command.arg("-include").arg(self.write("prelude.h", self.prelude())?);
        }
        command.args(line.pre_includes.iter().flat_map(|file| ["-include", file]));
        let output = self.temporary("host.i");
        command.arg(as_operand(source)).args(["-E", "-o"]).arg(&output);
        run(&mut command, || format!("preprocess {}", source.display()))?;
        fs::read(&output).map_err(cannot("read", &output))
    }

    /// What a `.cu` file starts with. The words that `rewrite` looks for are macros, as programs
    /// test, and stand for themselves. A `-D` such as `T=float` is kept from our own headers.
    fn prelude(&self) -> String {
        let source = &self.line.device.source;
        let names = source.defines.iter().filter_map(|define| define.split(['=', '(']).next());
        let is_for_us = |name: &str| name.starts_with("CUDA_API_") || name == "NDEBUG";
        let hidden = names.filter(|name| !name.starts_with('_') && !is_for_us(name));
        let mut text = String::from("#pragma GCC system_header\n#define __CUDACC__ 1\n");
        text += &format!("#define __CUDA_ARCH_LIST__ {}\n", source.arch * 10);
        text.extend(Marker::of_cuda().map(|word| format!("#define {word} {word}\n")));
        text + &headers::include_without("cuda_runtime.h", hidden)
    }
}

/// The host's compiler.
pub(crate) fn compiler(line: &CommandLine) -> Result<PathBuf> {
    Ok(match &line.compiler {
        Some(folder) if folder.is_dir() => folder.join(COMPILERS[0]),
        Some(compiler) => compiler.clone(),
        None => COMPILERS.into_iter().find_map(on_path).ok_or(Error::NoCompiler)?,
    })
}

/// Runs a tool, which tells the user itself of what goes wrong.
pub(crate) fn run(command: &mut Command, action: impl FnOnce() -> String) -> Result<()> {
    let tool = PathBuf::from(command.get_program());
    if command.status().map_err(cannot("run", &tool))?.success() {
        return Ok(());
    }
    Err(Error::Tool { tool: tool.file_name().map_or(tool.clone(), Into::into), action: action() })
}

/// A path that a tool cannot take for a flag or a response file.
pub(crate) fn as_operand(path: &Path) -> PathBuf {
    let is_odd = matches!(path.as_os_str().as_encoded_bytes(), [b'-' | b'@', ..]);
    if is_odd { Path::new(".").join(path) } else { path.into() }
}

fn on_path(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders).map(|folder| folder.join(name.as_ref())).find(|path| path.is_file())
}
