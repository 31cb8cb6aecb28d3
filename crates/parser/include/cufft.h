// cuFFT is for the host, but kernels work on its complex numbers.
#pragma once

#include "cuComplex.h"

#define CUFFT_FORWARD -1
#define CUFFT_INVERSE 1
