// Inside a switch, break leaves the switch and continue goes to the loop.
// launch: --grid 1 --block 37 program=[0,1,2,3,1,0,2] out=zeros:37
// expect: out[0..8]=[-11, 1, 1, -23, -11, 17, -35, -23]
// expect: out[29..37]=[65, -131, -119, -59, -143, -131, 77, -155]
// expect: checksum(out)=4294923455
enum Opcode { Add, Double, SkipOdd, Nested };

__global__ void interpret(const int* program, int* out) {
    int value = threadIdx.x;
    for (int pc = threadIdx.x % 3; pc < 7; pc++) {
        switch (program[pc]) {
        case Add: value += 3; break;
        case Double: value *= 2; break;
        case SkipOdd:
            if (value & 1) continue;
            break;
        case Nested:
            switch (value % 3) {
            case 0: value = -value; break;
            case 1: pc++;
            }
        }
        value++;
    }
    out[threadIdx.x] = value;
}
