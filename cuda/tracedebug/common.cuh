// Warp helpers and 64-bit atomics.
#pragma once

#include "gpu_core.cuh"
#include "params.h"

using gpu_core::FULL_WARP;
using gpu_core::WARP;

static_assert(BLOCK % WARP == 0, "warp collectives name all lanes");

__device__ inline uint32_t lane_index() {
    return threadIdx.x % WARP;
}

/// The same word as the type that CUDA's atomics take.
__device__ inline unsigned long long* atomic_word(uint64_t* word) {
    return reinterpret_cast<unsigned long long*>(word);
}

struct Larger {
    template <typename T>
    __device__ T operator()(T a, T b) const {
        return a < b ? b : a;
    }
};

struct Plus {
    template <typename T>
    __device__ T operator()(T a, T b) const {
        return a + b;
    }
};

/// Folds `value` over the warp; every lane gets the result.
template <typename T, typename Op>
__device__ T warp_fold(T value, Op op) {
    for (uint32_t distance = WARP / 2; distance > 0; distance /= 2) {
        value = op(value, __shfl_xor_sync(FULL_WARP, value, distance));
    }
    return value;
}
