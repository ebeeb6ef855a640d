// Consensus, and the runs of suspicious rows that become candidates.
#include "common.cuh"

namespace {

/// 2^64 over the golden ratio, which spreads consecutive windows evenly over the slots.
constexpr uint64_t COLUMN_MULTIPLIER = 0x9e3779b97f4a7c15;

__device__ bool suspicious(const Sign& sign, const Consensus& consensus) {
    return __popc(consensus.motifs) >= CANDIDATE_VOTES || sign.norm >= CANDIDATE_NORM;
}

/// Probing starts here and goes on linearly. The table is at most half full.
__device__ uint64_t first_slot(uint64_t window, uint32_t bits) {
    return window * COLUMN_MULTIPLIER >> (64 - bits);
}

__device__ uint64_t next_slot(uint64_t slot, uint32_t bits) {
    return (slot + 1) & ((uint64_t{1} << bits) - 1);
}

__device__ void add_votes(Column* columns, uint32_t bits, uint64_t window, uint32_t votes) {
    for (uint64_t slot = first_slot(window, bits);; slot = next_slot(slot, bits)) {
        const uint64_t key = atomicCAS(atomic_word(&columns[slot].key), 0ull, window + 1);
        if (key == 0 || key == window + 1) {
            atomicAdd(atomic_word(&columns[slot].votes), static_cast<unsigned long long>(votes));
            return;
        }
    }
}

__device__ uint64_t column_votes(const Column* columns, uint32_t bits, uint64_t window) {
    uint64_t slot = first_slot(window, bits);
    while (columns[slot].key != window + 1) slot = next_slot(slot, bits);
    return columns[slot].votes;
}

/// Summarises, with the whole warp, the run that opens at row `first`.
__device__ void summarise(const CandidatesParams& p, uint32_t first) {
    const uint32_t lane = lane_index();
    int64_t norm = 0, drift = 0, slew = 0;
    uint32_t motifs = 0, recent_votes = 0, peak_votes = 0, rows = 0;
    uint64_t own_votes = 0, all_votes = 0;
    for (uint32_t stops = 0; stops == 0;) {
        const uint32_t row = first + rows + lane;
        const bool continues = row < p.rows && (row == first || p.windows[row].position > 0) &&
                               suspicious(p.signs[row], p.consensus[row]);
        stops = __ballot_sync(FULL_WARP, !continues);
        const uint32_t inside = stops ? __ffs(stops) - 1 : WARP;
        rows += inside;
        if (lane < inside) {
            const Sign sign = p.signs[row];
            const Consensus consensus = p.consensus[row];
            const uint32_t votes = __popc(consensus.motifs);
            norm = Larger{}(norm, sign.norm);
            drift = Larger{}(drift, sign.drift);
            slew = Larger{}(slew, Larger{}(sign.slew, -sign.slew));
            motifs |= consensus.motifs;
            recent_votes = Larger{}(recent_votes, uint32_t{consensus.recent_votes});
            peak_votes = Larger{}(peak_votes, votes);
            own_votes += votes;
            all_votes += column_votes(p.columns, p.column_bits, p.windows[row].window);
        }
    }

    constexpr uint32_t VOTE = 65536 / MOTIF_COUNT;
    Candidate run;
    run.start_window = p.windows[first].window;
    run.end_window = p.windows[first + rows - 1].window + 1;
    run.peak_norm = warp_fold(norm, Larger{});
    run.peak_drift = warp_fold(drift, Larger{});
    run.peak_slew = warp_fold(slew, Larger{});
    run.entity = p.windows[first].entity;
    run.first_row = first;
    run.rows = rows;
    run.motifs = warp_fold(motifs, [](uint32_t a, uint32_t b) { return a | b; });
    run.peak_temporal = warp_fold(recent_votes, Larger{}) * VOTE / RECENT_WINDOWS;
    run.peak_consensus = warp_fold(peak_votes, Larger{}) * VOTE;
    run.entity_mean = warp_fold(own_votes, Plus{}) * VOTE / rows;
    run.grid_mean = warp_fold(all_votes, Plus{}) * VOTE / (uint64_t{rows} * p.entities);
    if (lane == 0) p.candidates[p.runs_before[first]] = run;
}

}  // namespace

extern "C" __global__ void tracedebug_consensus(const RunsParams p) {
    const uint64_t row = gpu_core::thread_index();
    if (row == p.rows) p.opens_run[row] = 0;
    if (row >= p.rows) return;
    const uint32_t position = p.windows[row].position;
    uint32_t recent_votes = 0;
    for (uint32_t lag = 0; lag < RECENT_WINDOWS && lag <= position; ++lag) {
        recent_votes += __popc(p.consensus[row - lag].motifs);
    }
    p.consensus[row].recent_votes = recent_votes;
    p.opens_run[row] = suspicious(p.signs[row], p.consensus[row]) &&
                       (position == 0 || !suspicious(p.signs[row - 1], p.consensus[row - 1]));
    add_votes(p.columns, p.column_bits, p.windows[row].window, __popc(p.consensus[row].motifs));
}

/// Each warp summarises the runs that open in its 32 rows.
extern "C" __global__ void tracedebug_candidates(const CandidatesParams p) {
    const uint64_t row = gpu_core::thread_index();
    const bool opens = row < p.rows && p.runs_before[row + 1] > p.runs_before[row];
    for (uint32_t heads = __ballot_sync(FULL_WARP, opens); heads != 0; heads &= heads - 1) {
        summarise(p, row - lane_index() + __ffs(heads) - 1);
    }
}
