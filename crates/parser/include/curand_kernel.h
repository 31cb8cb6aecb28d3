// cuRAND's device API, declared only so that a kernel that uses it is told so by name.
#pragma once

#define __LIB_RANDOM_STATE(name)                             \
    struct __LIB_UNSUPPORTED("cuRAND's device API") name {}; \
    struct __LIB_UNSUPPORTED("cuRAND's device API") name##_t {};

__LIB_RANDOM_STATE(curandState)
__LIB_RANDOM_STATE(curandStateXORWOW)
__LIB_RANDOM_STATE(curandStateMRG32k3a)
__LIB_RANDOM_STATE(curandStatePhilox4_32_10)
__LIB_RANDOM_STATE(curandStateMtgp32)
__LIB_RANDOM_STATE(curandStateSobol32)
__LIB_RANDOM_STATE(curandStateSobol64)

#define __LIB_RANDOM(name) __LIB_LACKS(name, "cuRAND's device API")
__LIB_RANDOM(curand_init) __LIB_RANDOM(curand) __LIB_RANDOM(curand4) __LIB_RANDOM(curand_poisson)
__LIB_RANDOM(curand_uniform) __LIB_RANDOM(curand_uniform4) __LIB_RANDOM(curand_uniform_double)
__LIB_RANDOM(curand_normal) __LIB_RANDOM(curand_normal2) __LIB_RANDOM(curand_normal4)
__LIB_RANDOM(curand_normal_double) __LIB_RANDOM(curand_log_normal)
