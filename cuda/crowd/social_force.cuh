// The social force model.
#pragma once

#include "walker.cuh"

/// The push and the friction of a body that overlaps by `overlap`, in m/s^2. `away` is a unit
/// vector, and `slip` the body's velocity relative to the walker.
__device__ inline Vector contact(const Inertia& law, float overlap, Vector away, Vector slip) {
    const Vector tangent = {-away.y, away.x};
    const float rate = fminf(law.friction * overlap, law.max_friction);
    return away * (law.stiffness * overlap) + tangent * (rate * dot(slip, tangent));
}

__device__ inline Vector contacts(const StepParams& p, const Walker& me) {
    const Vector backwards = p.velocities[me.slot] * -1.0f;
    Vector sum = {0, 0};
    for_neighbours<true>(p, me, [&](const Neighbour& other) {
        const float inverse = rsqrtf(other.squared);
        const float overlap = me.radius + p.radii[other.slot] - other.squared * inverse;
        if (other.felt && overlap > 0) {
            const Vector slip = p.velocities[other.slot] + backwards;
            sum = sum + contact(p.law.inertia, overlap, other.to * -inverse, slip);
        }
    });
#pragma unroll 1
    for (uint32_t k = 0; k < me.edges.length; ++k) {
        const Bearing to = bearing(me.edges[k], me.at);
        const float distance = sqrtf(dot(to.away, to.away));
        if (to.repels && distance < me.radius) {
            const Vector away = to.away * (1 / distance);
            sum = sum + contact(p.law.inertia, me.radius - distance, away, backwards);
        }
    }
    return sum;
}

/// Without `MIXED`, all radii are equal. Without `FULL`, there is one run, and no route or contact.
template <bool MIXED, bool FULL>
struct SocialForce {
    static constexpr bool MIXED_RADII = MIXED, GENERAL = FULL, LEAVERS = false;

    template <bool SCREENED>
    __device__ static Vector push_of_people(const StepParams& p, const Walker& me) {
        const Repulsion law = p.law.people;
        const float own = (MIXED ? me.radius : 2 * me.radius) * law.decay;
        Vector sum = {0, 0};
        for_neighbours<SCREENED>(p, me, [&](const Neighbour& other) {
            const float inverse = rsqrtf(other.squared);
            const float gap = MIXED ? fmaf(other.squared, inverse, -p.radii[other.slot])
                                    : other.squared * inverse;
            const float size = exp2f(fmaf(-gap, law.decay, own)) * inverse;
            const float weight = other.felt ? size : 0.0f;
            sum = {fmaf(other.to.x, weight, sum.x), fmaf(other.to.y, weight, sum.y)};
        });
        return sum * -law.strength;
    }

    /// `screened` says whether a wall could hide a neighbour from anybody in the warp.
    __device__ static Vector velocity(const StepParams& p, const Walker& me, bool screened) {
        const Inertia& law = p.law.inertia;
        // With several runs, the result must not depend on who shares the warp.
        Vector push = FULL || screened ? push_of_people<true>(p, me) : push_of_people<false>(p, me);
        if (FULL && law.stiffness + law.friction > 0) push = push + contacts(p, me);
        const Vector now = p.velocities[me.slot];
        const Vector wanted = wish_of<FULL>(p, me.slot, me.at).velocity;
        const Vector drive = (wanted + now * -1.0f) * law.relaxation_rate;
        const Vector acceleration = capped(drive + push + me.near.push, law.max_acceleration);
        return capped(now + acceleration * p.law.time_step, p.law.max_speed);
    }
};
