//! The cuda2wasm program.
