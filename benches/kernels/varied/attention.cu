// Attention with a running softmax: a thread for each query, and keys and values in shared tiles.
// blockIdx.y selects the head, and the length is a multiple of the tile's.
#include <math.h>

#define DIM 32
#define TILE 64

__global__ void attention(const float *q, const float *k, const float *v, float *out, int length,
                          float scale)
{
    __shared__ float keys[TILE][DIM];
    __shared__ float values[TILE][DIM];

    int head = blockIdx.y * length * DIM;
    int row = head + (blockIdx.x * TILE + threadIdx.x) * DIM;
    float query[DIM], result[DIM];
    for (int d = 0; d < DIM; d++) {
        query[d] = q[row + d] * scale;
        result[d] = 0.0f;
    }

    float largest = -INFINITY, total = 0.0f;
    for (int base = 0; base < length; base += TILE) {
        for (int d = 0; d < DIM; d++) {
            keys[threadIdx.x][d] = k[head + (base + threadIdx.x) * DIM + d];
            values[threadIdx.x][d] = v[head + (base + threadIdx.x) * DIM + d];
        }
        __syncthreads();

        for (int j = 0; j < TILE; j++) {
            float score = 0.0f;
            for (int d = 0; d < DIM; d++)
                score += query[d] * keys[j][d];
            float next = fmaxf(largest, score);
            float decay = expf(largest - next), weight = expf(score - next);
            total = total * decay + weight;
            for (int d = 0; d < DIM; d++)
                result[d] = result[d] * decay + weight * values[j][d];
            largest = next;
        }
        __syncthreads();
    }
    for (int d = 0; d < DIM; d++)
        out[row + d] = result[d] / total;
}
