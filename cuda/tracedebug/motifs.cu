// The sixteen motifs, at each scale of the profile, one thread for each row.
//
// `here` points at the row's sign; `here[-k]` exists for `k` up to the row's position.
#include "common.cuh"

namespace {

__device__ int64_t magnitude(int64_t value) {
    return value < 0 ? -value : value;
}

__device__ bool drift_rises(const Sign* here, int rows) {
    for (int lag = 1; lag < rows; ++lag) {
        if (here[-lag].drift >= here[1 - lag].drift) return false;
    }
    return true;
}

__device__ bool stays_level(const Sign* here, const Variant& v) {
    for (int lag = 0; lag < static_cast<int>(v.plateau_rows); ++lag) {
        if (here[-lag].norm < v.plateau_norm) return false;
        if (magnitude(here[-lag].slew) > v.plateau_slew) return false;
    }
    return true;
}

__device__ uint32_t sign_changes(const Sign* here, int rows) {
    uint32_t changes = 0;
    int last = 0;
    for (int lag = 0; lag < rows; ++lag) {
        const int sign = (here[-lag].slew > 0) - (here[-lag].slew < 0);
        changes += sign * last < 0;
        if (sign != 0) last = sign;
    }
    return changes;
}

__device__ int64_t norm_range(const Sign* here, int rows) {
    int64_t low = here->norm, high = low;
    for (int lag = 1; lag < rows; ++lag) {
        const int64_t norm = here[-lag].norm;
        low = norm < low ? norm : low;
        high = norm > high ? norm : high;
    }
    return high - low;
}

/// The motifs that look back over several rows; `depth` rows exist, this one included.
__device__ uint32_t history_motifs(const Sign* here, uint32_t depth, const Variant& v) {
    uint32_t mask = 0;
    if (depth >= v.ramp_rows && drift_rises(here, v.ramp_rows)) mask |= RAMP;
    if (depth >= v.plateau_rows && stays_level(here, v)) mask |= PLATEAU;
    if (depth >= v.oscillation_rows && sign_changes(here, v.oscillation_rows) >= v.sign_changes) {
        mask |= OSCILLATION;
    }
    if (depth >= v.variance_rows && norm_range(here, v.variance_rows) > v.variance) {
        mask |= VARIANCE;
    }
    return mask;
}

__device__ uint32_t edge_motifs(const Sign& before, const Sign& now, const Variant& v) {
    uint32_t mask = 0;
    if (before.norm < v.deadband_low && now.norm > v.deadband_high) mask |= DEADBAND_EXIT;
    if (now.drift < before.drift && now.norm > v.recovery) mask |= RECOVERY;
    if (now.norm > v.transient && before.norm <= v.clean) mask |= TRANSIENT;
    return mask;
}

__device__ uint32_t level_motifs(const Residual& residual, const Sign& now, const Variant& v) {
    uint32_t mask = 0;
    if (now.norm > v.spike) mask |= residual.error > 0 ? SPIKE | ROUTE_LOCAL : SPIKE;
    if (now.drift > v.sustained) mask |= SUSTAINED;
    if (magnitude(now.slew) > v.shock) mask |= SHOCK;
    if (residual.error > v.error_burst) mask |= ERROR_BURST;
    if (residual.latency > v.coupling_latency && residual.error > v.coupling_error) {
        mask |= COUPLING;
    }
    if (now.drift > 0 && 2 * now.norm > v.local_halves * now.drift) mask |= ENTITY_LOCAL;
    if (now.drift > v.fan_out && residual.error > 0) mask |= FAN_OUT;
    return mask;
}

}  // namespace

extern "C" __global__ void tracedebug_motifs(const MotifsParams p) {
    const uint64_t row = gpu_core::thread_index();
    if (row >= p.rows) return;
    const Sign* here = &p.signs[row];
    const uint32_t depth = p.windows[row].position + 1;
    const Residual residual = p.residuals[row];
    const Sign now = *here, before = here[depth > 1 ? -1 : 0];
    const int64_t largest = Larger{}(Larger{}(now.norm, now.drift), magnitude(now.slew));

    uint32_t motifs = 0;
    for (uint32_t index = 0; index < p.variant_count; ++index) {
        const Variant& v = p.variants[index];
        uint32_t mask = level_motifs(residual, now, v) | history_motifs(here, depth, v);
        if (depth > 1) mask |= edge_motifs(before, now, v);
        if (mask == 0 && largest <= v.clean) mask = CLEAN;
        mask &= v.enabled;
        p.masks[row * p.variant_count + index] = mask;
        motifs |= mask;
    }
    p.consensus[row].motifs = motifs;
}
