// The steps of a multigrid cycle, and the vector arithmetic of the iterations around it.

#include "rows.cuh"

using namespace fvm;

// Entries whose loads are in flight together: a hexahedron's, and most of any aggregate's. A small
// level waits for memory and not for bandwidth, so it takes the longer batch.
constexpr uint32_t SHORT_BATCH = 6, LONG_BATCH = 24;

// A row of a matrix, with one batch of its entries in registers.
template <typename Real, uint32_t BATCH>
struct Row {
    const uint32_t* all_columns;
    const Real* weights;
    uint32_t row;
    Entries entries;
    Real own_weight;
    uint32_t columns[BATCH];
    Real factors[BATCH];

    __device__ Row(const PatternView& pattern, const Real* weights, const Real* sums, uint32_t row)
        : all_columns(pattern.columns),
          weights(weights),
          row(row),
          entries(pattern.starts, row),
          own_weight(__ldg(sums + row)) {
        fetch();
    }

    __device__ void fetch() {
#pragma unroll
        for (uint32_t i = 0; i < BATCH; ++i) {
            const size_t entry = entries.first + i * SLICE_ROWS;
            columns[i] = entry < entries.last ? __ldg(all_columns + entry) : row;
            factors[i] = entry < entries.last ? __ldg(weights + entry) : Real(0);
        }
        entries.first += BATCH * SLICE_ROWS;
    }

    // `own` is `x[row]`. This uses the row up.
    __device__ Real times(const Real* x, Real own) {
        Real sum = own_weight * own;
#pragma unroll 1
        for (;; fetch()) {
#pragma unroll
            for (uint32_t i = 0; i < BATCH; ++i) sum += factors[i] * (own - x[columns[i]]);
            if (entries.first >= entries.last) return sum;
        }
    }
};

extern "C" __global__ void fvm_product(const ProductParams p) {
    const uint32_t row = thread_row();
    if (row >= p.pattern.rows) return;
    p.y[row] = Row<double, SHORT_BATCH>(p.pattern, p.weights, p.sums, row).times(p.x, p.x[row]);
}

// The steps of a cycle overlap: each fetches its constants while the one before is still running.
template <uint32_t BATCH>
__device__ inline void relax(const RelaxParams& p) {
    gpu_core::release_next();
    const uint32_t row = thread_row();
    if (row >= p.pattern.rows) return;
    const float step = p.inverse ? p.damping * p.inverse[row] : 0;
    Row<float, BATCH> links(p.pattern, p.weights, p.sums, row);
    gpu_core::await_previous();
    const float own = p.x[row], b = p.b[row], residual = b - links.times(p.x, own);
    p.out[row] = p.inverse ? own + step * residual : residual;
}

extern "C" __global__ void fvm_relax(const RelaxParams p) {
    relax<SHORT_BATCH>(p);
}

extern "C" __global__ void fvm_relax_small(const RelaxParams p) {
    relax<LONG_BATCH>(p);
}

extern "C" __global__ void fvm_enter(const EnterParams p) {
    const uint32_t row = thread_row();
    if (row >= p.rows) return;
    const float b = float(p.residual[row]), step = p.damping * p.inverse[row];
    p.b[row] = b;
    p.x[row] = step * b;
}

extern "C" __global__ void fvm_restrict(const RestrictParams p) {
    gpu_core::release_next();
    const uint32_t row = thread_row();
    if (row >= p.aggregates.count) return;
    const uint32_t first = p.aggregates.starts[row], last = p.aggregates.starts[row + 1];
    const float step = p.damping * p.inverse[row];
    gpu_core::await_previous();
    float b = 0;
#pragma unroll 8
    for (uint32_t at = first; at < last; ++at) b += p.residual[p.aggregates.members[at]];
    p.b[row] = b;
    p.x[row] = step * b;
}

extern "C" __global__ void fvm_prolong(const ProlongParams p) {
    gpu_core::release_next();
    const uint32_t row = thread_row();
    if (row >= p.rows) return;
    const uint32_t aggregate = p.of_row[row];
    gpu_core::await_previous();
    const float own = p.x[row];
    p.x[row] = aggregate == NO_ROW ? own : own + p.coarse[aggregate];
}

// A warp has a row.
extern "C" __global__ void fvm_dense(const DenseParams p) {
    gpu_core::release_next();
    gpu_core::await_previous();
    const uint32_t row = thread_row() / gpu_core::WARP, lane = threadIdx.x % gpu_core::WARP;
    double sum = 0;
    for (uint32_t column = lane; row < p.rows && column < p.rows; column += gpu_core::WARP) {
        sum += p.inverse[row * p.rows + column] * p.b[column];
    }
    for (uint32_t distance = gpu_core::WARP / 2; distance > 0; distance /= 2) {
        sum += __shfl_xor_sync(gpu_core::FULL_WARP, sum, distance);
    }
    if (row < p.rows && lane == 0) p.x[row] = float(sum);
}

template <typename From, typename To>
__device__ inline void convert(const ConvertParams<From, To>& p) {
    const uint64_t i = gpu_core::thread_index();
    if (i < p.len) p.y[i] = To(p.scale * p.x[i]);
}

extern "C" __global__ void fvm_narrow(const ConvertParams<double, float> p) {
    convert(p);
}

extern "C" __global__ void fvm_widen(const ConvertParams<float, double> p) {
    convert(p);
}

extern "C" __global__ void fvm_combine(const CombineParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i >= p.len) return;
    const double x = p.x[i], z = p.z ? p.z[i] : 1.0, y = p.b != 0 ? p.y[i] : 0.0;
    p.y[i] = p.a * x * z + p.b * y;
}

extern "C" __global__ void fvm_tighten(const TightenParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i < p.len && p.wanted[i] < p.limits[i]) p.limits[i] = p.margin * p.wanted[i];
}
