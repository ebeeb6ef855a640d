// Row-wise arithmetic on columns: linear combinations, quotients, FRI folds, samples and openings.
#include "domain.cuh"

using gpu_core::FULL_WARP;
using gpu_core::thread_index;
using gpu_core::WARP;

/// A sum of QM31 x M31 products. It must be shrunk after every four.
struct Products {
    uint64_t sums[4] = {};

    INLINE void add(QM31 factor, M31 value) {
#pragma unroll
        for (int k = 0; k < 4; ++k) sums[k] += wide(factor.words[k], value);
    }

    INLINE void shrink() {
#pragma unroll
        for (int k = 0; k < 4; ++k) sums[k] = ::shrink(sums[k]);
    }

    INLINE QM31 total() const {
        return each([&](int k) { return reduce(sums[k]); });
    }
};

/// Each thread takes two rows, which lifting keeps side by side.
extern "C" __global__ void stark_combine(const CombineParams p) {
    constexpr int GROUP = 8;
    static_assert(MAX_COLUMNS % GROUP == 0);
    const uint32_t row = 2 * thread_index();
    if (row >> p.log_rows) return;
    Products even, odd;
    for (uint32_t first = 0; first < p.terms.count; first += GROUP) {
        uint2 pairs[GROUP];
#pragma unroll
        for (int j = 0; j < GROUP; ++j) {
            const uint32_t* start =
                p.terms.columns[first + j] + lift(row, p.terms.lifts[first + j]);
            const bool exists = first + j < p.terms.count;
            pairs[j] = exists ? __ldg(reinterpret_cast<const uint2*>(start)) : make_uint2(0, 0);
        }
#pragma unroll
        for (int j = 0; j < GROUP; ++j) {
            even.add(p.factors[first + j], pairs[j].x);
            odd.add(p.factors[first + j], pairs[j].y);
            if (j % 4 == 3) even.shrink(), odd.shrink();
        }
    }
#pragma unroll
    for (int k = 0; k < 4; ++k) {
        uint2& out = *reinterpret_cast<uint2*>(p.out + (uint64_t(k) << p.log_rows) + row);
        const uint2 before = p.accumulate ? out : make_uint2(0, 0);
        out = make_uint2(reduce(even.sums[k] + before.x), reduce(odd.sums[k] + before.y));
    }
}

extern "C" __global__ void stark_divide(const DivideParams p) {
    const uint32_t row = thread_index();
    if (row >> p.log_rows) return;
    const Divisor& d = p.divisor;
    // Doubled, like all twiddles.
    const uint32_t x = twiddle(p.forward, 1, d.node + row) ^ (row & 2 ? 2 * P : 0);
    const uint32_t y = twiddle(p.forward, 0, d.node + row) ^ (row & 1 ? 2 * P : 0);
    const auto line = [&](int k) {
        return add(d.line[0][k], add(mul_doubled(d.line[1][k], x), mul_doubled(d.line[2][k], y)));
    };
    const QM31 sum = load(p.numerator, p.log_numerator, lift(row, p.log_rows - p.log_numerator));
    const QM31 numerator = sub(sum, add(mul_doubled(d.slope, y), d.offset));
    const QM31 quotient = mul(numerator, inverse(CM31{line(0), line(1)}));
    const QM31 before = d.accumulate ? load(p.out, p.log_rows, row) : QM31{};
    store(p.out, p.log_rows, row, add(before, quotient));
}

extern "C" __global__ void stark_fold(const FoldParams p) {
    const uint32_t row = thread_index();
    if (row >> p.log_rows) return;
    const QM31 a = load(p.source, p.log_rows + 1, 2 * row);
    const QM31 b = load(p.source, p.log_rows + 1, 2 * row + 1);
    const uint32_t pair = (1u << p.log_rows) + row;
    const uint32_t factor = p.is_circle ? twiddle(p.inverse, 0, 2 * pair) : p.inverse[pair];
    store(p.out, p.log_rows, row, add(add(a, b), mul(mul_doubled(sub(a, b), factor), p.challenge)));
}

constexpr int SAMPLE_ROWS = 1 << LOG_SAMPLE_ROWS;

/// The weights of rows `row..row + SAMPLE_ROWS` in the value at the point, times the column's size:
/// the product over the layers of 1 +- coordinate / twiddle, signed by the row's bit.
INLINE void sample_weights(const SampleParams& p, uint32_t row, QM31 (&weights)[SAMPLE_ROWS]) {
    const auto share = [&](QM31 weight, uint32_t layer, uint32_t row) {
        const uint32_t factor = twiddle(p.inverse, layer, p.node + row % (1u << p.log_rows));
        return mul_doubled(mul(weight, p.coordinates[layer]), factor);
    };
    QM31 weight = {{1, 0, 0, 0}};
    for (uint32_t layer = LOG_SAMPLE_ROWS; layer < p.log_rows; ++layer) {
        const QM31 part = share(weight, layer, row);
        weight = row >> layer & 1 ? sub(weight, part) : add(weight, part);
    }
    weights[0] = weight;
#pragma unroll
    for (int layer = LOG_SAMPLE_ROWS - 1; layer >= 0; --layer) {
#pragma unroll
        for (int i = 0; i < SAMPLE_ROWS; i += 2 << layer) {
            const QM31 part = share(weights[i], layer, row + i);
            weights[i + (1 << layer)] = sub(weights[i], part);
            weights[i] = add(weights[i], part);
        }
    }
}

