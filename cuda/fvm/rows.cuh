// Walking the rows of a solver's matrix.
#pragma once

#include "gpu_core.cuh"
#include "params.h"

namespace fvm {

static_assert(SLICE_ROWS == gpu_core::WARP && ROW_BLOCK % SLICE_ROWS == 0, "a warp has a slice");

// The positions of a row's entries, for a range-based loop.
struct Entries {
    size_t first, last;

    struct Iterator {
        size_t at;
        __device__ size_t operator*() const { return at; }
        __device__ void operator++() { at += SLICE_ROWS; }
        __device__ bool operator!=(Iterator end) const { return at != end.at; }
    };

    __device__ Entries(const uint32_t* starts, uint32_t row)
        : first(size_t(starts[row / SLICE_ROWS]) * SLICE_ROWS + row % SLICE_ROWS),
          last(size_t(starts[row / SLICE_ROWS + 1]) * SLICE_ROWS + row % SLICE_ROWS) {}
    __device__ Iterator begin() const { return {first}; }
    __device__ Iterator end() const { return {last}; }
};

// Matrices have fewer than 2^31 rows.
__device__ inline uint32_t thread_row() {
    return uint32_t(gpu_core::thread_index());
}

}  // namespace fvm
