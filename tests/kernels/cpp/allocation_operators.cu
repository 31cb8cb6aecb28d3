// `new` and `delete` with a class's own operators, and with placement.
// launch: --grid 1 --block 1 out=zeros:8
// expect: out=[40, 1, 1, 96, 154, 40, 80, 5]
// path: scalar
struct Arena {
    alignas(16) char bytes[128];
    int used = 0;
    __device__ void* take(size_t size) { return bytes + (used += size) - size; }
};
struct Log { int order; };

struct Node {
    int value = 1;
    Log* log;
    __device__ static void* operator new(size_t size, Arena& arena) { return arena.take(size); }
    __device__ void operator delete(void* start) { *(void**)start = start; }
    __device__ virtual ~Node() { log->order = log->order * 10 + value; }
};
struct Header {
    long id;
    __device__ virtual void touch() {}
};
struct Entry : Header, Node {};

__device__ Arena* current;
struct Item {
    int value = 1;
    int* order;
    __device__ void* operator new[](size_t size) { return current->take(size); }
    __device__ void operator delete[](void* start) { current->used = (char*)start - current->bytes; }
    __device__ ~Item() { *order = *order * 10 + value; }
};

__global__ void allocation_operators(int* out) {
    Arena arena;
    Log log{};
    Node* node = new (arena) Entry;
    node->log = &log;
    *out++ = arena.used;
    delete node;
    *out++ = log.order;
    *out++ = *(void**)arena.bytes == arena.bytes;

    current = &arena;
    int order = 0;
    Item* items = new Item[3]{{4, &order}, {5, &order}};
    items[2].order = &order;
    *out++ = arena.used;
    delete[] items;
    *out++ = order;
    *out++ = arena.used;

    int* numbers = ::new (arena.bytes) int[3]{7, 8};
    *out++ = numbers[1] * 10 + numbers[2];
    *out++ = *new (arena.bytes) auto(2.5) * 2;
}
