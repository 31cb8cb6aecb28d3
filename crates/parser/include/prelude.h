// What nvcc gives every .cu file without an #include, and what the host headers that we skip would
// bring with them. It is read before each file, whose own types and variables hide those here.
// The rarer parts are read only for a file that names them: see preprocess/on_demand.rs.
//
// Whatever is not CUDA's own name lives in namespace __lib, or starts with __LIB_.
#pragma once

#include "builtin/c_types.h"
#include "stdint.h"
#include "builtin/primitives.h"
#include "type_traits"
#include "builtin/vector_types.h"

#include "builtin/integer.h"
#include "builtin/synchronization.h"
#include "builtin/warp.h"
#include "builtin/atomics.h"
#include "builtin/memory.h"
#include "builtin/heap.h"
#include "builtin/system.h"
#include "builtin/texture/shapes.h"
#include "builtin/unsupported.h"

#include "builtin/math.h"
#include "builtin/conversion.h"

#include "assert.h"
#include "float.h"
#include "limits.h"
#include "builtin/c_names_in_std.h"
#include "algorithm"
#include "limits"
#include "utility"
