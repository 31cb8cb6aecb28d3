// Sorts are stable. A radix sort orders floats by value, and may look at only some bits.
// launch: --kernel radix --grid 1 --block 33 keys=zeros:99 values=range:99 low=zeros:99
// given: keys[i] = 5 - i % 11
// expect: keys[i] = i / 9 - 5
// expect: values[i] = 10 - i / 9 + i % 9 * 11
// expect: low[i] = i < 49 ? 2 * i + 1 : 2 * (i - 49)
// launch: --kernel merge --grid 1 --block 32 keys=zeros:64
// given: keys[i] = i * 5 % 32
// expect: keys[i] = 31 - i % 32
#include <cub/cub.cuh>

__global__ void radix(float* keys, int* values, unsigned* low) {
    int t = threadIdx.x, own_values[3];
    float own_keys[3];
    cub::LoadDirectBlocked(t, keys, own_keys);
    cub::LoadDirectBlocked(t, values, own_values);
    cub::BlockRadixSort<float, 33, 3, int>().Sort(own_keys, own_values);
    cub::StoreDirectBlocked(t, keys, own_keys);
    cub::StoreDirectBlocked(t, values, own_values);

    unsigned numbers[3];
    cub::LoadDirectBlocked(t, cub::CountingInputIterator<unsigned>(0), numbers);
    cub::BlockRadixSort<unsigned, 33, 3>().SortDescendingBlockedToStriped(numbers, 0, 1);
    cub::StoreDirectStriped<33>(t, low, numbers);
}

__global__ void merge(int* keys) {
    typedef cub::WarpMergeSort<int, 2, 16> Sort;
    __shared__ Sort::TempStorage storage[2];
    int own[2];
    cub::LoadDirectBlocked(threadIdx.x, keys, own);
    Sort(storage[threadIdx.x / 16]).StableSort(own, [](int a, int b) { return a > b; });
    cub::StoreDirectBlocked(threadIdx.x, keys, own);
}
