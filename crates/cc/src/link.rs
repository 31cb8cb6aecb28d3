//! Making a program of objects.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use cuda2wasm_compiler::Report;
use cuda2wasm_cudart::{PROTOCOL, TABLES};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol, ReadCache, RelocationKind, RelocationTarget};

use crate::assembly::{Assembly, SEPARATE};
use crate::error::cannot;
use crate::toolchain::{Toolchain, as_operand, run};
use crate::{CommandLine, Error, Result, device};

/// As in an executable, the program's own symbols come first, and none may be missing.
const FLAGS: [&str; 4] =
    ["-shared", "-Wl,-e,__cuda2wasm_start", "-Wl,-Bsymbolic", "-Wl,--no-undefined"];
/// The variables in `copies.c`.
const COPIED: [&str; 8] =
    ["stdin", "stdout", "stderr", "environ", "optarg", "optind", "opterr", "optopt"];
/// What nvcc links without being asked.
const LIBRARIES: [&str; 5] = ["-lstdc++", "-lm", "-lpthread", "-ldl", "-lrt"];

pub(crate) fn program(
    tools: &Toolchain,
    line: &CommandLine,
    objects: &[PathBuf],
    output: &Path,
    warn: &dyn Fn(&Report),
) -> Result<()> {
    let mut contents = Contents::default();
    for path in objects.iter().cloned().chain(archives(line)) {
        contents.add(&fs::read(&path).map_err(cannot("read", &path))?);
    }
    if !contents.has_main && line.link_flags.is_empty() && !contents.is_partial {
        return Err(Error::NoMain);
    }
    let mut assembly = launcher_tables()?;
    for (symbols, unit) in device::link(contents.separate) {
        device::embed(&mut assembly, &symbols, &unit, line, warn)?;
    }
    let mut command = tools.command();
    command.arg("-g0").args(FLAGS).arg(tools.write("tables.s", assembly.finish())?);
    command.arg(compile_c(tools, "launcher.c", include_str!("launcher.c"))?);
    let uses_directly = |test: fn(&str) -> bool| contents.direct.iter().any(|name| test(name));
    if uses_directly(|name| COPIED.contains(&name)) {
        command.arg(compile_c(tools, "copies.c", include_str!("copies.c"))?);
    }
    command.arg("-T").arg(tools.write("program.ld", include_str!("program.ld"))?);
    command.args(objects.iter().map(|object| as_operand(object)));
    command.args(&line.link_flags);
    if uses_directly(|name| name.starts_with("_Z")) {
        command.arg("-l:libstdc++.a");
    }
    command.args(LIBRARIES).arg("-o").arg(output);
    run(&mut command, || format!("link {}", output.display()))
}

fn compile_c(tools: &Toolchain, name: &str, text: &str) -> Result<PathBuf> {
    let (source, mut command) = (tools.write(name, text)?, tools.plain());
    let object = source.with_extension("o");
    command.args(["-w", "-fPIC", "-x", "c", "-c"]).arg(source).arg("-o").arg(&object);
    run(&mut command, || format!("compile its own {name}")).map(|()| object)
}

/// What the link must know of its inputs.
#[derive(Default)]
struct Contents {
    has_main: bool,
    /// Whether some input is of a kind that only the linker can read.
    is_partial: bool,
    separate: Vec<device::Separate>,
    /// The variables that objects made without `-fPIC` use, as if the program held them itself.
    /// So it must: the C library's get copies, and the C++ library is linked statically.
    direct: BTreeSet<String>,
}

