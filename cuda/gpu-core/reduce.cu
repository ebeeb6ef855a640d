// Reductions in f64, in the order that reduce.rs repeats on the CPU: lane j of a chunk folds
// elements j, j + BLOCK, ..., then the upper half of the lanes folds onto the lower, repeatedly.
#include "gpu_core.cuh"
#include "params.h"

template <uint32_t KIND>
__device__ double combine(double a, double b) {
    if (KIND == REDUCE_MAX_ABS) return (b > a || b != b) ? b : a;
    return a + b;
}

template <uint32_t KIND, typename Real>
__device__ double term(const ReduceParams<Real>& p, uint64_t i) {
    const double x = p.x[i];
    if (KIND == REDUCE_DOT) return x * p.y[i];
    if (KIND == REDUCE_SQUARES) return (x * p.scale) * (x * p.scale);
    return KIND == REDUCE_MAX_ABS ? fabs(x) : x;
}

template <uint32_t KIND, typename Real>
__device__ void reduce_chunk(const ReduceParams<Real>& p, double* lanes) {
    const uint64_t begin = blockIdx.x * p.chunk;
    const uint64_t end = min(begin + p.chunk, p.len);
    double value = 0;
#pragma unroll 8
    for (uint64_t i = begin + threadIdx.x; i < end; i += BLOCK) {
        value = combine<KIND>(value, term<KIND>(p, i));
    }
    lanes[threadIdx.x] = value;
    for (uint32_t half = BLOCK / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            lanes[threadIdx.x] = value = combine<KIND>(value, lanes[threadIdx.x + half]);
        }
    }
    if (threadIdx.x == 0) p.out[blockIdx.x] = value;
}

template <typename Real>
__device__ void reduce(const ReduceParams<Real>& p) {
    __shared__ double lanes[BLOCK];
    if (p.kind == REDUCE_SUM) reduce_chunk<REDUCE_SUM>(p, lanes);
    if (p.kind == REDUCE_DOT) reduce_chunk<REDUCE_DOT>(p, lanes);
    if (p.kind == REDUCE_SQUARES) reduce_chunk<REDUCE_SQUARES>(p, lanes);
    if (p.kind == REDUCE_MAX_ABS) reduce_chunk<REDUCE_MAX_ABS>(p, lanes);
}

extern "C" __global__ void gpu_core_reduce_f32(const ReduceParams<float> p) {
    reduce(p);
}

extern "C" __global__ void gpu_core_reduce_f64(const ReduceParams<double> p) {
    reduce(p);
}
