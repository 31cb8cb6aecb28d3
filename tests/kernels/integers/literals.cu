// A literal's spelling decides its value and its type.
// launch: --grid 1 --block 1 out=zeros:12
// expect: out=[1000275, 8, 4, 8, 2147483648, -2147483648, 123, -1, 6, 1008, 4294967295, 1]
__global__ void literals(long long* out) {
    out[0] = 017 + 0b101 + 0XfF + 1'000'000;
    out[1] = sizeof(2147483648), out[2] = sizeof(0x80000000), out[3] = sizeof(1l);
    out[4] = -0x80000000;
    out[5] = -2147483648;
    out[6] = 'a' + '\n' + '\0' + '\x10';
    out[7] = '\377';
    out[8] = sizeof('a') + sizeof("four");
    out[9] = 1e3 + .5e1 + 0x1.8p1;
    out[10] = -1u;
    out[11] = 5uLL - 6 > 0;
}
