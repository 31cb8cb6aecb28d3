//! Whole programs. Those in `programs/` check themselves.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use crate::Folder;

const HELLO: &str = r#"#include "count.h"
__global__ void hello() { printf("thread %d\n", threadIdx.x); }
int main(int count, char** words) {
    hello<<<1, COUNT>>>();
    printf("host %s\n", words[count - 1]);
    cudaDeviceSynchronize();
    return count;
}
"#;

/// A folder with a copy of `programs/`.
fn programs() -> Folder {
    let folder = Folder::with("");
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/programs"));
    for file in files.unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.0.path().join(file.file_name())).unwrap();
    }
    folder
}

fn execute(folder: &Folder, name: &str) -> Output {
    Command::new(folder.path(name)).env("CUDA2WASM_CACHE_DIR", "").output().unwrap()
}

macro_rules! self_checking {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            assert_eq!(programs().exits(0, concat!("run ", stringify!($name), ".cu")).stdout, "ok\n");
        }
    )*};
}

self_checking!(kernels memory errors streams graphs library textures cublas curand);

#[test]
fn run_passes_arguments_and_the_exit_code_and_rebuilds_only_what_has_changed() {
    let folder = Folder::with(&format!("\u{feff}#warning built\n{HELLO}").replace('\n', "\r\n"));
    let run = || {
        let mut command = folder.command("run k.cu -- -std a~b");
        let output = command.env("CUDA2WASM_CACHE_DIR", folder.path("cache")).output().unwrap();
        assert_eq!(output.status.code(), Some(3), "{output:?}");
        (String::from_utf8(output.stdout).unwrap(), !output.stderr.is_empty())
    };
    folder.write("count.h", "#define COUNT 1");
    assert_eq!(run(), ("host a b\nthread 0\n".into(), true));
    assert_eq!(run(), ("host a b\nthread 0\n".into(), false));
    folder.write("count.h", "#define COUNT 2");
    assert_eq!(run(), ("host a b\nthread 0\nthread 1\n".into(), true));
}

#[test]
fn a_program_can_be_moved_and_says_what_it_needs() {
    let folder = Folder::with(HELLO);
    folder.write("count.h", "#define COUNT 1");
    // A file that this process wrote could still be open in a child of another test, and not run.
    let script = r#"(ln "$0" builder 2>/dev/null || cp "$0" builder) && ./builder cc k.cu"#;
    let mut build = Command::new("sh");
    build.args(["-c", script, env!("CARGO_BIN_EXE_cuda2wasm")]).current_dir(folder.path(""));
    assert!(build.status().unwrap().success());
    fs::create_dir(folder.path("bin")).unwrap();
    fs::rename(folder.path("a.out"), folder.path("bin/moved")).unwrap();
    fs::remove_file(folder.path("k.cu")).unwrap();
    let run = || {
        let mut command = Command::new(folder.path("bin/moved"));
        command.env("PATH", folder.path("bin")).env("CUDA2WASM_CACHE_DIR", "").output().unwrap()
    };
    assert!(run().stdout.ends_with(b"moved\nthread 0\n"));
    fs::rename(folder.path("builder"), folder.path("away")).unwrap();
    let Output { status, stderr, .. } = run();
    assert!(String::from_utf8(stderr).unwrap().contains("needs `cuda2wasm`") && !status.success());
    fs::rename(folder.path("away"), folder.path("bin/cuda2wasm")).unwrap();
    assert!(run().stdout.ends_with(b"thread 0\n"));
}

