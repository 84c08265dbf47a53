#pragma once

// Marks a function or lambda that is written once and runs on both the CPU and the GPU.
#ifdef __CUDACC__
#define ORRERY_HD __host__ __device__
#else
#define ORRERY_HD
#endif

// For a large function with many callers, which nvcc would otherwise copy into each.
#ifdef __CUDA_ARCH__
#define ORRERY_NOT_INLINED __noinline__
#else
#define ORRERY_NOT_INLINED
#endif
