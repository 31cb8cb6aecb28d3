//! The targets that read CUDA.

use std::io;

use cuda2wasm_compiler::{Files, Options, Report, Source, SourceOptions};
use cuda2wasm_format::{Features, StoredModule};
use cuda2wasm_parser::preprocess;

const NAME: &str = "input.cu";

pub const PREPROCESSOR_WORDS: &str = "# ## ... \\\n /* */ // ( ) , \" ' < > ? : / % << >> - ! && || \
    define undef if ifdef ifndef elif elifdef else endif include include_next line error warning \
    pragma once pack push pop unroll push_macro pop_macro defined _Pragma __VA_ARGS__ __VA_OPT__ \
    __has_include __has_include_next __has_attribute __has_builtin __LINE__ __FILE__ __COUNTER__ \
    \"header.h\" <limits.h> R\"x( )x\" u8 L '\\x 1'0 0x 0b 1e+ 1u \u{feff} \r é %: <:";

pub const CUDA_WORDS: &str = "void bool char short int long unsigned float double half auto size_t \
    int8_t uint64_t __int128 float2 int4 uchar3 dim3 const volatile constexpr static extern inline \
    struct union class enum template typename using namespace virtual operator this friend mutable \
    if else for while do switch case default break continue return goto sizeof alignof alignas \
    decltype new delete nullptr true false static_cast reinterpret_cast requires static_assert \
    __global__ __device__ __host__ __shared__ __constant__ __restrict__ __noinline__ threadIdx \
    blockIdx blockDim gridDim warpSize x y z __syncthreads __syncwarp __syncthreads_count \
    __threadfence __shfl_sync __shfl_down_sync __shfl_xor_sync __ballot_sync __activemask \
    atomicAdd atomicCAS atomicMax atomicExch printf assert malloc free memcpy memset min max sqrtf \
    + - * / % & | ^ << >> < > <= == != && || ! ~ = += *= >>= ++ -- -> ... :: ? [] () {} \
    0.0f 1e38f 0.5 1u 1ll 1ull -1 \"s\" 'c'";

/// Every header of the user's is the input again.
struct Mirror<'a>(&'a [u8]);

impl Files for Mirror<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if path.ends_with("header.h") {
            Ok(self.0.into())
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }
}

/// The input's last line also stands for a `-D` and a `--kernel`.
pub fn preprocess(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let last =
        Vec::from_iter(text.rsplit('\n').next().filter(|it| !it.is_empty()).map(String::from));
    let options = SourceOptions { defines: last.clone(), ..SourceOptions::default() };
    let unit = preprocess::preprocess(NAME, input, &options, &last, &Mirror(input));
    Report::new(unit.diagnostics, unit.sources.into()).render(false);
}

/// Source gives errors, or a valid module. A debug build also verifies the IR after each pass.
pub fn compile(input: &[u8]) {
    let source = Source::new(NAME, input);
    let mut options = Options { force_scalar: input.len().is_multiple_of(4), ..Options::default() };
    options.source.std = 20;
    let compiled = match cuda2wasm_compiler::compile(source, &options) {
        Ok(compiled) => compiled,
        Err(report) => {
            let text = report.to_string();
            return assert!(!text.starts_with("error: internal"), "{text}");
        }
    };
    compiled.messages.warnings.render(false);
    let stored = StoredModule::read(&compiled.wasm).unwrap();
    stored.shaders().unwrap();
    let patched = stored.patched(Features { shared_memory: true, relaxed_simd: true });
    wasmparser::validate(&patched).unwrap();
}
