// cuRAND's device API. The states have cuRAND's layout, and give its sequences.
#pragma once

// Normal numbers come in pairs, and a state keeps the second.
#define __LIB_SPARE_NORMALS                    \
    int boxmuller_flag, boxmuller_flag_double; \
    float boxmuller_extra;                     \
    double boxmuller_extra_double;

#include "builtin/curand/mrg.h"
#include "builtin/curand/philox.h"
#include "builtin/curand/sobol.h"
#include "builtin/curand/xorwow.h"

#include "builtin/curand/distributions.h"

struct __LIB_UNSUPPORTED("cuRAND's Mersenne Twister") curandStateMtgp32 {};
typedef curandStateMtgp32 curandStateMtgp32_t;
typedef struct curandDiscreteDistribution_st* curandDiscreteDistribution_t;
__LIB_LACKS(curand_discrete, "`curand_discrete`")
__LIB_LACKS(curand_discrete4, "`curand_discrete4`")
__LIB_LACKS(curand_poisson4, "`curand_poisson4`")
