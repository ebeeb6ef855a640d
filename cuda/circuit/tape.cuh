// Runs the tape's operations for one thread's rows, wherever their values are kept.
#pragma once

#include "wide.cuh"

namespace circuit {

/// One value of each of a thread's rows, moved by one instruction.
template <typename T, int ROWS>
struct alignas(ROWS * sizeof(T)) Pack {
    T rows[ROWS];
};

/// The slots of `ROWS` rows.
template <int ROWS>
struct Slots {
    using Reals = Pack<double, ROWS>;
    using Exponents = Pack<int32_t, ROWS>;

    char* reals;
    char* exponents;
    /// Packs from one slot to the next.
    uint32_t stride;

    /// With the stride in bytes, an address takes one instruction.
    template <typename T>
    __device__ T& at(char* base, uint32_t slot) const {
        return *reinterpret_cast<T*>(base + size_t{slot} * (stride * uint32_t{sizeof(T)}));
    }

    __device__ Reals& real(uint32_t slot) const { return at<Reals>(reals, slot); }

    __device__ void load(uint32_t slot, Wide (&value)[ROWS]) const {
        const Reals mantissa = real(slot);
        const Exponents exponent = at<Exponents>(exponents, slot);
        for (int r = 0; r < ROWS; ++r) value[r] = {mantissa.rows[r], exponent.rows[r]};
    }

    __device__ void store(uint32_t slot, const Wide (&value)[ROWS]) const {
        Reals mantissa;
        Exponents exponent;
        for (int r = 0; r < ROWS; ++r) {
            mantissa.rows[r] = value[r].mantissa;
            exponent.rows[r] = value[r].exponent;
        }
        real(slot) = mantissa;
        at<Exponents>(exponents, slot) = exponent;
    }
};

template <int ROWS>
__device__ inline void forward(const Op& op, const Slots<ROWS>& slots) {
    Wide in[INPUTS][ROWS], out[ROWS];
    for (uint32_t i = 0; i < INPUTS; ++i) slots.load(op.inputs[i], in[i]);
    Pack<double, ROWS> share;
    for (int r = 0; r < ROWS; ++r) {
        const Wide a = in[0][r] * in[1][r] * in[2][r], b = in[3][r] * in[4][r] * in[5][r];
        out[r] = op.share == PRODUCT ? normalised(a * b) : sum(a, b, share.rows[r]);
    }
    slots.store(op.out, out);
    if (op.share > ONE) slots.real(op.share) = share;
}

template <int ROWS>
__device__ inline void backward(const Op& op, const Slots<ROWS>& slots) {
    Pack<double, ROWS> in[INPUTS], out, share = slots.real(op.share);
    for (uint32_t i = 0; i < INPUTS; ++i) in[i] = slots.real(op.inputs[i]);
    for (int r = 0; r < ROWS; ++r) {
        const double flow = (in[0].rows[r] + in[1].rows[r] + in[2].rows[r]) +
                            (in[3].rows[r] + in[4].rows[r] + in[5].rows[r]);
        // Without a share, which reads as zero, the second part is the whole flow.
        divide(flow, share.rows[r], share.rows[r], out.rows[r]);
    }
    slots.real(op.out) = out;
    if (op.share > ONE) slots.real(op.share) = share;
}

/// Runs levels `first..last` with one block, which takes `width` operations at a time; this thread
/// takes the one at `place`. Every thread of the block must call it.
template <int ROWS>
__device__ inline void walk(const TapeView& tape, const Slots<ROWS>& slots, uint32_t first,
                            uint32_t last, uint32_t place, uint32_t width, bool has_rows) {
    if (first == last) return;
    // The next operation and level are fetched a step early: the barrier would expose the wait.
    const auto fetch = [&](uint32_t start) {
        return tape.ops[min(start + place, tape.op_count - 1)];
    };
    uint32_t start = tape.starts[first], end = tape.starts[first + 1];
    Op op = fetch(start);
    for (uint32_t level = first; level < last; ++level) {
        const uint32_t next_end = tape.starts[min(level + 2, tape.levels)];
        while (start < end) {
            const uint32_t stop = min(start + width, end);
            const Op next = fetch(stop);
            if (has_rows && start + place < stop) {
                level < tape.forward_levels ? forward(op, slots) : backward(op, slots);
            }
            op = next;
            start = stop;
        }
        end = next_end;
        __syncthreads();
    }
}

/// Stores one input of rows `row..row + ROWS`: the constants for item 0, else variable `item - 1`.
/// Rows past the batch repeat its last.
template <int ROWS>
__device__ inline void enter(const TapeView& tape, const BatchView& batch, const Slots<ROWS>& slots,
                             uint32_t item, uint32_t row) {
    Wide values[3][ROWS];
    if (item == 0) {
        for (uint32_t slot = ZERO; slot <= ONE; ++slot) {
            for (Wide& value : values[slot]) value = {static_cast<double>(slot), 0};
            slots.store(slot, values[slot]);
        }
        return;
    }
    const uint32_t variable = item - 1;
    for (int r = 0; r < ROWS; ++r) {
        const size_t source = min(row + r, batch.rows - 1);
        Wide leaf[3];
        leaf_values(batch.weights + 2 * (source * tape.variables + variable), leaf);
        for (int i = 0; i < 3; ++i) values[i][r] = leaf[i];
    }
    const Leaf leaf = tape.leaves[variable];
    for (int i = 0; i < 3; ++i) {
        if (leaf.values[i] != ZERO) slots.store(leaf.values[i], values[i]);
    }
}

/// Writes one result of rows `row..row + ROWS`: ln Z for item 0, else variable `item - 1`.
template <int ROWS>
__device__ inline void leave(const TapeView& tape, const BatchView& batch, const Slots<ROWS>& slots,
                             uint32_t item, uint32_t row) {
    Wide z[ROWS];
    slots.load(tape.total, z);
    if (item == 0) {
        for (int r = 0; r < ROWS; ++r) {
            if (row + r < batch.rows) batch.ln_z[row + r] = ln(z[r]);
        }
        return;
    }
    const Leaf leaf = tape.leaves[item - 1];
    Pack<double, ROWS> flows[3];
    for (int i = 0; i < 3; ++i) flows[i] = slots.real(leaf.flows[i]);
    for (int r = 0; r < ROWS; ++r) {
        if (row + r >= batch.rows) break;
        const size_t at = 2 * (size_t{row + r} * tape.variables + item - 1);
        const double own[3] = {flows[0].rows[r], flows[1].rows[r], flows[2].rows[r]};
        leaf_marginals(batch.weights + at, own, z[r].mantissa, batch.marginals + at);
    }
}

/// How many items `leave` has for each row.
__device__ inline uint32_t result_items(const TapeView& tape, const BatchView& batch) {
    return batch.has_marginals ? tape.variables + 1 : 1;
}

}  // namespace circuit
