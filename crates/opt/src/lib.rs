//! Analyses and passes that no target owns.
