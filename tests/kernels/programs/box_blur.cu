// A byte image is blurred with fewer neighbours at its edges.
// launch: --grid 3,2 --block 8,8 in=zeros:273 out=zeros:273 width=21 height=13
// given: in[i] = i * i % 251
// expect: out[0..8]=[106, 75, 58, 42, 70, 100, 90, 82]
// expect: out[265..273]=[123, 89, 57, 27, 41, 57, 75, 85]
// expect: checksum(out)=4208924
__global__ void blur(const unsigned char* in, unsigned char* out, int width, int height) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height) return;
    int sum = 0, count = 0;
    for (int y = row - 1; y <= row + 1; y++)
        for (int x = column - 1; x <= column + 1; x++)
            if (y > -1 && y < height && x > -1 && x < width) sum += in[y * width + x], count++;
    out[row * width + column] = (unsigned char)(sum / count);
}
