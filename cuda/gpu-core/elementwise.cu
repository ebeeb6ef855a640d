// Fill, copy, axpy and mask.
#include "gpu_core.cuh"
#include "params.h"

using gpu_core::grid_threads;
using gpu_core::thread_index;

template <typename Word>
__device__ void fill(const FillParams& p) {
    // With a stride that is a multiple of the period, a thread always writes the same word.
    const uint64_t stride = grid_threads() / p.period * p.period;
    if (thread_index() >= stride) return;
    const Word word = reinterpret_cast<const Word*>(p.pattern)[thread_index() % p.period];
    for (uint64_t i = thread_index(); i < p.words; i += stride) {
        reinterpret_cast<Word*>(p.out)[i] = word;
    }
}
static_assert(MAX_PATTERN <= BLOCK, "one block must span a period");

template <typename Word>
__device__ void copy(const CopyParams& p) {
    for (uint64_t i = thread_index(); i < p.words; i += grid_threads()) {
        reinterpret_cast<Word*>(p.out)[i] = reinterpret_cast<const Word*>(p.input)[i];
    }
}

template <typename Real>
__device__ void axpy(const AxpyParams<Real>& p) {
    for (uint64_t i = thread_index(); i < p.len; i += grid_threads()) p.y[i] += p.a * p.x[i];
}

template <typename Real>
__device__ void mask(const MaskParams<Real>& p) {
    for (uint64_t i = thread_index(); i < p.len; i += grid_threads()) {
        if (!p.keep[i]) p.y[i] = 0;
    }
}

#define KERNEL(name, Params, body)                               \
    extern "C" __global__ void gpu_core_##name(const Params p) { \
        body(p);                                                 \
    }

KERNEL(fill_1, FillParams, fill<uint8_t>)
KERNEL(fill_4, FillParams, fill<uint32_t>)
KERNEL(copy_1, CopyParams, copy<uint8_t>)
KERNEL(copy_4, CopyParams, copy<uint32_t>)
KERNEL(copy_16, CopyParams, copy<uint4>)
KERNEL(axpy_f32, AxpyParams<float>, axpy)
KERNEL(axpy_f64, AxpyParams<double>, axpy)
KERNEL(mask_f32, MaskParams<float>, mask)
KERNEL(mask_f64, MaskParams<double>, mask)
