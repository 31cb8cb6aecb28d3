//! The reference: executes IR one thread at a time.
