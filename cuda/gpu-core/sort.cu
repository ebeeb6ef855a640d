// One pass of a stable least-significant-digit radix sort.
#include "gpu_core.cuh"
#include "params.h"

using gpu_core::FULL_WARP;
using gpu_core::WARP;

constexpr uint32_t DIGITS = 1u << DIGIT_BITS;
constexpr uint32_t WARPS = BLOCK / WARP;
static_assert(DIGITS == BLOCK, "each thread keeps the books of one digit");

__device__ uint32_t digit_of(const SortParams& p, uint64_t key) {
    return (key >> p.shift) & p.digit_mask;
}

extern "C" __global__ void gpu_core_sort_count(const SortParams p) {
    __shared__ uint32_t counts[DIGITS];
    counts[threadIdx.x] = 0;
    __syncthreads();
    const uint64_t begin = blockIdx.x * p.chunk;
    const uint64_t end = min(begin + p.chunk, p.len);
#pragma unroll 4
    for (uint64_t i = begin + threadIdx.x; i < end; i += BLOCK) {
        atomicAdd(&counts[digit_of(p, p.keys[i])], 1u);
    }
    __syncthreads();
    p.counts[threadIdx.x * gridDim.x + blockIdx.x] = counts[threadIdx.x];
}

/// How many earlier keys of this warp have `digit`; `seen` counts them across calls.
/// Lanes past the end of the input pass DIGITS.
__device__ uint32_t rank_in_warp(uint32_t digit, uint32_t* seen) {
    const uint32_t peers = __match_any_sync(FULL_WARP, digit);
    const uint32_t ahead = __popc(peers & ((1u << threadIdx.x % WARP) - 1));
    const uint32_t before = digit < DIGITS ? seen[digit] : 0;
    __syncwarp();
    if (digit < DIGITS && ahead == 0) seen[digit] = before + __popc(peers);
    __syncwarp();
    return before + ahead;
}

extern "C" __global__ void gpu_core_sort_scatter(const SortParams p) {
    __shared__ uint32_t starts[WARPS][DIGITS];
    const uint32_t warp = threadIdx.x / WARP;
    const uint64_t begin = blockIdx.x * p.chunk;
    const uint64_t end = min(begin + p.chunk, p.len);
    uint32_t next = p.counts[threadIdx.x * gridDim.x + blockIdx.x];
    for (uint64_t tile = begin; tile < end; tile += TILE) {
        // Each warp takes a contiguous part of the tile, which keeps equal digits in order.
        const uint64_t first = tile + warp * WARP * ITEMS + threadIdx.x % WARP;
        uint64_t keys[ITEMS];
        uint32_t ranks[ITEMS];
        for (uint32_t w = 0; w < WARPS; ++w) starts[w][threadIdx.x] = 0;
#pragma unroll
        for (uint32_t k = 0; k < ITEMS; ++k) {
            keys[k] = first + k * WARP < end ? p.keys[first + k * WARP] : 0;
        }
        __syncthreads();
#pragma unroll
        for (uint32_t k = 0; k < ITEMS; ++k) {
            const uint32_t digit = first + k * WARP < end ? digit_of(p, keys[k]) : DIGITS;
            ranks[k] = rank_in_warp(digit, starts[warp]);
        }
        __syncthreads();
        for (uint32_t w = 0; w < WARPS; ++w) {
            const uint32_t count = starts[w][threadIdx.x];
            starts[w][threadIdx.x] = next;
            next += count;
        }
        __syncthreads();
#pragma unroll
        for (uint32_t k = 0; k < ITEMS; ++k) {
            if (first + k * WARP >= end) break;
            const uint32_t to = starts[warp][digit_of(p, keys[k])] + ranks[k];
            p.keys_out[to] = keys[k];
            p.values_out[to] = p.values[first + k * WARP];
        }
        __syncthreads();
    }
}
