// The API that `half` and `nv_bfloat16` share. Each includes it once, after defining:
//
//   __LIB_FORMAT             its rounding, as rounding.h describes
//   __LIB_NAME(a, b)         the name of a function that has the format's name in the middle
//   __LIB_TYPE(b)            the name of a type
//   __LIB_SCALAR_OPERATORS   if the scalar type has operators
//   __LIB_PAIR_OPERATORS     if the pair has

#define __LIB_ONE __LIB_TYPE()
#define __LIB_TWO __LIB_TYPE(2)

#include "types.h"
#include "conversions.h"
#include "arithmetic.h"

#undef __LIB_FORMAT
#undef __LIB_NAME
#undef __LIB_TYPE
#undef __LIB_SCALAR_OPERATORS
#undef __LIB_PAIR_OPERATORS
