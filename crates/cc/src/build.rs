//! The steps of a build.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use cuda2wasm_compiler::Report;
use cuda2wasm_cudart::SymbolKind;
use sha2::{Digest, Sha256};

use crate::assembly::{self, Assembly, Definitions};
use crate::command_line::Language;
use crate::error::cannot;
use crate::rewrite::{MANAGED_PREFIX, Rewritten, rewrite};
use crate::toolchain::{Toolchain, as_operand, run};
use crate::{CommandLine, Error, Goal, Result, dependencies, device, link, names};

/// What a build did.
#[derive(Debug, Default)]
pub struct Built {
    /// The last file that it wrote.
    pub output: PathBuf,
    /// The user's source files and headers that went into a program or library, and the paths
    /// at which a header was looked for in vain.
    pub sources: BTreeSet<PathBuf>,
}

/// Does what a command line asks for. The host's compiler writes to stderr itself, and `warn` is
/// given the warnings about device code.
pub fn build(line: &CommandLine, warn: &dyn Fn(&Report)) -> Result<Built> {
    check(line)?;
    let mut builder = Builder { line, tools: Toolchain::new(line)?, warn, built: Built::default() };
    let output =
        |usual: &str| line.output.clone().unwrap_or_else(|| line.output_folder.join(usual));
    let mut objects = Vec::new();
    for (index, input) in line.inputs.iter().enumerate() {
        let name = Path::new(input.file_name().unwrap_or_default()).with_extension("o");
        match (line.language_of(input), line.goal) {
            (None, _) | (_, Goal::DeviceLink) => objects.push(input.clone()),
            (Some(language), Goal::Preprocessed) => {
                let text = builder.tools.preprocess(input, language)?;
                dependencies::emit(line.output.as_deref(), &text)?;
            }
            (Some(language), Goal::Dependencies) => {
                let sources = builder.sources(input, &builder.tools.preprocess(input, language)?);
                line.rule.write(
                    &line.output_folder.join(name),
                    &sources,
                    line.output.as_deref(),
                )?;
            }
            (Some(language), Goal::Objects) => {
                builder.built.output = output(&name.to_string_lossy());
                let object = builder.built.output.clone();
                let sources = builder.compile(input, language, &object)?;
                if line.rule.with_object {
                    line.rule.write(&object, &sources, Some(&object.with_extension("d")))?;
                }
            }
            (Some(language), _) => {
                objects.push(builder.tools.temporary(&format!("{index}-{}", name.display())));
                let sources = builder.compile(input, language, &objects[objects.len() - 1])?;
                builder.built.sources.extend(sources);
            }
        }
    }
    let Builder { tools, mut built, .. } = builder;
    match line.goal {
        Goal::Program => {
            built.output = output("a.out");
            link::program(&tools, line, &objects, &built.output, warn)?;
        }
        Goal::Library => {
            built.output = output("a.a");
            let mut archiver = Command::new("ar");
            archiver.arg("crs").arg(as_operand(&built.output)).args(&objects);
            run(&mut archiver, || "make the library".into())?;
        }
        Goal::DeviceLink => {
            built.output = output("a_dlink.o");
            assemble(&tools, Assembly::default().finish().into(), &built.output)?;
        }
        _ => {}
    }
    Ok(built)
}

fn check(line: &CommandLine) -> Result<()> {
    let refuse = |message: String| Err(Error::Request(message));
    for input in &line.inputs {
        fs::File::open(input).map_err(cannot("read", input))?;
    }
    let sources = line.inputs.iter().filter(|input| line.language_of(input).is_some());
    let is_source = |path: &Path| CommandLine::default().language_of(path).is_some();
    let is_input = |path: &Path| {
        let real = path.canonicalize().ok();
        real.is_some() && line.inputs.iter().any(|input| input.canonicalize().ok() == real)
    };
    match &line.output {
        _ if line.inputs.is_empty() => refuse("there is no input file".into()),
        Some(_) if line.goal == Goal::Objects && sources.count() > 1 => {
            refuse("-o cannot name the objects of several files".into())
        }
        Some(path) if is_input(path) || (is_source(path) && path.exists()) => {
            refuse(format!("-o would overwrite the source or input {}", path.display()))
        }
        _ => Ok(()),
    }
}

