// Block barriers and memory fences.
#pragma once

namespace __lib {
__device__ int barrier_count(bool) __LIB_OP("barrier.count");
__device__ void grid_barrier() __LIB_OP("barrier.grid");
__device__ void warp_sync(u32 mask) __LIB_OP("warp_sync");
}

__device__ void __syncthreads() __LIB_OP("barrier.sync");
__device__ int __syncthreads_count(int predicate) { return __lib::barrier_count(predicate != 0); }
__device__ int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }
__device__ int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }

// A warp synchronisation with the lane's own bit waits for nobody, and orders within the block.
__device__ void __threadfence_block() { __lib::warp_sync(1u << __lib::lane()); }
__device__ void __threadfence() __LIB_OP("fence");
__device__ void __threadfence_system() __LIB_OP("fence");

// CUDA allows a sleep of any length from zero to twice the request.
__device__ void __nanosleep(unsigned) {}