/// Sums `value` over the warp. Lane 8k receives coordinate k.
INLINE M31 warp_sum(QM31 value) {
    // Each of the first two steps halves the coordinates that a lane is responsible for.
    const auto trade = [](M31 low, M31 high, uint32_t lanes) {
        const bool upper = threadIdx.x & lanes;
        return add(upper ? high : low, __shfl_xor_sync(FULL_WARP, upper ? low : high, lanes));
    };
    const M31 first = trade(value.words[0], value.words[2], 16);
    const M31 second = trade(value.words[1], value.words[3], 16);
    M31 sum = trade(first, second, 8);
    for (int lanes = 4; lanes > 0; lanes /= 2) sum = trade(sum, sum, lanes);
    return sum;
}

struct alignas(16) SampleRows {
    M31 at[SAMPLE_ROWS];
};

INLINE SampleRows sample_rows(const SampleParams& p, uint32_t column, uint32_t row) {
    const uint32_t* start = p.sampled.columns[column] + row;
    const uint32_t size = 1u << p.log_rows;
    if (row + SAMPLE_ROWS <= size) return *reinterpret_cast<const SampleRows*>(start);
    SampleRows rows;
#pragma unroll
    for (int i = 0; i < SAMPLE_ROWS; ++i) rows.at[i] = row + i < size ? start[i] : 0;
    return rows;
}

extern "C" __global__ void __launch_bounds__(BLOCK, 3) stark_sample(const SampleParams p) {
    __shared__ M31 partial[BLOCK / WARP][MAX_COLUMNS * 4];
    const uint32_t row = thread_index() * SAMPLE_ROWS, lane = threadIdx.x % WARP;
    SampleRows next = sample_rows(p, 0, row);
    QM31 weights[SAMPLE_ROWS];
    sample_weights(p, row, weights);
    for (uint32_t column = 0; column < p.sampled.count; ++column) {
        const SampleRows rows = next;
        if (column + 1 < p.sampled.count) next = sample_rows(p, column + 1, row);
        Products products;
#pragma unroll
        for (int i = 0; i < SAMPLE_ROWS; ++i) {
            if (i == 4) products.shrink();
            products.add(weights[i], rows.at[i]);
        }
        const M31 sum = warp_sum(products.total());
        if (lane % 8 == 0) partial[threadIdx.x / WARP][4 * column + lane / 8] = sum;
    }
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < 4 * p.sampled.count; i += BLOCK) {
        unsigned long long sum = 0;
        for (uint32_t warp = 0; warp < BLOCK / WARP; ++warp) sum += partial[warp][i];
        // Integer sums do not depend on their order.
        atomicAdd(reinterpret_cast<unsigned long long*>(p.sums + i), sum);
    }
}

/// Visits one run of consecutive trace rows of one coordinate, in order. See lookups.rs.
template <typename Visit>
INLINE void walk_run(const RunsParams& p, uint32_t run, Visit visit) {
    uint32_t* column = p.columns + (uint64_t{blockIdx.y} << p.log_rows);
    const uint32_t log_pairs = p.log_rows - p.log_runs - 1, last = (1u << p.log_rows) - 1;
#pragma unroll 4
    for (uint32_t pair = 0; pair < 1u << log_pairs; ++pair) {
        const uint32_t row = __brev(pair) >> (32 - p.log_rows) | run << 1;
        visit(column[row]);
        visit(column[last - row]);
    }
}

extern "C" __global__ void stark_run_totals(const RunsParams p) {
    const uint32_t run = thread_index();
    if (run >> p.log_runs) return;
    M31 total = 0;
    walk_run(p, run, [&](M31& value) { total = add(total, value); });
    p.runs[(blockIdx.y << p.log_runs) + run] = total;
}

extern "C" __global__ void stark_run_sums(const RunsParams p) {
    const uint32_t run = thread_index();
    if (run >> p.log_runs) return;
    const uint32_t k = blockIdx.y, (&words)[4] = p.shift.words;
    const M31 shift = k < 2 ? (k == 0 ? words[0] : words[1]) : (k == 2 ? words[2] : words[3]);
    M31 sum = p.runs[(blockIdx.y << p.log_runs) + run];
    walk_run(p, run, [&](M31& value) { value = sum = add(sum, sub(value, shift)); });
}

extern "C" __global__ void stark_gather(const GatherParams p) {
    const uint64_t i = thread_index();
    if (i < p.count) p.out[i] = p.matrix[((i % p.width) << p.log_rows) + p.rows[i / p.width]];
}
