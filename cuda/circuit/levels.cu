// Evaluates a large circuit level by level, with its slots in device memory.
//
// Neighbouring threads take neighbouring rows of one item, so every access is contiguous. The
// grid's x runs over items and its y over rows.
#include "gpu_core.cuh"
#include "tape.cuh"

using namespace circuit;

namespace {

static_assert(BLOCK % 32 == 0 && WALK_BLOCK % 32 == 0, "up to a warp shares an item");
static_assert(WIDE_BLOCK >= BLOCK, "a level's kernels run with either");

/// This thread's part of a launch.
template <typename Real, int ROWS>
struct Task {
    uint32_t item;
    uint32_t row;
    bool has_rows;
    Slots<Real, ROWS> slots;

    __device__ Task(const StoreView& store, uint32_t lane_bits, bool reversed = false) {
        const uint32_t tile = reversed ? gridDim.y - 1 - blockIdx.y : blockIdx.y;
        const uint32_t group = tile << lane_bits | (threadIdx.x & ((1 << lane_bits) - 1));
        item = blockIdx.x * (blockDim.x >> lane_bits) + (threadIdx.x >> lane_bits);
        row = group * ROWS;
        has_rows = group < store.groups;
        slots = {static_cast<char*>(store.reals) + row * sizeof(Real),
                 reinterpret_cast<char*>(store.exponents + row), store.groups};
    }
};

template <typename Real, int ROWS>
__device__ void run_enter(const EdgeParams& p) {
    const Task<Real, ROWS> t(p.store, p.lane_bits);
    if (t.has_rows && t.item <= p.tape.variables) enter(p.tape, p.batch, t.slots, t.item, t.row);
}

/// Fetches this thread's operation while the level before is still running, then awaits that.
__device__ Op begin_level(const LevelParams& p, uint32_t item) {
    gpu_core::release_next();
    const Op op = p.ops[min(item, p.count - 1)];
    gpu_core::await_previous();
    return op;
}

template <typename Real, int ROWS>
__device__ void run_forward(const LevelParams& p) {
    const Task<Real, ROWS> t(p.store, p.lane_bits, p.reversed);
    const Op op = begin_level(p, t.item);
    if (t.has_rows && t.item < p.count) forward(op, t.slots, p.query);
}

template <typename Real, int ROWS>
__device__ void run_backward(const LevelParams& p) {
    const Task<Real, ROWS> t(p.store, p.lane_bits, p.reversed);
    const Op op = begin_level(p, t.item);
    if (t.has_rows && t.item < p.count) backward(op, t.slots);
}

/// Runs consecutive narrow levels. One block owns its rows, so a barrier replaces a launch.
template <typename Real, int ROWS>
__device__ void run_walk(const WalkParams& p) {
    const Task<Real, ROWS> t(p.store, p.lane_bits);
    gpu_core::release_next();
    gpu_core::await_previous();
    walk(p.tape, t.slots, p.first, p.last, t.item, blockDim.x >> p.lane_bits, t.has_rows);
}

template <typename Real, int ROWS>
__device__ void run_leave(const EdgeParams& p) {
    const Task<Real, ROWS> t(p.store, p.lane_bits);
    if (t.has_rows && t.item < result_items(p.tape)) leave(p.tape, p.batch, t.slots, t.item, t.row);
}

}  // namespace

#define KERNEL(step, shape, Real, ROWS, Params, THREADS)  \
    extern "C" __global__ void __launch_bounds__(THREADS) \
        circuit_##step##_##shape(const Params p) {        \
        run_##step<Real, ROWS>(p);                        \
    }

/// A step in each precision, for a single row and for a thread's worth.
#define KERNELS(step, Params, THREADS)                                      \
    KERNEL(step, f32_single, float, 1, Params, THREADS)                     \
    KERNEL(step, f64_single, double, 1, Params, THREADS)                    \
    KERNEL(step, f32, float, THREAD_BYTES / sizeof(float), Params, THREADS) \
    KERNEL(step, f64, double, THREAD_BYTES / sizeof(double), Params, THREADS)

KERNELS(enter, EdgeParams, BLOCK)
KERNELS(forward, LevelParams, WIDE_BLOCK)
KERNELS(backward, LevelParams, WIDE_BLOCK)
KERNELS(walk, WalkParams, WALK_BLOCK)
KERNELS(leave, EdgeParams, BLOCK)
