// The tape that both backends run, and the kernels' parameters.
#pragma once

#include <stdint.h>

/// Slots that hold their own number, and fill the operands that an operation does not need.
constexpr uint32_t ZERO = 0;
constexpr uint32_t ONE = 1;
/// The `share` of a forward operation that multiplies its two terms.
constexpr uint32_t PRODUCT = 1;
/// The `share` of an operation that has none.
constexpr uint32_t NO_SHARE = 0;
/// Operands of one operation.
constexpr uint32_t INPUTS = 6;

/// What a tape gives for each literal: see `Query`.
constexpr uint32_t VALUE = 0;
constexpr uint32_t MARGINALS = 1;
constexpr uint32_t EXPLANATION = 2;
constexpr uint32_t GRADIENT = 3;
constexpr uint32_t LN_DERIVATIVES = 4;

/// The exponent of zero: below any other, yet `INPUTS` of them add up without overflow.
constexpr int32_t ZERO_EXPONENT = -(1 << 28);

/// The size of the mantissas that one thread handles when a batch is in device memory.
constexpr uint32_t THREAD_BYTES = 16;
/// Threads per block, except where a block steps through levels. Small blocks spread a narrow level
/// over more multiprocessors.
constexpr uint32_t BLOCK = 64;
/// The same for a level that fills the GPU many times over.
constexpr uint32_t WIDE_BLOCK = 128;
/// The most threads of a block that steps through levels.
constexpr uint32_t WALK_BLOCK = 512;

/// One step of the tape. Every field but a special `share` is a slot.
///
/// Forward, the first and the last three inputs each multiply to a term. `out` gets the terms'
/// product, or their sum, and then `share` gets the smaller term's part of that sum, negated if it
/// is the second. Backward, the inputs add up to a flow. It goes to `out`, or is divided by the
/// value in `share`: the first term's part replaces that value and the second's goes to `out`.
struct alignas(16) Op {
    uint32_t out;
    uint32_t share;
    uint32_t inputs[INPUTS];
};

/// Where a variable enters the tape.
struct Leaf {
    /// Slots for its two weights over a scale, and for that scale. `ZERO` if nothing reads it.
    uint32_t values[3];
    /// If set, the scale is the weights' sum, or for `EXPLANATION` the larger. Otherwise it is 1.
    uint32_t is_scaled;
};

/// Where one root's results for a variable leave the tape.
struct Outlet {
    /// The flows into its two literals and into its gap, or the derivatives by its two weights.
    uint32_t slots[3];
};

/// A plan on the device.
struct TapeView {
    const Op* ops;
    /// Level `l` is `ops[starts[l]..starts[l + 1]]`.
    const uint32_t* starts;
    const Leaf* leaves;
    /// The slot of each root's Z.
    const uint32_t* totals;
    /// As `[root][variable]`. Not used for `VALUE`.
    const Outlet* outlets;
    uint32_t op_count;
    uint32_t levels;
    uint32_t forward_levels;
    uint32_t variables;
    uint32_t roots;
    uint32_t query;
};

/// The caller's arrays, from the first row that a launch handles.
struct BatchView {
    const void* weights;
    double* ln_z;
    /// Not used for `VALUE`.
    void* results;
    uint32_t rows;
};

/// Values in device memory, as `[slot][row]`.
struct StoreView {
    void* reals;
    int32_t* exponents;
    /// Threads' worth of rows.
    uint32_t groups;
};

/// For the kernel that keeps a row in shared memory.
struct ResidentParams {
    TapeView tape;
    BatchView batch;
    /// Reals that precede the exponents.
    uint32_t slots;
};

/// For the kernels that move a batch into or out of the store.
struct EdgeParams {
    TapeView tape;
    BatchView batch;
    StoreView store;
    /// `2^lane_bits` neighbouring threads handle one variable.
    uint32_t lane_bits;
};

/// For the kernels that run one level.
struct LevelParams {
    const Op* ops;
    StoreView store;
    uint32_t count;
    /// `2^lane_bits` neighbouring threads handle one operation.
    uint32_t lane_bits;
    /// Whether the last rows go first. Alternating it starts each level on rows still in the cache.
    uint32_t reversed;
    uint32_t query;
};

/// For the kernel that steps through `first..last` levels.
struct WalkParams {
    TapeView tape;
    StoreView store;
    uint32_t first;
    uint32_t last;
    uint32_t lane_bits;
};
