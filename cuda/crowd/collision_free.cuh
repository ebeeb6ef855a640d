// The collision-free speed model, with a right of way.
#pragma once

#include "walker.cuh"

struct CollisionFree {
    static constexpr bool MIXED_RADII = true, GENERAL = true, LEAVERS = true;

    __device__ static Vector velocity(const StepParams& p, const Walker& me, bool) {
        const Law& law = p.law;
        const auto [wanted, remaining] = wish_of<true>(p, me.slot, me.at);
        const float desired_speed = sqrtf(dot(wanted, wanted)), rank = p.ranks[me.slot];
        if (desired_speed == 0) return {0, 0};
        const Vector route = wanted * (1 / desired_speed);
        const auto goes_first = [&](const Neighbour& other) {
            const float theirs = p.ranks[other.slot];
            return theirs < rank || (theirs == rank && other.slot < me.slot);
        };

        // A leaver holds up only those who follow them. So it counts only beyond the route's end,
        // and not if it comes the other way.
        const float own = LEAVER - quarter_turns(route);
        const float end = (remaining - LEAVER_SLACK) * law.metre;
        const auto is_felt = [&](const Neighbour& other) {
            const float theirs = p.ranks[other.slot];
            if (theirs > LEAVER) return other.felt;
            const bool is_followed = fabsf(fabsf(theirs - own) - 2) > ONCOMING;
            return other.within_cutoff && is_followed && dot(other.to, route) > end;
        };

        // The repulsion of those with the right of way, and of the others.
        Vector first = {0, 0}, others = {0, 0};
        for_neighbours<true>(p, me, [&](const Neighbour& other) {
            const float inverse = rsqrtf(other.squared);
            const float overlap = me.radius + p.radii[other.slot] - other.squared * inverse;
            const Vector push = other.to * (exp2f(overlap * law.people.decay) * inverse);
            const bool is_first = goes_first(other), felt = is_felt(other);
            if (felt && is_first) first = first + push;
            if (felt && !is_first) others = others + push;
        });
        first = first * -law.people.strength;
        others = others * -law.people.strength;
        const auto forwards = [&](Vector push) {
            return push + route * -fminf(dot(push, route), 0);
        };
        const Vector right = {route.y, -route.x};
        const Vector sidestep =
            right * (-fminf(dot(first + others, route), 0) * law.headway.sidestep);
        // A route never leads into a wall, but a goal may.
        const Vector walls = p.routes.squares != 0 ? forwards(me.near.push) : me.near.push;
        const Vector sum = route + first + forwards(others) + sidestep + walls;
        const Vector heading = sum * rsqrtf(fmaxf(dot(sum, sum), 1e-14f));

        float free = FAR;
        for_neighbours<true>(p, me, [&](const Neighbour& other) {
            const bool is_first = goes_first(other);
            const float share = is_first ? 1 : law.headway.squeeze;
            const float span = (me.radius + p.radii[other.slot]) * share;
            const bool in_lane = fabsf(cross(other.to, heading)) < span * law.headway.lane;
            if (is_felt(other) && dot(other.to, heading) > 0 && in_lane) {
                free = fminf(free,
                             fmaxf(sqrtf(other.squared) - span, is_first ? 0 : law.headway.creep));
            }
        });
        const float speed = fminf(free * law.headway.rate, desired_speed);
        return heading * (dot(heading, route) < 0 ? speed * law.headway.retreat : speed);
    }
};
