//! The back end from IR to SIMD WebAssembly.
