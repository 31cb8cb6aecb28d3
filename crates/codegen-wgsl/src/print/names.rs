//! Gives everything a name that WGSL allows, as near to the source's as it can be.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::support::Library;

/// WGSL's keywords and reserved words, the built-in names that shaders use, and the printer's own.
const RESERVED: &str = "\
    alias break case const const_assert continue continuing default diagnostic discard else \
    enable false fn for if let loop override requires return struct switch true var while NULL \
    Self abstract active alignas alignof as asm asm_fragment async attribute auto await become \
    binding_array cast catch class co_await co_return co_yield coherent column_major common \
    compile compile_fragment concept const_cast consteval constexpr constinit crate debugger \
    decltype delete demote demote_to_helper do dynamic_cast enum explicit export extends extern \
    external fallthrough filter final finally friend from fxgroup get goto groupshared highp impl \
    implements import inline instanceof interface layout lowp macro macro_rules match mediump \
    meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation \
    non_coherent noncoherent noperspective null nullptr of operator package packoffset partition \
    pass patch pixelfragment precise precision premerge priv protected pub public readonly ref \
    regardless register reinterpret_cast require resource restrict self set shared sizeof smooth \
    snorm static static_assert static_cast std subroutine super target template this thread_local \
    throw trait try type typedef typeid typename typeof union unless unorm unsafe unsized use \
    using varying virtual volatile wgsl where with writeonly yield array atomic bool f16 f32 f64 \
    i16 i32 i64 u16 u32 u64 vec2 vec3 vec4 ptr sampler function private workgroup uniform storage \
    read write read_write abs all any arrayLength atomicAdd atomicAnd atomicCompareExchangeWeak \
    atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicStore atomicXor bitcast ceil \
    countLeadingZeros countOneBits countTrailingZeros floor fma max min round select sqrt \
    storageBarrier subgroupBallot subgroupShuffle trunc workgroupBarrier workgroupUniformLoad \
    block_y block_z dynamic_shared fused threadIdx blockIdx blockDim gridDim threadRank \
    workgroupRank local_id workgroup_id workgroups subgroup_lane";

/// The names that nothing in a shader may take.
pub struct Reserved<'a> {
    words: FxHashSet<&'static str>,
    library: &'a Library,
}

impl<'a> Reserved<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { words: RESERVED.split(' ').collect(), library }
    }
}

/// The names in one scope and those around it.
#[derive(Clone)]
pub struct Names<'a> {
    reserved: &'a Reserved<'a>,
    /// For each, the last number that was tried after it.
    taken: FxHashMap<String, u32>,
    temporaries: u32,
}

impl<'a> Names<'a> {
    pub fn new(reserved: &'a Reserved<'a>) -> Self {
        Self { reserved, taken: FxHashMap::default(), temporaries: 0 }
    }

    /// A scope of its own, for the members of a struct.
    pub fn for_members(&self) -> Self {
        Self::new(self.reserved)
    }

    /// A free name like `wanted`, which may be any C++ name or empty.
    pub fn claim(&mut self, wanted: &str) -> String {
        let words =
            wanted.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut name = words.collect::<Vec<_>>().join("_");
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name.insert_str(0, "unnamed");
        }
        if self.reserved.words.contains(name.as_str()) || self.reserved.library.declares(&name) {
            name.push('_');
        }
        let mut free = name.clone();
        while self.taken.contains_key(&free) {
            let number = self.taken.entry(name.clone()).or_default();
            *number += 1;
            free = format!("{}_{number}", name.trim_end_matches('_'));
        }
        self.taken.insert(free.clone(), 1);
        free
    }

    /// A name for a value that has none in the source. [`Self::claim`] gives none like it.
    pub fn temporary(&mut self) -> String {
        self.temporaries += 1;
        format!("_{}", self.temporaries)
    }
}