struct Builder<'a> {
    line: &'a CommandLine,
    tools: Toolchain<'a>,
    warn: &'a dyn Fn(&Report),
    built: Built,
}

impl Builder<'_> {
    /// `source`, then the user's headers that it includes.
    fn sources(&self, source: &Path, preprocessed: &[u8]) -> Vec<PathBuf> {
        let ours = self.tools.temporary("");
        let headers = dependencies::included(preprocessed).filter(|path| !path.starts_with(&ours));
        [source.into()].into_iter().chain(BTreeSet::from_iter(headers)).collect()
    }

    /// Makes an object, and gives its [`sources`](Self::sources).
    fn compile(
        &mut self,
        source: &Path,
        language: Language,
        object: &Path,
    ) -> Result<Vec<PathBuf>> {
        let action = || format!("compile the host code of {}", source.display());
        let text = self.tools.preprocess(source, language)?;
        let rewritten = rewrite(&text);
        let mut command = self.tools.reading(language, true);
        command.arg(self.tools.write("host.ii", &rewritten.text)?);
        if language == Language::Cuda {
            let compiled = self.tools.temporary("host.s");
            run(command.args(["-S", "-o"]).arg(&compiled), action)?;
            let mut host = fs::read(&compiled).map_err(cannot("read", &compiled))?;
            let device = self.device_code(source, &rewritten, &Definitions::of(&host))?;
            host.extend(device.finish().bytes());
            assemble(&self.tools, host, object)?;
        } else {
            run(command.args(["-c", "-o"]).arg(object), action)?;
        }
        Ok(self.sources(source, &text))
    }

    fn device_code(
        &mut self,
        source: &Path,
        host: &Rewritten,
        defined: &Definitions,
    ) -> Result<Assembly> {
        let kernels = defined.stubs.iter().map(|stub| {
            let file = source.display().to_string();
            names::kernel(stub).map_err(|(kernel, reason)| Error::Instance { file, kernel, reason })
        });
        let kernels = kernels.collect::<Result<Vec<_>>>()?;
        let variables = defined.objects.iter().filter_map(|&symbol| {
            let name = names::variable(symbol).replace(MANAGED_PREFIX, "");
            let is_plain = name.chars().all(|c| c.is_alphanumeric() || "_:$".contains(c));
            (is_plain && host.variables.contains(name.rsplit(':').next()?))
                .then_some((symbol, name))
        });
        let (variables, mut assembly) = (Vec::from_iter(variables), Assembly::default());
        let unit = device::unit(self.line, source, kernels, &mut self.built.sources)?;
        // Another file's kernel may call its functions.
        if unit.kernels.is_empty() && variables.is_empty() && !self.line.separate {
            return Ok(assembly);
        }

        let image = format!("__cuda2wasm_image_{:.32x}", Sha256::digest(assembly::json(&unit)));
        for (stub, name) in defined.stubs.iter().zip(&unit.kernels) {
            assembly.row(SymbolKind::Kernel, stub, name, &image);
        }
        for (symbol, name) in variables {
            assembly.row(SymbolKind::Variable, symbol, &name, &image);
        }
        if self.line.separate {
            let local_functions = host.local_functions.clone();
            assembly.separate(&device::Separate { image, unit, local_functions });
        } else {
            device::embed(&mut assembly, &[image], &unit, self.line, self.warn)?;
        }
        Ok(assembly)
    }
}

fn assemble(tools: &Toolchain, text: Vec<u8>, object: &Path) -> Result<()> {
    let mut command = tools.plain();
    command.arg(tools.write("object.s", text)?).args(["-c", "-o"]).arg(object);
    run(&mut command, || format!("assemble {}", object.display()))
}