#[test]
fn files_compile_apart_and_link_their_device_code() {
    let folder = Folder::with(
        r#"#define STEP 1
        extern __device__ int base;
        __device__ int lifted(int); static __device__ int step() { return STEP; }
        __global__ void show(int x) { printf("%d\n", lifted(x) + base + step()); }
        void launch(int x) { show<<<1, 1>>>(x); }"#,
    );
    let other = "#define STEP 20\n__device__ int base = 300;
        static __device__ int step() { return STEP; }
        __device__ int lifted(int x) { return x + step(); }";
    folder.write("lib/other.cu", other);
    folder.write(
        "seed.c",
        "#include <cuda_runtime.h>\nint seed(void) { return SEED + cudaFree(0); }",
    );
    folder.write(
        "main.cpp",
        "#include <cuda_runtime.h>\nextern \"C\" int seed();\nvoid launch(int);
        int main() { launch(seed() + make_int2(0, 0).y); return cudaDeviceSynchronize(); }",
    );
    folder.fails("cc -c k.cu", "k.cu:4:");
    folder.exits(0, "cc -dc -O2 -g -G -lineinfo -gencode arch=compute_70,code=sm_70 -MMD k.cu");
    assert_eq!(folder.read("k.d"), b"k.o: k.cu\n");
    folder.exits(0, "cc -lib -rdc=true lib/other.cu -o libother.a");
    folder.exits(0, "cc -DSEED=4000 main.cpp seed.c k.o -L. -lother -lcudart -o all");
    assert_eq!(execute(&folder, "all").stdout, b"4321\n");
}

#[test]
fn an_object_from_a_plain_compiler_can_be_linked() {
    let folder = Folder::with("");
    folder.write("show.h", r#"__global__ void show(int x) { printf("%d\n", x); }"#);
    folder.write("src/k.cu", "void launch(int x) { show<<<1, 1>>>(x); }");
    folder.write(
        "main.cpp",
        r#"#include <getopt.h>
        #include <iostream>
        void launch(int);
        int main(int count, char** words) {
            getopt(count, words, "n:");
            std::cout << optarg << ' ';
            fputs(words[optind], stdout);
            launch(3);
        }"#,
    );
    let compiled =
        Command::new("g++").args(["-c", "main.cpp"]).current_dir(folder.path("")).status();
    assert!(compiled.unwrap().success());
    let line = "cc -include show.h src/k.cu main.o -run --run-args -n,1,2";
    assert_eq!(folder.exits(0, line).stdout, "1 23\n");
}

#[test]
fn a_shared_library_works_in_a_program_that_is_linked_with_it() {
    let folder = Folder::with(
        r#"__managed__ int base = 40;
        __global__ void show(int x) { printf("%d\n", base + x); }
        static int raised = ++base;"#,
    );
    folder.write("main.cu", "__global__ void show(int);\nint main() { show<<<1, 1>>>(1); }");
    folder.exits(0, "cc -shared -Xcompiler -fPIC k.cu -o libk.so");
    assert_eq!(folder.exits(0, "cc main.cu -L. -lk -Xlinker -rpath,$ORIGIN -run").stdout, "42\n");
    let mut other = Command::new("sh");
    other.args(["-c", ":"]).env("LD_PRELOAD", "./libk.so").current_dir(folder.path(""));
    let Output { status, stderr, .. } = other.output().unwrap();
    assert!(!status.success() && String::from_utf8(stderr).unwrap().contains("works only in"));
}

#[test]
fn an_exception_that_nothing_catches_is_shown() {
    let folder =
        Folder::with("#include <stdexcept>\nint main() { throw std::logic_error(\"lost\"); }");
    let Output { status, stderr, .. } = folder.command("run k.cu").output().unwrap();
    assert!(!status.success() && String::from_utf8(stderr).unwrap().contains("what():  lost"));
}

#[test]
fn a_failed_build_names_its_cause() {
    let folder =
        Folder::with("__global__ void k() {\n\n  missing(); }\nint main() {\n  k<<<1,\n1>>>(); }");
    folder.fails("cc k.cu", "k.cu:3:3");
    folder.write(
        "k.cu",
        "__global__ void k() {\n\n}\nint main() { k<<<1,\n1>>>();\n  cudaIpcOpenMemHandle(); }",
    );
    folder.fails("cc k.cu", "k.cu:6:3: error:");
    folder.write(
        "k.cu",
        "template <class F> __global__ void k(F f) { f(); }\nint main() { k<<<1, 1>>>([] __device__ () {}); }",
    );
    folder.fails("cc k.cu", "a device lambda that is written in host code is not supported");
    folder.fails("cc k.cu -o k.cu", "would overwrite");
    folder.exits(2, "cc k.cu --frobnicate");
    let output = folder.command("run k.cu").env("PATH", "").output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("needs a C++ compiler"));
    assert_eq!(folder.names(), ["k.cu"]);
}
