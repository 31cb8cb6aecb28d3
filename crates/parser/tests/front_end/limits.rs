//! Input past a limit is refused by name, and input well within one is not.

use crate::{errors, parse};

fn kernel(body: &str) -> String {
    format!("__global__ void k(int* out, int n) {{ {body} }}")
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), inner.into(), close.repeat(depth)].concat()
}

/// `count` lines made from their numbers, which start at 1.
fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(line).collect()
}

#[track_caller]
fn refuses(source: &str, what: &str) {
    let parsed = parse(source, &[]);
    let messages: Vec<_> = errors(&parsed).iter().map(|error| &error.message).collect();
    let names_limit =
        |message: &&String| message.contains(what) && message.contains("exceeds the limit");
    assert!(messages.iter().any(names_limit), "{messages:?}");
}

#[track_caller]
fn accepts(source: &str) {
    let parsed = parse(source, &[]);
    assert_eq!(errors(&parsed).first().map(|error| &error.message), None);
}

#[test]
fn nesting() {
    let shapes = [
        ("*out = ", "(", "n", ")", ";"),
        ("*out = ", "- ", "n", "", ";"),
        ("*out = ", "n ? 1 : ", "n", "", ";"),
        ("*out = ", "out[", "n", "]", ";"),
        ("*out = ", "int(", "n", ")", ";"),
        ("", "{", "", "}", ""),
        ("", "if (n) n++; else ", ";", "", ""),
        ("int ", "(", "x", ")", ";"),
        ("int ", "*", "x", "", ";"),
        ("int x = ", "{", "1", "}", ";"),
        ("", "[&] {", "", "}();", ""),
    ];
    for (before, open, inner, close, after) in shapes {
        let source = |depth| kernel(&[before, &nested(open, inner, close, depth), after].concat());
        accepts(&source(200));
        refuses(&source(20_000), "nesting");
    }
    let boxes = |depth| {
        format!(
            "template <class T> struct B {{ T t; }}; {}",
            kernel(&(nested("B<", "int", ">", depth) + " b;"))
        )
    };
    accepts(&boxes(100));
    refuses(&boxes(20_000), "nesting");
    refuses(&nested("namespace a {", "", "}", 20_000), "nesting");
}

#[test]
fn long_chains() {
    let sum = |terms| kernel(&format!("*out = n{};", " + n".repeat(terms)));
    accepts(&sum(3000));
    refuses(&sum(50_000), "depth of expressions");
    let aliases = |count| {
        format!(
            "typedef int T0; {} {}",
            numbered(count, |i| format!("typedef T{} T{i};", i - 1)),
            kernel(&format!("T{count} x;"))
        )
    };
    accepts(&aliases(1000));
    let specializations =
        numbered(800, |i| format!("template <> struct T<{i}> {{ enum {{ v }}; }};"));
    let uses = numbered(800, |i| format!("*out += T<{i}>::v;"));
    accepts(&format!("template <int> struct T; {specializations} {}", kernel(&uses)));
    refuses(&aliases(20_000), "depth of expressions");
}

#[test]
fn runaway_templates() {
    let count = "template <int N> struct C { static const int v = C<N - 1>::v + 1; };";
    accepts(&format!(
        "{count} template <> struct C<0> {{ static const int v = 0; }}; {}",
        kernel("*out = C<400>::v;")
    ));
    refuses(&format!("{count} {}", kernel("*out = C<400>::v;")), "template instantiation");
    let cases = [
        ("template <class T> struct S { S<T*> s; };", "S<int> s;", "template instantiation"),
        ("template <class T> struct S : S<S<T>> {};", "S<int> s;", "template instantiation"),
        (
            "template <class T, class U> struct S { S<S, S> s; };",
            "S<int, int> s;",
            "template instantiation",
        ),
        (
            "template <int N> __device__ void f() { f<N + 1>(); }",
            "f<0>();",
            "template instantiation",
        ),
        (
            "template <long N> __device__ void f() { f<2 * N>(); f<2 * N + 1>(); }",
            "f<1>();",
            "template instances",
        ),
        (
            "template <class... T> __device__ void f() { f<T..., T...>(); }",
            "f<int>();",
            "parameter pack",
        ),
    ];
    for (declarations, body, what) in cases {
        refuses(&format!("{declarations} {}", kernel(body)), what);
    }
}

#[test]
fn runaway_constant_expressions() {
    let using = |function: &str| {
        format!("constexpr int f(int n) {{ {function} }} {}", kernel("constexpr int x = f(400);"))
    };
    accepts(&using("return n ? f(n - 1) : 0;"));
    refuses(&using("return f(n + 1);"), "depth of calls");
    refuses(&using("for (;;) {}"), "number of steps");
    refuses(&using("again: goto again;"), "number of steps");
    refuses(&using("char big[1 << 30] = {}; big[(1 << 30) - 1] = 1; return 0;"), "memory");
}

#[test]
fn many_errors() {
    refuses(
        &numbered(300, |i| format!("__global__ void k{i}() {{ 1 = 2; }}")),
        "functions with errors",
    );
}

#[test]
fn sizes() {
    accepts(&kernel("__shared__ char s[48 << 10]; char l[500 << 10]; *out = s[n] + l[n];"));
    accepts(&format!("__device__ int big[1 << 28] = {{1}}; {}", kernel("*out = big[n];")));
    refuses(&kernel("__shared__ char a[40000], b[40000]; *out = a[n] + b[n];"), "shared memory");
    refuses(&kernel("char a[1 << 20]; *out = a[n];"), "local memory");
    refuses(&kernel("int a[1ull << 40][1ull << 40];"), "size of this type");
    refuses(&kernel("int a[] = {[1ull << 62] = 1};"), "size of this type");
    refuses(&format!("__constant__ int c[20000]; {}", kernel("*out = c[n];")), "`__constant__`");
    refuses("struct S { char bytes[40000]; }; __global__ void k(S s) {}", "parameters");
}

#[test]
fn types_that_double_at_each_step() {
    let structs = |first: &str, count| {
        format!(
            "struct S0 {{ {first} }}; {}",
            numbered(count, |i| format!("struct S{i} {{ S{0} a, b; }};", i - 1))
        )
    };
    refuses(
        &format!("{} __global__ void k(S25* s) {{}}", structs("char c;", 25)),
        "number of fields",
    );
    refuses(&format!("{} {}", structs("char c = 1;", 30), kernel("S30 s;")), "amount of code");
    let bases = numbered(40, |i| {
        format!(
            "struct L{i} : D{0} {{}}; struct R{i} : D{0} {{}}; struct D{i} : L{i}, R{i} {{}};",
            i - 1
        )
    });
    refuses(&format!("struct D0 {{}}; {bases} {}", kernel("((D40*)out)->x;")), "base classes");
    let defaults = numbered(40, |i| format!("__device__ int f{i}(int = f{0}() + f{0}());", i - 1));
    refuses(&format!("__device__ int f0(); {defaults} {}", kernel("f40();")), "amount of code");
}
