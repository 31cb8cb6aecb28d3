// Narrow stores keep the low bits, and do not saturate.
// launch: --grid 1 --block 70 bytes=zeros:70 shorts=zeros:70
// expect: bytes[i] = (i * 50 - 1000) & 255
// expect: shorts[i] = (i * 3001 + 32768) % 65536 - 32768
#include <stdint.h>

__global__ void narrow(uint8_t* bytes, int16_t* shorts) {
    int t = threadIdx.x;
    bytes[t] = t * 50 - 1000;
    shorts[t] = t * 3001;
}
