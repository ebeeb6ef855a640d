// M31 and its extensions CM31 and QM31. Results are always below P.
#pragma once

#include "gpu_core.cuh"
#include "params.h"

#define INLINE __device__ __forceinline__

using M31 = uint32_t;

/// For x below 2P. If x is below P, x - P wraps and loses the comparison.
INLINE M31 reduce_once(uint32_t x) {
    return min(x, x - P);
}

INLINE M31 add(M31 a, M31 b) {
    return reduce_once(a + b);
}

INLINE M31 sub(M31 a, M31 b) {
    return min(a - b, a - b + P);
}

/// a b, given 2b. The doubling puts the bits above the 31st, which weigh 1, in the high word.
INLINE M31 mul_doubled(M31 a, uint32_t doubled) {
    const uint64_t product = uint64_t{a} * doubled;
    return reduce_once(uint32_t(product >> 32) + (uint32_t(product) >> 1));
}

INLINE M31 mul(M31 a, M31 b) {
    return mul_doubled(a, 2 * b);
}

/// A congruent sum below 3 * 2^32, to which four more products can be added without overflow.
INLINE uint64_t shrink(uint64_t sum) {
    return (sum >> 32) * 2 + uint32_t(sum);
}

INLINE M31 reduce(uint64_t sum) {
    const uint64_t small = shrink(sum);
    return reduce_once(uint32_t(small >> 31) + (uint32_t(small) & P));
}

/// Factors may equal P, so that P - x can stand for -x.
INLINE uint64_t wide(uint32_t a, uint32_t b) {
    return uint64_t{a} * b;
}

/// x^(2^n) y.
INLINE M31 square_times(M31 x, int n, M31 y) {
    for (int i = 0; i < n; ++i) x = mul(x, x);
    return mul(x, y);
}

/// x^(P - 2). The exponent is 29 ones, a zero and a one; `onesN` is x^(2^N - 1).
INLINE M31 inverse(M31 x) {
    const M31 ones2 = square_times(x, 1, x);
    const M31 ones4 = square_times(ones2, 2, ones2);
    const M31 ones8 = square_times(ones4, 4, ones4);
    const M31 ones16 = square_times(ones8, 8, ones8);
    const M31 ones28 = square_times(square_times(ones16, 8, ones8), 4, ones4);
    return square_times(square_times(ones28, 1, x), 2, x);
}

struct CM31 {
    M31 re, im;
};

INLINE CM31 mul(CM31 a, CM31 b) {
    return {reduce(wide(a.re, b.re) + wide(a.im, P - b.im)),
            reduce(wide(a.re, b.im) + wide(a.im, b.re))};
}

INLINE CM31 inverse(CM31 a) {
    const M31 scale = inverse(reduce(wide(a.re, a.re) + wide(a.im, a.im)));
    return {mul(a.re, scale), mul(sub(0, a.im), scale)};
}

using QM31 = Secure;

template <typename Coordinate>
INLINE QM31 each(Coordinate coordinate) {
    return {{coordinate(0), coordinate(1), coordinate(2), coordinate(3)}};
}

INLINE QM31 add(QM31 a, QM31 b) {
    return each([&](int k) { return add(a.words[k], b.words[k]); });
}

INLINE QM31 sub(QM31 a, QM31 b) {
    return each([&](int k) { return sub(a.words[k], b.words[k]); });
}

INLINE QM31 mul_doubled(QM31 a, uint32_t doubled) {
    return each([&](int k) { return mul_doubled(a.words[k], doubled); });
}

INLINE QM31 mul(QM31 a, CM31 b) {
    const CM31 low = mul(CM31{a.words[0], a.words[1]}, b);
    const CM31 high = mul(CM31{a.words[2], a.words[3]}, b);
    return {{low.re, low.im, high.re, high.im}};
}

INLINE QM31 mul(QM31 x, QM31 y) {
    const M31 a = y.words[0], b = y.words[1], c = y.words[2], d = y.words[3];
    // e + fi = (c + di)(2 + i).
    const M31 e = sub(add(c, c), d), f = add(add(d, d), c);
    const auto dot = [&](M31 m0, M31 m1, M31 m2, M31 m3) {
        return reduce(wide(x.words[0], m0) + wide(x.words[1], m1) + wide(x.words[2], m2) +
                      wide(x.words[3], m3));
    };
    return {{dot(a, P - b, e, P - f), dot(b, a, f, e), dot(c, P - d, a, P - b), dot(d, c, b, a)}};
}

INLINE QM31 load(const uint32_t* columns, uint32_t log_rows, uint64_t row) {
    return each([&](int k) { return columns[(uint64_t(k) << log_rows) + row]; });
}

INLINE void store(uint32_t* columns, uint32_t log_rows, uint64_t row, QM31 value) {
#pragma unroll
    for (int k = 0; k < 4; ++k) columns[(uint64_t(k) << log_rows) + row] = value.words[k];
}
