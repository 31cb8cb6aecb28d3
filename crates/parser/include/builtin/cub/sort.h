// CUB's sorts within a block or a warp. All are one stable merge sort.
#pragma once

#include "basics.h"
#include "scan.h"

namespace __lib {

template <class Key, class Value, class Group, int items> struct Sorter {
    typedef Arrangement<Group, items> Order;
    static constexpr int size = Group::size * items;
    struct alignas(Key) alignas(Value) Storage {
        u32 words[(size * (sizeof(Key) > sizeof(Value) ? sizeof(Key) : sizeof(Value)) + 3) / 4];
    };

    // Keys stay with their threads, and only their places change. To merge two runs, each key
    // counts those of the other run that go before it.
    template <class Less>
    __device__ static void find_places(Key* tile, Key (&keys)[items], int (&places)[items],
                                       Less& less) {
        for (int i = 0; i < items; i++) places[i] = Order::blocked(i);
        for (int run = 1; run < size; run *= 2) {
            for (int i = 0; i < items; i++) tile[places[i]] = keys[i];
            Group::sync();
            for (int i = 0; i < items; i++) {
                int other = (places[i] ^ run) & -run, before = 0;
                bool is_later = (places[i] & run) != 0;
                // The steps add up to the length of a run.
                for (int step = run; step > 0; step /= 2) {
                    int reach = before + (step + 1) / 2, probe = other + reach - 1;
                    Key seen = tile[min(probe, size - 1)];
                    bool goes_first = is_later ? !less(keys[i], seen) : less(seen, keys[i]);
                    before = select(goes_first & (probe < size), reach, before);
                }
                places[i] = (places[i] & ~run) + before;
            }
            Group::sync();
        }
    }

    template <bool to_striped, class Less, class... Values>
    __device__ static void sort(Storage& storage, Less less, Key (&keys)[items],
                                Values&... values) {
        int places[items];
        find_places((Key*)storage.words, keys, places, less);
        auto move = [&](auto& array) {
            typedef std::remove_reference_t<decltype(array[0])> T;
            rearrange<Group>(
                (T*)storage.words, array, array, [&](int i) { return places[i]; },
                [](int i) { return to_striped ? Order::striped(i) : Order::blocked(i); });
            Group::sync();
        };
        move(keys);
        (move(values), ...);
    }
};

template <class Key, class Value, class Group, int items>
class MergeSort : Collective<typename Sorter<Key, Value, Group, items>::Storage> {
    typedef Sorter<Key, Value, Group, items> Core;

    __device__ static void pad(Key (&keys)[items], int valid, const Key& padding) {
        for (int i = 0; i < items; i++)
            if (Core::Order::blocked(i) >= valid) keys[i] = padding;
    }

  public:
    __LIB_COLLECTIVE(MergeSort, typename Sorter<Key, Value, Group, items>::Storage)

    template <class Less> __device__ void Sort(Key (&keys)[items], Less less) {
        Core::template sort<false>(this->__storage, less, keys);
    }
    template <class Less>
    __device__ void Sort(Key (&keys)[items], Value (&values)[items], Less less) {
        Core::template sort<false>(this->__storage, less, keys, values);
    }
    template <class Less>
    __device__ void Sort(Key (&keys)[items], Less less, int valid, Key padding) {
        pad(keys, valid, padding);
        Sort(keys, less);
    }
    template <class Less>
    __device__ void Sort(Key (&keys)[items], Value (&values)[items], Less less, int valid,
                         Key padding) {
        pad(keys, valid, padding);
        Sort(keys, values, less);
    }
    template <class... Arguments> __device__ void StableSort(Arguments&&... arguments) {
        Sort(arguments...);
    }
};

// The order of a radix sort: by some of a key's bits, with both zeros of a float alike.
template <class Key, bool descending> struct ByDigits {
    typedef cub::Traits<Key> Traits;
    typedef typename Traits::UnsignedBits Bits;
    int begin, end;

    __device__ Bits digits(const Key& key) const {
        Bits bits;
        copy_whole<sizeof(Key)>(&bits, &key);
        if (Traits::CATEGORY == cub::FLOATING_POINT && bits == Traits::HIGH_BIT) bits = 0;
        return Traits::TwiddleIn(bits) >> begin & ((Bits(1) << (end - begin)) - 1);
    }
    __device__ bool operator()(const Key& a, const Key& b) const {
        return descending ? digits(b) < digits(a) : digits(a) < digits(b);
    }
};

}  // namespace __lib

namespace cub {

template <class Key, int x, int items, class Value = NullType, int y = 1, int z = 1>
using BlockMergeSort = __lib::MergeSort<Key, Value, __lib::WholeBlock<x * y * z>, items>;

template <class Key, int items, int threads = 32, class Value = NullType, int = 0>
using WarpMergeSort = __lib::MergeSort<Key, Value, __lib::LogicalWarp<threads>, items>;

template <class Key, int x, int items, class Value = NullType, int = 4, bool = true,
          BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int = 0, int y = 1, int z = 1, int = 0>
class BlockRadixSort
    : __lib::Collective<
          typename __lib::Sorter<Key, Value, __lib::WholeBlock<x * y * z>, items>::Storage> {
    typedef __lib::Sorter<Key, Value, __lib::WholeBlock<x * y * z>, items> Core;

  public:
    __LIB_COLLECTIVE(BlockRadixSort, typename Core::Storage)

#define __LIB_RADIX_SORT(name, descending, to_striped)                                       \
    __device__ void name(Key(&keys)[items], int begin = 0, int end = 8 * sizeof(Key)) {      \
        Core::template sort<to_striped>(this->__storage,                                     \
                                        __lib::ByDigits<Key, descending>{begin, end}, keys); \
    }                                                                                        \
    __device__ void name(Key(&keys)[items], Value(&values)[items], int begin = 0,            \
                         int end = 8 * sizeof(Key)) {                                        \
        __lib::ByDigits<Key, descending> less = {begin, end};                                \
        Core::template sort<to_striped>(this->__storage, less, keys, values);                \
    }

    __LIB_RADIX_SORT(Sort, false, false)
    __LIB_RADIX_SORT(SortDescending, true, false)
    __LIB_RADIX_SORT(SortBlockedToStriped, false, true)
    __LIB_RADIX_SORT(SortDescendingBlockedToStriped, true, true)
};

}  // namespace cub
