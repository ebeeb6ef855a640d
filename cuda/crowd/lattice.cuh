// Geometry on the integer lattice. Side tests are exact; lengths are floats.
#pragma once

#include "params.h"

__device__ inline Vector operator-(Spot to, Spot from) {
    return {float(to.x - from.x), float(to.y - from.y)};
}

__device__ inline Vector operator*(Vector v, float factor) {
    return {v.x * factor, v.y * factor};
}

__device__ inline Vector operator+(Vector u, Vector v) {
    return {u.x + v.x, u.y + v.y};
}

// The explicit FMA makes equal arguments round equally wherever this is inlined.
__device__ inline float dot(Vector u, Vector v) {
    return fmaf(u.x, v.x, u.y * v.y);
}

__device__ inline float cross(Vector u, Vector v) {
    return u.x * v.y - u.y * v.x;
}

__device__ inline Vector capped(Vector v, float limit) {
    const float squared = dot(v, v);
    return squared > limit * limit ? v * (limit * rsqrtf(squared)) : v;
}

/// About the angle of `v` in quarter turns, from 0 to 4. Opposite vectors differ by exactly 2.
__device__ inline float quarter_turns(Vector v) {
    const float rise = v.y / (fabsf(v.x) + fabsf(v.y));
    return v.x < 0 ? 3 - rise : 1 + rise;
}

/// Positive when `p` is to the left of the line from `a` to `b`.
__device__ inline int64_t side(Spot a, Spot b, Spot p) {
    return int64_t(b.x - a.x) * (p.y - a.y) - int64_t(b.y - a.y) * (p.x - a.x);
}

__device__ inline uint32_t row_start(const CellMap& map, uint32_t row) {
    return (row * map.stride) & map.mask;
}

__device__ inline uint32_t cell_of(const CellMap& map, Spot at) {
    return row_start(map, at.y >> map.row_shift) + (at.x >> map.column_shift);
}

/// The first cell of the run that a person belongs to.
__device__ inline uint32_t first_cell(const Members& members, const Intent& intent) {
    return intent.id / members.people_each * members.cells_each;
}
