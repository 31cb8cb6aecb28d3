//! The device side of a file as text of its own, for NVRTC, which takes neither host code nor
//! standard headers.
//!
//! The text is made from tokens, so it has no includes of the user's, and its macros and
//! conditions mean what they do on every other back end. It asks for NVIDIA's own CUDA headers.
//! What it needs of the standard headers is copied from the bundled ones.

mod select;
mod write;

use cuda2wasm_ir::{Module, SourceFile};

use crate::error::Result;
use crate::sema::context::Cx;
use crate::sema::entity::Function;

/// The bundled headers that stand for NVIDIA's, and that NVRTC does not have built in.
const CUDA_HEADERS: &[&str] = &[
    "cuda_pipeline.h",
    "cuda_fp16.h",
    "cuda_bf16.h",
    "cuda_fp8.h",
    "cuComplex.h",
    "curand_kernel.h",
    "mma.h",
    "cooperative_groups.h",
    "cooperative_groups/memcpy_async.h",
    "cooperative_groups/reduce.h",
    "cooperative_groups/scan.h",
];

/// CUB's headers, each with the start of the names that need it. NVRTC cannot read `cub.cuh`.
const CUB_HEADERS: &[(&str, &str)] = &[
    ("cub", "thread/thread_load"),
    ("cub", "thread/thread_operators"),
    ("cub", "thread/thread_reduce"),
    ("cub", "thread/thread_store"),
    ("cub", "util_ptx"),
    ("BlockAdjacentDifference", "block/block_adjacent_difference"),
    ("BlockDiscontinuity", "block/block_discontinuity"),
    ("BlockExchange", "block/block_exchange"),
    ("BlockHistogram", "block/block_histogram"),
    ("BlockLoad", "block/block_load"),
    ("BlockMergeSort", "block/block_merge_sort"),
    ("BlockRadixSort", "block/block_radix_sort"),
    ("BlockReduce", "block/block_reduce"),
    ("BlockScan", "block/block_scan"),
    ("BlockShuffle", "block/block_shuffle"),
    ("BlockStore", "block/block_store"),
    ("CacheModifiedInput", "iterator/cache_modified_input_iterator"),
    ("ConstantInput", "iterator/constant_input_iterator"),
    ("CountingInput", "iterator/counting_input_iterator"),
    ("LoadDirect", "block/block_load"),
    ("StoreDirect", "block/block_store"),
    ("TransformInput", "iterator/transform_input_iterator"),
    ("WarpExchange", "warp/warp_exchange"),
    ("WarpLoad", "warp/warp_load"),
    ("WarpMergeSort", "warp/warp_merge_sort"),
    ("WarpReduce", "warp/warp_reduce"),
    ("WarpScan", "warp/warp_scan"),
    ("WarpStore", "warp/warp_store"),
];

/// The text for `kernels`, which have been lowered to `module`.
pub(crate) fn text<'a>(
    cx: Cx<'a>,
    kernels: &[&'a Function<'a>],
    module: &Module,
) -> Result<String> {
    let body = write::ranges(cx.unit, &select::ranges(cx, kernels, module)?);
    let uses = |start: &str| body.split_whitespace().any(|word| word.starts_with(start));
    let loaded = || cx.unit.sources.files().iter().filter_map(bundled_path);
    let cuda = CUDA_HEADERS.iter().copied().filter(|&header| loaded().any(|path| path == header));
    let libcu = loaded().filter(|path| path.starts_with("cuda/") && uses("cuda"));
    let has_cub = loaded().any(|path| path == "cub/cub.cuh") && uses("cub");
    let cub = CUB_HEADERS.iter().filter(|(start, _)| has_cub && uses(start));
    let mut text: String = cuda.chain(libcu).map(|path| format!("#include <{path}>\n")).collect();
    if has_cub && !uses("is_pointer") {
        // CUB's `thread_store.cuh` counts on a standard header for this one name.
        text += "#include <cuda/std/type_traits>\nnamespace std { using cuda::std::is_pointer; }\n";
    }
    text.extend(cub.map(|(_, header)| format!("#include <cub/{header}.cuh>\n")));
    Ok(text + include_str!("preamble.h") + &body)
}

/// How an `#include` names a file, if it is a bundled one.
fn bundled_path(file: &SourceFile) -> Option<&str> {
    Some(file.name.split_once('/').filter(|_| file.library)?.1)
}
