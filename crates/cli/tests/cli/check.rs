//! `check`: what it shows, and how it exits. The kernels in `tests/checks` test what it finds.

use serde_json::{Value, json};

use crate::{Folder, SCALE, Streams};

const REVERSE: &str = r#"__global__ void reverse(int* out) {
    __shared__ int tile[2][32];
    tile[threadIdx.y][threadIdx.x] = threadIdx.x;
    out[threadIdx.y * 32 + threadIdx.x] = tile[1 - threadIdx.y][threadIdx.x];
    if (threadIdx.x + threadIdx.y == 0) printf("done\n");
}
"#;

const TRANSPOSES: &str = "__global__ void naive(const float* in, float* out) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    out[x * 64 + y] = in[y * 64 + x];
}
template <int PAD> __global__ void tiled(const float* in, float* out) {
    __shared__ float tile[32][32 + PAD];
    int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[(blockIdx.y * 32 + y) * 64 + blockIdx.x * 32 + x];
    __syncthreads();
    out[(blockIdx.x * 32 + y) * 64 + blockIdx.y * 32 + x] = tile[x][y];
}
";

fn parse(streams: Streams) -> Value {
    serde_json::from_str(&streams.stdout).unwrap()
}

/// The line, operation, requests, cost and least cost of each entry.
fn costs(source: &str, launch: &str) -> Value {
    let json = parse(Folder::with(source).exits(0, &format!("check k.cu --perf --json {launch}")));
    let row = |cost: &Value| {
        json!(["line", "operation", "requests", "cost", "least"].map(|key| &cost[key]))
    };
    json["performance"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn a_correct_launch_passes() {
    let Streams { stdout, stderr } =
        Folder::with(SCALE).exits(0, "check k.cu --grid 1 --block 4 data=range:4 factor=2");
    assert_eq!((&*stdout, &*stderr), ("", "the check found nothing\n"));
}

#[test]
fn a_kernel_with_findings_still_prints() {
    let streams = Folder::with(REVERSE).exits(1, "check k.cu --grid 1 --block 32,2 out=zeros:64");
    assert_eq!(streams.stdout, "done\n");
}

#[test]
fn json_has_each_finding_as_data_and_no_printed_text() {
    let json = parse(
        Folder::with(REVERSE).exits(1, "check k.cu --grid 1 --block 32,2 out=zeros:60 --json"),
    );
    let overrun = json!({
        "kind": "out-of-bounds", "file": "k.cu", "line": 4, "column": 5, "count": 4,
        "message": "write of `out[60]`, outside its 60 elements",
        "help": "test the index before the access, or make `out` larger",
        "kernel": "reverse", "block": [0, 0, 0], "thread": [28, 1, 0],
        "element": { "name": "out", "index": [60], "size": [60] }, "related": [],
    });
    assert_eq!((&json["version"], &json["error"]), (&json!(1), &Value::Null));
    assert_eq!(
        (&json["findings"][0]["related"][0]["line"], &json["findings"][1]),
        (&json!(4), &overrun)
    );
}

#[test]
fn a_fault_keeps_the_findings_before_it() {
    let folder = Folder::with("__global__ void k(int* a) {\n a[1] = 1;\n assert(!a);\n}");
    let Streams { stderr, .. } = folder.exits(1, "check k.cu --grid 1 --block 1 a=zeros:1");
    assert!(
        stderr.contains("k.cu:2: out-of-bounds") && stderr.contains("assertion `!a`"),
        "{stderr}"
    );
}

#[test]
fn a_stored_module_is_refused() {
    let folder = Folder::with(SCALE);
    folder.exits(0, "transpile k.cu");
    folder.fails("check k.wasm --grid 1 --block 1 data=zeros:1 factor=1", "needs its source");
}

/// There are 128 warps. Their 32 floats fill 4 sectors, and a column of an unpadded tile is in one bank.
#[test]
fn transposes_have_the_textbook_costs() {
    let launch =
        |kernel| format!("--kernel {kernel} --grid 2,2 --block 32,32 in=range:4096 out=zeros:4096");
    let naive = json!([[3, "global-read", 128, 512, 512], [3, "global-write", 128, 4096, 512]]);
    assert_eq!(costs(TRANSPOSES, &launch("naive")), naive);
    for (kernel, passes) in [("tiled<0>", 32), ("tiled<1>", 1)] {
        let tiled = json!([
            [8, "global-read", 128, 512, 512],
            [8, "shared-write", 128, 128, 128],
            [10, "global-write", 128, 512, 512],
            [10, "shared-read", 128, 128 * passes, 128],
        ]);
        assert_eq!(costs(TRANSPOSES, &launch(kernel)), tiled);
    }
    let Streams { stdout, stderr } =
        Folder::with(TRANSPOSES).exits(0, &format!("check k.cu --perf {}", launch("naive")));
    assert!(
        stdout.ends_with("k.cu:3: global write: 128 requests, sectors for each: 32 (at best 4)\n")
    );
    assert!(stderr.contains("warning: uncoalesced global write"), "{stderr}");
}

#[test]
fn lanes_meet_again_after_a_branch_and_wide_accesses_go_in_parts() {
    let source = "__global__ void k(float4* out) {
        __shared__ float4 staged[32];
        for (int i = 0; i < 2; i++)
            if (threadIdx.x % 2 == i)
                staged[threadIdx.x] = make_float4(0, 0, 0, 0);
        __syncthreads();
        out[threadIdx.x] = staged[0];
    }";
    let expected = json!([
        [3, "branch", 3, 3, 3],
        [4, "branch", 2, 4, 2],
        [5, "shared-write", 2, 8, 8],
        [7, "global-write", 1, 16, 16],
        [7, "shared-read", 1, 4, 4],
    ]);
    assert_eq!(costs(source, "--grid 1 --block 32 out=zeros:32"), expected);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_program_has_findings_in_host_and_device_code_however_it_ends() {
    let folder = Folder::with(
        r#"__global__ void add(int* to, const int* from) { to[threadIdx.x] += from[threadIdx.x]; }
__global__ void clear(int* to) { to[threadIdx.x] = 0; }
int main(int count, char** words) {
    int *set, *unset, *managed, values[5] = {1, 2, 3, 4};
    cudaMalloc(&set, 16);
    cudaMalloc(&unset, 16);
    cudaMallocManaged(&managed, 16);
    cudaMemcpy(set, values, 16, cudaMemcpyHostToDevice);
    for (int i = 0; i < 4; i++) managed[i] = i;
    add<<<1, 4>>>(managed, set);
    cudaFree(set);
    printf("%d\n", managed[3]);
    if (count > 1) {
        for (int i = 0; i < 2; i++) add<<<1, 4>>>(managed, unset);
        clear<<<1, 4>>>(set);
        cudaMemcpy(unset, values, 20, cudaMemcpyHostToDevice);
        cudaFree(set);
        if (*words[1] == 'a') abort();
    } else {
        cudaFree(unset);
    }
    cudaFree(managed);
}
"#,
    );
    let check = |code, rest: &str| {
        let mut command = folder.command(&format!("check k.cu {rest}"));
        let output = command.env("CUDA2WASM_CACHE_DIR", folder.path("cache")).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{output:?}");
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    };
    assert_eq!(check(0, "")[0], "7\n");

    let [stdout, stderr] = check(1, "--json -- return");
    let json: Value = serde_json::from_str(&stdout).unwrap();
    let row = |it: &Value| json!([it["kind"], it["file"], it["line"], it["count"]]);
    let expected = json!([
        ["uninitialized", "k.cu", 1, 8],
        ["use-after-free", "k.cu", 2, 4],
        ["out-of-bounds", "k.cu", 16, 1],
        ["use-after-free", "k.cu", 17, 1],
        ["leak", "k.cu", 6, 1],
    ]);
    assert_eq!(json["findings"].as_array().unwrap().iter().map(row).collect::<Value>(), expected);
    assert!(stderr.contains("note: it is freed here\n  --> k.cu:11:5"), "{stderr}");
    assert!(stderr.contains("6 |     cudaMalloc(&unset, 16);"), "{stderr}");

    let [_, stderr] = check(1, "-- abort");
    assert!(stderr.contains("SIGABRT") && stderr.contains("found 4 faults"), "{stderr}");
}
