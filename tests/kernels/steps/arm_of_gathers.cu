// The threads that the data picks follow a chain of links, and give back two values of different widths.
// launch: --grid 2 --block 50 links=zeros:100 ends=zeros:100 sums=zeros:100
// given: links[i] = (i * 7 + 3) % 100
// expect: ends[i] = (i * 7 + 3) % 100 % 3 == 0 ? (i * 2401 + 1200) % 100 : -1
// expect: sums[i] = ((i * 7 + 3) % 100 % 3 == 0 ? (i * 49 + 24) % 100 + (i * 343 + 171) % 100 : 5) << 33
__global__ void follow(const int* links, int* ends, long long* sums) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, first = links[i], end = -1;
    long long sum = 5;
    if (first % 3 == 0) {
        int second = links[first], third = links[second];
        end = links[links[third]] == links[links[third]] + links[second] - third ? links[third] : -2;
        sum = second + third;
    }
    ends[i] = end;
    sums[i] = sum << 33;
}
