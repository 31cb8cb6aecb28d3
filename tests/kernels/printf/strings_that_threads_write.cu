// A string may lie in local or shared memory.
// launch: --grid 1 --block 1 count=5
// prints: abcde 01234
__global__ void spell(int count) {
    __shared__ char digits[8];
    char letters[8] = {};
    for (int k = 0; k < count; k++) letters[k] = 'a' + k, digits[k] = '0' + k;
    digits[count] = 0;
    printf("%s %s\n", letters, digits);
}
