//! The instances of kernel templates that are found in host code.
//!
//! A line that ends in `// gives: NAME; NAME` lists the instances that come from it.

use crate::{errors, parse};

fn check(source: &str) {
    let parsed = parse(source, &[]);
    assert!(errors(&parsed).is_empty(), "{:?}", parsed.diagnostics);
    let mut found: Vec<_> = parsed.module.kernels.iter().map(|kernel| &*kernel.name).collect();
    let lists = source.lines().filter_map(|line| line.split_once("// gives: "));
    let mut wanted: Vec<_> = lists.flat_map(|(_, names)| names.split("; ")).collect();
    found.sort_unstable();
    wanted.sort_unstable();
    assert_eq!(found, wanted);
}

#[test]
fn arguments_are_deduced_among_unknown_host_code() {
    check(include_str!("launches/deduced.cu"));
}

#[test]
fn calls_are_followed_through_host_templates() {
    check(include_str!("launches/templates.cu"));
}

#[test]
fn what_is_not_certain_is_left_out() {
    check(include_str!("launches/uncertain.cu"));
}

#[test]
fn host_templates_that_never_end_are_given_up() {
    check(
        "template <int n> __global__ void k() {}
        template <long n> void spread() { spread<2 * n>(); spread<2 * n + 1>(); if (!n) k<1><<<1, 1>>>(); }
        int main() { spread<1>(); }  // gives: k<1>",
    );
}
