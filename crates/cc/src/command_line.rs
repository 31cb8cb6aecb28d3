//! nvcc's command line.

use std::path::{Path, PathBuf};

use cuda2wasm_compiler::{Options, SourceOptions};

use crate::dependencies::Rule;
use crate::{Error, Result};

/// What `cuda2wasm cc --help` prints.
pub const HELP: &str = "\
Build a whole CUDA program, as nvcc does

Usage: cuda2wasm cc FILE.cu [MORE.cu|.cpp|.c|.o|.a]... [FLAGS]

Flags:
  -o FILE                  The output [default: a.out, or FILE.o with -c]
  -c, -dc                  Compile only; with -dc, leave device code for the link
  -rdc=true                Let device code use functions and variables of other files
  -lib, -dlink, -run       Make a static library, make nvcc's device link object, or run the program
  -shared                  Make a shared library, for programs that `cuda2wasm cc` links
  -I DIR, -isystem DIR, -include FILE, -D NAME[=VALUE], -U NAME
  -L DIR, -l NAME          CUDA's own libraries are built in
  -O LEVEL, -g, -w         For host code; kernels are always optimised
  -std=c++NN               [default: c++17]
  -arch=sm_NN, -gencode    What __CUDA_ARCH__ stands for [default: sm_80]
  --use_fast_math, --fmad=false
  -x cu|c++|c              The language of every source file
  -ccbin COMPILER          The host's compiler [default: g++]
  -Xcompiler A,B  -Xlinker A,B
  -E, -M, -MM, -MD, -MMD, -MP, -MF FILE, -MT TARGET

-G, -lineinfo, -Xptxas, --expt-* and others that only tune a GPU are accepted and ignored.

Examples:
  cuda2wasm cc hello.cu -o hello && ./hello
  make NVCC=\"cuda2wasm cc\"";

/// Flags that cannot matter here, without their dashes.
const IGNORED: &str = "G device-debug lineinfo generate-line-info expt-relaxed-constexpr \
    expt-extended-lambda extended-lambda m64 res-usage resource-usage keep save-temps v verbose \
    Wno-deprecated-gpu-targets forward-unknown-to-host-compiler forward-unknown-to-host-linker \
    forward-unknown-opts allow-unsupported-compiler restrict extra-device-vectorization dlto \
    src-in-ptx source-in-ptx display-error-number Wreorder Wext-lambda-captures-this \
    Wdefault-stream-launch Wmissing-launch-bounds no-compress flto nohdinitlist link lto \
    dlink-time-opt objtemp objdir-as-tempdir err-no no-err-no no-display-error-number ewp \
    extensible-whole-program nodlink no-device-link keep-device-functions";

/// The same, with a value.
const IGNORED_WITH_VALUE: &str = "Xptxas ptxas-options Xnvlink nvlink-options Xcudafe Xfatbin code \
    gpu-code maxrregcount ftz prec-div prec-sqrt cudart cudadevrt t threads machine \
    keep-dir diag-suppress diag-warn diag-error Werror dopt split-compile \
    static-global-template-stub device-entity-has-hidden-visibility compress-mode Ofc \
    Ofast-compile opt-info optimization-info ldir libdevice-directory brief-diagnostics";

const WITH_VALUE: &str = "o output-file I include-path isystem system-include include pre-include \
    D define-macro U undefine-macro L library-path l library O optimize std arch gpu-architecture \
    gencode generate-code fmad rdc relocatable-device-code x ccbin compiler-bindir Xcompiler \
    compiler-options Xlinker linker-options MF dependency-output MT dependency-target-name odir \
    output-directory run-args default-stream";

/// Flags for outputs that hold GPU code, or that `cuda2wasm` could not load.
const UNSUPPORTED: &str = "ptx cubin fatbin cuda optix-ir ltoir static";

