//! Analyses and passes that no target owns.
//!
//! [`optimize`] runs the list in `pipeline.rs`. Whatever passes are switched off, afterwards no
//! `Copy` or `Zero` is left and every `PtrAdd` takes an `I32`.

mod analysis;
mod edit;
mod passes;
mod pipeline;
mod program;
pub mod threads;

pub use analysis::{Expr, Exprs, Graph, breaks, first_exit, for_each_merge, small_integers};
pub use edit::{Renamer, Replacements, rewrite};
pub use pipeline::{Observer, Options, optimize, optimize_observed, pass_names, run_pass, tidy};
pub use program::instantiate;
