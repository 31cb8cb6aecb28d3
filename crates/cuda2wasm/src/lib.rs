//! Run CUDA kernels on any machine, with no toolkit.
