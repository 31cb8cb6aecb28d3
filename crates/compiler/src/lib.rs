//! The pipeline from CUDA source to a module.
