// Neighbours wrap around the board's edges.
// launch: --grid 2,3 --block 10,4 board=zeros:187 next=zeros:187 width=17 height=11
// given: board[i] = i * i % 7 < 2
// expect: next[0..8]=[0, 0, 0, 1, 0, 0, 0, 1]
// expect: next[179..187]=[1, 0, 0, 1, 0 x 4]
// expect: checksum(next)=7258
__global__ void step(const unsigned char* board, unsigned char* next, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int alive = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (dx || dy)
                alive += board[(y + dy + height) % height * width + (x + dx + width) % width];
    next[y * width + x] = alive == 3 || (alive == 2 && board[y * width + x]);
}
