// A header that is missing could change a kernel, so it is an error.
// error: settings.h
#include "settings.h"  // <- here

__global__ void nothing() {}
