// Inner names hide outer ones, even types, and declarators read inside out.
// launch: --grid 1 --block 1 out=zeros:4
// expect: out=[3, 12, 7, 1]
typedef int Count, *CountPointer, Pair[2];
const int value = 1;

__global__ void names(CountPointer out) {
    Count value = 2;
    {
        long unsigned int const value = 3;
        out[0] = value;
        int Count = 6;
        out[1] = Count * 2;
    }
    Pair pair = {value, 7};
    int *pointers[2] = {&pair[0], &pair[1]}, (*whole)[2] = &pair;
    out[2] = *pointers[0] == 2 ? (*whole)[1] : 0;
    out[3] = ::value;
}
