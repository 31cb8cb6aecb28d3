// Output, clocks and traps.
#pragma once

__device__ int printf(const char* format, ...) __LIB_OP("print");

__device__ long long clock64() __LIB_OP("clock");
__device__ clock_t clock() __LIB_OP("clock");

__device__ void __trap() __LIB_OP("trap");
__device__ void __brkpt() __LIB_OP("trap");
__device__ void __builtin_trap() __LIB_OP("trap");
__device__ void __builtin_unreachable() __LIB_OP("trap");
