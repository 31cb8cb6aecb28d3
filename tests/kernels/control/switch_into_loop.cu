// Case labels inside a loop's body, as in Duff's device.
// launch: --grid 1 --block 21 out=zeros:21
// expect: out[i] = (i + 1) * (i + 2) / 2
__global__ void unrolled(int* out) {
    int count = threadIdx.x + 1, rounds = (count + 3) / 4, next = 1, sum = 0;
    switch (count % 4) {
    case 0: do { sum += next++;
    case 3:      sum += next++;
    case 2:      sum += next++;
    case 1:      sum += next++;
            } while (--rounds > 0);
    }
    out[threadIdx.x] = sum;
}
