//! Inputs that are not what they should be, and outputs that must not be lost.

use std::process::Stdio;

use crate::{Folder, SCALE};

const LAUNCH: &str = "--grid 1 --block 1 data=[3] factor=2";

#[test]
fn a_failure_leaves_files_as_they_were() {
    let folder = Folder::with(SCALE);
    folder.write("bad.cu", "__global__ void k() { oops; }");
    folder.write("bad.wasm", "old");
    folder.write("out.npy", "old");
    let before = folder.names();
    folder.fails("transpile bad.cu", "bad.cu:1:23");
    for (rest, expected) in [
        ("--grid 1 --block 1 data=[3] factor=2 --save dat=new.npy", "did you mean `data`?"),
        ("--grid 1 --block 1 data=[3] factor=2 --save factor=new.npy", "is not a buffer"),
        (
            "--grid 1 --block 1 data=[3] factor=2 --save data=absent/new.npy",
            "cannot write absent/new.npy",
        ),
        ("--grid 1 --block 1 data=[3] factor=2 --save data=./out.npy", "more than once"),
        ("--grid 1 --block 1 data=[3] factor=2 --save new.npy", "expected --save PARAM=OUT.npy"),
        ("--grid 1 --block 1 data=null factor=2", "`data` is null"),
    ] {
        folder.fails(&format!("run k.cu --save data=out.npy {rest}"), expected);
    }
    folder.write("bad.cu", "__global__ void k(int* x) { x[0] = 1; x[1 << 28] = 1; }");
    folder.fails("run bad.cu --grid 1 --block 1 x=[0] --save x=out.npy", "out-of-bounds");
    assert_eq!([folder.read("bad.wasm"), folder.read("out.npy")], [b"old"; 2]);
    assert_eq!(folder.names(), before);
}

