// Device code cannot call a host function.
// error: host
int helper(int n) { return n + 1; }

__global__ void call(int* out) {
    *out = helper(1);  // <- here
}
