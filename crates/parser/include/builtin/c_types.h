// The C library's basic types and macros, as on x86-64 Linux.
#pragma once

typedef unsigned long size_t;
typedef long ssize_t;
typedef long ptrdiff_t;
typedef long clock_t;
typedef long time_t;

typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned char u_char;
typedef unsigned short u_short;
typedef unsigned int u_int;
typedef unsigned long u_long;
typedef unsigned char u_int8_t;
typedef unsigned short u_int16_t;
typedef unsigned int u_int32_t;
typedef unsigned long u_int64_t;

#define NULL 0L
#define offsetof(type, member) __builtin_offsetof(type, member)
#define EOF (-1)
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define CLOCKS_PER_SEC 1000000L

#define CUDART_VERSION 12090