#[test]
fn source_is_never_overwritten() {
    let folder = Folder::with(SCALE);
    folder.write("other.cuh", "// mine");
    folder.fails("transpile k.cu -o ./k.cu", "it is the input");
    folder.fails("transpile k.cu -o other.cuh", "it is a source file");
    folder.fails("transpile k.cu -o .", "it is a folder");
    folder.fails("transpile k.cu -o new/", "it does not name a file");
    folder.fails(&format!("run k.cu {LAUNCH} --save data=k.cu"), "it is the input");
    assert_eq!(folder.read("k.cu"), SCALE.as_bytes());
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_links_and_permissions() {
    use std::fs::{Permissions, metadata, set_permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(SCALE);
    folder.write("real.wasm", "old");
    set_permissions(folder.path("real.wasm"), Permissions::from_mode(0o640)).unwrap();
    symlink("real.wasm", folder.path("k.wasm")).unwrap();
    folder.exits(0, "transpile k.cu");
    assert!(folder.path("k.wasm").is_symlink() && folder.read("real.wasm").starts_with(b"\0asm"));
    assert_eq!(metadata(folder.path("real.wasm")).unwrap().permissions().mode() & 0o777, 0o640);

    symlink("new.wasm", folder.path("dangling.wasm")).unwrap();
    folder.exits(0, "transpile k.cu -o dangling.wasm");
    assert_eq!(folder.read("new.wasm"), folder.read("real.wasm"));
    symlink("k.cu", folder.path("source.wasm")).unwrap();
    folder.write("other.cu", SCALE);
    folder.fails("transpile other.cu -o source.wasm", "it is a source file");
}

#[test]
fn standard_output_gets_the_file_and_nothing_else() {
    let folder = Folder::with(r#"__global__ void k(int* x) { printf("text"); }"#);
    let names = ["-"].into_iter().chain(cfg!(target_os = "linux").then_some("/dev/stdout"));
    for start in ["transpile k.cu -o ", "run k.cu --grid 1 --block 1 x=[1] --save x="] {
        folder.exits(0, &format!("{start}file"));
        for name in names.clone() {
            folder.write("log", "old");
            let log = std::fs::File::options().append(true).open(folder.path("log")).unwrap();
            let output = folder.command(&format!("{start}{name}")).stdout(log).output().unwrap();
            assert!(output.status.success() && !output.stderr.is_empty(), "{output:?}");
            assert_eq!(folder.read("log"), [&b"old"[..], &folder.read("file")].concat());
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_only_for_an_output() {
    let folder = Folder::with(SCALE);
    folder.write("out", "old");
    let limited = |line: &str| {
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            &format!("ulimit -f 1; exec \"$0\" {line}"),
            env!("CARGO_BIN_EXE_cuda2wasm"),
        ]);
        let shell = shell.current_dir(folder.path("")).env("CUDA2WASM_CACHE_DIR", "cache");
        let output = shell.output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(limited(&format!("run k.cu {LAUNCH}")), (Some(0), "data: float[1] = [6]\n".into()));
    let save = "run k.cu --grid 1 --block 1 data=zeros:999 factor=2 --save data=";
    for start in ["transpile k.cu -o ", save] {
        let (code, stderr) = limited(&format!("{start}out"));
        assert!(code == Some(1) && stderr.contains("cannot write out"), "{code:?} {stderr}");
        folder.fails(&format!("{start}/dev/full"), "cannot write /dev/full");
    }
    assert_eq!(folder.names(), ["k.cu", "out"]);
    assert_eq!(folder.read("out"), b"old");
}

#[test]
fn a_huge_header_is_refused_unread() {
    let folder = Folder::with("#include \"huge.h\"");
    let size = if cfg!(target_os = "linux") { 1 << 36 } else { 65 << 20 };
    std::fs::File::create(folder.path("huge.h")).unwrap().set_len(size).unwrap();
    folder.fails("transpile k.cu", "`huge.h` is larger than 64 MiB");
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_kept_program_yields_to_a_nearer_header_and_to_another_compiler() {
    use std::os::unix::fs::symlink;

    let folder = Folder::with("#include <code.h>\nint main() { return CODE; }");
    folder.write("far/code.h", "#define CODE 3");
    let path = std::env::var("PATH").unwrap();
    let run = || {
        let mut command = folder.command("run k.cu -I near -I far");
        command.env("PATH", format!("{}:{path}", folder.path("near").display()));
        command.env("CUDA2WASM_CACHE_DIR", "cache").output().unwrap().status.code()
    };
    assert_eq!(run(), Some(3));
    folder.write("near/code.h", "#define CODE 4");
    assert_eq!(run(), Some(4));
    symlink("/bin/false", folder.path("near/g++")).unwrap();
    assert_eq!(run(), Some(1));
}

#[test]
fn a_file_that_is_no_module_is_named_for_what_it_is() {
    let folder = Folder::with(SCALE);
    folder.exits(0, "transpile k.cu");
    let good = folder.read("k.wasm");
    let mut bad_code = good.clone();
    bad_code[11] = 0;
    for (contents, expected) in [
        (&b""[..], "not a WebAssembly module"),
        (b"\0asm\x01\0\0\0", "has no manifest"),
        (&good[..good.len() - 1], "is damaged"),
        (&bad_code, "is damaged"),
    ] {
        folder.write("k.wasm", contents);
        folder.fails(&format!("run k.wasm {LAUNCH}"), expected);
    }
    folder.fails(&format!("run absent.cu {LAUNCH}"), "cannot read absent.cu");
    folder.write("k.cu", "int main() {}");
    folder.fails("transpile k.cu", "has no `__global__` function");
}

#[test]
fn a_closed_stdout_loses_only_the_text() {
    let folder = Folder::with(r#"__global__ void k(char* out) { printf("%9999d", 1); *out = 7; }"#);
    for line in
        ["devices", "transpile k.cu", "run k.cu --grid 9 --block 1 out=[0] --save out=o.npy"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(line).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    }
    assert_eq!(folder.read("o.npy").last(), Some(&7));
}

#[test]
fn processes_share_a_cache_and_survive_its_damage() {
    let folder = Folder::with(SCALE);
    let run_several = || {
        let mut command = folder.command(&format!("run k.cu {LAUNCH}"));
        command.env("CUDA2WASM_CACHE_DIR", "cache").stderr(Stdio::piped());
        for child in [(); 3].map(|()| command.spawn().unwrap()) {
            assert_eq!(child.wait_with_output().unwrap().stderr, b"data: float[1] = [6]\n");
        }
    };
    run_several();
    for entry in std::fs::read_dir(folder.path("cache")).unwrap() {
        std::fs::write(entry.unwrap().path(), [0xCC; 4096]).unwrap();
    }
    run_several();
}
