//! `validate`, and `bench` across back ends.

use std::io::{self, Write};

use serde_json::Value;

use crate::{Folder, SCALE};

const ONCE: &str = "k.cu --grid 1 --block 2";

fn results(folder: &Folder, code: i32, line: &str) -> Vec<Value> {
    let json: Value =
        serde_json::from_str(&folder.exits(code, &format!("{line} --json")).stdout).unwrap();
    json["results"].as_array().unwrap().clone()
}

pub(crate) fn is_present(folder: &Folder, backend: &str) -> bool {
    let listing = folder.exits(0, "devices").stdout;
    listing.lines().any(|line| line.starts_with(backend) && !line.contains("unavailable"))
}

#[test]
fn validate_checks_each_device_or_says_why_not() {
    let folder = Folder::with("");
    let results = results(&folder, 0, "validate");
    assert_eq!(results.len(), 4 * 3);
    for result in results {
        let present = is_present(&folder, result["backend"].as_str().unwrap());
        assert_eq!(result["status"], if present { "PASS" } else { "SKIPPED" }, "{result}");
        assert_eq!(result["reason"].is_null(), present);
        assert_eq!(result["time_ms"].is_number(), present);
    }
    folder.fails("validate --tolerance -1", "not negative");
    assert!(folder.exits(2, "validate --grid 1").stderr.contains("<FILE>"));
}

#[test]
fn validate_names_the_first_difference() {
    // Each thread of the reference runs to its end before the next, and SIMD lanes run together.
    let folder = Folder::with(
        "struct Pair { char a; float b; };
        __global__ void k(Pair* x, float* y) { float t = y[threadIdx.x]; y[threadIdx.x + 1] = t + 1; x[threadIdx.x].b = t; }",
    );
    let line = "validate k.cu --grid 1 --block 32 x=zeros:32 y=zeros:33 --backend wasm";
    let failed = &results(&folder, 1, line)[0];
    assert_eq!(
        (&failed["status"], &failed["first_difference"]["index"]),
        (&"FAIL".into(), &1.into())
    );
    assert!(folder.exits(1, line).stdout.contains("x[1].b is 0, expected 1"));
    let passed = &results(&folder, 0, &format!("{line} --tolerance 100"))[0];
    assert_eq!(passed["max_absolute_error"], failed["max_absolute_error"]);
    folder.write("k.cu", SCALE);
    folder.fails(&format!("validate {ONCE} data=null factor=2"), "2 |     data[threadIdx.x]");
}

#[test]
fn a_refusal_shows_its_line_and_is_no_failure() {
    let folder = Folder::with(
        "__device__ int fib(int n) {\nreturn n < 2 ? n : fib(n - 1) + fib(n - 2);\n}
        __global__ void k(int* x, int n) { *x = fib(n); }",
    );
    if !is_present(&folder, "webgpu") {
        return writeln!(io::stderr(), "skipped: there is no webgpu device").unwrap();
    }
    let launch = format!("{ONCE} x=[0] n=10");
    folder.fails(&format!("run {launch} --backend webgpu"), "2 | return n < 2");
    assert_eq!(folder.shows(1, "x=[0] n=10 --backend auto"), "x: int[1] = [55]\n");
    let skipped = &results(&folder, 0, &format!("validate {launch} --backend webgpu"))[0];
    assert_eq!(skipped["status"], "SKIPPED");
    assert!(skipped["reason"].as_str().unwrap().starts_with("k.cu:2:"));
}

#[test]
fn a_time_limit_ends_a_counting_loop_on_webgpu() {
    let folder = Folder::with(
        "__global__ void k(unsigned* out, long long n) {
            for (long long i = 0; i < n; i++) *out = *out * *out + 7;
        }",
    );
    if !is_present(&folder, "webgpu") {
        return writeln!(io::stderr(), "skipped: there is no webgpu device").unwrap();
    }
    let launch = "--grid 1 --block 1 out=zeros:1 n=4000000000000";
    folder.fails(&format!("run k.cu {launch} --backend webgpu --timeout 0.1"), "device was lost");
}

#[test]
fn bench_keeps_what_it_measured_when_a_back_end_fails() {
    let folder = Folder::with(SCALE);
    folder.exits(0, "transpile k.cu");
    let line = "bench k.wasm --grid 1 --block 2 data=zeros:2 factor=1";
    let [wasm, reference] =
        &results(&folder, 1, &format!("{line} --backend wasm --backend reference"))[..]
    else {
        panic!("expected a result for each back end");
    };
    assert_eq!((&wasm["errors"], &reference["errors"]), (&0.into(), &1.into()));
    for figure in ["p99_ms", "kernel_ms", "upload_ms", "download_ms"] {
        assert!(wasm[figure].as_f64().unwrap() > 0.0, "{figure}");
    }
    // A stored module never runs on `cuda`, so there is nothing to hold it against.
    assert!(folder.exits(1, &format!("{line} --target-percent 90")).stderr.contains("cuda failed"));
}