/// Their calls are in `cuda2wasm` itself, or else not declared.
const TOOLKIT_LIBRARIES: &str = "cuda cudart cudart_static cudadevrt culibos cublas cublas_static \
    cublasLt cublasLt_static curand curand_static nvToolsExt nvtx3interop cufft cusparse cusolver \
    nvrtc nvidia-ml";

fn listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|entry| entry == name)
}

/// What to make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    /// An executable, or a shared library.
    #[default]
    Program,
    /// An object for each source file.
    Objects,
    /// A static library.
    Library,
    /// The object in which nvcc would link device code. Ours is linked with the program.
    DeviceLink,
    /// What the preprocessor writes.
    Preprocessed,
    /// A rule for make.
    Dependencies,
    /// Nothing but [`HELP`].
    Help,
    /// Nothing but the version.
    Version,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Cuda,
    Cpp,
    C,
}

/// A build, as nvcc's flags describe it.
#[derive(Clone, Debug, Default)]
pub struct CommandLine {
    /// What to make.
    pub goal: Goal,
    /// Source files, objects and libraries.
    pub inputs: Vec<PathBuf>,
    /// `-o`.
    pub output: Option<PathBuf>,
    /// How to compile device code. Its `-I`, `-D` and `-std` also hold for host code.
    pub device: Options,
    /// Whether the program holds its device code as source, which the reference device needs.
    pub keep_source: bool,
    /// With `-run`, the arguments to run the program with.
    pub run: Option<Vec<String>>,
    pub(crate) output_folder: PathBuf,
    pub(crate) language: Option<Language>,
    pub(crate) separate: bool,
    /// Whether the link makes a shared library.
    pub(crate) shared: bool,
    pub(crate) c_standard: Option<String>,
    pub(crate) compiler: Option<PathBuf>,
    pub(crate) pre_includes: Vec<String>,
    /// For every run of the host's compiler.
    pub(crate) host_flags: Vec<String>,
    pub(crate) rule: Rule,
    pub(crate) link_flags: Vec<String>,
    pub(crate) architectures: Vec<u32>,
}

impl CommandLine {
    /// Reads the words that would follow `nvcc`.
    pub fn parse(words: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let (mut line, mut words) =
            (Self::default(), words.into_iter().map(Into::<String>::into).peekable());
        let takes_value = |name: &str| listed(WITH_VALUE, name) || listed(IGNORED_WITH_VALUE, name);
        while let Some(word) = words.next() {
            let Some(flag) = word.strip_prefix("--").or_else(|| word.strip_prefix('-')) else {
                line.inputs.push(word.into());
                continue;
            };
            if listed(UNSUPPORTED, flag) {
                return Err(Error::Request(format!("`{word}` is not supported")));
            } else if line.switch(flag) {
                continue;
            } else if flag == "Werror" {
                // nvcc's takes kinds of warning about device code. The host's takes nothing.
                let is_kind = |kinds: &String| !kinds.starts_with('-') && !kinds.contains('.');
                line.host_flags.extend(words.next_if(is_kind).is_none().then_some(word));
            } else if takes_value(flag) {
                let missing = || Error::Request(format!("`{word}` needs a value"));
                line.set(flag, &words.next().ok_or_else(missing)?)?;
            } else if let Some((name, value)) = flag.split_once('=').filter(|it| takes_value(it.0))
            {
                line.set(name, value)?;
            } else if word.starts_with("--") {
                return Err(Error::UnknownFlag(word));
            } else if flag.starts_with(['I', 'D', 'U', 'L', 'l', 'O', 'o']) {
                line.set(&flag[..1], &flag[1..])?;
            } else if flag.starts_with("Wl,") {
                line.link_flags.push(word);
            } else if flag.starts_with(['W', 'f', 'm', 'g'])
                || listed("pthread pedantic pg pipe rdynamic s", flag)
            {
                line.host_flags.push(word);
            } else {
                return Err(Error::UnknownFlag(word));
            }
        }
        // As a GPU does, take the newest code that is not newer than the device.
        let (asked, own) = (line.architectures.iter().copied(), line.device.source.arch);
        let fitting = asked.clone().filter(|&arch| arch <= own).max();
        line.device.source.arch = fitting.or(asked.min()).unwrap_or(own);
        Ok(line)
    }

