//! Which kernels are compiled, what they are called, and what a host is told of them.

use cuda2wasm_format::{DataType, Scalar};

use crate::{errors, parse};

const SOURCE: &str = "
    enum class Op { sum, max };
    extern \"C\" __global__ void plain(int* out) {}
    void __global__ declared_first(int);
    namespace image { __global__ void blur(); static __global__ void sharpen() {} }
    __global__ void image::blur() {}
    template <class T, int N = 32> __global__ void __launch_bounds__(N) reduce(T* out) {}
    template <Op op, bool exact> __global__ void apply() {}
    template <class T> __global__ void unused(T) {}
    template __global__ void reduce<int, 64>(int*);
    template __global__ void reduce(char*);
    extern template __global__ void reduce<short, 64>(short*);
    __global__ void declared_first(int) {}
    #define LAUNCH(T) reduce<T, 2 * 64> << <1, 128 >> >(nullptr)
    template <class T> void run(T* data) { reduce<T, 8><<<1, 8>>>(data); unused<<<1, 1>>>(data); }
    int main() {
        constexpr int threads = 256;
        using Real = double;
        LAUNCH(float);
        if (threads > 0) { reduce<Real, threads><<<1, threads>>>(nullptr); }
        apply<Op::max, true><<<1, 1>>>();
        reduce<int, 64><<<1, 64>>>(nullptr);
    }
";

fn names(source: &str, requested: &[&str]) -> Vec<String> {
    let parsed = parse(source, requested);
    assert!(errors(&parsed).is_empty(), "{:?}", parsed.diagnostics);
    parsed.module.kernels.into_iter().map(|kernel| kernel.name).collect()
}

fn refusal(requested: &str) -> String {
    let parsed = parse(SOURCE, &[requested]);
    let error = errors(&parsed)[0];
    format!("{} | {}", error.message, error.help.as_deref().unwrap_or_default())
}

#[test]
fn takes_plain_kernels_and_the_instances_that_the_file_spells_out() {
    let plain = ["plain", "declared_first", "image::blur", "image::sharpen"];
    let instantiated = ["reduce<int, 64>", "reduce<char, 32>"];
    let launched = ["reduce<float, 128>", "reduce<double, 256>", "apply<Op::max, true>"];
    assert_eq!(names(SOURCE, &[]), [&plain[..], &instantiated, &launched].concat());
    assert_eq!(parse(SOURCE, &[]).skipped_templates, ["unused"]);
}

#[test]
fn takes_only_what_is_requested() {
    assert_eq!(
        names(SOURCE, &["blur", "image::sharpen", "::plain"]),
        ["image::blur", "image::sharpen", "plain"]
    );
    assert_eq!(
        names(SOURCE, &["reduce<unsigned,1<<4>", "reduce<float4>"]),
        ["reduce<unsigned int, 16>", "reduce<float4, 32>"]
    );
    assert_eq!(names(SOURCE, &["apply"]), ["apply<Op::max, true>"]);
    assert_eq!(names("__global__ void good() {} __global__ void bad() { ? }", &["good"]), ["good"]);
}

#[test]
fn overloads_are_named_with_their_parameters() {
    let source = "__global__ void fill(int*) {} __global__ void fill(const float*, int) {}";
    assert_eq!(names(source, &[]), ["fill(int*)", "fill(const float*, int)"]);
    assert_eq!(names(source, &["fill(int*)"]), ["fill(int*)"]);
}

#[test]
fn a_wrong_request_gets_a_way_out() {
    assert_eq!(refusal("redcue"), "there is no kernel called `redcue` | did you mean `reduce`?");
    assert!(refusal("other").contains("the kernels are: plain, declared_first, image::blur"));
    assert!(refusal("unused").ends_with("give its arguments, as in `--kernel 'unused<...>'`"));
    assert!(refusal("plain<int>").starts_with("`plain` is not a template"));
    assert!(refusal("reduce<1>").starts_with("the template argument for `T` must be a type"));
    assert!(refusal("reduce<int").starts_with("expected `>`"));
    assert!(refusal("").starts_with("expected a name"));
}

#[test]
fn parameters_are_laid_out_like_a_struct() {
    let source = "struct Node { char tag; Node* next; };
        __global__ void __launch_bounds__(64, 2) k(bool flag, const Node* __restrict__ list, short, float4 v) {}";
    let kernel = parse(source, &[]).module.kernels.remove(0);
    let places: Vec<_> = kernel.params.iter().map(|param| (&*param.name, param.offset)).collect();
    assert_eq!(places, [("flag", 0), ("list", 8), ("arg2", 16), ("v", 32)]);
    assert_eq!((kernel.restrict, kernel.max_threads), (vec![false, true, false, false], Some(64)));
    let DataType::Pointer { pointee, constant: true } = &kernel.params[1].ty else {
        panic!("not a const pointer")
    };
    let DataType::Struct(node) = &**pointee else { panic!("not a struct") };
    assert_eq!((node.size, &node.fields[0].ty), (16, &DataType::Scalar(Scalar::Char)));
    let next =
        DataType::Pointer { pointee: Box::new(DataType::Opaque("Node".into())), constant: false };
    assert_eq!((node.fields[1].offset, &node.fields[1].ty), (8, &next));
}

#[test]
fn keeps_the_unused_variables_that_cost_little() {
    let source = "
        __device__ char huge[2000000000], first[10 << 20], second[10 << 20];
        __constant__ float too_large[100000], small[4];
        __device__ float *null, *points = small;
        extern __device__ int elsewhere;
        int on_host;
        __global__ void k() {}";
    let module = parse(source, &[]).module;
    let kept: Vec<_> = module.globals.values().map(|global| &global.name).collect();
    assert_eq!(kept, ["first", "small", "null"]);
}

#[test]
fn takes_names_as_a_demangler_writes_them() {
    let source = "
        enum Op { sum, product };
        __device__ float twice(float x) { return 2 * x; }
        __device__ int twice(int x) { return 2 * x; }
        template <class T> __device__ T same(T x) { return x; }
        class Outer { struct Hidden { typedef int Type; }; };
        namespace { template <class T, unsigned n, Op op, T (*f)(T)> __global__ void map(T*) {} }
        template <float (&f)(float), char c> __global__ void by_reference() {}
        template <class T> __global__ void member(typename T::Type*) {}
        template <class T> __global__ void both(T) {}
        template <class T> __global__ void both(T, void (*)(T)) {}
        namespace image { static __global__ void blur(float const*, unsigned long) {} }";
    let cases = [
        (
            "void (anonymous namespace)::map<float, 256u, (Op)1, &(twice(float))>(float*)",
            "map<float, 256, product, twice>",
        ),
        (
            "(anonymous namespace)::map<int, 1u, (Op)0, &(int same<int>(int))>",
            "map<int, 1, sum, same<int>>",
        ),
        ("map<int, 1u, (Op)0, &_INTERNAL_5f_4_k_cu_9a::twice>", "map<int, 1, sum, twice>"),
        ("void by_reference<twice(float), (char)97>()", "by_reference<twice, 97>"),
        ("void member<Outer::Hidden>(Outer::Hidden::Type*)", "member<Outer::Hidden>"),
        ("void member<Outer::Hidden>(decltype ({parm#1}+(1)))", "member<Outer::Hidden>"),
        ("void both<int>(int, void (*)(int))", "both<int>(int, void (*)(int))"),
        ("image::blur(float const*, unsigned long)", "image::blur"),
    ];
    for (requested, name) in cases {
        assert_eq!(names(source, &[requested]), [name]);
    }
}
