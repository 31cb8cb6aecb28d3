//! The benchmark suite, its statistics and its reports.
