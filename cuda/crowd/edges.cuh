// How walls, exits and counting lines act on one person.
#pragma once

#include "lattice.cuh"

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
    return edge.kind <= EDGE_DOOR;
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

/// A wall with its ends relative to a person. All zero, it hides nothing.
struct Screen {
    Vector a, b;

    __device__ bool hides(Vector other) const {
        const float past_a = cross(a, other), before_b = cross(other, b);
        return fminf(past_a, before_b) >= 0 && past_a + before_b > cross(a, b);
    }
};

/// The walls that face a person and could hide a neighbour. There are seldom more than two.
struct Screens {
    Screen held[2];
    uint32_t count;
    /// Bit `k % 32` is set if edge `k` of the list is one of the others.
    uint32_t others;

    __device__ void add(Screen screen, uint32_t k) {
        if (count++ >= 2) {
            others |= 1u << (k % 32);
        } else {
            held[1] = held[0];
            held[0] = screen;
        }
    }

    /// Right only while `others` is zero, and free of branches.
    __device__ bool held_hide(Vector other) const {
        return held[0].hides(other) | held[1].hides(other);
    }

    /// Whether the point `other`, given relative to the person at `at`, is behind a wall.
    __device__ bool hide(const EdgeList& list, Spot at, Vector other) const {
        bool hidden = held_hide(other);
        for (uint32_t bits = others; bits && !hidden; bits &= bits - 1) {
#pragma unroll 1
            for (uint32_t k = __ffs(bits) - 1; k < list.length; k += 32) {
                const Edge edge = list[k];
                hidden |= faces(edge, at) && Screen{edge.a - at, edge.b - at}.hides(other);
            }
        }
        return hidden;
    }
};

struct Surroundings {
    /// The walls' repulsion, in m/s^2.
    Vector push;
    /// The squared distance to the nearest edge of any kind.
    float clearance_squared;
    Screens screens;
};

__device__ inline Surroundings survey(const EdgeList& list, Spot at, float radius, const Law& law) {
    Surroundings found = {{0, 0}, 3e38f, {}};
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
            found.screens.add({edge.a - at, edge.b - at}, k);
        }
    }
    return found;
}

/// Whether the move would cross a wall, or close in on one that is within `margin`.
__device__ inline bool is_blocked(const EdgeList& list, Spot from, Spot to, float margin) {
#pragma unroll 1
    for (uint32_t k = 0; k < list.length; ++k) {
        const Edge edge = list[k];
        if (!is_solid(edge)) continue;
        const Vector before = bearing(edge, from).away, after = bearing(edge, to).away;
        const float limit = fminf(margin * margin, dot(before, before));
        if (dot(after, after) < limit || crosses(edge, from, to)) return true;
    }
    return false;
}
