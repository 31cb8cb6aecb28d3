//! The CUDA runtime's C interface, for whole programs.
