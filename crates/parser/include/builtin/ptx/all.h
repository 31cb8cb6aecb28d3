// The PTX instructions that `asm` can use. `mul.hi.s32 d, a, b` is `d = ptx_mul_hi<ptx_s32>(a, b)`:
// the opcode and the modifiers that matter make the name, the types make the template arguments,
// and each operand's bits are taken as the parameter's type. `%laneid` is `ptx_laneid()`.
// A destination `d|p` adds `_p` to the name. Among overloads, the operands choose.
#pragma once

#define __LIB_PTX template <class T> __device__

#include "types.h"

#include "conversions.h"
#include "floats.h"
#include "integers.h"
#include "matrices.h"
#include "memory.h"
#include "threads.h"
