// Arrays, texture and surface objects, and a texture reference.
#include "expect.h"

texture<int2> pairs;

__global__ void blend(cudaTextureObject_t image, float* out) { *out = tex2D<float>(image, 1.0f, 1.5f); }
__global__ void paint(cudaSurfaceObject_t image) { surf2Dwrite(9.0f, image, sizeof(float), 0); }
__global__ void second_pair(int* out) { *out = tex1Dfetch(pairs, 1).y; }

int main() {
    float texels[2][2] = {{1, 2}, {3, 6}}, *out = managed<float>(1);
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaArray_t& array = resource.res.array.array;
    OK(cudaMallocArray(&array, &format, 2, 2, cudaArraySurfaceLoadStore));
    OK(cudaMemcpy2DToArray(array, 0, 0, texels, 8, 8, 2, cudaMemcpyHostToDevice));

    cudaTextureDesc sampler = {};
    sampler.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t image;
    OK(cudaCreateTextureObject(&image, &resource, &sampler, NULL));
    blend<<<1, 1>>>(image, out);
    EXPECT(fetch(out) == 4.5f);
    OK(cudaDestroyTextureObject(image));

    cudaSurfaceObject_t canvas;
    OK(cudaCreateSurfaceObject(&canvas, &resource));
    paint<<<1, 1>>>(canvas);
    OK(cudaMemcpy2DFromArray(texels, 8, array, 0, 0, 8, 2, cudaMemcpyDeviceToHost));
    EXPECT(texels[0][1] == 9 && texels[1][1] == 6);
    OK(cudaFreeArray(array));

    int* numbers = managed<int>(4);
    numbers[3] = 8;
    OK(cudaBindTexture(NULL, pairs, numbers, 4 * sizeof(int)));
    second_pair<<<1, 1>>>(numbers);
    EXPECT(fetch(numbers) == 8);
    OK(cudaUnbindTexture(pairs));
    return verdict();
}
