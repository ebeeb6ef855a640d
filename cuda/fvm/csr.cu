// The product of a sparse matrix and a vector. A few threads share each row, so that a warp reads
// consecutive entries.

#include "gpu_core.cuh"
#include "params.h"

static_assert(CSR_BLOCK % 32 == 0, "shuffles need whole warps");

template <typename Real>
__device__ void multiply(const CsrParams<Real>& p) {
    const uint32_t lanes = 1u << p.log_lanes, lane = threadIdx.x & (lanes - 1);
    const uint64_t row = gpu_core::thread_index() >> p.log_lanes;
    Real sum = 0;
    if (row < p.rows) {
        const uint32_t end = p.starts[row + 1];
        for (uint32_t entry = p.starts[row] + lane; entry < end; entry += lanes) {
            sum += __ldg(p.values + entry) * __ldg(p.x + __ldg(p.columns + entry));
        }
    }
    for (uint32_t distance = lanes / 2; distance > 0; distance /= 2) {
        sum += __shfl_xor_sync(0xffffffff, sum, distance);
    }
    if (row < p.rows && lane == 0) p.y[row] = sum;
}

extern "C" __global__ void fvm_csr_f32(const CsrParams<float> p) {
    multiply(p);
}

extern "C" __global__ void fvm_csr_f64(const CsrParams<double> p) {
    multiply(p);
}
