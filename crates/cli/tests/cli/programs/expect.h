// A test program checks itself. It prints "ok" and returns 0 if every expectation held.
#pragma once

#include <stdio.h>

static int failures;

#define EXPECT(...) \
    ((__VA_ARGS__) ? 0 : (failures++, printf("%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__)))
#define OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)

static int verdict() {
    OK(cudaDeviceSynchronize());
    OK(cudaGetLastError());
    if (!failures) puts("ok");
    return failures != 0;
}

template <class T> T* managed(size_t count) {
    T* values;
    OK(cudaMallocManaged(&values, count * sizeof(T)));
    OK(cudaMemset(values, 0, count * sizeof(T)));
    return values;
}

// What the device has at `address`, once it has done all its work.
template <class T> T fetch(const T* address) {
    T value;
    OK(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDefault));
    return value;
}
