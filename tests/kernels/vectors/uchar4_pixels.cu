// Pixels of four bytes are swizzled in place, some of them skipped.
// launch: --grid 1 --block 45 pixels=range:45
// expect: pixels[i] = i / 4 % 5 == 0 ? i : i % 4 == 3 ? 255 : i / 4 * 4 + 2 - i % 4
__global__ void swizzle(uchar4* pixels) {
    if (threadIdx.x % 5 == 0) return;
    uchar4 pixel = pixels[threadIdx.x];
    pixels[threadIdx.x] = make_uchar4(pixel.z, pixel.y, pixel.x, 255);
}
