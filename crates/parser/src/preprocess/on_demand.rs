//! The parts of the prelude that are read only for a file that names something in them.
//!
//! They are read after the file, with the prelude's macros, and their tokens go before the file's.
//! Until then, including one does nothing. So a part defines no macro for others, and whatever it
//! includes is a part too, or is included by parts alone.

use cranelift_entity::EntitySet;
use cuda2wasm_ir::Order;

use super::{Punct, Symbol, Symbols, Token};

/// Each part, with the names that call for it. A final `*` matches any ending. A function that
/// might clash with a file's own under `using namespace std` needs its full name,
/// unless the file includes the part.
const PARTS: &[(&str, &str)] = &[
    (
        "builtin/rare_traits.h",
        "add_cv* add_lvalue_* add_rvalue_* add_volatile* addressof aligned_storage* as_const \
         conjunction* disjunction* negation* extent extent_v std::rank rank_v remove_all_extents* \
         index_sequence_for invoke_result* result_of* type_identity_t is_abstract* is_aggregate* \
         is_assignable* is_compound* is_constant_evaluated is_constructible* is_copy_* \
         is_default_* is_empty* is_function* is_fundamental* is_invocable* is_lvalue_* is_member_* \
         is_move_* is_null_pointer* is_object* is_pod* is_polymorphic* is_rvalue_* \
         is_standard_layout* is_trivial is_trivial_v is_trivially_copy_* is_trivially_de* is_union* \
         same_as convertible_to derived_from std::integral signed_integral unsigned_integral \
         floating_point invocable",
    ),
    ("builtin/int128.h", "__int128* __uint128_t"),
    ("builtin/host_classes.h", "string vector shared_ptr unique_ptr"),
    ("builtin/inexact.h", "Inexact inexact_*"),
    (
        "builtin/rounding_modes.h",
        "__fadd_* __fsub_* __fmul_* __fdiv_* __frcp_* __fsqrt_* __frsqrt_* __fmaf_* __dadd_* \
         __dsub_* __dmul_* __ddiv_* __drcp_* __dsqrt_* __fma_* __double2float_* __int2float_* \
         __uint2float_* __ll2float_* __ull2float_* __ll2double_* __ull2double_*",
    ),
    ("builtin/packed_integers.h", "__v* __dp2a_* __dp4a"),
    ("builtin/narrow/formats.h", "Binary16 BrainFloat Quarter"),
    ("builtin/bessel.h", "j0 j0f j1 j1f jn jnf y0 y0f y1 y1f yn ynf cyl_bessel_i*"),
    ("builtin/address_spaces.h", "__cvta_* __nvvm_get_smem_pointer"),
    ("builtin/gnu.h", "__builtin_*"),
    (
        "builtin/host_types.h",
        "cudaExtent cudaPos cudaPitchedPtr cudaArray_t cudaMipmappedArray_t cudaEvent_t \
         CUdeviceptr CUtexObject CUsurfObject cudaResourceType* cufftReal cufftComplex cufftDouble* Npp*",
    ),
    ("builtin/exchange.h", "shuffle_any"),
    ("builtin/matrix.h", "multiply_tiles"),
    ("builtin/ptx/all.h", "asm __asm __asm__"),
    (
        "builtin/texture/layout.h",
        "cudaTextureObject_t cudaSurfaceObject_t cudaReadMode* cudaAddressMode* cudaFilterMode* \
         cudaBoundaryMode* cudaTextureReadMode cudaTextureAddressMode cudaTextureFilterMode \
         cudaSurfaceBoundaryMode cudaChannelFormatKind* texture surface",
    ),
    ("builtin/texture/fetch.h", "tex1D* tex2D* tex3D* texCubemap*"),
    ("builtin/texture/surface.h", "surf1D* surf2D* surf3D* surfCubemap*"),
    ("array", "array std::to_array"),
    ("tuple", "tuple* make_tuple forward_as_tuple std::tie std::apply std::get"),
    ("complex", "complex"),
    ("span", "std::span"),
    (
        "functional",
        "plus minus multiplies divides modulus negate equal_to not_equal_to less less_equal \
         greater greater_equal logical_* std::bit_* std::identity std::invoke* std::ref* std::cref",
    ),
    (
        "bit",
        "std::bit_* std::byteswap std::countl_* std::countr_* std::has_single_bit std::popcount \
         std::rotl std::rotr",
    ),
    ("numeric", "std::accumulate std::inner_product std::iota std::partial_sum std::gcd std::lcm"),
    (
        "builtin/ranges.h",
        "std::all_of std::any_of std::none_of std::copy* std::count std::count_if std::fill* \
         std::find* std::for_each std::min_element std::max_element std::lower_bound \
         std::upper_bound std::partition_point std::binary_search std::reverse std::transform std::equal std::minmax \
         std::distance std::begin std::end std::size std::data",
    ),
    ("builtin/cuda/std.h", "cuda"),
    ("builtin/cuda/atomic.h", "atomic atomic_ref atomic_thread_fence memory_order* thread_scope*"),
    ("builtin/cuda/nv_atomic.h", "__nv_atomic_* __NV_ATOMIC_* __NV_THREAD_SCOPE_*"),
    ("builtin/cuda/barrier.h", "barrier pipeline* make_pipeline memcpy_async aligned_size_t"),
    ("builtin/cub/basics.h", "cub"),
    ("builtin/cub/reduce.h", "BlockReduce* WarpReduce* BLOCK_REDUCE_*"),
    ("builtin/cub/scan.h", "BlockScan* WarpScan* BLOCK_SCAN_*"),
    ("builtin/cub/exchange.h", "BlockExchange WarpExchange* WARP_EXCHANGE_* BlockShuffle"),
    (
        "builtin/cub/transfer.h",
        "BlockLoad* BlockStore* WarpLoad* WarpStore* LoadDirect* StoreDirect* BLOCK_LOAD_* \
         BLOCK_STORE_* WARP_LOAD_* WARP_STORE_*",
    ),
    (
        "builtin/cub/iterators.h",
        "CountingInput* ConstantInput* TransformInput* CacheModifiedInput*",
    ),
    ("builtin/cub/sort.h", "BlockRadixSort BlockMergeSort WarpMergeSort"),
    (
        "builtin/cub/neighbours.h",
        "BlockAdjacentDifference BlockDiscontinuity BlockHistogram* BLOCK_HISTO_*",
    ),
];

