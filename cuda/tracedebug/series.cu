// Residuals and signs: each entity's windows as a series of rows.
#include "common.cuh"

namespace {

/// One step of the moving average, rounding half to even.
__device__ int64_t next_drift(int64_t drift, int64_t norm) {
    const int64_t distance = norm - drift;
    const int64_t odd = (distance >> DRIFT_SHIFT) & 1;
    return drift + ((distance + (1 << (DRIFT_SHIFT - 1)) - 1 + odd) >> DRIFT_SHIFT);
}

/// What the drift needs of one row. Nothing here waits for a load until `opens` is called.
struct Step {
    int64_t norm;
    uint64_t window, previous_window;
    uint32_t entity, previous_entity;
    bool is_at_an_end;

    __device__ Step(const SignsParams& p, uint32_t row) : is_at_an_end(row == 0 || row >= p.rows) {
        const uint32_t here = min(row, p.rows - 1), previous = max(here, 1u) - 1;
        norm = p.signs[here].norm;
        window = p.windows[here].window, previous_window = p.windows[previous].window;
        entity = p.windows[here].entity, previous_entity = p.windows[previous].entity;
    }

    /// Whether it starts a series: it is the first row, lies beyond the table, has a new entity or
    /// follows a long silence.
    __device__ bool opens(uint32_t max_gap) const {
        return is_at_an_end | (entity != previous_entity) |
               (window - previous_window - 1 > max_gap);
    }
};

}  // namespace

extern "C" __global__ void tracedebug_residuals(const SignsParams p) {
    const uint64_t row = gpu_core::thread_index();
    if (row >= p.rows) return;
    const Window window = p.windows[row];
    const int64_t excess_us =
        static_cast<int64_t>(window.latency_us / window.count) - p.baseline_us;
    const int64_t latency = excess_us * 65536 / 1000;
    const int64_t error = (uint64_t{window.errors} << 16) / window.count;
    p.residuals[row] = {latency, error};
    p.signs[row].norm = (latency < 0 ? -latency : latency) + error;
}

/// Each warp follows the series that open in its 32 rows to their end.
///
/// Rounding makes the drift serial. All lanes run the same recurrence, and lane `k` keeps step
/// `k`, so that loads and stores stay coalesced and off the dependent chain.
extern "C" __global__ void tracedebug_drift(const SignsParams p) {
    const uint32_t lane = lane_index();
    const uint64_t home = gpu_core::thread_index() - lane;
    if (home >= p.rows) return;
    Step step(p, home + lane);
    uint32_t heads = __ballot_sync(FULL_WARP, step.opens(p.max_gap));
    if (heads == 0) return;

    int64_t drift = 0, last_norm = 0;
    uint32_t series_start = 0;
    for (uint32_t tile = home;; tile += WARP) {
        const Step next(p, tile + WARP + lane);
        int64_t my_drift = 0;
#pragma unroll
        for (uint32_t k = 0; k < WARP; ++k) {
            const int64_t norm = __shfl_sync(FULL_WARP, step.norm, k);
            drift = next_drift(heads >> k & 1 ? 0 : drift, norm);
            if (k == lane) my_drift = drift;
        }
        const int64_t norm_above = __shfl_up_sync(FULL_WARP, step.norm, 1);
        const uint32_t heads_so_far = heads << (WARP - 1 - lane);
        const uint32_t row = tile + lane;
        // In its own rows a warp owns what follows the first head; later, what precedes it.
        if (row < p.rows && (tile == home) == (heads_so_far != 0)) {
            p.signs[row].drift = my_drift;
            p.signs[row].slew =
                heads >> lane & 1 ? 0 : step.norm - (lane > 0 ? norm_above : last_norm);
            p.windows[row].position = heads_so_far ? __clz(heads_so_far) : row - series_start;
        }
        if (heads != 0) {
            if (tile != home) return;
            series_start = tile + WARP - 1 - __clz(heads);
        }
        last_norm = __shfl_sync(FULL_WARP, step.norm, WARP - 1);
        step = next;
        heads = __ballot_sync(FULL_WARP, step.opens(p.max_gap));
    }
}
