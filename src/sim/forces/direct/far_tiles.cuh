#pragma once

// Every pair between two well-separated tiles, on the tensor cores.
//
// Let u be an own body's and y a visitor's offset from the own tile's centre, and q = 1 / (|y|^2 +
// softening^2). Their softened distance squared is (1 + x) / q, where x = q |u|^2 - 2 q y.u is small. So:
//   1. x, for 16 x 8 pairs, is one matrix product of "factors", (u, |u|^2) by (-2 q y, q).
//   2. The pair's 1 / r^3 is q^(3/2) (1 + w), where w = (1 + x)^(-3/2) - 1 is small too. Half precision holds
//      it, with a rounding error that shrinks with distance.
//   3. The sums of w m y and w m over visitors, and of w m u and w m over own bodies, are matrix products of
//      w with "columns". The sums with 1 in place of w are made in single precision, once for each body.

#include "sim/forces/direct/integer_sums.cuh"
#include "sim/forces/direct/tensor_cores.cuh"
#include "sim/forces/direct/tiling.cuh"

namespace orrery {

// w from the reciprocal square root, for any x. An own body's rounding error would repeat for every visitor,
// so its factors are always split into two halves. At these short distances the visitors' factors are split
// too.
struct RsqrtWeights {
  __device__ static HalfPair factor(float value) { return split(value); }

  __device__ static uint2 of(uint4 own_factors, HalfPair visitor_factors) {
    const float4 s = multiply_add(own_factors, {first_twice(visitor_factors), second_twice(visitor_factors)},
                                  {1, 1, 1, 1});
    const auto weight = [](float one_plus_x) {
      const float inverse = fast_rsqrt(one_plus_x);
      return fmaf(inverse * inverse, inverse, -1);
    };
    return {pack(weight(s.x), weight(s.y)), pack(weight(s.z), weight(s.w))};
  }
};

// w from the first terms of its series, two pairs to an instruction.
template <int kTerms>
struct SeriesWeights {
  __device__ static HalfPair factor(float value) { return pack(value, value); }

  __device__ static uint2 of(uint4 own_factors, HalfPair visitor_factors) {
    const uint2 x = multiply_to_halves({own_factors.x, own_factors.y}, visitor_factors);
    return {series(halves_of(x.x)), series(halves_of(x.y))};
  }

  __device__ static HalfPair series(__half2 x) {
    constexpr float kCoefficients[] = {-3.F / 2, 15.F / 8, -35.F / 16, 315.F / 128, -693.F / 256};
    __half2 sum = __float2half2_rn(kCoefficients[kTerms - 1]);
#pragma unroll
    for (int k = kTerms - 2; k >= 0; --k) sum = __hfma2(sum, x, __float2half2_rn(kCoefficients[k]));
    return bits_of(__hmul2(sum, x));
  }
};

// A warp's own tile, held as matrix fragments, and the sums of the forces on it.
template <class Field>
class FarTiles {
 public:
  // Shared memory: one row for each of 32 visitors, and sums that are used too seldom to keep in registers.
  struct Stage {
    uint4 factors[kWarpSize];
    float4 totals[kTileSize];
    float potentials[Field::kPotential ? kTileSize : 1];  // without the minus sign
    uint4 columns[kWarpSize];
    float2 reactions[kWarpSize][4];
  };

  __device__ FarTiles(const ScaledBody<float>* bodies, const Tile& tile, float softening2, IntegerSums sums,
                      Stage& stage)
      : bodies_(bodies),
        center_(tile.center),
        first_(tile.first),
        scale_(0.5F / power_of_two_below(tile.radius)),
        softening2_(softening2 * scale_ * scale_),
        mass_unit_(tile.heaviest / 256),
        sums_(sums),
        stage_(stage) {
    load_own_bodies();
  }

