//! Commands, flags, exit codes and streams.

use serde_json::Value;

use crate::{Folder, SCALE};

const SEVERAL: &str = "namespace ops { __global__ void one(int* out) { *out = 1; } }
__global__ void two(int* out) { *out = 2; }
template <int N> __global__ void any(int* out) { *out = N; }
";
const ONCE: &str = "--grid 1 --block 1 out=zeros:1";

#[test]
fn help_shows_examples() {
    let folder = Folder::with("");
    for command in ["", "transpile", "run", "bench", "validate", "devices"] {
        let help = folder.exits(0, &format!("{command} --help")).stdout;
        assert!(help.contains(&format!("Examples:\n  cuda2wasm {command}")), "{help}");
    }
}

#[test]
fn unknown_commands_and_flags_exit_with_2() {
    let folder = Folder::with(SCALE);
    for (line, expected) in [("", "Usage"), ("benhc", "'bench'"), ("run k.cu --gird 1", "'--grid'")]
    {
        assert!(folder.exits(2, line).stderr.contains(expected), "{line}");
    }
}

#[test]
fn a_wrong_launch_exits_with_1() {
    let folder = Folder::with(SCALE);
    for (flags, expected) in [
        ("--block 1", "needs --grid"),
        ("--grid 0 --block 1", "the grid's x is 0"),
        ("--grid -1 --block 1", "expected whole numbers"),
        ("--grid 1,1,1,1 --block 1", "at most three"),
        ("--grid 1 --block 64,32", "2048 threads"),
        ("--grid 1 --block 1 --shared 1000000", "shared memory"),
        ("--grid 1 --block 1 --threads 0", "from 1 to"),
        ("--grid 1 --block 1 --timeout nan", "seconds above zero"),
        ("--grid 1 --block 1 --backend cuda --gpu 99", "the cuda back end is unavailable"),
        ("--grid 1 --block 1 --kernel scael", "`scale`"),
    ] {
        folder.fails(&format!("run k.cu {flags} data=zeros:1 factor=1"), expected);
    }
    folder.fails("transpile k.cu --general", "`--general` needs `--target wgsl`");
}

#[test]
fn a_module_runs_without_its_source() {
    let folder = Folder::with("");
    folder.write("my kernels/many.v2.cu", SEVERAL);
    let transpiled = folder.exits(0, "transpile my~kernels/many.v2.cu");
    assert!(transpiled.stdout.ends_with("\n  ops::one(int* out)\n  two(int* out)\n"));
    assert!(transpiled.stderr.contains("--kernel 'any<...>'"));
    std::fs::remove_dir_all(folder.path("my kernels")).unwrap();

    let run = |flags: &str| format!("run many.v2.wasm {ONCE} {flags}");
    assert_eq!(folder.exits(0, &run("--kernel one")).stderr, "out: int[1] = [1]\n");
    folder.fails(&run(""), "choose one of the file's kernels with --kernel");
    folder.fails(&run("--kernel tow"), "did you mean `two`?");
    folder.fails(&run("--kernel two --backend reference"), "needs CUDA source");
    folder.fails("transpile many.v2.wasm", "is a compiled module");
}

#[test]
fn run_compiles_only_the_kernel_that_is_named() {
    let folder = Folder::with(&format!("{SEVERAL}__global__ void bad() {{ oops; }}"));
    for way in ["", "--backend reference", "--backend auto", "--width one", "--no-relaxed-simd"] {
        assert_eq!(
            folder.shows(1, &format!("out=zeros:1 --kernel any<3+4> {way}")),
            "out: int[1] = [7]\n"
        );
    }
    folder.fails("transpile k.cu", "k.cu:4:25");
}

#[test]
fn an_overload_is_chosen_by_its_parameter_types() {
    let folder = Folder::with(
        "__global__ void k(int* x) { *x = 1; } __global__ void k(float* x) { *x = 2; }",
    );
    assert!(folder.exits(0, "transpile k.cu").stdout.ends_with("\n  k(int* x)\n  k(float* x)\n"));
    assert_eq!(folder.shows(1, "--kernel k(float~*) x=[0]"), "x: float[1] = [2]\n");
    folder.fails("run k.cu --grid 1 --block 1 --kernel k x=[0]", "`k(int*)`, `k(float*)`");
}

