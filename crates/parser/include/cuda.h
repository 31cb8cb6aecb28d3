// The driver API. Device code can use only its version.
#pragma once

#define CUDA_VERSION CUDART_VERSION
