//! What the WGSL back end tells hosts and people. The kernel tests check what its shaders compute.

use cuda2wasm_compiler::{Compiled, Options, Source, Wgsl, WgslVariant, compile, compile_to_wgsl};
use cuda2wasm_format::StoredModule;
use cuda2wasm_format::wgsl::{Feature, HeapContents, KernelShaders, Reason, Resource, Shader};

fn compiled(text: &str) -> Compiled {
    compile(Source::new("k.cu", text), &Options::default()).unwrap()
}

fn shaders(text: &str) -> KernelShaders {
    compiled(text).shaders.unwrap().kernels.remove(0)
}

fn wgsl(text: &str) -> Wgsl {
    compile_to_wgsl(Source::new("k.cu", text), &Options::default(), WgslVariant::Fast).unwrap()
}

/// What a shader binds besides the launch and the report, and whether it writes each.
fn plan(shader: &Shader) -> Vec<(Resource, bool)> {
    shader.bindings[1..]
        .iter()
        .filter(|binding| !matches!(binding.resource, Resource::Report { .. }))
        .map(|binding| (binding.resource.clone(), binding.writable))
        .collect()
}

fn argument(offset: u32) -> Resource {
    Resource::Argument { offset, at_start: true }
}

const SAXPY: &str = include_str!("saxpy.cu");

#[test]
fn a_shader_reads_like_its_source() {
    assert_eq!(wgsl(SAXPY).text, include_str!("saxpy.wgsl"));
}

#[test]
fn a_module_carries_its_shaders_unless_told_not_to() {
    let Compiled { wasm, shaders, .. } = compiled(SAXPY);
    assert!(shaders.is_some());
    assert_eq!(StoredModule::read(&wasm).unwrap().shaders(), Ok(shaders));
    let options = Options { shaders: false, ..Options::default() };
    let bare = compile(Source::new("k.cu", SAXPY), &options).unwrap().wasm;
    assert_eq!(StoredModule::read(&bare).unwrap().shaders(), Ok(None));
}

#[test]
fn the_first_shader_binds_each_pointer_and_the_last_runs_anywhere() {
    let all = shaders(SAXPY).shaders;
    assert_eq!(plan(&all[0]), [(argument(8), false), (argument(16), true)]);
    assert!(!all[0].folded);
    let last = all.last().unwrap();
    let heap = HeapContents { arguments: vec![8, 16], ..HeapContents::default() };
    assert_eq!(plan(last)[0], (Resource::Heap(heap), true));
    assert!(last.folded && last.features.is_empty());
}

#[test]
fn a_pointer_in_a_struct_argument_gets_a_binding() {
    let text = "struct Matrix { int width; float* cells; };
        __global__ void k(Matrix from, Matrix to) { to.cells[threadIdx.x] = from.cells[from.width]; }";
    assert_eq!(plan(&shaders(text).shaders[0]), [(argument(8), false), (argument(24), true)]);
    assert!(wgsl(text).text.contains("to_cells[threadIdx.x] = from_cells[launch.from_width];"));
}

#[test]
fn a_pointer_from_memory_needs_every_allocation() {
    for shader in shaders("__global__ void k(int** rows) { rows[1][threadIdx.x] = 1; }").shaders {
        assert!(matches!(&plan(&shader)[0].0, Resource::Heap(contents) if contents.everything));
    }
}

#[test]
fn vectors_stay_vectors() {
    let text = "__global__ void k(const float4* in, float4* out) { float4 v = in[threadIdx.x];
        out[threadIdx.x] = make_float4(v.w * 2, v.z * 2, v.y * 2, v.x * 2); }";
    let text = wgsl(text).text;
    assert!(
        text.contains("in: array<vec4<f32>>") && text.contains("out: array<vec4<f32>>"),
        "{text}"
    );
}

#[test]
fn a_feature_comes_before_the_same_shader_without_it() {
    for (statement, feature) in [
        ("x[threadIdx.x] = __shfl_xor_sync(~0u, x[0], 1);", Feature::Subgroups),
        ("x[threadIdx.x] *= 0.1;", Feature::F64),
        ("((short*)x)[threadIdx.x] = 1;", Feature::Shorts),
    ] {
        let all = shaders(&format!("__global__ void k(float* x) {{ {statement} }}")).shaders;
        assert_eq!((&all[0].features[..], &all[1].features[..]), (&[feature][..], &[][..]));
    }
}

