// One time step of the social force model, with one thread per person.

#include "edges.cuh"
#include "gpu_core.cuh"

static_assert(STEP_BLOCK % 32 == 0, "whole warps vote on whether walls are near");

/// Blocks per multiprocessor. More would spill registers.
constexpr uint32_t RESIDENT_BLOCKS = 10;
/// Keeps the inverse distance of a person to themselves finite; the zero offset cancels it.
constexpr float SOFTENING = 1e-3f;

struct Slots {
    uint32_t begin, end;
};

/// The people sorted into the part of `row` that lies within reach of `at`.
__device__ inline Slots slots_in_reach(const StepParams& p, Spot at, int32_t row) {
    const int32_t bottom = row << p.map.row_shift, top = bottom + (1 << p.map.row_shift);
    const float gap = float(max(max(bottom - at.y, at.y - top), 0)), reach = float(p.reach);
    const int32_t half = int32_t(sqrtf(fmaxf(reach * reach - gap * gap, 0.0f)));
    const uint32_t first = row_start(p.map, row);
    return {p.starts[first + ((at.x - half) >> p.map.column_shift)],
            p.starts[first + ((at.x + half) >> p.map.column_shift) + 1]};
}

/// The repulsion of all neighbours who are not behind a wall, in m/s^2.
template <bool MIXED_RADII, bool SCREENED>
__device__ inline Vector push_of_people(const StepParams& p, Spot at, float radius,
                                        const EdgeList& list, uint32_t screens) {
    const Repulsion law = p.law.people;
    const float own = (MIXED_RADII ? radius : 2 * radius) * law.decay;
    // Counting from their own row keeps a warp's threads in one row, and so in few cache lines.
    const int32_t own_row = at.y >> p.map.row_shift, rows = (p.reach >> p.map.row_shift) + 1;
    Vector sum = {0, 0};
    Slots next = slots_in_reach(p, at, own_row - rows);
#pragma unroll 1
    for (int32_t offset = -rows; offset <= rows; ++offset) {
        // Asking for the next row first hides the latency of its look-up.
        const Slots slots = next;
        if (offset < rows) next = slots_in_reach(p, at, own_row + offset + 1);
        const Spot* spots = p.spots + slots.begin;
        const float* radii = p.radii + slots.begin;
#pragma unroll 1
        for (int32_t left = slots.end - slots.begin; left > 0;
             left -= PAIR_BATCH, spots += PAIR_BATCH, radii += PAIR_BATCH) {
            Vector others[PAIR_BATCH];
            float weights[PAIR_BATCH];
#pragma unroll
            for (int32_t k = 0; k < int32_t(PAIR_BATCH); ++k) {
                const Vector to = others[k] = spots[k] - at;
                const float squared = fmaf(to.x, to.x, fmaf(to.y, to.y, SOFTENING));
                const float inverse = rsqrtf(squared);
                const float gap =
                    MIXED_RADII ? fmaf(squared, inverse, -radii[k]) : squared * inverse;
                const float weight = exp2f(fmaf(-gap, law.decay, own)) * inverse;
                weights[k] = k < left && squared < law.cutoff_squared ? weight : 0.0f;
            }
            if (SCREENED) hide(list, screens, at, others, weights);
#pragma unroll
            for (uint32_t k = 0; k < PAIR_BATCH; ++k) {
                sum = {fmaf(others[k].x, weights[k], sum.x), fmaf(others[k].y, weights[k], sum.y)};
            }
        }
    }
    return sum * -law.strength;
}

/// The velocity after one step, given the repulsion of people and walls.
__device__ inline Vector accelerate(const Law& law, Spot at, Vector velocity, Intent intent,
                                    Vector push) {
    const Vector to_goal = {intent.goal.x - float(at.x), intent.goal.y - float(at.y)};
    const float inverse = rsqrtf(fmaxf(dot(to_goal, to_goal), law.arrival * law.arrival));
    const Vector wanted = to_goal * (intent.desired_speed * inverse);
    const Vector drive = (wanted + velocity * -1.0f) * law.relaxation_rate;
    const Vector acceleration = capped(drive + push, law.max_acceleration);
    return capped(velocity + acceleration * law.time_step, law.max_speed);
}

/// Logs the lines and exits that the move crosses, and returns whether the person has left.
__device__ inline bool log_crossings(const StepParams& p, const EdgeList& list, uint32_t id,
                                     Spot from, Spot to) {
    bool left = false;
#pragma unroll 1
    for (uint32_t k = 0; k < list.length; ++k) {
        const Edge edge = list[k];
        if (is_solid(edge) || !crosses(edge, from, to)) continue;
        const uint32_t number = (*p.sorts - 1) * p.period + p.age + 1;
        uint32_t* entry = p.log + id;
        if (edge.kind == EDGE_LINE) {
            entry += uint64_t(LOG_LINES + edge.owner) * p.capacity;
            *entry = min(*entry, number);
        } else if (!left) {
            entry[uint64_t(LOG_DEPARTURE) * p.capacity] = number;
            entry[uint64_t(LOG_EXIT) * p.capacity] = edge.owner;
            left = true;
        }
    }
    return left;
}

template <bool MIXED_RADII>
__device__ inline void step(const StepParams& p) {
    const uint32_t slot = uint32_t(gpu_core::thread_index());
    const uint32_t safe_slot = min(slot, p.capacity - 1);
    const Spot at = p.spots[safe_slot];
    const float radius = p.radii[MIXED_RADII ? safe_slot : 0];
    const bool occupied = slot < p.starts[p.cells], present = occupied && at.x != GONE;
    EdgeList list = {p.edges, p.edge_lists, 0};
    if (present) {
        const uint32_t* range = p.edge_starts + cell_of(p.edge_map, at);
        list.indices += range[0];
        list.length = range[1] - range[0];
    }
    const Surroundings near = survey(list, at, radius, p.law);
    // A warp takes one of the two neighbour loops, never both.
    const bool screened = __any_sync(0xffffffff, near.screens != 0);
    if (!present) {
        if (occupied) p.next_spots[slot] = at;
        return;
    }

    const Vector push = screened
                            ? push_of_people<MIXED_RADII, true>(p, at, radius, list, near.screens)
                            : push_of_people<MIXED_RADII, false>(p, at, radius, list, 0);
    const Intent intent = p.intents[slot];
    Vector velocity = accelerate(p.law, at, p.velocities[slot], intent, push + near.push);
    const Vector move = velocity * p.law.travel;
    Spot to = {at.x + __float2int_rn(move.x), at.y + __float2int_rn(move.y)};

    const float range = p.law.max_speed * p.law.travel + 2 * p.law.wall_margin;
    if (near.clearance_squared <= range * range) {
        if (is_blocked(list, at, to, p.law.wall_margin)) {
            to = at;
            velocity = {0, 0};
        } else if (log_crossings(p, list, intent.id, at, to)) {
            to = {GONE, GONE};
        }
    }
    p.next_spots[slot] = to;
    p.velocities[slot] = velocity;
}

/// For crowds of one radius, which need not load their neighbours' radii.
extern "C" __global__ void __launch_bounds__(STEP_BLOCK, RESIDENT_BLOCKS)
    crowd_step_equal(const StepParams p) {
    step<false>(p);
}

extern "C" __global__ void __launch_bounds__(STEP_BLOCK, RESIDENT_BLOCKS)
    crowd_step_mixed(const StepParams p) {
    step<true>(p);
}