  // `gap2` is the squared distance from the own centre to the other tile's box.
  template <class Weights>
  __device__ void meet(const Tile& other, float gap2) {
    // Brings the visitors' columns into the range of a half.
    const float range =
        power_of_two_below(__fdividef(0x1p14F * fmaf(gap2, scale_ * scale_, softening2_), other.heaviest));
    // The potential's column is larger than the others by a distance, so its unit is the largest distance.
    const float reach = norm(upper(other.high - center_, center_ - other.low)) * scale_;
    const float potential_unit = Field::kPotential ? sqrtf(fmaf(reach, reach, softening2_)) : 1;
    float4 products[kBlocks] = {};
    ScaledBody<float> next = bodies_[other.first + lane()];
#pragma unroll 1
    for (unsigned k = lane(); k < kTileSize; k += kWarpSize) {
      const ScaledBody<float> visitor = next;
      next = bodies_[other.first + (k + kWarpSize) % kTileSize];
      meet_visitors<Weights>(visitor, other.first + k, range, 1 / potential_unit, products);
    }
    // A lane holds the high and low parts of one axis, or the sums for the mass and the potential.
    const float undo = 1 / range;
    const auto gather = [&](int body, float first, float second) {
      (&stage_.totals[body].x)[part()] += undo * (part() < 3 ? first + second : first);
      if constexpr (Field::kPotential) {
        if (part() == 3) stage_.potentials[body] += undo * potential_unit * second;
      }
    };
#pragma unroll
    for (int b = 0; b < kBlocks; ++b) {
      gather(16 * b + row(), products[b].x, products[b].y);
      gather(16 * b + 8 + row(), products[b].z, products[b].w);
    }
  }

  __device__ void deposit() {
    const Vec3f common_moment{warp_sum(common_.x), warp_sum(common_.y), warp_sum(common_.z)};
    const float common_weight = warp_sum(common_.w);
    const float common_potential = Field::kPotential ? warp_sum(common_potential_) : 0;
    __syncwarp();
#pragma unroll 2
    for (unsigned k = lane(); k < kTileSize; k += kWarpSize) {
      const Vec3f u = offset(bodies_[first_ + k]);
      const float4 total = stage_.totals[k];
      const Vec3f moment = common_moment + Vec3f{total.x, total.y, total.z};
      const float weight = common_weight + total.w;
      Field field;
      field.acceleration = (moment - u * weight) * (scale_ * scale_);
      // 1 / r = (1 / r^3) (1 / q - 2 y.u + |u|^2)
      if constexpr (Field::kPotential)
        field.potential =
            -scale_ * (common_potential + stage_.potentials[k] - 2 * dot(u, moment) + norm2(u) * weight);
      sums_.add(first_ + k, field);
    }
  }

 private:
  static constexpr int kBlocks = kTileSize / 16;

  __device__ static int lane() { return static_cast<int>(threadIdx.x % kWarpSize); }
  __device__ static int row() { return lane() / 4; }
  __device__ static int part() { return lane() % 4; }
  __device__ static float power_of_two_below(float value) {
    return __uint_as_float(__float_as_uint(fminf(value, 0x1p126F)) & 0x7f800000U);
  }

  __device__ Vec3f offset(const ScaledBody<float>& body) const { return (body.position - center_) * scale_; }

  // Each lane writes the rows of one body to shared memory, from where the warp reads them as matrices.
  __device__ void load_own_bodies() {
#pragma unroll
    for (int k = 0; k < kBlocks / 2; ++k) {
      const ScaledBody<float> body = bodies_[first_ + k * kWarpSize + lane()];
      const Vec3f u = offset(body);
      const float mass = body.mass / mass_unit_;
      const Vec3f moment = u * mass;
      stage_.totals[k * kWarpSize + lane()] = {};
      if constexpr (Field::kPotential) stage_.potentials[k * kWarpSize + lane()] = 0;
      own_mass_ += mass;
      own_moment_ += moment;
      own_inertia_ += mass * norm2(u);
      __syncwarp();
      stage_.factors[lane()] = {split(u.x), split(u.y), split(u.z), split(norm2(u))};
      stage_.columns[lane()] = {pack(moment.x, moment.y), pack(moment.z, mass * norm2(u)), split(mass), 0};
      __syncwarp();
      HalfPair columns[4];
      load_transposed(&stage_.columns[lane()], columns);
      HalfPair factors[4];
      load(&stage_.factors[lane()], factors);
      for (int h = 0; h < 2; ++h) {
        own_factors_[2 * k + h] = {factors[2 * h], factors[2 * h + 1], swapped(factors[2 * h]),
                                   swapped(factors[2 * h + 1])};
        own_columns_[2 * k + h] = {columns[2 * h], columns[2 * h + 1]};
      }
    }
    own_mass_ = warp_sum(own_mass_);
    own_moment_ = {warp_sum(own_moment_.x), warp_sum(own_moment_.y), warp_sum(own_moment_.z)};
    if constexpr (Field::kPotential) own_inertia_ = warp_sum(own_inertia_);
    __syncwarp();
  }