#[test]
fn a_double_that_changes_nothing_is_narrowed() {
    let text = wgsl("__global__ void k(float* x) { x[threadIdx.x] = 0.5 * x[threadIdx.x]; }").text;
    assert!(text.contains("* 0.5f") && !text.contains("double_"), "{text}");
}

#[test]
fn arithmetic_is_watched_only_where_a_subnormal_number_can_matter() {
    let is_watched = |expression: &str, fast_math| {
        let text = format!("__global__ void k(float* x, int i) {{ *x = {expression}; }}");
        let mut options = Options::default();
        options.source.fast_math = fast_math;
        let file = compile_to_wgsl(Source::new("k.cu", &text), &options, WgslVariant::Fast);
        file.unwrap().text.contains("met_tiny")
    };
    assert!(is_watched("x[1] * x[2]", false));
    assert!(!is_watched("x[1] * x[2]", true));
    assert!(!is_watched("x[1] + 1", false));
    assert!(!is_watched("i * 0.1f / 3", false));
}

#[test]
fn a_refused_kernel_names_its_line_and_still_compiles_to_wasm() {
    for (second_line, statement, reason) in [
        (
            "__device__ int f(int n) { return n < 2 ? n : f(n - 1) * f(n - 2); }",
            "*x = f(*x);",
            Reason::Recursion,
        ),
        ("__device__ void f(volatile int* x) { while (*x == 0) {} }", "f(x);", Reason::Waiting),
        ("__device__ void f() { __threadfence(); }", "*x = 1; f();", Reason::Fence),
    ] {
        let text = format!("\n{second_line}\n__global__ void k(int* x) {{ {statement} }}");
        let KernelShaders { shaders, refusal } = shaders(&text);
        assert_eq!(shaders, []);
        assert_eq!(
            refusal.map(|refusal| (refusal.reason, refusal.location.line)),
            Some((reason, 2))
        );
        let error =
            compile_to_wgsl(Source::new("k.cu", &text), &Options::default(), WgslVariant::Fast);
        let error = error.unwrap_err().to_string();
        assert!(error.contains(&reason.to_string()) && error.contains("k.cu:2:"), "{error}");
    }
}

#[test]
fn wide_atomics_need_their_feature() {
    let kernel = shaders("__global__ void k(unsigned long long* x) {\n atomicAdd(x, 1ull); }");
    assert!(kernel.shaders.iter().all(|shader| shader.features == [Feature::WideAtomics]));
    let refusal = kernel.refusal.unwrap();
    assert_eq!((refusal.reason, refusal.location.line), (Reason::WideAtomics, 2));
}

#[test]
fn remarks_point_to_the_lines_that_pay() {
    let remarks = wgsl(
        "__global__ void k(float* x, char* c) {
            x[1] = sinf(x[0]);
            x[2] = x[0] * 0.1;
            atomicAdd(x, 1.0f);
            c[threadIdx.x] = 1;
        }",
    )
    .messages
    .remarks;
    let found = remarks
        .diagnostics()
        .iter()
        .map(|remark| (remarks.position(remark).unwrap().line, &remark.message));
    let expected = [(3, "`double`"), (4, "atomic"), (5, "less than four bytes")];
    assert_eq!(found.len(), expected.len(), "{remarks}");
    for ((line, message), (expected_line, words)) in found.zip(expected) {
        assert!(line == expected_line && message.contains(words), "{remarks}");
    }
}

#[test]
fn kernels_share_a_file_under_names_of_their_own() {
    let file = wgsl(
        "template <int N> __global__ void fill(int* x) { x[threadIdx.x] = N; }
        template __global__ void fill<1>(int*);
        __global__ void loop(int* x) { *x = 0; }",
    );
    let mut entry_points: Vec<&str> =
        file.entry_points.iter().map(|(_, entry)| entry.as_str()).collect();
    entry_points.sort_unstable();
    assert_eq!(entry_points, ["fill_1", "loop_"]);
    assert!(file.text.contains(" x: array<i32>") && file.text.contains(" x_2: array<i32>"));
}