/// Whether the bundled header at `path` is a part.
pub fn is_part(path: &str) -> bool {
    PARTS.iter().any(|&(part, _)| part == path)
}

/// The words that a file uses.
#[derive(Default)]
pub struct Named {
    anywhere: EntitySet<Symbol>,
    after_std: EntitySet<Symbol>,
}

impl Named {
    /// Notes `word`, which follows the tokens `before`.
    #[inline]
    pub fn note(&mut self, word: Symbol, before: &[Token], symbols: &Symbols) {
        self.anywhere.insert(word);
        if let [.., qualifier, colons] = before
            && colons.kind == Punct::ColonColon.into()
            && symbols.spelling(qualifier.kind) == "std"
        {
            self.after_std.insert(word);
        }
    }

    /// The parts that they call for.
    pub fn parts(
        &self,
        symbols: &Symbols,
        is_included: impl Fn(&str) -> bool,
    ) -> Vec<&'static str> {
        let [anywhere, after_std] = [&self.anywhere, &self.after_std].map(|words| {
            let mut words: Vec<&str> = words.iter().map(|word| &symbols[word]).collect();
            words.order();
            words
        });
        let is_named = |part, pattern: &str| match pattern.strip_prefix("std::") {
            Some(pattern) => {
                has_match(&after_std, pattern)
                    || (has_match(&anywhere, pattern) && is_included(part))
            }
            None => has_match(&anywhere, pattern),
        };
        let wanted =
            PARTS.iter().filter(|(part, all)| all.split(' ').any(|one| is_named(part, one)));
        wanted.map(|&(part, _)| part).collect()
    }
}

fn has_match(sorted: &[&str], pattern: &str) -> bool {
    let start = pattern.trim_end_matches('*');
    let first = sorted.get(sorted.partition_point(|&word| word < start));
    first
        .is_some_and(|&word| if start == pattern { word == start } else { word.starts_with(start) })
}
