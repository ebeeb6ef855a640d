// Non-negative numbers with the precision of a double and a range that no circuit exhausts.
// `src/cpu/wide.rs` performs the same roundings in the same order.
#pragma once

#include "params.h"

namespace circuit {

/// `mantissa * 2^(EXPONENT_UNIT * exponent)`. Normalised, the mantissa is 0, NaN or in
/// [1, 2^EXPONENT_UNIT), so `INPUTS` of them multiply without overflow.
struct Wide {
    double mantissa;
    int32_t exponent;
};

static_assert(EXPONENT_UNIT == 1 << 7 && INPUTS * EXPONENT_UNIT < 1023);

/// 2^n, for n in [-1022, 1023].
__device__ inline double power_of_two(int32_t n) {
    return __hiloint2double((n + 1023) << 20, 0);
}

/// For a mantissa that is 0, NaN or at least 2^-896.
__device__ inline Wide normalised(Wide x) {
    const int32_t binary = ((__double2hiint(x.mantissa) >> 20) & 0x7ff) - 1023;
    const int32_t shift = max(-7, min(7, binary >> 7));
    return {x.mantissa * power_of_two(-EXPONENT_UNIT * shift),
            x.mantissa == 0.0 ? ZERO_EXPONENT : x.exponent + shift};
}

/// `x / 2^(EXPONENT_UNIT * exponent)`, for an `exponent` not below that of `x`.
__device__ inline double aligned(Wide x, int32_t exponent) {
    const double half = power_of_two(EXPONENT_UNIT / 2 * max(x.exponent - exponent, -15));
    return x.mantissa * half * half;
}

/// Not normalised.
__device__ inline Wide operator*(Wide a, Wide b) {
    return {a.mantissa * b.mantissa, a.exponent + b.exponent};
}

/// The normalised sum. `share` is the smaller term's part of it, negated if that is `b`.
__device__ inline Wide sum(Wide a, Wide b, double& share) {
    const int32_t exponent = max(a.exponent, b.exponent);
    const double x = aligned(a, exponent), y = aligned(b, exponent), total = x + y;
    share = (x <= y ? x : -y) / (total == 0.0 ? 1.0 : total);
    return normalised({total, exponent});
}

/// Divides `flow` between two terms. Only the larger part comes from a subtraction.
__device__ inline void divide(double flow, double share, double& first, double& second) {
    const double smaller = flow * fabs(share), larger = flow - smaller;
    const bool is_second = __double2hiint(share) < 0;
    first = is_second ? larger : smaller;
    second = is_second ? smaller : larger;
}

/// NaN for a weight that is negative, infinite or NaN.
__device__ inline Wide from_weight(double weight) {
    const double checked = weight >= 0.0 && weight < HUGE_VAL ? fabs(weight) : nan("");
    return normalised(checked < 1.0 ? Wide{checked * power_of_two(2 * EXPONENT_UNIT), -2}
                                    : Wide{checked, 0});
}

/// A variable's two weights over their sum, then that sum.
__device__ inline void leaf_values(const double* weights, Wide (&values)[3]) {
    const Wide yes = from_weight(weights[0]), no = from_weight(weights[1]);
    double share;
    const Wide total = sum(yes, no, share);
    const double divisor = total.mantissa == 0.0 ? 1.0 : total.mantissa;
    values[0] = normalised({yes.mantissa / divisor, yes.exponent - total.exponent});
    values[1] = normalised({no.mantissa / divisor, no.exponent - total.exponent});
    values[2] = total;
}

/// The probabilities of a variable's literals, from the flows into them and into their gap.
__device__ inline void leaf_marginals(const double* weights, const double (&flows)[3], double z,
                                      double* marginals) {
    Wide values[3];
    leaf_values(weights, values);
    const double yes = flows[0] + flows[2] * aligned(values[0], 0);
    const double no = flows[1] + flows[2] * aligned(values[1], 0);
    marginals[0] = z > 0.0 ? yes / (yes + no) : z;
    marginals[1] = z > 0.0 ? no / (yes + no) : z;
}

/// The natural logarithm. What a double can hold goes through `log` whole, so nothing cancels.
__device__ inline double ln(Wide x) {
    constexpr double LN_UNIT = EXPONENT_UNIT * 0.693147180559945309417;
    const int32_t near = max(-6, min(6, x.exponent));
    return log(x.mantissa * power_of_two(EXPONENT_UNIT * near)) + (x.exponent - near) * LN_UNIT;
}

}  // namespace circuit
