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
template <typename Real, int ROWS>
struct Slots {
    using Reals = Pack<Real, ROWS>;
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

    __device__ void load(uint32_t slot, Wide<Real> (&value)[ROWS]) const {
        const Reals mantissa = real(slot);
        const Exponents exponent = at<Exponents>(exponents, slot);
        for (int r = 0; r < ROWS; ++r) value[r] = {mantissa.rows[r], exponent.rows[r]};
    }

    __device__ void store(uint32_t slot, const Wide<Real> (&value)[ROWS]) const {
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

template <typename Real, int ROWS>
__device__ inline void forward(const Op& op, const Slots<Real, ROWS>& slots, uint32_t query) {
    Wide<Real> in[INPUTS][ROWS], out[ROWS];
    for (uint32_t i = 0; i < INPUTS; ++i) slots.load(op.inputs[i], in[i]);
    Pack<Real, ROWS> share;
    for (int r = 0; r < ROWS; ++r) {
        const Wide<Real> a = in[0][r] * in[1][r] * in[2][r], b = in[3][r] * in[4][r] * in[5][r];
        out[r] = op.share == PRODUCT ? normalised(a * b)
                                     : sum(a, b, query == EXPLANATION, share.rows[r]);
    }
    slots.store(op.out, out);
    if (op.share > ONE) slots.real(op.share) = share;
}

template <typename Real, int ROWS>
__device__ inline void backward(const Op& op, const Slots<Real, ROWS>& slots) {
    Pack<Real, ROWS> in[INPUTS], out, share = slots.real(op.share);
    for (uint32_t i = 0; i < INPUTS; ++i) in[i] = slots.real(op.inputs[i]);
    for (int r = 0; r < ROWS; ++r) {
        const Real flow = (in[0].rows[r] + in[1].rows[r] + in[2].rows[r]) +
                          (in[3].rows[r] + in[4].rows[r] + in[5].rows[r]);
        // Without a share, which reads as zero, the second part is the whole flow.
        divide(flow, share.rows[r], share.rows[r], out.rows[r]);
    }
    slots.real(op.out) = out;
    if (op.share > ONE) slots.real(op.share) = share;
}

/// Runs levels `first..last` with one block, which takes `width` operations at a time; this thread
/// takes the one at `place`. Every thread of the block must call it.
template <typename Real, int ROWS>
__device__ inline void walk(const TapeView& tape, const Slots<Real, ROWS>& slots, uint32_t first,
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
                level < tape.forward_levels ? forward(op, slots, tape.query) : backward(op, slots);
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
template <typename Real, int ROWS>
__device__ inline void enter(const TapeView& tape, const BatchView& batch,
                             const Slots<Real, ROWS>& slots, uint32_t item, uint32_t row) {
    Wide<Real> values[3][ROWS];
    if (item == 0) {
        for (uint32_t slot = ZERO; slot <= ONE; ++slot) {
            for (Wide<Real>& value : values[slot]) value = {static_cast<Real>(slot), 0};
            slots.store(slot, values[slot]);
        }
        return;
    }
    const uint32_t variable = item - 1;
    const Leaf leaf = tape.leaves[variable];
    for (int r = 0; r < ROWS; ++r) {
        const size_t at = 2 * (size_t{min(row + r, batch.rows - 1)} * tape.variables + variable);
        Wide<Real> own[3];
        leaf_values(static_cast<const Real*>(batch.weights) + at, leaf.is_scaled, tape.query, own);
        for (int i = 0; i < 3; ++i) values[i][r] = own[i];
    }
    for (int i = 0; i < 3; ++i) {
        if (leaf.values[i] != ZERO) slots.store(leaf.values[i], values[i]);
    }
}

/// How many items `leave` has for each row.
__device__ inline uint32_t result_items(const TapeView& tape) {
    return tape.query == VALUE ? tape.roots : tape.roots * (tape.variables + 1);
}

/// Writes one result of rows `row..row + ROWS`: first each root's ln Z, then each outlet's pair.
template <typename Real, int ROWS>
__device__ inline void leave(const TapeView& tape, const BatchView& batch,
                             const Slots<Real, ROWS>& slots, uint32_t item, uint32_t row) {
    Wide<Real> z[ROWS];
    if (item < tape.roots) {
        slots.load(tape.totals[item], z);
        for (int r = 0; r < ROWS; ++r) {
            if (row + r < batch.rows) batch.ln_z[size_t{row + r} * tape.roots + item] = ln(z[r]);
        }
        return;
    }
    const uint32_t index = item - tape.roots, root = index / tape.variables;
    const uint32_t variable = index - root * tape.variables;
    const Outlet outlet = tape.outlets[index];
    slots.load(tape.totals[root], z);
    const auto results = [&](int r) {
        const size_t first = size_t{row + r} * tape.roots * tape.variables;
        return static_cast<Real*>(batch.results) + 2 * (first + index);
    };
    if (tape.query >= GRADIENT) {
        for (int i = 0; i < 2; ++i) {
            Wide<Real> derivatives[ROWS];
            slots.load(outlet.slots[i], derivatives);
            for (int r = 0; r < ROWS; ++r) {
                if (row + r >= batch.rows) break;
                results(r)[i] = leaf_derivative(derivatives[r], z[r], tape.query);
            }
        }
        return;
    }
    const bool is_scaled = tape.leaves[variable].is_scaled;
    Pack<Real, ROWS> flows[3];
    for (int i = 0; i < 3; ++i) flows[i] = slots.real(outlet.slots[i]);
    for (int r = 0; r < ROWS; ++r) {
        if (row + r >= batch.rows) break;
        const size_t at = 2 * (size_t{row + r} * tape.variables + variable);
        const Real own[3] = {flows[0].rows[r], flows[1].rows[r], flows[2].rows[r]};
        leaf_marginals(static_cast<const Real*>(batch.weights) + at, is_scaled, tape.query, own,
                       z[r].mantissa, results(r));
    }
}

}  // namespace circuit
