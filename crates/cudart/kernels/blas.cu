// cuBLAS's kernels, over the operator library's. Every parameter is made of 64-bit words.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "gemm.cuh"
#include "reduce.cu"

typedef long long Word;

// A batch of matrices, each stored by columns unless it is transposed. A vector is one column.
template <class T>
struct Matrices {
    T* first;       // Or null, for an operand that is left out.
    Word stride;    // The leading dimension.
    Word transposed;
    Word step;      // From one matrix to the next.
    Word indirect;  // Whether `first` is really an array of pointers.

    __device__ T* start(int matrix) const { return indirect ? ((T**)first)[matrix] : first + matrix * step; }

    __device__ T& at(int matrix, int row, int column) const {
        int down = transposed ? stride : 1, across = transposed ? 1 : stride;
        return start(matrix)[row * down + column * across];
    }

    // The operators store by rows, so to them this is the transpose.
    __device__ Operand<T> operand(int matrix) const { return {start(matrix), int(stride), transposed != 0}; }
};

struct Identity {
    template <class T> __device__ static T apply(T x) { return x; }
};

// sum = alpha * a * b + beta * c + bias, and d = Activation(sum). `aux` gets the sum. The launch is
// over [matrices, n, m].
template <class In, class Out, class Sum, class Bias, class Activation, int X, int Y, int ROWS, int COLUMNS, int DEPTH>
__global__ void gemm(Matrices<In> a, Matrices<In> b, Matrices<Out> c, Matrices<Out> d, Matrices<Out> aux,
                     const Bias* bias, Word m, Word n, Word k, double alpha, double beta) {
    Corner corner = Corner::of_block<ROWS, COLUMNS>(n, m);
    int matrix = corner.matrix;
    multiply_tile<Sum, X, Y, ROWS, COLUMNS, DEPTH>(
        b.operand(matrix), a.operand(matrix), corner, n, m, alpha == 0 ? 0 : k,
        [&](int column, int row, Sum sum) {
            sum *= Sum(alpha);
            if (beta != 0) sum += Sum(beta) * Sum(c.at(matrix, row, column));
            if (bias) sum += Sum(bias[row]);
            if (aux.first) aux.at(matrix, row, column) = sum;
            d.at(matrix, row, column) = Activation::apply(sum);
        });
}

// c = alpha * a + beta * b. The launch is over [columns, rows].
template <class T, int THREADS>
__global__ void combine(Matrices<T> a, Matrices<T> b, Matrices<T> c, Word rows, Word columns, double alpha, double beta) {
    Corner corner = Corner::of_block<1, THREADS>(columns, rows);
    int row = corner.column + threadIdx.x, column = corner.row;
    if (row >= int(rows)) return;
    T sum = a.first ? T(alpha) * a.at(0, row, column) : 0;
    if (b.first) sum += T(beta) * b.at(0, row, column);
    c.at(0, row, column) = sum;
}

template <class T>
__global__ void exchange(Matrices<T> x, Matrices<T> y, Word count) {
    int i = element_index();
    if (i >= int(count)) return;
    T &a = x.at(0, i, 0), &b = y.at(0, i, 0), kept = a;
    a = b, b = kept;
}

template <class T>
__global__ void rotate(Matrices<T> x, Matrices<T> y, Word count, double cosine, double sine) {
    int i = element_index();
    if (i >= int(count)) return;
    T &a = x.at(0, i, 0), &b = y.at(0, i, 0), kept = a;
    a = T(cosine) * a + T(sine) * b;
    b = T(cosine) * b - T(sine) * kept;
}

template <class T>
__device__ void update(T& y, double alpha, T sum, double beta) {
    y = beta == 0 ? T(alpha) * sum : T(alpha) * sum + T(beta) * y;
}

// y = alpha * a * x + beta * y, where `a` is stored by columns. A thread takes a row.
template <class T>
__global__ void gemv_by_thread(Matrices<T> a, Matrices<T> x, Matrices<T> y, Word m, Word n, double alpha, double beta) {
    int row = element_index(), length = alpha == 0 ? 0 : n;
    if (row >= int(m)) return;
    T sum = 0;
    for (int i = 0; i < length; i++) sum += a.first[i * int(a.stride) + row] * x.at(0, i, 0);
    update(y.at(0, row, 0), alpha, sum, beta);
}

// The same where `a` is stored by rows. A block takes a row.
template <class T, int THREADS>
__global__ void gemv_by_block(Matrices<T> a, Matrices<T> x, Matrices<T> y, Word, Word n, double alpha, double beta) {
    int row = blockIdx.x;
    Share<T, THREADS> share = {a.first + row * a.stride, 1, alpha == 0 ? 0 : int(n)};
    T sum = 0;
    share.for_each([&](T value, int i) { sum += value * x.at(0, i, 0); });
    sum = merge_block<Fold<T, Add>, THREADS>(sum);
    if (threadIdx.x == 0) update(y.at(0, row, 0), alpha, sum, beta);
}
