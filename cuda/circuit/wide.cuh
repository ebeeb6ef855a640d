// Non-negative numbers with the precision of a float or double and a range that no circuit
// exhausts. `src/cpu/wide.rs` performs the same roundings in the same order.
#pragma once

#include "params.h"

namespace circuit {

/// An eighth of the type's largest binary exponent.
template <typename Real>
constexpr int32_t UNIT_BITS = sizeof(Real) == sizeof(double) ? 7 : 4;
template <typename Real>
constexpr int32_t UNIT = 1 << UNIT_BITS<Real>;

/// `mantissa * 2^(UNIT * exponent)`. Normalised, the mantissa is 0, NaN or in [1, 2^UNIT), so
/// `INPUTS` of them multiply without overflow.
template <typename Real>
struct Wide {
    Real mantissa;
    int32_t exponent;
};

static_assert(INPUTS < 8);

/// 2^n, for n within the type's normal range.
template <typename Real>
__device__ inline Real power_of_two(int32_t n) {
    if constexpr (sizeof(Real) == sizeof(double)) {
        return __hiloint2double((n + 1023) << 20, 0);
    } else {
        return __int_as_float((n + 127) << 23);
    }
}

__device__ inline int32_t binary_exponent(double x) {
    return ((__double2hiint(x) >> 20) & 0x7ff) - 1023;
}
__device__ inline int32_t binary_exponent(float x) {
    return ((__float_as_int(x) >> 23) & 0xff) - 127;
}

__device__ inline bool has_sign(double x) {
    return __double2hiint(x) < 0;
}
__device__ inline bool has_sign(float x) {
    return __float_as_int(x) < 0;
}

/// For a mantissa that is 0, NaN or at least 2^(-7 UNIT).
template <typename Real>
__device__ inline Wide<Real> normalised(Wide<Real> x) {
    const int32_t shift = max(-7, min(7, binary_exponent(x.mantissa) >> UNIT_BITS<Real>));
    return {x.mantissa * power_of_two<Real>(-UNIT<Real> * shift),
            x.mantissa == 0 ? ZERO_EXPONENT : x.exponent + shift};
}

/// `x / 2^(UNIT * exponent)`, for an `exponent` at most 15 below that of `x`.
template <typename Real>
__device__ inline Real aligned(Wide<Real> x, int32_t exponent) {
    const Real half = power_of_two<Real>(UNIT<Real> / 2 * max(x.exponent - exponent, -15));
    return x.mantissa * half * half;
}

/// Not normalised.
template <typename Real>
__device__ inline Wide<Real> operator*(Wide<Real> a, Wide<Real> b) {
    return {a.mantissa * b.mantissa, a.exponent + b.exponent};
}

/// The normalised sum, or the larger term. `share` is the smaller term's part of it, negated if
/// that is `b`.
template <typename Real>
__device__ inline Wide<Real> sum(Wide<Real> a, Wide<Real> b, bool maximise, Real& share) {
    const int32_t exponent = max(a.exponent, b.exponent);
    const Real x = aligned(a, exponent), y = aligned(b, exponent);
    Real smaller = x <= y ? x : -y;
    // A product, so that NaN survives.
    if (maximise) smaller *= 0;
    const Real total = (x <= y ? y : x) + fabs(smaller);
    share = smaller / (total == 0 ? Real{1} : total);
    return normalised(Wide<Real>{total, exponent});
}

/// Divides `flow` between two terms. Only the larger part comes from a subtraction.
template <typename Real>
__device__ inline void divide(Real flow, Real share, Real& first, Real& second) {
    const Real smaller = flow * fabs(share), larger = flow - smaller;
    first = has_sign(share) ? larger : smaller;
    second = has_sign(share) ? smaller : larger;
}

/// NaN for a weight that is negative, infinite or NaN.
template <typename Real>
__device__ inline Wide<Real> from_weight(Real weight) {
    const Real checked = weight >= 0 && weight < Real(HUGE_VAL) ? fabs(weight) : Real(NAN);
    return normalised(checked < 1 ? Wide<Real>{checked * power_of_two<Real>(3 * UNIT<Real>), -3}
                                  : Wide<Real>{checked, 0});
}

/// A variable's two weights over their scale, then that scale, which is NaN if a weight is bad.
template <typename Real>
__device__ inline void leaf_values(const Real* weights, bool is_scaled, uint32_t query,
                                   Wide<Real> (&values)[3]) {
    const Wide<Real> yes = from_weight(weights[0]), no = from_weight(weights[1]);
    Real share;
    Wide<Real> scale = sum(yes, no, query == EXPLANATION, share);
    if (!is_scaled) scale = {scale.mantissa * 0 + 1, 0};
    const Real divisor = scale.mantissa == 0 ? Real{1} : scale.mantissa;
    values[0] = normalised(Wide<Real>{yes.mantissa / divisor, yes.exponent - scale.exponent});
    values[1] = normalised(Wide<Real>{no.mantissa / divisor, no.exponent - scale.exponent});
    values[2] = scale;
}

/// The probabilities of a variable's literals, from the flows into them and into their gap. `z` is
/// the mantissa of Z.
template <typename Real>
__device__ inline void leaf_marginals(const Real* weights, bool is_scaled, uint32_t query,
                                      const Real (&flows)[3], Real z, Real* marginals) {
    Real yes = flows[0], no = flows[1];
    if (is_scaled) {
        Wide<Real> values[3];
        leaf_values(weights, true, query, values);
        const Real best = weights[0] > weights[1] ? 1 : 0;
        yes += flows[2] * (query == EXPLANATION ? best : aligned(values[0], 0));
        no += flows[2] * (query == EXPLANATION ? 1 - best : aligned(values[1], 0));
    }
    const Real total = is_scaled ? yes + no : 1;
    marginals[0] = z > 0 ? yes / total : z;
    marginals[1] = z > 0 ? no / total : z;
}

/// The natural logarithm. What a double can hold goes through `log` whole, so nothing cancels.
template <typename Real>
__device__ inline double ln(Wide<Real> x) {
    constexpr double LN_UNIT = UNIT<Real> * 0.693147180559945309417;
    const int32_t near = max(-6, min(6, x.exponent));
    return log(x.mantissa * power_of_two<double>(UNIT<Real> * near)) +
           (x.exponent - near) * LN_UNIT;
}

/// A derivative of Z, as `GRADIENT` or `LN_DERIVATIVES` gives it.
template <typename Real>
__device__ inline Real leaf_derivative(Wide<Real> derivative, Wide<Real> z, uint32_t query) {
    if (query == LN_DERIVATIVES) return static_cast<Real>(ln(derivative)) + z.mantissa * 0;
    const int32_t exponent = min(derivative.exponent - z.exponent, 15);
    const Real ratio = aligned(Wide<Real>{derivative.mantissa / z.mantissa, exponent}, 0);
    return z.mantissa > 0 ? ratio : z.mantissa;
}

}  // namespace circuit
