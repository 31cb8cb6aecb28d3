#pragma once
#include "guarded.h"

__device__ inline int scaled(int n) { return n * SCALE; }
