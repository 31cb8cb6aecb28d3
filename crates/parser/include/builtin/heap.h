// The device heap: malloc and free.
//
// Every module of a device shares the heap, so its layout is part of the module format. It has 16
// bytes of counts, two bitmaps with a bit for each 16-byte unit, and then the units. There is no
// lock, so lanes in lockstep can use it, and a launch that faults leaves it usable.
#pragma once

namespace __lib {

// A host fills this in.
struct HeapExtent { u32* start; u64 size; };
__constant__ HeapExtent heap_extent;

class Heap {
    static constexpr u32 UNIT = 16, NONE = ~0u;

    struct Counts {
        u32 used;    // Units in live blocks.
        u32 cursor;  // Where the next search starts.
        u32 freed;   // Units freed since the cursor last went back to the start.
    };
    Counts* counts;
    u32* taken;
    u32* last;  // Marks the last unit of each block.
    char* data;
    u32 units;

    __device__ static u32 next_word(u32 unit) { return (unit | 31) + 1; }

    // The bits for the units in [from, to) of the word that holds `from`.
    __device__ static u32 mask(u32 from, u32 to) {
        u32 end = to < next_word(from) ? to : next_word(from);
        return ~0u >> (32 - (end - from)) << from % 32;
    }

    // The first unit in [from, to) whose bit is `wanted`, or else `to`.
    __device__ static u32 find(const u32* bits, bool wanted, u32 from, u32 to) {
        for (u32 at = from; at < to; at = next_word(at))
            if (u32 hits = (bits[at / 32] ^ (wanted ? 0 : ~0u)) & mask(at, to))
                return at / 32 * 32 + trailing_zeros(hits);
        return to;
    }

    __device__ void release(u32 from, u32 to) const {
        for (u32 at = from; at < to; at = next_word(at)) atomicAnd(&taken[at / 32], ~mask(at, to));
    }

    // Takes all of the units, or none if another thread got to one first. Searches go up and claims
    // go down: a search would otherwise settle on the rest of a claim that it had met half done,
    // and threads could drive each other to the end of an empty heap.
    __device__ bool claim(u32 from, u32 to) const {
        for (u32 end = to, at; end > from; end = at) {
            at = max(from, (end - 1) / 32 * 32);
            u32 wanted = mask(at, end), lost = atomicOr(&taken[at / 32], wanted) & wanted;
            if (lost) {
                atomicAnd(&taken[at / 32], ~(wanted ^ lost));
                release(end, to);
                return false;
            }
        }
        return true;
    }

    // Claims a run of `count` free units, looking from `at` on. It gives up only after a pass over
    // the whole heap in which it lost no race.
    __device__ u32 search(u32 at, u32 count) const {
        for (bool is_final = at == 0;;) {
            at = find(taken, false, at, units);
            if (count > units - at) {
                if (is_final) return NONE;
                at = 0, is_final = true;
            } else if (u32 end = at + count, obstacle = find(taken, true, at, end); obstacle != end) {
                at = obstacle + 1;
            } else if (claim(at, end)) {
                return at;
            } else {
                at++, is_final = false;
            }
        }
    }

    // Counts units as used, so that a request which cannot fit never gets in another's way.
    __device__ bool reserve(u32 count) const {
        for (u32 used = counts->used; count <= units - used;) {
            u32 found = atomicCAS(&counts->used, used, used + count);
            if (found == used) return true;
            used = found;
        }
        return false;
    }

  public:
    __device__ Heap() {
        u32 size = heap_extent.size, words = size < 32 ? 0 : (size - 32) / (32 * UNIT + 8);
        if (!heap_extent.start) __builtin_assert_fail("the host provides a device heap");
        counts = (Counts*)heap_extent.start;
        taken = heap_extent.start + 4;
        last = taken + words;
        data = (char*)(taken + (2 * words + 3) / 4 * 4);
        units = 32 * words;
    }

    __device__ void* allocate(size_t size) const {
        u32 count = size ? (size + UNIT - 1) / UNIT : 1;
        if (size > units * UNIT || !units || !reserve(count)) return nullptr;
        // Threads that come together start in different places, and mostly find them free.
        u32 start = atomicAdd(&counts->cursor, count), at = search(start, count);
        if (at != start) atomicExch(&counts->cursor, at == NONE ? start : at + count);
        if (at == NONE) {
            atomicSub(&counts->used, count);
            return nullptr;
        }
        atomicOr(&last[(at + count - 1) / 32], 1u << (at + count - 1) % 32);
        return data + at * UNIT;
    }

    __device__ void deallocate(void* block) const {
        size_t offset = (size_t)block - (size_t)data;
        u32 from = offset / UNIT;
        if (offset >= units * UNIT || offset % UNIT || !(taken[from / 32] >> from % 32 & 1))
            __builtin_assert_fail("what is freed is a live block of the device heap");
        u32 end = find(last, true, from, units), count = end + 1 - from;
        atomicAnd(&last[end / 32], ~(1u << end % 32));
        release(from, end + 1);
        atomicSub(&counts->used, count);
        // Going back keeps blocks together. Waiting until half is freed keeps searches short.
        if (atomicAdd(&counts->freed, count) + count >= counts->cursor / 2) {
            atomicExch(&counts->freed, 0u);
            atomicExch(&counts->cursor, 0u);
        }
    }
};

}  // namespace __lib

__device__ void* malloc(size_t size) { return __lib::Heap().allocate(size); }

__device__ void free(void* block) {
    if (block) __lib::Heap().deallocate(block);
}
