//! Making a program or a shared library of objects.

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

/// As in an executable, a file's own symbols come first.
const FLAGS: [&str; 3] = ["-g0", "-shared", "-Wl,-Bsymbolic"];
const FOR_PROGRAM: [&str; 2] = ["-Wl,-e,__cuda2wasm_start", "-Wl,--no-undefined"];
const FOR_LIBRARY: [&str; 1] = ["-Wl,-init,__cuda2wasm_enrol"];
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
    if !line.shared && !contents.has_main && line.link_flags.is_empty() && !contents.is_partial {
        return Err(Error::NoMain);
    }
    let mut assembly = tables(line.shared)?;
    for (symbols, unit) in device::link(contents.separate) {
        device::embed(&mut assembly, &symbols, &unit, line, warn)?;
    }
    let mut command = tools.command();
    command.args(FLAGS).arg(tools.write("tables.s", assembly.finish())?);
    let (flags, name, text) = match line.shared {
        true => (&FOR_LIBRARY[..], "library.c", include_str!("library.c")),
        false => (&FOR_PROGRAM[..], "launcher.c", include_str!("launcher.c")),
    };
    command.args(flags).arg(compile_c(tools, name, text)?);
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
    command.args(["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]);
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

/// What `cudart` reads as `Tables`, a jump through its slot for each of the runtime's functions, and
/// a program's entry point.
fn tables(is_library: bool) -> Result<Assembly> {
    let (start, jump) = match env::consts::ARCH {
        "x86_64" => ("mov %rsp, %rdi\nand $-16, %rsp\ncall", "jmp *SLOT(%rip)"),
        "aarch64" => ("mov x0, sp\nb", "adrp x16, SLOT\nldr x16, [x16, :lo12:SLOT]\nbr x16"),
        other => return Err(Error::Request(format!("programs cannot be built on {other}"))),
    };
    let mut assembly = Assembly::default();
    let functions: Vec<_> = cuda2wasm_cudart::function_names().collect();
    let names = assembly.constant(functions.join(" ").as_bytes());
    if is_library {
        assembly.define(".data", "__cuda2wasm_library");
    } else {
        add_launcher(&mut assembly, start)?;
        assembly.line(&format!(".data\n.balign 8\n.globl {TABLES}\n{TABLES}:"));
    }
    let main = if is_library { "0, 0" } else { "main, __cuda2wasm_call" };
    assembly.line(&format!(".quad {PROTOCOL}, 0, .Lslots, {names}, {main}"));
    assembly.line(".quad __cuda2wasm_symbols, __cuda2wasm_symbols_end");
    assembly.line(".quad __cuda2wasm_constructors, __cuda2wasm_constructors_end");
    assembly.line(&format!(".Lslots: .zero {}", 8 * functions.len()));
    for (index, name) in functions.into_iter().enumerate() {
        assembly.define(".text", name);
        assembly.line(&jump.replace("SLOT", &format!(".Lslots+{}", 8 * index)));
    }
    Ok(assembly)
}

/// Lets a shared object be executed. `call` passes the stack to the function that follows it.
fn add_launcher(assembly: &mut Assembly, call: &str) -> Result<()> {
    let runtime = env::current_exe().map_err(cannot("find", Path::new("cuda2wasm itself")))?;
    assembly.line(".section .interp,\"a\"");
    assembly.bytes(&loader(&runtime)?);
    assembly.define(".rodata", "__cuda2wasm_runtime");
    assembly.bytes(runtime.as_os_str().as_bytes());
    assembly.define(".text", "__cuda2wasm_start");
    assembly.line(&format!("{call} __cuda2wasm_hand_over"));
    Ok(())
}

/// The path of the dynamic loader that starts an executable.
fn loader(executable: &Path) -> Result<Vec<u8>> {
    let file = ReadCache::new(fs::File::open(executable).map_err(cannot("read", executable))?);
    let parsed = object::File::parse(&file).ok();
    let path = parsed.as_ref().and_then(|it| it.section_by_name(".interp")?.data().ok());
    let reason = "this cuda2wasm is linked statically, and so cannot load programs";
    Ok(path.and_then(|it| it.strip_suffix(&[0])).ok_or(Error::Request(reason.into()))?.into())
}
