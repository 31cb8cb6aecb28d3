use super::*;

/// The rewritten text, with single spaces and without our namespace.
fn host(source: &str) -> String {
    let text = String::from_utf8(rewrite(source.as_bytes()).text).unwrap();
    assert_eq!(text.lines().count(), source.lines().count(), "{text}");
    text.replace("::__cuda2wasm::", "").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_launch_keeps_the_whole_expression_for_its_kernel() {
    let callees =
        ["k", "::a::b<int>::k", "k<T, (1 > 2), V<1 << 2>>", "(*f)", "table[i].k", "pick(n)"];
    for callee in callees.into_iter().chain(["a->template k<1>"]) {
        let expected = format!("if (c) (__launch(n >> 1, 2), {callee}(x));");
        assert_eq!(host(&format!("if (c) {callee}<<<n >> 1, 2>>>(x);")), expected);
    }
    assert_eq!(host("else ::k << <1,\n2>> >\n();"), "else (__launch( 1, 2), ::k ());");
}

#[test]
fn what_only_looks_like_a_launch_stays() {
    let source = r#"operator<<<T>(a); f("k<<<1, 1>>>()", R"x(")__global__ )x", '"', 1'000);"#;
    assert_eq!(host(source), source);
}

#[test]
fn a_stub_passes_each_named_parameter() {
    let source = "__global__ void k(const T* __restrict__ a, float (*b)[4], int c[], unsigned,
        typename P<1, 2>::type d, T, void (*e)(int x), long long f = g(1, 2), Ts... h) {
        #pragma unroll
        threadIdx; }";
    let stub = "__stub(a, b, c, __unnamed(), d, __unnamed(), e, f, h...);";
    assert!(host(source).contains(stub) && !host(source).contains("threadIdx"), "{}", host(source));
}

#[test]
fn only_bodies_that_the_host_can_compile_stay() {
    let stays = |source| host(source).contains("kept");
    assert!(stays("__host__ __device__ int f() { return kept(); }"));
    assert!(stays("__device__ constexpr int f() { return kept; }"));
    assert!(stays("struct S { __device__ S() : a{kept}, b(2) { g(); } };"));
    assert!(stays("int __own(); __host__ __device__ int f() { return __own() + kept; }"));
    assert!(!stays("template <class T = A<1>> __device__ auto operator()(T) -> B<1, 2> { kept; }"));
    assert!(!stays("__host__ __device__ void f() { atomicAdd(kept, 1); }"));
    assert!(!stays("auto f = [=] __device__ (int i) { kept; };"));
}

#[test]
fn the_library_keeps_what_the_host_reaches() {
    let source = "__LIB_INTERNAL int exp() { return 1; } __LIB_INTERNAL int log() { return 2; }
        __LIB_SHARED int used() { return log(); } __LIB_SHARED int unused() { return exp(); }
        int main() { return used() + exp(); }";
    let expected = "inline int log() { return 2; } inline int used() { return log(); } int main()";
    assert!(host(source).starts_with(expected), "{}", host(source));
}

#[test]
fn broken_text_is_left_for_the_compiler() {
    let source =
        "template <int N> __global__ void k(int a) : b{ { k<N><<<1, 1>>>(a); } __managed__ int x;";
    for end in 0..source.len() {
        for part in [&source[..end], &source[end..]] {
            assert!(!rewrite(part.as_bytes()).text.contains(&b'\n'));
        }
    }
}
