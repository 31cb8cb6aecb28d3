// A quotient and a remainder of an index that passes through zero, or descends.
// launch: --grid 2 --block 100 rising=zeros:200 falling=zeros:200 width=37
// expect: rising[i] = (i - 90) / 37 * 1000 + (i - 90) % 37
// expect: falling[i] = (90 - 3 * i) / 37 * 1000 + (90 - 3 * i) % 37
// launch: --grid 2 --block 100 rising=zeros:200 falling=zeros:200 width=-48
// expect: rising[i] = (i - 90) / -48 * 1000 + (i - 90) % -48
// expect: falling[i] = (90 - 3 * i) / -48 * 1000 + (90 - 3 * i) % -48
__global__ void split(int* rising, int* falling, int width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    rising[i] = (i - 90) / width * 1000 + (i - 90) % width;
    falling[i] = (90 - 3 * i) / width * 1000 + (90 - 3 * i) % width;
}
