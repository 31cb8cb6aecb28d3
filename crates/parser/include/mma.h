// Warp matrix functions, declared only so that a kernel that uses them is told so by name.
#pragma once

#include "cuda_bf16.h"

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision { struct tf32; }
enum layout_t { mem_row_major, mem_col_major };

template <class Use, int rows, int columns, int depth, class Element, class Layout = void>
struct __LIB_UNSUPPORTED("`wmma`") fragment {};

__LIB_LACKS(fill_fragment, "`wmma`")
__LIB_LACKS(load_matrix_sync, "`wmma`")
__LIB_LACKS(store_matrix_sync, "`wmma`")
__LIB_LACKS(mma_sync, "`wmma`")

}  // namespace wmma
}  // namespace nvcuda
