// Synchronising a grid is named as unsupported.
// error: synchronising the whole grid is not supported
#include <cooperative_groups.h>

__global__ void wait() {
    cooperative_groups::this_grid().sync();  // <- here
}
