// What every model starts from: where a person wants to go, and who is near.
#pragma once

#include "edges.cuh"

/// Keeps the inverse distance of a person to themselves finite; the zero offset cancels it.
constexpr float SOFTENING = 1e-3f;

/// The person whom a thread moves.
struct Walker {
    uint32_t slot;
    Spot at;
    float radius;
    /// The first slot of each cell of this person's run.
    const uint32_t* starts;
    EdgeList edges;
    Surroundings near;
};

struct Wish {
    /// The velocity if nothing were in the way, in m/s.
    Vector velocity;
    /// How far there is to go; `FAR` for somebody who has not set off.
    float remaining;
};

/// Counts from 1.
__device__ inline uint32_t step_number(const StepParams& p) {
    return (*p.sorts - 1) * p.period + p.age + 1;
}

__device__ inline Guide guide_at(const RoutesView& routes, uint32_t field, Spot at) {
    const uint32_t x = at.x >> routes.square_shift, y = at.y >> routes.square_shift;
    const uint32_t key = (y >> TILE_BITS) << 16 | x >> TILE_BITS, within = (1 << TILE_BITS) - 1;
    uint32_t index = key * TILE_HASH >> routes.hash_shift;
    TileEntry entry;
    while ((entry = routes.tiles[index]).key != key && entry.key != NONE) {
        index = (index + 1) & (NONE >> routes.hash_shift);
    }
    const uint32_t square = entry.first + ((y & within) << TILE_BITS | (x & within));
    return routes.guides[uint64_t(field) * routes.squares + square];
}

template <bool MAY_BE_ROUTED>
__device__ inline Wish wish_of(const StepParams& p, uint32_t slot, Spot at) {
    const Intent intent = p.intents[slot];
    if (MAY_BE_ROUTED && p.routes.squares != 0) {
        if (float(step_number(p)) < intent.goal.y) return {{0, 0}, FAR};
        const Guide guide = guide_at(p.routes, uint32_t(intent.goal.x), at);
        const float speed = intent.desired_speed * guide.pace * (1 / (FULL_PACE * GUIDE_UNIT));
        return {Vector{float(guide.x), float(guide.y)} * speed, guide.distance};
    }
    const Vector to_goal = {intent.goal.x - float(at.x), intent.goal.y - float(at.y)};
    const float squared = dot(to_goal, to_goal);
    const float inverse = rsqrtf(fmaxf(squared, p.law.arrival * p.law.arrival));
    return {to_goal * (intent.desired_speed * inverse), squared};
}

struct Slots {
    uint32_t begin, end;
};

/// The people sorted into the part of `row` that lies within reach.
__device__ inline Slots slots_in_reach(const StepParams& p, const Walker& me, int32_t row) {
    const Spot at = me.at;
    const int32_t bottom = row << p.map.row_shift, top = bottom + (1 << p.map.row_shift);
    const float gap = float(max(max(bottom - at.y, at.y - top), 0)), reach = float(p.reach);
    const int32_t half = int32_t(sqrtf(fmaxf(reach * reach - gap * gap, 0.0f)));
    const uint32_t first = row_start(p.map, row);
    return {me.starts[first + ((at.x - half) >> p.map.column_shift)],
            me.starts[first + ((at.x + half) >> p.map.column_shift) + 1]};
}

/// A candidate for a neighbour. The walker is one too, at an offset of zero.
struct Neighbour {
    uint64_t slot;
    /// From the walker.
    Vector to;
    float squared;
    bool within_cutoff;
    /// Whether they are within the cutoff and not behind a wall.
    bool felt;
};

/// Calls `visit` for everybody near, in the order of their slots. `SCREENED` looks out for walls.
template <bool SCREENED, typename Visit>
__device__ inline void for_neighbours(const StepParams& p, const Walker& me, Visit visit) {
    // Counting from their own row keeps a warp's threads in one row, and so in few cache lines.
    const int32_t own_row = me.at.y >> p.map.row_shift, rows = (p.reach >> p.map.row_shift) + 1;
    Slots next = slots_in_reach(p, me, own_row - rows);
#pragma unroll 1
    for (int32_t offset = -rows; offset <= rows; ++offset) {
        // Asking for the next row first hides the latency of its look-up.
        const Slots slots = next;
        if (offset < rows) next = slots_in_reach(p, me, own_row + offset + 1);
        uint64_t first = slots.begin;
#pragma unroll 1
        for (int32_t left = slots.end - slots.begin; left > 0;
             left -= PAIR_BATCH, first += PAIR_BATCH) {
            Vector others[PAIR_BATCH];
            float squared[PAIR_BATCH];
            bool close[PAIR_BATCH], felt[PAIR_BATCH];
#pragma unroll
            for (int32_t k = 0; k < int32_t(PAIR_BATCH); ++k) {
                const Vector to = others[k] = p.spots[first + k] - me.at;
                squared[k] = fmaf(to.x, to.x, fmaf(to.y, to.y, SOFTENING));
                felt[k] = close[k] = k < left && squared[k] < p.law.people.cutoff_squared;
            }
            if (SCREENED) hide(me.edges, me.near.screens, me.at, others, felt);
#pragma unroll
            for (uint32_t k = 0; k < PAIR_BATCH; ++k) {
                visit(Neighbour{first + k, others[k], squared[k], close[k], felt[k]});
            }
        }
    }
}
