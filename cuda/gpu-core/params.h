// Parameters and constants of the primitives. `cargo xtask bindings` derives the Rust from this.
#pragma once

#include <stdint.h>

/// Threads per block, for every primitive.
constexpr uint32_t BLOCK = 256;
/// The most blocks that share a reduction, scan or sort. Each takes one contiguous chunk.
constexpr uint32_t MAX_CHUNKS = 1024;
/// Elements per thread in one tile of a scan or sort.
constexpr uint32_t ITEMS = 8;
/// Chunks are whole numbers of tiles.
constexpr uint32_t TILE = BLOCK * ITEMS;
/// Key bits per sorting pass.
constexpr uint32_t DIGIT_BITS = 8;
/// The largest element that can be filled in, in bytes.
constexpr uint32_t MAX_PATTERN = 256;

struct FillParams {
    uint8_t* out;
    /// Length of `out` and of `pattern`, in the kernel's words.
    uint64_t words;
    uint64_t period;
    uint8_t pattern[MAX_PATTERN];
};

struct CopyParams {
    const uint8_t* input;
    uint8_t* out;
    uint64_t words;
};

template <typename Real>
struct AxpyParams {
    const Real* x;
    Real* y;
    uint64_t len;
    Real a;
};

template <typename Real>
struct MaskParams {
    const uint8_t* keep;
    Real* y;
    uint64_t len;
};

/// Sum of x.
constexpr uint32_t REDUCE_SUM = 0;
/// Sum of x y.
constexpr uint32_t REDUCE_DOT = 1;
/// Sum of (scale x)^2.
constexpr uint32_t REDUCE_SQUARES = 2;
/// Largest |x|, or NaN if there is one.
constexpr uint32_t REDUCE_MAX_ABS = 3;

template <typename Real>
struct ReduceParams {
    const Real* x;
    const Real* y;
    /// One result per block.
    double* out;
    uint64_t len;
    uint64_t chunk;
    double scale;
    uint32_t kind;
};

struct ScanParams {
    const uint32_t* input;
    uint32_t* out;
    /// One sum per chunk.
    uint32_t* totals;
    uint64_t len;
    uint64_t chunk;
};

struct SortParams {
    const uint64_t* keys;
    const uint32_t* values;
    uint64_t* keys_out;
    uint32_t* values_out;
    /// Indexed [digit][chunk]: counts after counting, first output positions after the scan.
    uint32_t* counts;
    uint64_t len;
    uint64_t chunk;
    uint32_t shift;
    uint32_t digit_mask;
};
