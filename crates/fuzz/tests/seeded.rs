//! A short run of the fuzzer. `cargo xtask fuzz` makes a long one.

use cuda2wasm_fuzz::{Effort, Fuzzer};

#[test]
fn generated_kernels_agree_in_every_way() {
    let mut fuzzer = Fuzzer::new(Effort::Full).unwrap();
    let report = fuzzer.check(0..100).unwrap();
    if let Some(finding) = report.findings.into_iter().next() {
        panic!("{}", fuzzer.shrink(finding));
    }
    assert!(report.on_host > 0 && report.vectorized > report.kernels / 2);
}

#[test]
fn the_checker_finds_nothing_in_generated_kernels() {
    let mut fuzzer = Fuzzer::new(Effort::Full).unwrap();
    if let Some(finding) = fuzzer.check_findings(0..50).findings.into_iter().next() {
        panic!("{}", fuzzer.shrink(finding));
    }
}
