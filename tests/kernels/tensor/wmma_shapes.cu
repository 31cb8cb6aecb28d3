// The other shapes and types, with A by columns and B by rows. The sums are NumPy's.
// launch: --kernel 'multiply<32, 8, 16, signed char, signed char, int>' --grid 1 --block 32
//   a=zeros:512 b=zeros:128 d=zeros:256
// given: a[i] = i * 7 % 23 - 11
// given: b[i] = i * 5 % 19 - 9
// expect: checksum(d)=65796962
// launch: --kernel 'multiply<16, 16, 8, tf32, float, float>' --grid 1 --block 32
//   a=zeros:128 b=zeros:128 d=zeros:256
// given: a[i] = i * 7 % 23 - 11
// given: b[i] = i * 5 % 19 - 9
// expect: checksum(d)=65820406
// launch: --kernel 'multiply<8, 8, 4, double, double, double>' --grid 1 --block 32
//   a=zeros:32 b=zeros:32 d=zeros:64
// given: a[i] = i * 7 % 23 - 11
// given: b[i] = i * 5 % 19 - 9
// expect: checksum(d)=4171228
#include <mma.h>
using namespace nvcuda::wmma;
using precision::tf32;

template <int m, int n, int k, class Element, class Stored, class Sum>
__global__ void multiply(const Stored* a, const Stored* b, Sum* d) {
    fragment<matrix_a, m, n, k, Element, col_major> left;
    fragment<matrix_b, m, n, k, Element, row_major> right;
    fragment<accumulator, m, n, k, Sum> sum;
    fill_fragment(sum, 2000);
    load_matrix_sync(left, a, m);
    load_matrix_sync(right, b, n);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(d, sum, n, mem_row_major);
}
