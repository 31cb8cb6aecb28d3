//! The instances of kernel templates that are found in host code.
//!
//! A line that ends in `// gives: NAME; NAME` lists the instances that come from it.

use crate::{errors, parse};

fn check(source: &str) {
    let parsed = parse(source, &[]);
    assert!(parsed.diagnostics.is_empty(), "{:?}", parsed.diagnostics);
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

#[test]
fn pytorch_dispatches_to_each_type() {
    check(
        "#include <torch/extension.h>
        template <class T> __global__ void k(torch::PackedTensorAccessor32<T, 2> x) { x[0][1] += 1; }
        void run(const torch::Tensor& x, c10::optional<torch::Tensor> bias) {
            AT_DISPATCH_FLOATING_TYPES_AND(at::ScalarType::BFloat16, x.scalar_type(), \"k\", [&] {
                k<<<1, 1>>>(x.packed_accessor32<scalar_t, 2>());  // gives: k<float>; k<double>; k<c10::BFloat16>
            });
        }",
    );
}

#[test]
fn an_inferred_instance_that_fails_is_left_out_with_a_warning() {
    let template = "template <class T> __global__ void k(T* p) { *p %= 2; }";
    let launch =
        |launches| parse(&format!("{template} void run(int* i, float* f) {{ {launches} }}"), &[]);
    let parsed = launch("k<<<1, 1>>>(f); k<<<1, 1>>>(i);");
    assert_eq!(parsed.module.kernels.len(), 1);
    let messages: Vec<_> = parsed.diagnostics.iter().map(|warning| &warning.message).collect();
    assert_eq!(messages, ["`k<float>` is left out: `%=` is not defined for `float` and `int`"]);
    assert_eq!(launch("k<<<1, 1>>>(f);").skipped_templates, ["k"]);
    assert_eq!(errors(&launch("k<float><<<1, 1>>>(f);")).len(), 1);
}
