// A store through a pointer to const is rejected.
// error: const
__global__ void overwrite(const float* in) {
    in[0] = 1.0f;  // <- here
}
