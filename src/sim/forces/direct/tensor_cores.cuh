#pragma once

// Half-precision matrix instructions. A warp holds an 8 x 8 matrix in one register: lane l has the entries
// 2 (l % 4) and 2 (l % 4) + 1 of row l / 4. Larger matrices are several of those, going down first.

#include <cuda_fp16.h>

namespace orrery {

using HalfPair = unsigned;

__device__ inline HalfPair bits_of(__half2 pair) { return reinterpret_cast<const HalfPair&>(pair); }
__device__ inline __half2 halves_of(HalfPair bits) { return reinterpret_cast<const __half2&>(bits); }
__device__ inline HalfPair pack(float first, float second) {
  return bits_of(__floats2half2_rn(first, second));
}

__device__ inline HalfPair swapped(HalfPair pair) { return __byte_perm(pair, pair, 0x1032); }

__device__ inline HalfPair first_twice(HalfPair pair) { return __byte_perm(pair, pair, 0x1010); }
__device__ inline HalfPair second_twice(HalfPair pair) { return __byte_perm(pair, pair, 0x3232); }

// The leading 11 bits, which a half holds exactly.
__device__ inline float high_part(float value) {
  return __uint_as_float(__float_as_uint(value) & 0xffffe000U);
}

// Two halves whose sum has 22 bits of the value.
__device__ inline HalfPair split(float value) { return pack(high_part(value), value - high_part(value)); }

__device__ inline HalfPair transpose(HalfPair matrix) {
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(matrix));
  return matrix;
}

// Four 8 x 8 matrices from shared memory. Lane l gives the address of row l.
__device__ inline void load(const uint4* row, HalfPair (&matrices)[4]) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3},[%4];"
               : "=r"(matrices[0]), "=r"(matrices[1]), "=r"(matrices[2]), "=r"(matrices[3])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row)))
               : "memory");
}

__device__ inline void load_transposed(const uint4* row, HalfPair (&matrices)[4]) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3},[%4];"
               : "=r"(matrices[0]), "=r"(matrices[1]), "=r"(matrices[2]), "=r"(matrices[3])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row)))
               : "memory");
}

// (16 x 8) (8 x 8) + c. The second factor is held transposed.
__device__ inline float4 multiply_add(uint2 a, HalfPair b, float4 c) {
  float4 d;
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3},{%4,%5},{%6},{%7,%8,%9,%10};"
      : "=f"(d.x), "=f"(d.y), "=f"(d.z), "=f"(d.w)
      : "r"(a.x), "r"(a.y), "r"(b), "f"(c.x), "f"(c.y), "f"(c.z), "f"(c.w));
  return d;
}

// (16 x 8) (8 x 8), rounded to halves.
__device__ inline uint2 multiply_to_halves(uint2 a, HalfPair b) {
  uint2 d;
  asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1},{%2,%3},{%4},{%5,%5};"
      : "=r"(d.x), "=r"(d.y)
      : "r"(a.x), "r"(a.y), "r"(b), "r"(0));
  return d;
}

// (16 x 16) (16 x 8) + c. Before compute capability 8.0, it takes two instructions.
__device__ inline float4 multiply_add(uint4 a, uint2 b, float4 c) {
#if __CUDA_ARCH__ >= 800
  float4 d;
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%10,%11,%12,%13};"
      : "=f"(d.x), "=f"(d.y), "=f"(d.z), "=f"(d.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "f"(c.x), "f"(c.y), "f"(c.z), "f"(c.w));
  return d;
#else
  return multiply_add(uint2{a.z, a.w}, b.y, multiply_add(uint2{a.x, a.y}, b.x, c));
#endif
}

}  // namespace orrery
