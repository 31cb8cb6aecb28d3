// Each thread leaves the loop at its own time, and keeps the values it had then.
// launch: --grid 2 --block 50 steps=zeros:100 peak=zeros:100
// expect: steps[0..8]=[0, 1, 7, 2, 5, 8, 16, 3]
// expect: steps[92..100]=[17, 105, 105, 12, 118, 25, 25, 25]
// expect: checksum(steps)=192104
// expect: peak[0..8]=[1, 2, 16, 4, 16, 16, 52, 8]
// expect: peak[92..100]=[280, 9232, 9232, 96, 9232, 148, 448, 100]
// expect: checksum(peak)=10540761
__global__ void collatz(int* steps, int* peak) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int n = i + 1, count = 0, highest = n;
    while (n != 1) {
        n = n & 1 ? 3 * n + 1 : n / 2;
        highest = max(highest, n);
        ++count;
    }
    steps[i] = count, peak[i] = highest;
}
