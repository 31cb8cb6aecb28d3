// Warp matrix functions. A fragment's elements lie as they do on compute capability 8.0, without
// the second copy that 16-bit operands have there. See builtin/matrix.h.
#pragma once

#include "builtin/matrix.h"
#include "cuda_bf16.h"

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision { struct tf32; }
struct __LIB_UNSUPPORTED("`wmma` on integers of under 8 bits") experimental {};

}  // namespace wmma
}  // namespace nvcuda

namespace __lib {

template <class Element> struct MatrixElement {
    typedef Element Stored;
    typedef std::conditional_t<std::is_integral_v<Element>, int,
                               std::conditional_t<sizeof(Element) == 8, double, float>> Number;
    __device__ static Number value(Stored stored) { return stored; }
};

template <> struct MatrixElement<nvcuda::wmma::precision::tf32> {
    typedef float Stored, Number;
    __device__ static float value(float stored) { return as_tf32(stored); }
};

// Where a lane's elements lie in A or B, which has `count` groups of eight rows or columns.
template <class Stored, int count, int k, bool is_a> struct OperandShape {
    static constexpr int depth = k / 4, size = count * depth;
    static constexpr int per_word = sizeof(Stored) < 4 ? 4 / sizeof(Stored) : 1;
    static constexpr int words = depth / per_word;

    __device__ static int strip(int i) { return is_a ? i / per_word % count : i / depth; }
    __device__ static int step(int i) {
        return is_a ? i / per_word / count * per_word + i % per_word : i % depth;
    }

    // The row and column of element i.
    __device__ static uint2 place(int i) {
        u32 across = strip(i) * 8 + lane() / 4;
        u32 along = (step(i) / per_word * 4 + lane() % 4) * per_word + step(i) % per_word;
        return is_a ? uint2{across, along} : uint2{along, across};
    }
};

template <int rows, int columns> struct ProductShape {
    static constexpr int size = 2 * rows * columns;

    __device__ static uint2 place(int i) {
        return {i / 2 % rows * 8 + lane() / 4, i / 2 / rows * 8 + lane() % 4 * 2 + i % 2};
    }
};

template <class Use, int m, int n, int k, class Stored>
using FragmentShape =
    std::conditional_t<std::is_same_v<Use, nvcuda::wmma::accumulator>, ProductShape<m / 8, n / 8>,
                       std::conditional_t<std::is_same_v<Use, nvcuda::wmma::matrix_a>,
                                          OperandShape<Stored, m / 8, k, true>,
                                          OperandShape<Stored, n / 8, k, false>>>;

template <class Shape> __device__ u32 matrix_index(int i, u32 stride, bool is_row_major) {
    uint2 place = Shape::place(i);
    return is_row_major ? place.x * stride + place.y : place.y * stride + place.x;
}

template <class Element, class Fragment> __device__ auto strips_of(const Fragment& fragment) {
    typedef typename Fragment::__Shape Shape;
    typedef typename MatrixElement<Element>::Number Number;
    Strips<Number, Shape::size / Shape::depth, Shape::depth> strips;
    for (int i = 0; i < Shape::size; i++)
        strips.at[Shape::strip(i)][Shape::step(i)] = MatrixElement<Element>::value(fragment.x[i]);
    return strips;
}

}  // namespace __lib

namespace nvcuda {
namespace wmma {

template <class Use, int m, int n, int k, class Element, class Layout = void> struct fragment {
    typedef Element element_type;
    typedef typename __lib::MatrixElement<Element>::Stored storage_element_type;
    typedef __lib::FragmentShape<Use, m, n, k, storage_element_type> __Shape;
    enum { num_elements = __Shape::size, num_storage_elements = num_elements };

    static_assert(k == 16 ? m * n == 256 && m % 8 == 0 && n % 8 == 0
                          : m == n && m == 2 * k && (k == 4 || k == 8),
                  "a fragment is 16x16x16, 32x8x16, 8x32x16, 16x16x8 or 8x8x4");

    alignas(8) storage_element_type x[num_elements];
};

template <class Fragment>
__device__ void fill_fragment(Fragment& f, const typename Fragment::storage_element_type& value) {
    for (int i = 0; i < Fragment::num_elements; i++) f.x[i] = value;
}

template <class Fragment>
__device__ void load_matrix_sync(Fragment& f, const typename Fragment::storage_element_type* from,
                                 unsigned stride, layout_t layout) {
    typedef typename Fragment::__Shape Shape;
    __syncwarp();
    for (int i = 0; i < Fragment::num_elements; i++)
        f.x[i] = from[__lib::matrix_index<Shape>(i, stride, layout == mem_row_major)];
    __syncwarp();
}

template <class Use, int m, int n, int k, class Element, class Layout, class Stored>
__device__ std::enable_if_t<!std::is_void_v<Layout>>
load_matrix_sync(fragment<Use, m, n, k, Element, Layout>& f, const Stored* from, unsigned stride) {
    load_matrix_sync(f, from, stride,
                     std::is_same_v<Layout, row_major> ? mem_row_major : mem_col_major);
}

template <int m, int n, int k, class Element>
__device__ void store_matrix_sync(Element* to, const fragment<accumulator, m, n, k, Element>& f,
                                  unsigned stride, layout_t layout) {
    typedef __lib::ProductShape<m / 8, n / 8> Shape;
    __syncwarp();
    for (int i = 0; i < Shape::size; i++)
        to[__lib::matrix_index<Shape>(i, stride, layout == mem_row_major)] = f.x[i];
    __syncwarp();
}

template <int m, int n, int k, class D, class Element, class LayoutA, class LayoutB, class C>
__device__ void mma_sync(fragment<accumulator, m, n, k, D>& d,
                         const fragment<matrix_a, m, n, k, Element, LayoutA>& a,
                         const fragment<matrix_b, m, n, k, Element, LayoutB>& b,
                         const fragment<accumulator, m, n, k, C>& c, bool saturates = false) {
    constexpr int count = m * n / 32;
    typename __lib::MatrixElement<Element>::Number sums[count];
    for (int i = 0; i < count; i++) sums[i] = c.x[i];
    auto left = __lib::strips_of<Element>(a);
    auto right = __lib::strips_of<Element>(b);
    if constexpr (std::is_integral_v<Element>) __lib::multiply_tiles(sums, left, right, saturates);
    else __lib::multiply_tiles(sums, left, right);
    for (int i = 0; i < count; i++) d.x[i] = sums[i];
}

__device__ float __float_to_tf32(float x) { return __lib::round_to_tf32(x); }

}  // namespace wmma
}  // namespace nvcuda
