// Variables that trade values in a loop are all read before any is written.
// launch: --grid 1 --block 47 fibonacci=zeros:47 divisors=zeros:47
// expect: fibonacci[0..4]=[0, 1, 1, 2]
// expect: fibonacci[43..47]=[433494437, 701408733, 1134903170, 1836311903]
// expect: checksum(fibonacci)=3426661024
// expect: divisors=[36, 1, 2, 3, 4, 1, 6, 1, 4, 9, 2, 1, 12, 1, 2, 3, 4, 1, 18, 1, 4, 3, 2, 1, 12,
//   1, 2, 9, 4, 1, 6, 1, 4, 3, 2, 1, 36, 1, 2, 3, 4, 1, 6, 1, 4, 9, 2]
__global__ void swap(unsigned* fibonacci, int* divisors) {
    unsigned a = 0, b = 1;
    for (int k = threadIdx.x; k--;) {
        unsigned old = a;
        a = b, b += old;
    }
    fibonacci[threadIdx.x] = a;
    int x = threadIdx.x, y = 36;
    while (int rest = x % y) x = y, y = rest;
    divisors[threadIdx.x] = y;
}
