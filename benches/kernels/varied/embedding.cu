// The sum of a token's and a position's embedding, with coordinates taken from a flat index.
__global__ void embedding(const int *tokens, const float *by_token, const float *by_position,
                          float *out, int batch, int length, int channels)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < batch * length * channels) {
        int word = i / channels;
        int position = word % length;
        int c = i % channels;
        out[i] = by_token[tokens[word] * channels + c] + by_position[position * channels + c];
    }
}
