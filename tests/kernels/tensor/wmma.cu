// D = 2 A B + C in half precision, where A[r][k] = r + k, B[k][c] = k - c and C[r][c] = 16 r + c.
// launch: --grid 1 --block 64 a=zeros:256 b=zeros:256 c=range:512 d=zeros:512
// given: a[i] = i / 16 + i % 16
// given: b[i] = i % 16 - i / 16
// expect: d[i] = 2 * (1240 + 120 * (i % 16 - i / 16 % 16) - 16 * (i % 16) * (i / 16 % 16))
//   + i / 256 * 256 + i % 16 * 16 + i / 16 % 16
#include <mma.h>
using namespace nvcuda;

__global__ void multiply(const half* a, const half* b, const float* c, float* d) {
    int tile = threadIdx.x / 32 * 256;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> product, addend;
    wmma::fill_fragment(product, 0);
    wmma::load_matrix_sync(left, a, 16);
    wmma::load_matrix_sync(right, b, 16);
    wmma::load_matrix_sync(addend, c + tile, 16, wmma::mem_row_major);
    wmma::mma_sync(product, left, right, product);
    for (int i = 0; i < product.num_elements; i++) product.x[i] = 2 * product.x[i] + addend.x[i];
    wmma::store_matrix_sync(d + tile, product, 16, wmma::mem_col_major);
}
