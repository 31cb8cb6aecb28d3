// 64-bit operations carry between the halves and compare all bits.
// launch: --grid 3 --block 43 cells=[0,0,0,18446744073709551615,0] extremes=[0,0]
// refused: wide atomics
// expect: cells=[554050781055, 9223372036854775808, 1125899906842623, 18446742974197923840,
//   30236569763840]
// expect: extremes=[-4398046511104, 4398046511097]
__global__ void update(unsigned long long* cells, long long* extremes) {
    unsigned long long i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&cells[0], 0xffffffffULL);
    atomicMax(&cells[1], i << 56);
    atomicOr(&cells[2], 1ULL << i % 50);
    atomicAnd(&cells[3], ~(1ULL << i % 40));
    atomicXor(&cells[4], i * i << 30);
    atomicMin(&extremes[0], -(long long)(i << 35));
    atomicMax(&extremes[1], (long long)(i << 35) - 7);
}
