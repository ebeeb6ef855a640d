// Evaluates a small circuit in one launch: a block per row, every slot in shared memory.
#include "gpu_core.cuh"
#include "tape.cuh"

using namespace circuit;

namespace {

template <typename Real>
__device__ void evaluate(const ResidentParams& p) {
    auto* reals = gpu_core::dynamic_shared<char>();
    const Slots<Real, 1> slots{reals, reals + p.slots * sizeof(Real), 1};
    for (uint32_t item = threadIdx.x; item <= p.tape.variables; item += blockDim.x) {
        enter(p.tape, p.batch, slots, item, blockIdx.x);
    }
    __syncthreads();
    walk(p.tape, slots, 0, p.tape.levels, threadIdx.x, blockDim.x, true);
    for (uint32_t item = threadIdx.x; item < result_items(p.tape); item += blockDim.x) {
        leave(p.tape, p.batch, slots, item, blockIdx.x);
    }
}

}  // namespace

extern "C" __global__ void __launch_bounds__(WALK_BLOCK, 2)
    circuit_resident_f32(const ResidentParams p) {
    evaluate<float>(p);
}

extern "C" __global__ void __launch_bounds__(WALK_BLOCK, 2)
    circuit_resident_f64(const ResidentParams p) {
    evaluate<double>(p);
}
