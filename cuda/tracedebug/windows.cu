// The window stage of every profile: sorted records are summed by entity and window.
//
// A profile says what it sums by overloading `entity`, `name_row` and `accumulate` for its records.
#include "common.cuh"

namespace {

/// The lanes of a warp, from this one on, whose records share a row. All lanes call its methods.
struct Run {
    uint32_t length;
    /// Whether this lane is the row's first in the warp, which adds for the rest.
    bool leads;

    __device__ void count(uint32_t* total, bool counts) const {
        const uint32_t lanes = __ballot_sync(FULL_WARP, counts) >> lane_index() << (WARP - length);
        if (leads && lanes != 0) atomicAdd(total, uint32_t(__popc(lanes)));
    }

    __device__ void sum(uint64_t* total, uint64_t value) const {
        for (uint32_t distance = 1; distance < WARP; distance *= 2) {
            const uint64_t later = __shfl_down_sync(FULL_WARP, value, distance);
            if (distance < length) value += later;
        }
        if (leads) atomicAdd(atomic_word(total), value);
    }
};

__device__ uint32_t entity(const Event& event) {
    return event.entity;
}

__device__ void name_row(Window& row, const Event& event) {
    row.entity = event.entity;
}

__device__ void accumulate(Window& row, const Event& event, const Run& run) {
    run.sum(&row.latency_us, event.latency_ns / 1000);
    run.count(&row.count, true);
    run.count(&row.errors, event.status != 0);
}

__device__ uint32_t entity(const Observation& observation) {
    return observation.signal;
}

__device__ void name_row(SignalWindow& row, const Observation& observation) {
    row.service = uint16_t(observation.signal >> 16);
    row.callee = uint16_t(observation.signal);
}

__device__ void accumulate(SignalWindow& row, const Observation& observation, const Run& run) {
    run.count(&row.traces, true);
    run.count(&row.slow, observation.marks & SLOW);
    run.count(&row.stalled, observation.marks & STALLED);
    run.count(&row.failed, observation.marks & FAILED);
    run.count(&row.odd, observation.marks & ODD);
}

/// Flags the first record of each entity in each window.
template <typename Record>
__device__ void open_rows(const WindowsParams& p) {
    const uint64_t i = gpu_core::thread_index();
    if (i > p.count) return;
    const Record* records = static_cast<const Record*>(p.records);
    const auto opens = [&](const Record& previous, const Record& record) {
        const uint64_t window_start = record.start_ns - record.start_ns % p.window_ns;
        return entity(previous) != entity(record) || previous.start_ns < window_start;
    };
    p.rows_before[i] = i < p.count && (i == 0 || opens(records[i - 1], records[i]));
}

/// Adds each record to its row of a zeroed table, with one atomic for each sum that a warp touches.
template <typename Record, typename Row>
__device__ void sum_rows(const WindowsParams& p) {
    const uint32_t lane = lane_index();
    const bool present = gpu_core::thread_index() < p.count;
    // Lanes beyond the end read the last record, and add nothing.
    const uint64_t i = present ? gpu_core::thread_index() : p.count - 1;
    const Record record = static_cast<const Record*>(p.records)[i];
    const uint32_t rows = p.rows_before[i + 1];
    const bool opens = present && rows != p.rows_before[i];
    Row& row = static_cast<Row*>(p.rows)[rows - 1];
    if (opens) {
        row.window = record.start_ns / p.window_ns;
        name_row(row, record);
    }
    const uint32_t later_heads = __ballot_sync(FULL_WARP, opens || !present) >> lane >> 1;
    const uint32_t length = later_heads ? __ffs(later_heads) : WARP - lane;
    accumulate(row, record, Run{length, opens || (present && lane == 0)});
}

}  // namespace

extern "C" __global__ void tracedebug_open_events(const WindowsParams p) {
    open_rows<Event>(p);
}

extern "C" __global__ void tracedebug_sum_events(const WindowsParams p) {
    sum_rows<Event, Window>(p);
}

extern "C" __global__ void tracedebug_open_observations(const WindowsParams p) {
    open_rows<Observation>(p);
}

extern "C" __global__ void tracedebug_sum_observations(const WindowsParams p) {
    sum_rows<Observation, SignalWindow>(p);
}
