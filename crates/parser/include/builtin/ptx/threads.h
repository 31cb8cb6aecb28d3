// PTX's barriers, warp operations and special registers.
#pragma once

namespace __lib {

// Without a count of threads, every barrier of a block does the same.
__device__ void ptx_bar(int) { __syncthreads(); }
__device__ void ptx_barrier(int) { __syncthreads(); }
__LIB_PTX u32 ptx_bar_red_popc(int, bool a) { return __syncthreads_count(a); }
__LIB_PTX bool ptx_bar_red_and(int, bool a) { return __syncthreads_and(a); }
__LIB_PTX bool ptx_bar_red_or(int, bool a) { return __syncthreads_or(a); }
__device__ void ptx_bar_warp(u32 mask) { __syncwarp(mask); }

__LIB_PTX u32 ptx_activemask() { return __activemask(); }
__LIB_PTX u32 ptx_vote_ballot(bool a, u32 mask) { return __ballot_sync(mask, a); }
__LIB_PTX bool ptx_vote_all(bool a, u32 mask) { return __all_sync(mask, a); }
__LIB_PTX bool ptx_vote_any(bool a, u32 mask) { return __any_sync(mask, a); }
__LIB_PTX bool ptx_vote_uni(bool a, u32 mask) { return __uni_sync(mask, a); }
__LIB_PTX u32 ptx_match_any(T a, u32 mask) { return __match_any_sync(mask, a); }

#if __CUDA_ARCH__ >= 800
#define __LIB_REDUX(name) \
    __LIB_PTX T ptx_redux_##name(T a, u32 mask) { return __reduce_##name##_sync(mask, a); }
__LIB_REDUX(add) __LIB_REDUX(min) __LIB_REDUX(max) __LIB_REDUX(and) __LIB_REDUX(or) __LIB_REDUX(xor)
#endif

// `control` has the bits that lanes of one segment share, times 256, and the last lane to read.
// With `d|p`, the result is the value and whether it came from the lane asked for.
#define __LIB_SHFL(mode, source, is_inside)                                                \
    __LIB_PTX Registers<u32, 2> ptx_shfl_##mode##_p(u32 a, int b, int control, u32 mask) { \
        int own = lane(), shared = control >> 8 & 31, step = b & 31;                       \
        int limit = (own & shared) | (control & 31 & ~shared), from = source;              \
        return {{__shfl_sync(mask, a, select(is_inside, from, own)), is_inside}};          \
    }                                                                                      \
    __LIB_PTX u32 ptx_shfl_##mode(u32 a, int b, int control, u32 mask) {                   \
        return ptx_shfl_##mode##_p<T>(a, b, control, mask).at[0];                          \
    }                                                                                      \
    __LIB_PTX u32 ptx_shfl_##mode(u32 a, int b, int control) {                             \
        return ptx_shfl_##mode<T>(a, b, control, __activemask());                          \
    }

__LIB_SHFL(up, own - step, from >= limit)
__LIB_SHFL(down, own + step, from <= limit)
__LIB_SHFL(bfly, own ^ step, from <= limit)
__LIB_SHFL(idx, (own & shared) | (step & ~shared), from <= limit)

__device__ void ptx_trap() { __trap(); }
__device__ void ptx_brkpt() { __trap(); }
__LIB_PTX void ptx_nanosleep(T) {}

__device__ u32 ptx_laneid() { return lane(); }
__device__ u32 ptx_warpid() { return thread_rank() / 32; }
__device__ u32 ptx_nwarpid() { return 32; }
// All blocks run on one multiprocessor.
__device__ u32 ptx_smid() { return 0; }
__device__ u32 ptx_nsmid() { return 1; }
__device__ u32 ptx_dynamic_smem_size() __LIB_OP("dynamic_shared_size");
__device__ u32 ptx_lanemask_eq() { return 1u << lane(); }
__device__ u32 ptx_lanemask_lt() { return (1u << lane()) - 1; }
__device__ u32 ptx_lanemask_le() { return (2u << lane()) - 1; }
__device__ u32 ptx_lanemask_gt() { return ~1u << lane(); }
__device__ u32 ptx_lanemask_ge() { return ~0u << lane(); }
__device__ i64 ptx_clock() { return clock64(); }
__device__ i64 ptx_clock64() { return clock64(); }
__device__ i64 ptx_globaltimer() { return clock64(); }

}  // namespace __lib
