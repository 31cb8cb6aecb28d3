//! The parts of the prelude that are read only for a file that names something in them.
//!
//! They are read after the file, with the prelude's macros, and their tokens go before the file's.
//! Until then, including one does nothing. So a part defines no macro for others, and whatever it
//! includes is a part too, or is included by parts alone.

use cranelift_entity::EntitySet;
use cuda2wasm_ir::Order;
use rustc_hash::FxHashSet;

use super::{Punct, Symbol, Symbols, Token, TokenKind};

/// Each part, with the names that call for it. A final `*` matches any ending. Where a part might
/// clash with a file's own names, a name needs its qualifier, unless the file includes the part.
const PARTS: &[(&str, &str)] = &[
    (
        "builtin/rare_traits.h",
        "add_cv* add_lvalue_* add_rvalue_* add_volatile* addressof aligned_storage* as_const \
         conjunction* disjunction* negation* extent extent_v std::rank rank_v remove_all_extents* \
         index_sequence_for invoke_result* result_of* type_identity_t is_abstract* is_aggregate* \
         is_assignable* is_compound* is_constant_evaluated is_constructible* is_copy_* \
         is_default_* is_empty* is_function* is_fundamental* is_invocable* is_lvalue_* is_member_* \
         is_move_* is_nothrow_* is_null_pointer* is_object* is_pod* is_polymorphic* is_rvalue_* \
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
    ("builtin/gnu.h", "__builtin_* __isnan* __isinf* __finite* __signbit*"),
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
    ("compare", "<=> strong_ordering weak_ordering partial_ordering"),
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
         std::upper_bound std::partition_point std::binary_search std::reverse std::transform \
         std::equal std::minmax std::distance std::begin std::end std::size std::data",
    ),
    ("builtin/cuda/std.h", "cuda::std cuda::maximum cuda::minimum cuda::ceil_div cuda::proclaim_*"),
    (
        "builtin/cuda/layouts.h",
        "cuda::complex cuda::polar cuda::tuple* cuda::make_tuple cuda::forward_as_tuple cuda::tie",
    ),
    ("builtin/cuda/atomic.h", "cuda::atomic* cuda::memory_order* cuda::thread_scope*"),
    ("builtin/cuda/nv_atomic.h", "__nv_atomic_* __NV_ATOMIC_* __NV_THREAD_SCOPE_*"),
    (
        "builtin/cuda/barrier.h",
        "cuda::barrier cuda::pipeline* cuda::make_pipeline cuda::memcpy_async cuda::aligned_size_t",
    ),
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
    /// Each word that follows `std::` or `cuda::`, after that qualifier.
    qualified: FxHashSet<[Symbol; 2]>,
}

impl Named {
    /// Notes `word`, which follows the tokens `before`.
    #[inline]
    pub fn note(&mut self, word: Symbol, before: &[Token], symbols: &Symbols) {
        self.anywhere.insert(word);
        if let [.., qualifier, colons] = before
            && colons.kind == Punct::ColonColon.into()
            && let TokenKind::Ident(qualifier) = qualifier.kind
            && matches!(&symbols[qualifier], "std" | "cuda")
        {
            self.qualified.insert([qualifier, word]);
        }
    }

    /// The parts that they call for.
    pub fn parts(
        &self,
        symbols: &Symbols,
        is_included: impl Fn(&str) -> bool,
    ) -> Vec<&'static str> {
        let mut anywhere: Vec<&str> = self.anywhere.iter().map(|word| &symbols[word]).collect();
        let spell =
            |&[space, word]: &[Symbol; 2]| format!("{}::{}", &symbols[space], &symbols[word]);
        let qualified: Vec<String> = self.qualified.iter().map(spell).collect();
        let mut qualified: Vec<&str> = qualified.iter().map(String::as_str).collect();
        anywhere.order();
        qualified.order();
        let is_named = |part, pattern: &str| match pattern.split_once("::") {
            Some((_, word)) => {
                has_match(&qualified, pattern) || (has_match(&anywhere, word) && is_included(part))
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
    let first = sorted.get(sorted.partition_point(|&word| word < start)).copied();
    first.is_some_and(|word| if start == pattern { word == start } else { word.starts_with(start) })
}