  // Each lane brings one visitor.
  template <class Weights>
  __device__ void meet_visitors(const ScaledBody<float>& visitor, unsigned index, float range,
                                float per_potential_unit, float4 (&products)[kBlocks]) {
    const Vec3f y = offset(visitor);
    const float distance2 = fmaf(y.x, y.x, fmaf(y.y, y.y, fmaf(y.z, y.z, softening2_)));
    const float inverse = fast_rsqrt(distance2);
    const float q = inverse * inverse;
    const float cube = q * inverse;
    const float weight = visitor.mass * cube;
    common_ = {fmaf(weight, y.x, common_.x), fmaf(weight, y.y, common_.y), fmaf(weight, y.z, common_.z),
               common_.w + weight};
    if constexpr (Field::kPotential) common_potential_ = fmaf(visitor.mass, inverse, common_potential_);

    const Vec3f f = y * (-2 * q);
    const float h = weight * range;
    stage_.factors[lane()] = {Weights::factor(f.x), Weights::factor(f.y), Weights::factor(f.z),
                              Weights::factor(q)};
    stage_.columns[lane()] = {split(h * y.x), split(h * y.y), split(h * y.z),
                              pack(h, Field::kPotential ? h * distance2 * per_potential_unit : 0)};
    __syncwarp();
    HalfPair columns[4];
    load_transposed(&stage_.columns[lane()], columns);
    HalfPair factors[4];
    load(&stage_.factors[lane()], factors);
    float4 reactions[2] = {};
#pragma unroll
    for (int k = 0; k < 2 * kBlocks; ++k) {
      const int b = k / 2;
      const int half = k % 2;
      const uint2 v = Weights::of(own_factors_[b], factors[2 * half]);
      const uint2 w = Weights::of(own_factors_[b], factors[2 * half + 1]);
      products[b] =
          multiply_add({v.x, v.y, w.x, w.y}, {columns[2 * half], columns[2 * half + 1]}, products[b]);
      reactions[half] = multiply_add({transpose(v.x), transpose(w.x), transpose(v.y), transpose(w.y)},
                                     own_columns_[b], reactions[half]);
    }
    for (int half = 0; half < 2; ++half) {
      stage_.reactions[16 * half + row()][part()] = {reactions[half].x, reactions[half].y};
      stage_.reactions[16 * half + 8 + row()][part()] = {reactions[half].z, reactions[half].w};
    }
    __syncwarp();

    const float2* sums = stage_.reactions[lane()];
    const Vec3f moment = own_moment_ + Vec3f{sums[0].x, sums[0].y, sums[1].x};
    const float mass = own_mass_ + (sums[2].x + sums[2].y);
    const float unit = cube * scale_ * mass_unit_;
    Field reaction;
    reaction.acceleration = (moment - y * mass) * (unit * scale_);
    if constexpr (Field::kPotential)
      reaction.potential = -unit * (mass * distance2 - 2 * dot(y, moment) + own_inertia_ + sums[1].y);
    sums_.add(index, reaction);
  }

  const ScaledBody<float>* bodies_;
  Vec3f center_;
  unsigned first_;
  float scale_;  // a power of two that brings the tile's radius under 1
  float softening2_;
  float mass_unit_;
  IntegerSums sums_;
  Stage& stage_;

  uint4 own_factors_[kBlocks];
  uint2 own_columns_[kBlocks];
  float own_mass_ = 0;
  Vec3f own_moment_{};
  float own_inertia_ = 0;

  float4 common_{};  // the sum of m q^(3/2) (y, 1) over this lane's visitors, the same for all own bodies
  float common_potential_ = 0;
};

}  // namespace orrery
