//! The social force model.

use fearless_simd::prelude::*;

use super::pairs::Walker;
use super::step::Step;
use crate::gpu::params::{Inertia, Law, Vector};
use crate::model::Kind;

/// The acceleration by people and walls, in m/s².
#[inline(always)]
pub(super) fn push<S: Simd>(simd: S, step: &Step, me: &Walker) -> Vector {
    let law = &step.rules.law.people;
    let (mut x, mut y) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 0.0));
    step.seen.around(
        simd,
        law.cutoff_squared,
        me,
        #[inline(always)]
        |pairs| {
            let weight = pairs.weight(simd, law.decay);
            (x, y) = (pairs.x.mul_add(weight, x), pairs.y.mul_add(weight, y));
        },
    );
    let push = Vector { x: x.reduce_sum(), y: y.reduce_sum() } * -law.strength + me.walls;
    if step.rules.kind == Kind::Contact { push + contacts(simd, step, me) } else { push }
}

#[inline(always)]
fn contacts<S: Simd>(simd: S, step: &Step, me: &Walker) -> Vector {
    let (law, backwards) = (&step.rules.law, step.velocities[me.slot] * -1.0);
    let mut sum = Vector::ZERO;
    step.seen.around(
        simd,
        law.people.cutoff_squared,
        me,
        #[inline(always)]
        |pairs| {
            let overlaps =
                pairs.felt.select(pairs.span - pairs.distance, S::f32s::splat(simd, 0.0));
            for lane in (0..S::f32s::LEN).filter(|&lane| overlaps[lane] > 0.0) {
                let away =
                    Vector { x: pairs.x[lane], y: pairs.y[lane] } * -pairs.distance[lane].recip();
                let slip = step.velocities[pairs.slot + lane] + backwards;
                sum = sum + contact(&law.inertia, overlaps[lane], away, slip);
            }
        },
    );
    for (away, repels) in step.scene.edges.near(me.at).map(|edge| edge.bearing(me.at)) {
        let distance = away.dot(away).sqrt();
        if repels && distance < me.radius {
            sum = sum
                + contact(&law.inertia, me.radius - distance, away * distance.recip(), backwards);
        }
    }
    sum
}

/// The push and the friction of a body that overlaps. `away` is a unit vector, and `slip` the
/// body's velocity relative to the walker.
fn contact(law: &Inertia, overlap: f32, away: Vector, slip: Vector) -> Vector {
    let tangent = Vector { x: -away.y, y: away.x };
    let rate = (law.friction * overlap).min(law.max_friction);
    away * (law.stiffness * overlap) + tangent * (rate * slip.dot(tangent))
}

/// The velocity after one step.
#[inline(always)]
pub(super) fn accelerate(law: &Law, velocity: Vector, wanted: Vector, push: Vector) -> Vector {
    let drive = (wanted + velocity * -1.0) * law.inertia.relaxation_rate;
    let acceleration = (drive + push).capped(law.inertia.max_acceleration);
    (velocity + acceleration * law.time_step).capped(law.max_speed)
}
