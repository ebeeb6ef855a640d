// One time step, with one thread per person.

#include "collision_free.cuh"
#include "gpu_core.cuh"
#include "social_force.cuh"

static_assert(STEP_BLOCK % 32 == 0, "whole warps vote on whether walls are near");

/// Blocks per multiprocessor for the lean kernels and the general ones. More would spill registers.
constexpr uint32_t LEAN_BLOCKS = 10, GENERAL_BLOCKS = 7;

/// Logs the lines and exits that the move crosses. Returns the index in `list` of the edge that the
/// person has left by, or `NONE`.
__device__ inline uint32_t log_crossings(const StepParams& p, const EdgeList& list, uint32_t id,
                                         Spot from, Spot to) {
    uint32_t threshold = NONE;
#pragma unroll 1
    for (uint32_t k = 0; k < list.length; ++k) {
        const Edge edge = list[k];
        if (edge.kind == EDGE_WALL || edge.kind == EDGE_OPEN || !crosses(edge, from, to)) continue;
        const uint32_t number = step_number(p);
        uint32_t* entry = p.log + id;
        if (edge.kind == EDGE_LINE) {
            entry += uint64_t(LOG_LINES + edge.owner) * p.capacity;
            *entry = min(*entry, number);
        } else if (threshold == NONE) {
            entry[uint64_t(LOG_DEPARTURE) * p.capacity] = number;
            entry[uint64_t(LOG_EXIT) * p.capacity] = edge.owner;
            threshold = k;
        }
    }
    return threshold;
}

__device__ inline Spot moved(Spot at, Vector velocity, const Law& law) {
    const Vector move = velocity * law.travel;
    return {at.x + __float2int_rn(move.x), at.y + __float2int_rn(move.y)};
}

/// Makes a leaver of the walker, who is crossing `threshold`, and returns their velocity. Past a
/// door people speed up only gradually, so the speed is midway between theirs and the desired.
__device__ inline Vector leave(const StepParams& p, const Walker& me, Vector velocity,
                               const Edge& threshold) {
    const Vector wanted = wish_of<true>(p, me.slot, me.at).velocity;
    const Vector along = threshold.b - threshold.a;
    const float speed = (sqrtf(dot(wanted, wanted)) + sqrtf(dot(velocity, velocity))) / 2;
    const float steps = sqrtf(p.law.people.cutoff_squared) / (speed * p.law.travel);
    p.intents[me.slot].desired_speed = LEAVER;
    p.intents[me.slot].goal.y = float(step_number(p)) + steps;
    return Vector{along.y, -along.x} * (speed * rsqrtf(dot(along, along)));
}

template <typename Model>
__device__ inline void step(const StepParams& p) {
    const uint32_t slot = uint32_t(gpu_core::thread_index());
    const uint32_t safe_slot = min(slot, p.capacity - 1);
    const Spot at = p.spots[safe_slot];
    const float radius = p.radii[Model::MIXED_RADII ? safe_slot : 0];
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

    if (Model::LEAVERS && p.intents[slot].desired_speed == LEAVER) {
        const bool in_sight = float(step_number(p)) < p.intents[slot].goal.y;
        p.next_spots[slot] = in_sight ? moved(at, p.velocities[slot], p.law) : Spot{GONE, GONE};
        return;
    }

    const uint32_t* starts = p.starts;
    if (Model::GENERAL) starts += first_cell(p.members, p.intents[slot]);
    const Walker me = {slot, at, radius, starts, list, near};
    Vector velocity = Model::velocity(p, me, screened);
    Spot to = moved(at, velocity, p.law);

    const float range = p.law.max_speed * p.law.travel + 2 * p.law.wall_margin;
    if (near.clearance_squared <= range * range) {
        if (is_blocked(list, at, to, p.law.wall_margin)) {
            to = at;
            velocity = {0, 0};
        } else if (const uint32_t k = log_crossings(p, list, p.intents[slot].id, at, to);
                   k != NONE) {
            if (Model::LEAVERS && p.routes.squares != 0) {
                velocity = leave(p, me, velocity, list[k]);
            } else {
                to = {GONE, GONE};
            }
        }
    }
    p.next_spots[slot] = to;
    p.next_velocities[slot] = velocity;
}

#define STEP_KERNEL(name, blocks, ...)                                                          \
    extern "C" __global__ void __launch_bounds__(STEP_BLOCK, blocks) name(const StepParams p) { \
        step<__VA_ARGS__>(p);                                                                   \
    }

STEP_KERNEL(crowd_step_equal, LEAN_BLOCKS, SocialForce<false, false>)
STEP_KERNEL(crowd_step_mixed, LEAN_BLOCKS, SocialForce<true, false>)
STEP_KERNEL(crowd_step_social_force, GENERAL_BLOCKS, SocialForce<true, true>)
STEP_KERNEL(crowd_step_collision_free, GENERAL_BLOCKS, CollisionFree)

/// Settles the right of way until the next sort.
extern "C" __global__ void crowd_rank(const StepParams p) {
    const uint32_t slot = uint32_t(gpu_core::thread_index());
    if (slot >= p.starts[p.cells]) return;
    const bool has_left = p.intents[slot].desired_speed == LEAVER;
    p.ranks[slot] = has_left ? LEAVER - quarter_turns(p.velocities[slot])
                             : wish_of<true>(p, slot, p.spots[slot]).remaining;
}