    /// Obeys a flag that has no value, if it is one.
    fn switch(&mut self, flag: &str) -> bool {
        match flag {
            "c" | "compile" | "dw" | "device-w" => self.goal = Goal::Objects,
            "dc" | "device-c" => (self.goal, self.separate) = (Goal::Objects, true),
            "dlink" | "device-link" => self.goal = Goal::DeviceLink,
            "shared" => self.shared = true,
            "noeh" | "no-exceptions" => self.host_flags.push("-fno-exceptions".into()),
            "lib" => self.goal = Goal::Library,
            "E" | "preprocess" => self.goal = Goal::Preprocessed,
            "h" | "help" => self.goal = Goal::Help,
            "V" | "version" => self.goal = Goal::Version,
            "run" => drop(self.run.get_or_insert_default()),
            "g" | "debug" => self.host_flags.push("-g".into()),
            "w" | "disable-warnings" => self.host_flags.push("-w".into()),
            "use_fast_math" | "use-fast-math" => self.device.source.fast_math = true,
            "M" | "MM" | "generate-dependencies" => self.goal = Goal::Dependencies,
            "MD" | "MMD" | "generate-dependencies-with-compile" => self.rule.with_object = true,
            "MP" => self.rule.phony = true,
            _ => return listed(IGNORED, flag),
        }
        true
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let invalid = |expected| Error::Request(format!("-{name} {value}: {expected}"));
        let truth = || value.parse().map_err(|_| invalid("expected true or false"));
        let list = || value.split(',').filter(|one| !one.is_empty()).map(String::from);
        let words = || value.split([',', ' ']).filter(|word| !word.is_empty());
        let source = &mut self.device.source;
        match name {
            "o" | "output-file" => self.output = Some(value.into()),
            "odir" | "output-directory" => self.output_folder = value.into(),
            "I" | "include-path" | "isystem" | "system-include" => {
                source.include_dirs.extend(list())
            }
            "include" | "pre-include" => self.pre_includes.extend(list()),
            "D" | "define-macro" if value.contains(['(', '"']) => source.defines.push(value.into()),
            "D" | "define-macro" => source.defines.extend(list()),
            "U" | "undefine-macro" => {
                source.defines.retain(|define| define.split('=').next() != Some(value));
                self.host_flags.push(format!("-U{value}"));
            }
            "L" | "library-path" => self.link_flags.extend(list().map(|dir| format!("-L{dir}"))),
            "l" | "library" => {
                let others = list().filter(|library| !listed(TOOLKIT_LIBRARIES, library));
                self.link_flags.extend(others.map(|library| format!("-l{library}")));
            }
            "O" | "optimize" => self.host_flags.push(format!("-O{value}")),
            "std" if !value.contains("++") => self.c_standard = Some(value.into()),
            "std" => {
                let drafts = [("gnu", "c"), ("0x", "11"), ("1y", "14"), ("1z", "17"), ("2a", "20")];
                let name = drafts
                    .iter()
                    .fold(value.to_string(), |name, (old, new)| name.replace(old, new));
                source.std = SourceOptions::parse_std(&name).map_err(invalid)?;
            }
            "arch" | "gpu-architecture" => {
                self.architectures.push(SourceOptions::parse_arch(value).map_err(invalid)?);
            }
            "gencode" | "generate-code" => {
                let arch = words().find_map(|part| part.strip_prefix("arch="));
                self.set(
                    "arch",
                    arch.ok_or_else(|| invalid("expected arch=compute_NN,code=..."))?,
                )?;
            }
            "default-stream" if value == "per-thread" => {
                source.defines.push("CUDA_API_PER_THREAD_DEFAULT_STREAM".into());
            }
            "fmad" => self.device.fmad = truth()?,
            "rdc" | "relocatable-device-code" => self.separate = truth()?,
            "x" => {
                let language =
                    Language::named(value).ok_or_else(|| invalid("expected cu, c++ or c"));
                self.language = Some(language?);
            }
            "ccbin" | "compiler-bindir" => self.compiler = Some(value.into()),
            "Xcompiler" | "compiler-options" if value.starts_with("-Wl,") => {
                self.link_flags.push(value.into());
            }
            "Xcompiler" | "compiler-options" => {
                words().try_for_each(|word| self.pass_to_host(word.trim_matches('"')))?;
            }
            "Xlinker" | "linker-options" => {
                self.link_flags.extend(words().flat_map(|word| ["-Xlinker".into(), word.into()]));
            }
            "MF" | "dependency-output" => self.rule.file = Some(value.into()),
            "MT" | "dependency-target-name" => self.rule.target = Some(value.into()),
            "run-args" => self.run.get_or_insert_default().extend(list()),
            _ => {}
        }
        Ok(())
    }