#[test]
fn flags_are_spelled_as_for_nvcc() {
    let folder = Folder::with(
        "#include <b.h>\n#include <absent.h>
        __global__ void k(int* out) { out[0] = A; out[1] = B; out[2] = __CUDA_ARCH__; out[3] = __cplusplus; }",
    );
    folder.write("my include/b.h", "#define B 2");
    for flags in [
        "-DA=1 -Imy~include -arch=sm_75 -std=c++14 --fmad=false --use_fast_math",
        "-D A -I my~include -arch compute_75 --std c++14 -fmad false -use_fast_math",
    ] {
        let shown = folder.shows(1, &format!("out=zeros:4 --skip-header absent.h {flags}"));
        assert_eq!(shown, "out: int[4] = [1, 2, 750, 201402]\n");
    }
    folder.fails("transpile k.cu -arch=pascal", "such as sm_80");
}

#[test]
fn only_printf_reaches_stdout() {
    let folder = Folder::with(r#"__global__ void k(int* out) { printf("%s\n", "hello"); }"#);
    let run = folder.exits(0, &format!("run k.cu {ONCE}"));
    assert_eq!((&*run.stdout, &*run.stderr), ("hello\n", "out: int[1] = [0]\n"));

    let bench =
        folder.exits(0, &format!("bench k.cu {ONCE} --backend wasm --backend reference --json"));
    let json: Value = serde_json::from_str(&bench.stdout).unwrap();
    for (index, backend) in ["wasm", "reference"].into_iter().enumerate() {
        assert_eq!(json["results"][index]["backend"], backend);
        assert!(json["results"][index]["median_ms"].as_f64().unwrap() > 0.0);
    }
}

#[test]
fn a_fault_shows_its_line() {
    let folder = Folder::with(SCALE);
    folder.exits(0, "transpile k.cu");
    let launch = "--grid 1 --block 1 data=null factor=2";
    folder.fails(&format!("run k.cu {launch}"), "2 |     data[threadIdx.x] *= factor;");
    folder.fails(&format!("run k.wasm {launch}"), "error: k.cu:2:");
    folder.fails(&format!("bench k.cu {launch}"), "kernel `scale` made an out-of-bounds");
    folder.write("k.cu", "__global__ void spin(volatile int* out) { while (*out == 0) {} }");
    folder.fails(&format!("run k.cu {ONCE} --timeout 0.02"), "kernel `spin` timed out after 20ms");
}

#[test]
fn line_ends_and_encodings_do_not_move_a_fault() {
    let folder = Folder::with("");
    for end in ["\r\n", "\r"] {
        folder.write(
            "k.cu",
            [b"\xef\xbb\xbf// caf\xe9", end.as_bytes(), SCALE.replace('\n', end).as_bytes()]
                .concat(),
        );
        folder.fails(
            "run k.cu --grid 1 --block 1 data=null factor=2",
            "3 |     data[threadIdx.x] *= factor;\n",
        );
    }
}

#[test]
fn the_compiler_explains_itself_on_stderr() {
    let folder = Folder::with(SCALE);
    assert!(folder.exits(0, "transpile k.cu --explain").stderr.contains("--> k.cu:"));
    let dumps = folder.exits(0, "transpile k.cu --dump-ir lowered --dump-ir optimized").stderr;
    assert!(dumps.find("// lowered").unwrap() < dumps.find("// optimized").unwrap(), "{dumps}");
    folder.fails("transpile k.cu --disable-pass nonsense", "no pass named `nonsense`");
}

#[test]
fn devices_says_what_is_there_and_why_not() {
    let folder = Folder::with("");
    assert!(folder.exits(0, "devices").stdout.starts_with("wasm "));
    let json: Value = serde_json::from_str(&folder.exits(0, "devices --json").stdout).unwrap();
    for device in json["devices"].as_array().unwrap() {
        assert_eq!(device["available"] == true, device["reason"].is_null(), "{device}");
    }
    assert_eq!(json["devices"][0]["available"], true);
}
