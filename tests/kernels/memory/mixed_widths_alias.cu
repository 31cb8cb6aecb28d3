// A byte store changes the word that holds it, between two loads of that word.
// launch: --grid 1 --block 40 words=range:40 out=zeros:40
// expect: out[i] = 2 * i + (7 << 8 * (1 + i % 3))
__global__ void patch(unsigned* words, unsigned* out) {
    int t = threadIdx.x;
    unsigned before = words[t];
    ((unsigned char*)words)[4 * t + 1 + t % 3] = 7;
    out[t] = before + words[t];
}
