// The driver API. Device code can use only what it includes.
#pragma once

#include "stdint.h"

#define CUDA_VERSION CUDART_VERSION
