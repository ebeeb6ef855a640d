// Parameters and constants of the prover's kernels. `cargo xtask bindings` derives the Rust.
//
// Matrices are column-major, with a power of two of rows. A QM31 column is four such columns.
// Twiddle tables and Merkle trees are heaps: position i of a domain of 2^n points is node 2^n + i.
#pragma once

#include <stdint.h>

/// The modulus, 2^31 - 1.
constexpr uint32_t P = 0x7fffffff;
/// Threads per block.
constexpr uint32_t BLOCK = 256;
/// The most columns that one launch names.
constexpr uint32_t MAX_COLUMNS = 128;
/// The log size of the largest domain.
constexpr uint32_t MAX_LOG_SIZE = 30;
/// Words in a Blake2s message block.
constexpr uint32_t MESSAGE_WORDS = 16;
/// Words in a Blake2s digest.
constexpr uint32_t DIGEST_WORDS = 8;

/// (a + bi) + (c + di)u, with i^2 = -1 and u^2 = 2 + i.
struct alignas(16) Secure {
    uint32_t words[4];
};

/// Columns that are read as if lifted to the launch's rows.
struct ColumnsView {
    const uint32_t* columns[MAX_COLUMNS];
    /// By how many doublings each is lifted.
    uint8_t lifts[MAX_COLUMNS];
    uint32_t count;
};

/// Log of the elements that one block transforms.
constexpr uint32_t LOG_TILE = 13;
/// The most layers of a pass whose tile is not contiguous.
constexpr uint32_t STRIDED_LAYERS = 9;

struct FftParams {
    ColumnsView sources;
    uint32_t* target;
    const uint32_t* forward;
    const uint32_t* inverse;
    /// Receives the least (column << 32 | row) whose word is not below P.
    uint64_t* flag;
    /// The number that the flag gives to the first source.
    uint32_t first_column;
    /// The heap node of each source's first row.
    uint32_t source_node;
    uint32_t log_source;
    uint32_t log_target;
    /// A strided pass does layers `first_layer..end_layer`.
    uint32_t first_layer;
    uint32_t end_layer;
};

struct AbsorbParams {
    ColumnsView message;
    uint32_t* tree;
    uint32_t log_nodes;
    /// The level that holds the state so far, if `words_before` is not zero.
    uint32_t from_level;
    uint32_t level;
    uint32_t words_before;
    /// Rows are 2^spread words apart.
    uint32_t spread;
    uint32_t is_last;
};

/// A block of the tree kernel can climb this many levels.
constexpr uint32_t BLOCK_LEVELS = 9;

struct NodesParams {
    uint32_t* tree;
    uint32_t* root;
    uint32_t log_nodes;
    /// The level of the first parents to compute, and the number of levels.
    uint32_t level;
    uint32_t levels;
};

/// A nonce is hi 2^32 + lo with lo below 2^LOG_NONCE_LOW, and its rank hi 2^LOG_NONCE_LOW + lo.
constexpr uint32_t LOG_NONCE_LOW = 20;
constexpr uint32_t NONCES_PER_THREAD = 8;

struct GrindParams {
    uint32_t seed[DIGEST_WORDS];
    /// Receives the least rank whose hash has none of the bits of `mask`.
    uint64_t* found;
    uint64_t first_rank;
    uint32_t mask;
};

struct CombineParams {
    Secure factors[MAX_COLUMNS];
    ColumnsView terms;
    uint32_t* out;
    uint32_t log_rows;
    uint32_t accumulate;
};

/// One sample point's share of the quotient: (numerator - slope y - offset) / line.
struct Divisor {
    Secure slope;
    Secure offset;
    /// The line is line[0] + line[1] x + line[2] y, in CM31.
    uint32_t line[3][2];
    /// The heap node of the first row.
    uint32_t node;
    uint32_t accumulate;
};

struct DivideParams {
    Divisor divisor;
    const uint32_t* numerator;
    const uint32_t* forward;
    uint32_t* out;
    uint32_t log_numerator;
    uint32_t log_rows;
};

struct FoldParams {
    Secure challenge;
    const uint32_t* source;
    const uint32_t* inverse;
    uint32_t* out;
    uint32_t log_rows;
    uint32_t is_circle;
};

constexpr uint32_t LOG_SAMPLE_ROWS = 3;

struct SampleParams {
    /// The point's y, x, 2x^2 - 1, ...: one per layer, then zeros.
    Secure coordinates[MAX_LOG_SIZE];
    ColumnsView sampled;
    const uint32_t* inverse;
    /// Four unreduced sums per column, which start at zero.
    uint64_t* sums;
    uint32_t node;
    uint32_t log_rows;
};

struct RunsParams {
    uint32_t* columns;
    /// One word per run and coordinate: totals to write, or carries to start from.
    uint32_t* runs;
    Secure shift;
    uint32_t log_rows;
    uint32_t log_runs;
};

struct GatherParams {
    const uint32_t* matrix;
    const uint32_t* rows;
    uint32_t* out;
    uint64_t count;
    uint32_t width;
    uint32_t log_rows;
};

/// So many words of a generated kernel's table fit among its parameters.
constexpr uint32_t INLINE_WORDS = 1000;

/// The argument of a kernel that was generated from an AIR.
struct ProgramParams {
    /// The table holds its columns' addresses, then its constants. This is the start of it.
    uint32_t table[INLINE_WORDS];
    const uint32_t* rest_of_table;
    uint32_t* out;
    /// Receives the least (check << 32 | row) that fails.
    uint64_t* flag;
    uint32_t log_rows;
    uint32_t accumulate;
};
