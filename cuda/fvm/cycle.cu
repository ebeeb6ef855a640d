// The steps of a multigrid cycle, and the vector arithmetic of the iterations around it.

#include "rows.cuh"

using namespace fvm;

// Entries whose loads are in flight together: a hexahedron's.
constexpr uint32_t BATCH = 6;

template <typename Real>
__device__ inline Real row_product(const PatternView& pattern, const Real* weights,
                                   const Real* sums, const Real* x, uint32_t row, Real own) {
    const Entries entries(pattern.starts, row);
    Real sum = __ldg(sums + row) * own;
#pragma unroll 1
    for (size_t first = entries.first; first < entries.last; first += BATCH * SLICE_ROWS) {
        uint32_t columns[BATCH];
        Real factors[BATCH];
#pragma unroll
        for (uint32_t i = 0; i < BATCH; ++i) {
            const size_t entry = first + i * SLICE_ROWS;
            columns[i] = entry < entries.last ? __ldg(pattern.columns + entry) : row;
            factors[i] = entry < entries.last ? __ldg(weights + entry) : Real(0);
        }
#pragma unroll
        for (uint32_t i = 0; i < BATCH; ++i) sum += factors[i] * (own - __ldg(x + columns[i]));
    }
    return sum;
}

extern "C" __global__ void fvm_product(const ProductParams p) {
    const uint32_t row = thread_row();
    if (row >= p.pattern.rows) return;
    p.y[row] = row_product(p.pattern, p.weights, p.sums, p.x, row, p.x[row]);
}

extern "C" __global__ void fvm_relax(const RelaxParams p) {
    const uint32_t row = thread_row();
    if (row >= p.pattern.rows) return;
    const float own = p.x[row], b = p.b[row], step = p.inverse ? p.damping * p.inverse[row] : 0;
    const float residual = b - row_product(p.pattern, p.weights, p.sums, p.x, row, own);
    p.out[row] = p.inverse ? own + step * residual : residual;
}

extern "C" __global__ void fvm_enter(const EnterParams p) {
    const uint32_t row = thread_row();
    if (row >= p.rows) return;
    const float b = float(p.residual[row]), step = p.damping * p.inverse[row];
    p.b[row] = b;
    p.x[row] = step * b;
}

extern "C" __global__ void fvm_restrict(const RestrictParams p) {
    const uint32_t row = thread_row();
    if (row >= p.aggregates.count) return;
    const uint32_t last = p.aggregates.starts[row + 1];
    const float step = p.damping * p.inverse[row];
    float b = 0;
#pragma unroll 8
    for (uint32_t at = p.aggregates.starts[row]; at < last; ++at) {
        b += p.residual[p.aggregates.members[at]];
    }
    p.b[row] = b;
    p.x[row] = step * b;
}

extern "C" __global__ void fvm_prolong(const ProlongParams p) {
    const uint32_t row = thread_row();
    if (row >= p.rows) return;
    const uint32_t aggregate = p.of_row[row];
    const float own = p.x[row];
    p.x[row] = aggregate == NO_ROW ? own : own + p.coarse[aggregate];
}

// A warp has a row.
extern "C" __global__ void fvm_dense(const DenseParams p) {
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
