// The primitives of asynchronous copies. Each finishes at once.
#pragma once

__device__ void __pipeline_memcpy_async(void* to, const void* from, size_t size, size_t zeros = 0) {
    __lib::copy_words(to, from, size, size - zeros);
}
__device__ void __pipeline_commit() {}
__device__ void __pipeline_wait_prior(size_t) {}
