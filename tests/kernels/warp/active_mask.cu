// __activemask names the lanes that exist and have taken the branch.
// launch: --grid 1 --block 40 outside=zeros:40 inside=zeros:40
// expect: outside=[0xffffffff x 32, 0xff x 8]
// expect: inside[i] = i % 4 != 1 ? 0 : i < 32 ? 0x22222222 : 0x22
__global__ void active(unsigned* outside, unsigned* inside) {
    outside[threadIdx.x] = __activemask();
    if (threadIdx.x % 4 == 1) inside[threadIdx.x] = __activemask();
}
