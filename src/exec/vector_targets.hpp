#pragma once

// Include before Highway. These instruction sets would add build time and no speed: our kernels are built
// for SSE2, AVX2, AVX-512 and NEON.
#define HWY_DISABLED_TARGETS                                                                         \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_NEON_BF16 | \
   HWY_ALL_SVE)