    /// nvcc preprocesses device code with the host's compiler, so `-D` and `-I` count for both.
    fn pass_to_host(&mut self, word: &str) -> Result<()> {
        match word.split_at_checked(2) {
            Some((flag @ ("-D" | "-I" | "-l" | "-L"), value)) => {
                return self.set(&flag[1..], value);
            }
            _ if word == "-shared" => self.shared = true,
            _ => self.host_flags.push(word.into()),
        }
        Ok(())
    }

    /// The language of an input, unless it is for the linker.
    pub(crate) fn language_of(&self, input: &Path) -> Option<Language> {
        let extension = input.extension().and_then(|extension| extension.to_str()).unwrap_or("");
        let is_built = listed("o obj a so", extension);
        self.language.filter(|_| !is_built).or(Language::named(extension))
    }
}

impl Language {
    /// By a file's extension, or as `-x` has it.
    fn named(name: &str) -> Option<Self> {
        match name {
            "cu" => Some(Self::Cuda),
            "c++" | "cpp" | "cc" | "cxx" | "C" => Some(Self::Cpp),
            "c" => Some(Self::C),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<CommandLine> {
        CommandLine::parse(line.split(' '))
    }

    #[test]
    fn a_value_may_be_joined_apart_or_after_an_equals_sign() {
        let line =
            parse("-Ia -I b --include-path=c,d -DN=1 -D F(x,y)=x -Xcompiler -DM,-Wall -o=p k.cu");
        let line = line.unwrap();
        assert_eq!(line.device.source.include_dirs, ["a", "b", "c", "d"]);
        assert_eq!(line.device.source.defines, ["N=1", "F(x,y)=x", "M"]);
        assert_eq!(line.host_flags, ["-Wall"]);
        assert_eq!((line.output, line.inputs), (Some("p".into()), vec!["k.cu".into()]));
    }

    #[test]
    fn flags_that_start_like_a_library_are_not_one() {
        let line = parse("-lineinfo -lcudart -lpng -Xptxas -v -maxrregcount 32 -lib").unwrap();
        assert_eq!((line.link_flags, line.goal), (vec!["-lpng".into()], Goal::Library));
        assert!(line.inputs.is_empty());
    }

    #[test]
    fn the_newest_architecture_that_the_device_runs_is_taken() {
        let arch = |line| parse(line).unwrap().device.source.arch;
        let three =
            "-gencode arch=compute_52,code=sm_52 -gencode=arch=compute_75,code=sm_75 -arch sm_90";
        assert_eq!([three, "-arch=sm_90a", "-arch=all"].map(arch), [75, 90, 80]);
    }

    #[test]
    fn a_wrong_flag_is_named() {
        let message = |line| parse(line).unwrap_err().to_string();
        assert!(message("--optimise").starts_with("unknown flag `--optimise`"));
        assert_eq!(message("k.cu -o"), "`-o` needs a value");
        assert_eq!(message("-ptx"), "`-ptx` is not supported");
    }
}
