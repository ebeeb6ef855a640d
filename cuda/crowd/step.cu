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

/// The repulsion of all neighbours for which `hidden(offset)` is false, in m/s^2.
template <uint32_t BATCH, typename Hidden>
__device__ inline Vector push_of_people(const StepParams& p, const Body& body, Hidden hidden) {
    const Repulsion law = p.law.people;
    const float own = body.radius * law.decay;
    const int32_t last_row = (body.at.y + p.reach) >> p.map.row_shift;
    int32_t row = (body.at.y - p.reach) >> p.map.row_shift;
    Vector sum = {0, 0};
    for (Slots next = slots_in_reach(p, body.at, row); row <= last_row; ++row) {
        // Asking for the next row first hides the latency of its look-up.
        const Slots slots = next;
        if (row < last_row) next = slots_in_reach(p, body.at, row + 1);
        const Body* others = p.bodies + slots.begin;
#pragma unroll 1
        for (int32_t left = slots.end - slots.begin; left > 0; left -= BATCH, others += BATCH) {
#pragma unroll
            for (int32_t k = 0; k < int32_t(BATCH); ++k) {
                const Body other = others[k];
                const Vector to = other.at - body.at;
                const float squared = fmaf(to.x, to.x, fmaf(to.y, to.y, SOFTENING));
                const float inverse = rsqrtf(squared);
                const float inside = fmaf(-squared, inverse, other.radius);
                const float weight = exp2f(fmaf(inside, law.decay, own)) * inverse;
                if (k < left && squared < law.cutoff_squared && !hidden(to)) {
                    sum = {fmaf(to.x, weight, sum.x), fmaf(to.y, weight, sum.y)};
                }
            }
        }
    }
    return sum * -law.strength;
}

/// The velocity after one step, given the repulsion of people and walls.
__device__ inline Vector accelerate(const Law& law, const Body& body, Motion motion, Vector push) {
    const Vector velocity = motion.velocity;
    const Vector to_goal = {motion.goal.x - float(body.at.x), motion.goal.y - float(body.at.y)};
    const float inverse = rsqrtf(fmaxf(dot(to_goal, to_goal), law.arrival * law.arrival));
    const Vector wanted = to_goal * (body.desired_speed * inverse);
    const Vector drive = (wanted + velocity * -1.0f) * law.relaxation_rate;
    const Vector acceleration = capped(drive + push, law.max_acceleration);
    return capped(velocity + acceleration * law.time_step, law.max_speed);
}

/// Logs the lines and exits that the move crosses, and returns whether the person has left.
__device__ inline bool log_crossings(const StepParams& p, const EdgeList& list, uint32_t slot,
                                     Spot from, Spot to) {
    bool left = false;
#pragma unroll 1
    for (uint32_t k = 0; k < list.length; ++k) {
        const Edge edge = list[k];
        if (is_solid(edge) || !crosses(edge, from, to)) continue;
        const uint32_t step = (*p.sorts - 1) * p.period + p.age + 1;
        uint32_t* entry = p.log + p.ids[slot];
        if (edge.kind == EDGE_LINE) {
            entry += uint64_t(LOG_LINES + edge.owner) * p.capacity;
            *entry = min(*entry, step);
        } else if (!left) {
            entry[uint64_t(LOG_DEPARTURE) * p.capacity] = step;
            entry[uint64_t(LOG_EXIT) * p.capacity] = edge.owner;
            left = true;
        }
    }
    return left;
}

extern "C" __global__ void __launch_bounds__(STEP_BLOCK, RESIDENT_BLOCKS)
    crowd_step(const StepParams p) {
    const uint32_t slot = uint32_t(gpu_core::thread_index());
    const bool occupied = slot < p.starts[p.cells];
    Body body = {{0, 0}, GONE, 0};
    EdgeList list = {p.edges, p.edge_lists, 0};
    if (occupied) body = p.bodies[slot];
    if (body.radius != GONE) {
        const uint32_t* range = p.edge_starts + cell_of(p.edge_map, body.at);
        list.indices += range[0];
        list.length = range[1] - range[0];
    }
    const Surroundings near = survey(list, body, p.law);
    // A warp takes one of the two neighbour loops, never both.
    const bool screened = __any_sync(0xffffffff, near.screens.count != 0);
    if (body.radius == GONE) {
        if (occupied) p.next_bodies[slot] = body;
        return;
    }

    const auto behind_wall = [&](Vector to) { return near.screens.hide(list, body.at, to); };
    const Vector push = screened
                            ? push_of_people<1>(p, body, behind_wall)
                            : push_of_people<PAIR_BATCH>(p, body, [](Vector) { return false; });
    Motion motion = p.motions[slot];
    Vector velocity = accelerate(p.law, body, motion, push + near.push);
    const Vector move = velocity * p.law.travel;
    Spot to = {body.at.x + __float2int_rn(move.x), body.at.y + __float2int_rn(move.y)};

    const float range = p.law.max_speed * p.law.travel + 2 * p.law.wall_margin;
    if (near.clearance_squared <= range * range) {
        if (is_blocked(list, body.at, to, p.law.wall_margin)) {
            to = body.at;
            velocity = {0, 0};
        } else if (log_crossings(p, list, slot, body.at, to)) {
            body.radius = GONE;
        }
    }
    body.at = to;
    motion.velocity = velocity;
    p.next_bodies[slot] = body;
    p.next_motions[slot] = motion;
}
