// Reading a texture is named as unsupported.
// error: reading a texture is not supported
__global__ void sample(cudaTextureObject_t image, float* out) {
    *out = tex2D<float>(image, 0.5f, 0.5f);  // <- here
}
