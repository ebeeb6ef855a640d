//! The collision-free speed model.

use fearless_simd::prelude::*;

use super::pairs::{Pairs, Walker};
use super::step::Step;
use crate::gpu::params::{LEAVER, LEAVER_SLACK, ONCOMING, Vector};

/// The velocity in this step, of somebody whose velocity would else be `wanted`, and who has
/// `remaining` metres to go.
#[inline(always)]
pub(super) fn velocity<S: Simd>(
    simd: S,
    step: &Step,
    me: &Walker,
    (wanted, remaining): (Vector, f32),
) -> Vector {
    let (law, desired_speed) = (&step.rules.law, wanted.dot(wanted).sqrt());
    if desired_speed == 0.0 {
        return Vector::ZERO;
    }
    let (route, zero) = (wanted * desired_speed.recip(), S::f32s::splat(simd, 0.0));

    let end = (remaining - LEAVER_SLACK) * law.metre;

    // The repulsion of those with the right of way, and of all.
    let [mut first_x, mut first_y, mut all_x, mut all_y] = [zero; 4];
    step.seen.around(
        simd,
        law.people.cutoff_squared,
        me,
        #[inline(always)]
        |pairs| {
            let (pairs, first) = judge(simd, step, me, (route, end), pairs);
            let weight = pairs.weight(simd, law.people.decay);
            let first = first.select(weight, zero);
            (first_x, first_y) = (pairs.x.mul_add(first, first_x), pairs.y.mul_add(first, first_y));
            (all_x, all_y) = (pairs.x.mul_add(weight, all_x), pairs.y.mul_add(weight, all_y));
        },
    );
    let first = Vector { x: first_x.reduce_sum(), y: first_y.reduce_sum() } * -law.people.strength;
    let others = Vector { x: (all_x - first_x).reduce_sum(), y: (all_y - first_y).reduce_sum() }
        * -law.people.strength;
    let forwards = |push: Vector| push + route * -push.dot(route).min(0.0);
    let right = Vector { x: route.y, y: -route.x };
    let sidestep = right * (-(first + others).dot(route).min(0.0) * law.headway.sidestep);
    // A route never leads into a wall, but a goal may.
    let walls = if step.scene.routes.is_some() { forwards(me.walls) } else { me.walls };
    let sum = route + first + forwards(others) + sidestep + walls;
    let heading = sum * sum.dot(sum).sqrt().max(f32::EPSILON).recip();

    let mut free = S::f32s::splat(simd, f32::MAX);
    step.seen.around(
        simd,
        law.people.cutoff_squared,
        me,
        #[inline(always)]
        |pairs| {
            let (pairs, first) = judge(simd, step, me, (route, end), pairs);
            let span = first.select(pairs.span, pairs.span * law.headway.squeeze);
            let along = pairs.x * heading.x + pairs.y * heading.y;
            let across = (pairs.x * heading.y - pairs.y * heading.x).abs();
            let ahead = pairs.felt & along.simd_gt(0.0) & across.simd_lt(span * law.headway.lane);
            let least = first.select(zero, S::f32s::splat(simd, law.headway.creep));
            free = ahead.select(free.min((pairs.distance - span).max(least)), free);
        },
    );
    let speed = (free.reduce_min() * law.headway.rate).min(desired_speed);
    heading * if heading.dot(route) < 0.0 { speed * law.headway.retreat } else { speed }
}

/// Settles who is felt, and who has the right of way over the walker.
///
/// A leaver holds up only those who follow them, so it counts only beyond the route's `end`,
/// and not if it comes the other way.
#[inline(always)]
fn judge<S: Simd>(
    simd: S,
    step: &Step,
    me: &Walker,
    (route, end): (Vector, f32),
    pairs: Pairs<S>,
) -> (Pairs<S>, S::mask32s) {
    let ranks = S::f32s::from_slice(simd, &step.ranks[pairs.slot..pairs.slot + S::f32s::LEN]);
    let lanes = S::i32s::from_fn(simd, |lane| lane as i32);
    let (own, earlier) = (step.ranks[me.slot], lanes.simd_lt(me.slot as i32 - pairs.slot as i32));
    let (leavers, beyond) =
        (ranks.simd_le(LEAVER), (pairs.x * route.x + pairs.y * route.y).simd_gt(end));
    let followed = ((ranks - (LEAVER - route.quarter_turns())).abs() - 2.0).abs().simd_gt(ONCOMING);
    let felt = (pairs.felt & !leavers) | (leavers & pairs.within_cutoff & followed & beyond);
    (Pairs { felt, ..pairs }, ranks.simd_lt(own) | (ranks.simd_eq(own) & earlier))
}
