// Every kind of memory, and every way to copy it.
#include "expect.h"

namespace tables {
__constant__ int weights[4] = {1, 2, 3, 4};
}
static __device__ int total;
__device__ __managed__ int counter = 40, history[3];

struct Node { Node* next; int value; };

__global__ void weigh() { atomicAdd(&total, tables::weights[threadIdx.x]); }
__global__ void count() { history[1] = counter++; }
__global__ void name(const char** text) { *text = "literal"; }
__global__ void follow(Node* node) { node->value = node->next->value; }
__global__ void increment(int* values) { values[threadIdx.x]++; }
__global__ void number(char* rows, size_t pitch) {
    ((int*)(rows + threadIdx.y * pitch))[threadIdx.x] = 10 * threadIdx.y + threadIdx.x;
}

// A constructor runs before `main`, and a destructor after it.
struct Early {
    int* values;
    Early() { OK(cudaMalloc(&values, 16)); }
    ~Early() {
        increment<<<1, 1>>>(values);
        if (cudaFree(values) != cudaSuccess) puts("late");
    }
};

void variables() {
    int value = 30;
    OK(cudaMemcpyToSymbol(tables::weights, &value, sizeof value, 2 * sizeof value));
    weigh<<<1, 4>>>();
    OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
    EXPECT(value == 37);
    int* address;
    size_t size;
    OK(cudaGetSymbolAddress((void**)&address, total));
    OK(cudaGetSymbolSize(&size, tables::weights));
    EXPECT(fetch(address) == 37 && size == 16);
    counter++;
    count<<<1, 1>>>();
    OK(cudaDeviceSynchronize());
    EXPECT(counter == 42 && history[1] == 41 && sizeof history == 12);
    const char** text = managed<const char*>(1);
    char copied[8];
    name<<<1, 1>>>(text);
    OK(cudaMemcpy(copied, fetch(text), sizeof copied, cudaMemcpyDeviceToHost));
    EXPECT(!strcmp(copied, "literal"));
}

void shared_with_the_host() {
    Node *first = managed<Node>(1), *second;
    OK(cudaMallocHost(&second, sizeof *second));
    first->next = second, second->value = 5;
    OK(cudaMemPrefetchAsync(first, sizeof *first, cudaMemLocation{cudaMemLocationTypeDevice}, 0));
    follow<<<1, 1>>>(first);
    EXPECT(fetch(first).value == 5);
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, &second->value));
    EXPECT(attributes.type == cudaMemoryTypeHost);
    OK(cudaFreeHost(second));

    static int own[4] = {1, 2, 3, 4}, *mapped;
    OK(cudaHostRegister(own, sizeof own, cudaHostRegisterMapped));
    OK(cudaHostGetDevicePointer(&mapped, own + 1, 0));
    own[2] = 30;
    increment<<<1, 2>>>(mapped);
    EXPECT(fetch(mapped + 1) == 31 && own[0] == 1 && own[1] == 3);
    OK(cudaHostUnregister(own));
}

void pitched() {
    char* rows;
    size_t pitch;
    int host[3][5];
    OK(cudaMallocPitch(&rows, &pitch, sizeof host[0], 3));
    number<<<1, dim3(5, 3)>>>(rows, pitch);
    OK(cudaMemset2D(rows, pitch, 0, sizeof(int), 3));
    OK(cudaMemcpy2D(host, sizeof host[0], rows, pitch, sizeof host[0], 3, cudaMemcpyDeviceToHost));
    EXPECT(host[2][0] == 0 && host[2][4] == 24 && host[1][1] == 11);

    char box[2][2][2] = {};
    cudaMemcpy3DParms copy = {};
    OK(cudaMalloc3D(&copy.srcPtr, make_cudaExtent(4, 4, 4)));
    OK(cudaMemset3D(copy.srcPtr, 0, make_cudaExtent(4, 4, 4)));
    OK(cudaMemset3D(copy.srcPtr, 9, make_cudaExtent(2, 3, 4)));
    copy.srcPos = make_cudaPos(1, 2, 2), copy.extent = make_cudaExtent(2, 2, 2);
    copy.dstPtr = make_cudaPitchedPtr(box, 2, 2, 2), copy.kind = cudaMemcpyDeviceToHost;
    OK(cudaMemcpy3D(&copy));
    EXPECT(box[1][0][0] == 9 && box[1][0][1] == 0 && box[1][1][0] == 0);
}

Early early;

int main() {
    size_t before, after, all;
    OK(cudaMemGetInfo(&before, &all));
    char* bytes;
    OK(cudaMallocAsync(&bytes, 1 << 20, 0));
    OK(cudaMemsetAsync(bytes, 3, 1 << 20));
    EXPECT(fetch(bytes + 1000) == 3);
    OK(cudaFreeAsync(bytes, 0));
    cudaMemPool_t pool;
    unsigned long long used, most;
    OK(cudaDeviceGetMemPool(&pool, 0));
    OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &most));
    EXPECT(used == 0 && most == 1 << 20);
    OK(cudaMemGetInfo(&after, &all));
    EXPECT(after == before);
    variables();
    shared_with_the_host();
    pitched();
    return verdict();
}
