// Three-vectors, and division where the last bit does not matter.
#pragma once

#include <float.h>

namespace fvm {

template <typename Real>
constexpr Real EPSILON = sizeof(Real) == 4 ? FLT_EPSILON : DBL_EPSILON;
template <typename Real>
constexpr Real SMALLEST = sizeof(Real) == 4 ? FLT_MIN : DBL_MIN;

template <typename Real>
struct Vector {
    Real x, y, z;

    __device__ Vector operator+(Vector b) const { return {x + b.x, y + b.y, z + b.z}; }
    __device__ Vector operator-(Vector b) const { return {x - b.x, y - b.y, z - b.z}; }
    __device__ Vector operator*(Real s) const { return {x * s, y * s, z * s}; }
    __device__ Real dot(Vector b) const { return x * b.x + y * b.y + z * b.z; }
    __device__ Vector cross(Vector b) const {
        return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x};
    }
    template <typename To>
    __device__ Vector<To> as() const {
        return {To(x), To(y), To(z)};
    }
};

template <typename Real>
__device__ inline Vector<Real> vector_at(const Real* entries, size_t stride = 1) {
    return {entries[0], entries[stride], entries[2 * stride]};
}

// 1/x to an ulp or two, for normal x. Full division is several times slower because of the cases
// that this leaves out.
__device__ inline double reciprocal(double x) {
#ifdef __CUDA_ARCH__
    double estimate;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
    // The estimate has 20 bits, and one cubic step triples that.
    const double error = fma(-x, estimate, 1.0);
    return fma(fma(error, error, error), estimate, estimate);
#else
    return 1.0 / x;
#endif
}

__device__ inline float reciprocal(float x) {
#ifdef __CUDA_ARCH__
    return __fdividef(1.0f, x);
#else
    return 1.0f / x;
#endif
}

template <typename Real>
__device__ inline Real smaller(Real a, Real b) {
    return a < b ? a : b;
}

template <typename Real>
__device__ inline Real larger(Real a, Real b) {
    return a > b ? a : b;
}

template <typename Real>
__device__ inline Real clamp_to_unit(Real x) {
    return smaller(larger(x, Real(0)), Real(1));
}

}  // namespace fvm
