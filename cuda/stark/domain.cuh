// Positions in circle domains, and their twiddles. twiddles.rs describes the tables.
#pragma once

#include "field.cuh"

/// The row that `row` reads in a column that is `doublings` times lower.
INLINE uint32_t lift(uint32_t row, uint32_t doublings) {
    return (row >> (doublings + 1) << 1) | (row & 1);
}

/// The doubled twiddle of FFT layer `layer` at heap node `node`, from either table.
INLINE uint32_t twiddle(const uint32_t* table, uint32_t layer, uint32_t node) {
    const uint32_t pair = node >> (layer + 1);
    if (layer > 0) return table[pair];
    if (pair == 1) return 2 * (P - 1);
    return table[(pair >> 1) ^ 1] ^ ((pair ^ (pair >> 1)) & 1 ? 2 * P : 0);
}

/// Records `row` of item `item` if it is the first failure so far.
INLINE void raise(uint64_t* flag, uint32_t item, uint32_t row) {
    atomicMin(reinterpret_cast<unsigned long long*>(flag), uint64_t{item} << 32 | row);
}
