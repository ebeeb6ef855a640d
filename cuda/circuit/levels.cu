// Evaluates a large circuit level by level, with its slots in device memory.
//
// Neighbouring threads take neighbouring rows of one item, so every access is contiguous. The
// grid's x runs over items and its y over rows.
#include "gpu_core.cuh"
#include "tape.cuh"

using namespace circuit;

namespace {

static_assert(BLOCK % 32 == 0 && WALK_BLOCK % 32 == 0, "up to a warp shares an item");

/// This thread's part of a launch.
struct Task {
    uint32_t item;
    uint32_t row;
    bool has_rows;
    Slots<THREAD_ROWS> slots;
};

__device__ Task task(const StoreView& store, uint32_t lane_bits, bool reversed = false) {
    const uint32_t tile = reversed ? gridDim.y - 1 - blockIdx.y : blockIdx.y;
    const uint32_t group = tile << lane_bits | (threadIdx.x & ((1 << lane_bits) - 1));
    const uint32_t row = group * THREAD_ROWS;
    return {blockIdx.x * (blockDim.x >> lane_bits) + (threadIdx.x >> lane_bits),
            row,
            group < store.groups,
            {reinterpret_cast<char*>(store.reals + row),
             reinterpret_cast<char*>(store.exponents + row), store.groups}};
}

}  // namespace

extern "C" __global__ void __launch_bounds__(BLOCK) circuit_enter(const EdgeParams p) {
    const Task t = task(p.store, p.lane_bits);
    if (t.has_rows && t.item <= p.tape.variables) enter(p.tape, p.batch, t.slots, t.item, t.row);
}

extern "C" __global__ void __launch_bounds__(BLOCK) circuit_forward(const LevelParams p) {
    const Task t = task(p.store, p.lane_bits, p.reversed);
    if (t.has_rows && t.item < p.count) forward(Op{p.ops[t.item]}, t.slots);
}

extern "C" __global__ void __launch_bounds__(BLOCK) circuit_backward(const LevelParams p) {
    const Task t = task(p.store, p.lane_bits, p.reversed);
    if (t.has_rows && t.item < p.count) backward(Op{p.ops[t.item]}, t.slots);
}

/// Runs consecutive narrow levels. One block owns its rows, so a barrier replaces a launch.
extern "C" __global__ void __launch_bounds__(WALK_BLOCK) circuit_walk(const WalkParams p) {
    const Task t = task(p.store, p.lane_bits);
    walk(p.tape, t.slots, p.first, p.last, t.item, blockDim.x >> p.lane_bits, t.has_rows);
}

extern "C" __global__ void __launch_bounds__(BLOCK) circuit_leave(const EdgeParams p) {
    const Task t = task(p.store, p.lane_bits);
    if (t.has_rows && t.item < result_items(p.tape, p.batch)) {
        leave(p.tape, p.batch, t.slots, t.item, t.row);
    }
}
