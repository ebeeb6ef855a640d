// How walls, exits and counting lines act on one person.
#pragma once

#include "lattice.cuh"

/// More than any product of two lengths.
constexpr float FAR = 3e38f;

/// The edges listed for the cell that a person stands in.
struct EdgeList {
    const Edge* edges;
    const uint32_t* indices;
    uint32_t length;

    __device__ Edge operator[](uint32_t k) const { return edges[indices[k]]; }
};

struct Bearing {
    /// From the nearest point of the edge to the person.
    Vector away;
    /// Whether that point repels: the face of a wall, or a jutting corner, which counts once.
    bool repels;
};

__device__ inline bool is_solid(const Edge& edge) {
    return edge.kind <= EDGE_SILL;
}

__device__ inline bool faces(const Edge& edge, Spot at) {
    return is_solid(edge) && side(edge.a, edge.b, at) > 0;
}

__device__ inline Bearing bearing(const Edge& edge, Spot at) {
    const Vector along = edge.b - edge.a, from_a = at - edge.a, from_b = at - edge.b;
    if (dot(from_a, along) < 0) return {from_a, dot(from_a, edge.before) >= 0};
    if (dot(from_b, along) >= 0) return {from_b, false};
    const float height = float(side(edge.a, edge.b, at)) / dot(along, along);
    return {Vector{-along.y, along.x} * height, height > 0 && edge.kind == EDGE_WALL};
}

/// Whether the move passes from the left of the edge onto or over it, or the other way.
__device__ inline bool crosses(const Edge& edge, Spot from, Spot to) {
    if ((side(edge.a, edge.b, from) > 0) == (side(edge.a, edge.b, to) > 0)) return false;
    const int64_t a = side(from, to, edge.a), b = side(from, to, edge.b);
    return (a <= 0 && b >= 0) || (a >= 0 && b <= 0);
}

struct Surroundings {
    /// The walls' repulsion.
    Vector push;
    /// The squared distance to the nearest edge of any kind.
    float clearance_squared;
    /// Bit `k % 32` is set if edge `k` of the list could hide a neighbour.
    uint32_t screens;
};

__device__ inline Surroundings survey(const EdgeList& list, Spot at, float radius, const Law& law) {
    Surroundings found = {{0, 0}, FAR, 0};
#pragma unroll 1
    for (uint32_t k = 0; k < list.length; ++k) {
        const Edge edge = list[k];
        const Bearing to = bearing(edge, at);
        const float squared = dot(to.away, to.away);
        found.clearance_squared = fminf(found.clearance_squared, squared);
        if (to.repels && squared < law.walls.cutoff_squared) {
            const float inverse = rsqrtf(squared);
            const float size = exp2f((radius - squared * inverse) * law.walls.decay);
            found.push = found.push + to.away * (law.walls.strength * size * inverse);
        }
        if (squared < law.people.cutoff_squared && faces(edge, at)) {
            found.screens |= 1u << (k % 32);
        }
    }
    return found;
}

/// Clears `felt` for each neighbour who is behind a wall. `others` are relative to `at`.
template <uint32_t COUNT>
__device__ inline void hide(const EdgeList& list, uint32_t screens, Spot at,
                            const Vector (&others)[COUNT], bool (&felt)[COUNT]) {
    for (; screens; screens &= screens - 1) {
#pragma unroll 1
        for (uint32_t k = __ffs(screens) - 1; k < list.length; k += 32) {
            const Edge edge = list[k];
            const Vector a = edge.a - at, b = edge.b - at;
            const float span = cross(a, b);
            // Edges that merely share a bit with a screen must hide nothing.
            const float beyond = span > 0 && is_solid(edge) ? span : FAR;
#pragma unroll
            for (uint32_t i = 0; i < COUNT; ++i) {
                const float past_a = cross(a, others[i]), before_b = cross(others[i], b);
                if (fminf(past_a, before_b) >= 0 && past_a + before_b > beyond) felt[i] = false;
            }
        }
    }
}

/// Whether the move would cross a wall, or close in on one that is within `margin`.
__device__ inline bool is_blocked(const EdgeList& list, Spot from, Spot to, float margin) {
#pragma unroll 1
    for (uint32_t k = 0; k < list.length; ++k) {
        const Edge edge = list[k];
        if (edge.kind != EDGE_WALL) continue;
        const Vector before = bearing(edge, from).away, after = bearing(edge, to).away;
        const float limit = fminf(margin * margin, dot(before, before));
        if (dot(after, after) < limit || crosses(edge, from, to)) return true;
    }
    return false;
}
