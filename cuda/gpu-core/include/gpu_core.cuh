// Indexing and shared memory for every kernel in the workspace.
#pragma once

#include <stdint.h>

namespace gpu_core {

constexpr unsigned WARP = 32;
constexpr unsigned FULL_WARP = 0xffffffffu;

/// This thread's position along the grid's first axis. 64-bit, since grids exceed 2^32 threads.
__device__ __forceinline__ uint64_t thread_index() {
    return uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

/// The number of threads along the grid's first axis.
__device__ __forceinline__ uint64_t grid_threads() {
    return uint64_t{gridDim.x} * blockDim.x;
}

/// The memory that `Grid::shared_bytes` asked for, aligned to 16 bytes.
template <typename T>
__device__ __forceinline__ T* dynamic_shared() {
    extern __shared__ __align__(16) unsigned char gpu_core_dynamic_shared[];
    return reinterpret_cast<T*>(gpu_core_dynamic_shared);
}

/// Lets the next launch start now, if it is `Grid::overlapping`.
__device__ __forceinline__ void release_next() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// In a launch that is `Grid::overlapping`, waits for the one before it and for all its writes.
__device__ __forceinline__ void await_previous() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

}  // namespace gpu_core
