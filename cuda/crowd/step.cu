// One time step, with one thread per person.

#include "collision_free.cuh"
#include "gpu_core.cuh"
#include "social_force.cuh"

static_assert(STEP_BLOCK % 32 == 0, "whole warps vote on whether walls are near");

/// Blocks per multiprocessor for the lean kernels and the general ones. More would spill registers.
constexpr uint32_t LEAN_BLOCKS = 10, GENERAL_BLOCKS = 7;

/// Logs the lines and exits that the move crosses, and returns whether the person has left.
__device__ inline bool log_crossings(const StepParams& p, const EdgeList& list, uint32_t id,
                                     Spot from, Spot to) {
    bool left = false;
#pragma unroll 1
    for (uint32_t k = 0; k < list.length; ++k) {
        const Edge edge = list[k];
        if (is_solid(edge) || edge.kind == EDGE_OPEN || !crosses(edge, from, to)) continue;
        const uint32_t number = step_number(p);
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

    const uint32_t* starts = p.starts;
    if (Model::GENERAL) starts += first_cell(p.members, p.intents[slot]);
    Vector velocity = Model::velocity(p, Walker{slot, at, radius, starts, list, near}, screened);
    const Vector move = velocity * p.law.travel;
    Spot to = {at.x + __float2int_rn(move.x), at.y + __float2int_rn(move.y)};

    const float range = p.law.max_speed * p.law.travel + 2 * p.law.wall_margin;
    if (near.clearance_squared <= range * range) {
        if (is_blocked(list, at, to, p.law.wall_margin)) {
            to = at;
            velocity = {0, 0};
        } else if (log_crossings(p, list, p.intents[slot].id, at, to)) {
            to = {GONE, GONE};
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
    if (slot < p.starts[p.cells]) p.ranks[slot] = wish_of<true>(p, slot, p.spots[slot]).remaining;
}
