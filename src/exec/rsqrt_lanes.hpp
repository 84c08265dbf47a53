// The reciprocal square root in SIMD lanes, and the ways to divide by powers of r that rsqrt.hpp describes.
// Highway compiles this header once for each instruction set, so include it after <hwy/foreach_target.h>.

#if defined(ORRERY_RSQRT_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_RSQRT_LANES
#undef ORRERY_RSQRT_LANES
#else
#define ORRERY_RSQRT_LANES
#endif

#include <hwy/highway.h>

#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace orrery::HWY_NAMESPACE::lanes {
namespace hn = hwy::HWY_NAMESPACE;

template <class Tag>
inline constexpr bool kIsSingle = std::is_same_v<hn::TFromD<Tag>, float>;

// The terms from e^kPower to e^kLast of the series of (1 - e)^(-kHalves / 2), divided by e^kPower.
template <int kHalves, int kPower, int kLast, class Tag>
HWY_INLINE hn::Vec<Tag> binomial_series(Tag tag, hn::Vec<Tag> e) {
  double coefficient = 1;
  for (int k = 1; k <= kPower; ++k) coefficient *= (2 * k + kHalves - 2) / (2.0 * k);
  const auto first = hn::Set(tag, static_cast<hn::TFromD<Tag>>(coefficient));
  if constexpr (kPower == kLast) {
    return first;
  } else {
    return hn::MulAdd(binomial_series<kHalves, kPower + 1, kLast>(tag, e), e, first);
  }
}

// Good to the last bit or two. x86 estimates it to 12 bits or more for floats, which takes one Newton step,
// and with AVX-512 to 14 bits for doubles, which takes three terms of the series in e = 1 - x y^2.
template <class Tag>
HWY_INLINE hn::Vec<Tag> fast_rsqrt(Tag tag, hn::Vec<Tag> x) {
  if constexpr (HWY_ARCH_X86 && kIsSingle<Tag>) {
    const auto y = hn::ApproximateReciprocalSqrt(x);
    return hn::Mul(hn::Mul(y, hn::Set(tag, 0.5F)), hn::NegMulAdd(hn::Mul(x, y), y, hn::Set(tag, 3)));
  } else if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3) {
    const auto y = hn::ApproximateReciprocalSqrt(x);
    const auto e = hn::NegMulAdd(hn::Mul(x, y), y, hn::Set(tag, 1));
    return hn::MulAdd(hn::Mul(y, e), binomial_series<1, 1, 3>(tag, e), y);
  } else {
    return hn::Div(hn::Set(tag, 1), hn::Sqrt(x));
  }
}

// In each of the following, minus_over_r(sum, x, mask) is sum - x / r in the mask's lanes, and sum elsewhere.

template <class Tag>
struct FastRsqrt {
  using Vector = hn::Vec<Tag>;
  static constexpr double kDeferredFactor = 1;
  Vector inverse;

  HWY_INLINE explicit FastRsqrt(Vector r2) : inverse(fast_rsqrt(Tag(), r2)) {}
  HWY_INLINE Vector minus_over_r(Vector sum, Vector x, hn::Mask<Tag> mask) const {
    return hn::Sub(sum, hn::IfThenElseZero(mask, hn::Mul(x, inverse)));
  }
  HWY_INLINE Vector over_r2(Vector x) const { return hn::Mul(x, hn::Mul(inverse, inverse)); }
  HWY_INLINE Vector over_r3(Vector x) const { return over_r2(hn::Mul(x, inverse)); }
};

// Every quotient is zero where r is, so that an unsoftened body leaves itself out.
template <class Tag>
struct FastRsqrtOrZero : FastRsqrt<Tag> {
  HWY_INLINE explicit FastRsqrtOrZero(hn::Vec<Tag> r2) : FastRsqrt<Tag>(r2) {
    this->inverse = hn::IfThenElseZero(hn::Gt(r2, hn::Zero(Tag())), this->inverse);
  }
};

// These keep 1 / r^3, which serves both bodies of a pair.
template <class Tag>
struct ByInverseCube {
  using Vector = hn::Vec<Tag>;
  Vector r2;
  Vector inverse_cube;

  HWY_INLINE Vector minus_over_r(Vector sum, Vector x) const { return hn::NegMulAdd(over_r3(x), r2, sum); }
  HWY_INLINE Vector minus_over_r(Vector sum, Vector x, hn::Mask<Tag> mask) const {
    return hn::NegMulAdd(over_r3(x), hn::IfThenElseZero(mask, r2), sum);
  }
  HWY_INLINE Vector over_r3(Vector x) const { return hn::Mul(x, inverse_cube); }
};

// 1 / (r^2 sqrt(r^2)), with each operation correctly rounded.
template <class Tag>
struct ExactCube : ByInverseCube<Tag> {
  static constexpr double kDeferredFactor = 1;

  HWY_INLINE explicit ExactCube(hn::Vec<Tag> r2)
      : ByInverseCube<Tag>{r2, hn::Div(hn::Set(Tag(), 1), hn::Mul(r2, hn::Sqrt(r2)))} {}
};

// With y an estimate of 1 / r and e = 1 - r^2 y^2, 1 / r^3 = y^3 (1 + 3/2 e + 15/8 e^2 + ...).
template <class Tag>
struct FastCube : ByInverseCube<Tag> {
  // The better the hardware's estimate, the fewer terms it takes. Before AVX-512, x86 has no estimate for
  // doubles, and y is exact.
  static constexpr int kTerms = !HWY_ARCH_X86            ? (kIsSingle<Tag> ? 3 : 7)
                                : HWY_TARGET <= HWY_AVX3 ? (kIsSingle<Tag> ? 1 : 3)
                                                         : (kIsSingle<Tag> ? 2 : 0);
  // With one term, it is y^3 (5/3 - r^2 y^2) times 3/2, and that factor is deferred.
  static constexpr auto kFiveThirds = static_cast<hn::TFromD<Tag>>(5.0 / 3);
  static constexpr double kDeferredFactor = kTerms == 1 ? 1 / (kFiveThirds - 1.0) : 1;

  HWY_INLINE explicit FastCube(hn::Vec<Tag> r2) : ByInverseCube<Tag>{r2, cube_of_rsqrt(r2)} {}

  static HWY_INLINE hn::Vec<Tag> cube_of_rsqrt(hn::Vec<Tag> r2) {
    const Tag tag;
    const auto y = hn::ApproximateReciprocalSqrt(r2);
    const auto y2 = hn::Mul(y, y);
    const auto y3 = hn::Mul(y2, y);
    if constexpr (kTerms == 1) return hn::Mul(y3, hn::NegMulAdd(r2, y2, hn::Set(tag, kFiveThirds)));
    return hn::Mul(y3, binomial_series<3, 0, kTerms>(tag, hn::NegMulAdd(r2, y2, hn::Set(tag, 1))));
  }
};

}  // namespace orrery::HWY_NAMESPACE::lanes
HWY_AFTER_NAMESPACE();

#endif
