// Block-wide scan and reduction. Every thread of the block must call them; both may be repeated.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "gpu_core.cuh"

namespace gpu_core {

/// The sum of `value` over all earlier threads. Every thread receives the block's `total`.
template <int BLOCK, typename T>
__device__ __forceinline__ T block_exclusive_sum(T value, T& total) {
    using Scan = cub::BlockScan<T, BLOCK, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename Scan::TempStorage storage;
    T before;
    Scan(storage).ExclusiveSum(value, before, total);
    __syncthreads();
    return before;
}

/// Folds `value` over the block in a fixed order. The result is valid in thread 0 only.
template <int BLOCK, typename T, typename Op>
__device__ __forceinline__ T block_reduce(T value, Op op) {
    using Reduce = cub::BlockReduce<T, BLOCK>;
    __shared__ typename Reduce::TempStorage storage;
    const T result = Reduce(storage).Reduce(value, op);
    __syncthreads();
    return result;
}

}  // namespace gpu_core
