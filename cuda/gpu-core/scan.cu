// Exclusive prefix sums: sum each chunk, then scan each chunk from the sum of those before it.
#include "gpu_core_block.cuh"
#include "params.h"

using gpu_core::block_exclusive_sum;

/// The sum of `values[begin..end]`, in every thread.
__device__ uint32_t block_sum(const uint32_t* values, uint64_t begin, uint64_t end) {
    uint32_t sum = 0;
#pragma unroll 8
    for (uint64_t i = begin + threadIdx.x; i < end; i += BLOCK) sum += values[i];
    uint32_t total;
    block_exclusive_sum<BLOCK>(sum, total);
    return total;
}

extern "C" __global__ void gpu_core_scan_totals(const ScanParams p) {
    const uint64_t begin = blockIdx.x * p.chunk;
    const uint32_t total = block_sum(p.input, begin, min(begin + p.chunk, p.len));
    if (threadIdx.x == 0) p.totals[blockIdx.x] = total;
}

/// A thread writes only the elements it has read, so `out` may be `input`.
extern "C" __global__ void gpu_core_scan_chunks(const ScanParams p) {
    const uint64_t begin = blockIdx.x * p.chunk;
    const uint64_t end = min(begin + p.chunk, p.len);
    uint32_t carry = block_sum(p.totals, 0, blockIdx.x);
    for (uint64_t tile = begin; tile < end; tile += TILE) {
        const uint64_t first = tile + threadIdx.x * ITEMS;
        uint32_t items[ITEMS];
        uint32_t sum = 0;
#pragma unroll
        for (uint32_t k = 0; k < ITEMS; ++k) {
            items[k] = first + k < end ? p.input[first + k] : 0;
            sum += items[k];
        }
        uint32_t total;
        uint32_t running = carry + block_exclusive_sum<BLOCK>(sum, total);
#pragma unroll
        for (uint32_t k = 0; k < ITEMS; ++k) {
            if (first + k < end) p.out[first + k] = running;
            running += items[k];
        }
        carry += total;
    }
}
