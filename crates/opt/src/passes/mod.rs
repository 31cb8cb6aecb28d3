//! The passes. Each has a function `run`, which says whether it changed the function.

pub mod cache_in_loops;
pub mod choose_rounding;
pub mod compact;
pub mod contract;
pub mod drop_dead_code;
pub mod drop_dead_stores;
pub mod expand_copies;
pub mod flatten_branches;
pub mod forward_loads;
pub mod hoist_invariants;
pub mod infer_spaces;
pub mod merge_arms;
pub mod merge_range_tests;
pub mod narrow_integers;
pub mod promote_slots;
pub mod read_in_place;
pub mod reassociate;
pub mod share_branches;
pub mod simplify;
pub mod sink_into_branches;
pub mod skip_idle_loops;
pub mod split_chosen_accesses;
pub mod split_copies;
pub mod split_exits;
pub mod split_slots;
pub mod unroll_loops;
pub mod unroll_row_walks;

mod punning;

use cranelift_entity::PrimaryMap;
use cuda2wasm_ir::{Global, GlobalId, Kernel};

/// What a pass may know beyond its function.
pub struct Context<'a> {
    pub globals: &'a PrimaryMap<GlobalId, Global>,
    /// The kernel whose body the function is.
    pub kernel: Option<&'a Kernel>,
    /// See [`crate::Options::contract`].
    pub contract: bool,
}

/// The largest array or struct, in bytes, that is worth taking apart into values.
const MAX_PROMOTED_SIZE: u32 = 1024;