impl Contents {
    fn add(&mut self, bytes: &[u8]) {
        if let Ok(archive) = ArchiveFile::parse(bytes) {
            let members = archive.members().map(|member| member.and_then(|it| it.data(bytes)));
            return members.for_each(|member| self.add(member.unwrap_or_default()));
        }
        let Ok(object) = object::File::parse(bytes) else { return self.is_partial = true };
        let mut symbols = object.symbols().chain(object.dynamic_symbols());
        self.has_main |=
            symbols.any(|symbol| symbol.is_definition() && symbol.name() == Ok("main"));
        for (_, relocation) in object.sections().flat_map(|section| section.relocations()) {
            if let (RelocationKind::Relative, RelocationTarget::Symbol(index)) =
                (relocation.kind(), relocation.target())
                && let Ok(symbol) = object.symbol_by_index(index)
                && symbol.is_undefined()
            {
                self.direct.extend(symbol.name().map(String::from));
            }
        }
        let units = object.section_by_name(SEPARATE).and_then(|section| section.data().ok());
        let units = units.unwrap_or_default().split(|&byte| byte == 0);
        for file in units.filter_map(|json| serde_json::from_slice::<device::Separate>(json).ok()) {
            if self.separate.iter().all(|known| known.image != file.image) {
                self.separate.push(file);
            }
        }
    }
}

/// The static libraries that `-l` finds in a `-L` folder.
fn archives(line: &CommandLine) -> impl Iterator<Item = PathBuf> {
    let values = |flag| line.link_flags.iter().filter_map(move |word| word.strip_prefix(flag));
    values("-l").filter_map(move |name| {
        values("-L")
            .map(|folder| Path::new(folder).join(format!("lib{name}.a")))
            .find(|it| it.exists())
    })
}

/// The entry point, what `cudart` reads as a program's `Tables`, and a jump through its slot for
/// each of the runtime's functions.
fn launcher_tables() -> Result<Assembly> {
    let (start, jump) = match env::consts::ARCH {
        "x86_64" => ("mov %rsp, %rdi\nand $-16, %rsp\ncall", "jmp *SLOT(%rip)"),
        "aarch64" => ("mov x0, sp\nb", "adrp x16, SLOT\nldr x16, [x16, :lo12:SLOT]\nbr x16"),
        other => return Err(Error::Request(format!("programs cannot be built on {other}"))),
    };
    let runtime = env::current_exe().map_err(cannot("find", Path::new("cuda2wasm itself")))?;
    let mut assembly = Assembly::default();
    assembly.line(".section .interp,\"a\"");
    assembly.bytes(&loader(&runtime)?);
    assembly.define(".rodata", "__cuda2wasm_runtime");
    assembly.bytes(runtime.as_os_str().as_bytes());
    assembly.define(".text", "__cuda2wasm_start");
    assembly.line(&format!("{start} __cuda2wasm_hand_over"));

    let functions: Vec<_> = cuda2wasm_cudart::function_names().collect();
    let names = assembly.constant(functions.join(" ").as_bytes());
    assembly.line(&format!(".data\n.balign 8\n.globl {TABLES}\n{TABLES}:"));
    assembly.line(&format!(".quad {PROTOCOL}, main, {names}, .Lslots"));
    assembly.line(".quad __cuda2wasm_symbols, __cuda2wasm_symbols_end");
    assembly.line(".quad __cuda2wasm_constructors, __cuda2wasm_constructors_end");
    assembly.line(&format!(".Lslots: .zero {}", 8 * functions.len()));
    for (index, name) in functions.into_iter().enumerate() {
        assembly.define(".text", name);
        assembly.line(&jump.replace("SLOT", &format!(".Lslots+{}", 8 * index)));
    }
    Ok(assembly)
}

/// The path of the dynamic loader that starts an executable.
fn loader(executable: &Path) -> Result<Vec<u8>> {
    let file = ReadCache::new(fs::File::open(executable).map_err(cannot("read", executable))?);
    let parsed = object::File::parse(&file).ok();
    let path = parsed.as_ref().and_then(|it| it.section_by_name(".interp")?.data().ok());
    let reason = "this cuda2wasm is linked statically, and so cannot load programs";
    Ok(path.and_then(|it| it.strip_suffix(&[0])).ok_or(Error::Request(reason.into()))?.into())
}
