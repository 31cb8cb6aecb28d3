// Operators with a thread for each element.
#include "functions.cuh"
#include "tile.cuh"

template <class T, class Function>
__global__ void unary(const T* x, T* out, int count) {
    int i = element_index();
    if (i < count) out[i] = Function::apply(x[i]);
}

template <class T, class Function>
__global__ void binary(const T* a, const T* b, T* out, int count) {
    int i = element_index();
    if (i < count) out[i] = Function::apply(a[i], b[i]);
}

template <class T, class Function>
__global__ void with_scalar(const T* a, T b, T* out, int count) {
    int i = element_index();
    if (i < count) out[i] = Function::apply(a[i], b);
}

// `a` and `out` are [outer, length, inner], and `b` is [outer, inner].
template <class T, class Function>
__global__ void with_line(const T* a, const T* b, T* out, int count, int length, int inner) {
    int i = element_index();
    if (i < count) out[i] = Function::apply(a[i], b[i / (length * inner) * inner + i % inner]);
}

// `x` and `out` are [batch, channels, inner].
template <class T>
__global__ void batch_norm(const T* x, const T* mean, const T* variance, const T* scale,
                           const T* bias, T epsilon, T* out, int count, int channels, int inner) {
    int i = element_index();
    if (i >= count) return;
    int c = i / inner % channels;
    out[i] = (x[i] - mean[c]) * (scale[c] / sqrt(variance[c] + epsilon)) + bias[c];
}
