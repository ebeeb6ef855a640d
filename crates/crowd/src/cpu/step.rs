//! One time step, for one task's people.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::Simd;

use super::edges::survey;
use super::pairs::{Neighbours, Walker};
use super::{collision_free, social_force};
use crate::gpu::params::{
    EDGE_LINE, EDGE_OPEN, EDGE_WALL, Edge, FULL_PACE, GUIDE_UNIT, Intent, LEAVER, LOG_DEPARTURE,
    LOG_EXIT, LOG_LINES, Law, Spot, Vector,
};
use crate::model::Kind;
use crate::setup::{Rules, Scene};

/// People whose forces are found before any of them moves. Short loops without long dependencies
/// let the processor overlap several people.
const BATCH: usize = 32;
/// More rows than the longest reach spans.
const MAX_ROWS: usize = 24;

/// What all tasks of a step share.
pub(super) struct Step<'a> {
    pub(super) rules: &'a Rules,
    pub(super) reach: i32,
    pub(super) scene: &'a Scene,
    pub(super) ranks: &'a [f32],
    pub(super) velocities: &'a [Vector],
    pub(super) starts: &'a [u32],
    pub(super) seen: &'a Neighbours,
    pub(super) log: &'a [AtomicU32],
    pub(super) entered: usize,
    /// Which step this is, counting from 1.
    pub(super) number: u32,
}

impl Step<'_> {
    /// Moves the people from `first_slot` on.
    #[inline(always)]
    pub(super) fn advance<S: Simd>(
        &self,
        simd: S,
        first_slot: usize,
        spots: &mut [Spot],
        velocities: &mut [Vector],
        radii: &[f32],
        intents: &mut [Intent],
    ) {
        let (law, kind) = (&self.rules.law, self.rules.kind);
        let mut screens = Vec::new();
        let mut rows = [const { 0..0 }; MAX_ROWS];
        for first in (0..spots.len()).step_by(BATCH) {
            let batch = first..spots.len().min(first + BATCH);
            let mut felt = [(Vector::ZERO, 0.0); BATCH];
            for (slot, felt) in batch.clone().zip(&mut felt) {
                let (at, radius) = (spots[slot], radii[slot]);
                if !at.is_gone() && !intents[slot].is_leaver() {
                    let (walls, clearance_squared) =
                        survey(&self.scene.edges, law, at, radius, &mut screens);
                    let rows = self.rows_in_reach(at, &mut rows);
                    let me = Walker {
                        slot: first_slot + slot,
                        at,
                        radius,
                        rows,
                        screens: &screens,
                        walls,
                    };
                    let result = if kind == Kind::CollisionFree {
                        let wish = wish(self.rules, self.scene, self.number, at, &intents[slot]);
                        collision_free::velocity(simd, self, &me, wish)
                    } else {
                        social_force::push(simd, self, &me)
                    };
                    *felt = (result, clearance_squared);
                }
            }
            for (slot, (result, clearance_squared)) in batch.zip(felt) {
                let (at, intent) = (spots[slot], &mut intents[slot]);
                if intent.is_leaver() {
                    let in_sight = (self.number as f32) < intent.goal.y;
                    spots[slot] =
                        if in_sight { moved(at, velocities[slot], law) } else { Spot::GONE };
                } else if !at.is_gone() {
                    let velocity = if kind == Kind::CollisionFree {
                        result
                    } else {
                        let wanted = wish(self.rules, self.scene, self.number, at, intent).0;
                        social_force::accelerate(law, velocities[slot], wanted, result)
                    };
                    (spots[slot], velocities[slot]) =
                        self.walk(at, velocity, intent, clearance_squared);
                }
            }
        }
    }

    /// The slots of the people sorted into the square around `at`, row by row.
    #[inline(always)]
    fn rows_in_reach<'r>(&self, at: Spot, rows: &'r mut [Range<usize>]) -> &'r [Range<usize>] {
        let map = &self.rules.map;
        let (left, right) = (at.x - self.reach, at.x + self.reach);
        let (left, right) =
            ((left >> map.column_shift) as usize, (right >> map.column_shift) as usize);
        let (bottom, top) =
            ((at.y - self.reach) >> map.row_shift, (at.y + self.reach) >> map.row_shift);
        let rows = &mut rows[..(top - bottom + 1) as usize];
        for (slots, row) in rows.iter_mut().zip(bottom..) {
            let first = map.row_start(row);
            *slots = self.starts[first + left] as usize..self.starts[first + right + 1] as usize;
        }
        rows
    }

    /// The spot and velocity after the move, which a wall in the way cancels.
    #[inline(always)]
    fn walk(
        &self,
        from: Spot,
        velocity: Vector,
        intent: &mut Intent,
        clearance_squared: f32,
    ) -> (Spot, Vector) {
        let law = &self.rules.law;
        let to = moved(from, velocity, law);
        let range = law.max_speed * law.travel + 2.0 * law.wall_margin;
        if clearance_squared <= range * range {
            if self.scene.edges.near(from).any(|edge| edge.blocks(from, to, law.wall_margin)) {
                return (from, Vector::ZERO);
            }
            if let Some(threshold) = self.log_crossings(intent.id, from, to) {
                return match self.rules.kind == Kind::CollisionFree && self.scene.routes.is_some() {
                    true => (to, self.leave(from, velocity, intent, threshold)),
                    false => (Spot::GONE, velocity),
                };
            }
        }
        (to, velocity)
    }

    /// Makes a leaver of somebody who is crossing `threshold`, and returns their velocity. Past a
    /// door people speed up only gradually, so the speed is midway between theirs and the desired.
    fn leave(&self, at: Spot, velocity: Vector, intent: &mut Intent, threshold: &Edge) -> Vector {
        let (law, along) = (&self.rules.law, threshold.b - threshold.a);
        let wanted = wish(self.rules, self.scene, self.number, at, intent).0;
        let speed = wanted.dot(wanted).sqrt().midpoint(velocity.dot(velocity).sqrt());
        let steps = law.people.cutoff_squared.sqrt() / (speed * law.travel);
        (intent.desired_speed, intent.goal.y) = (LEAVER, self.number as f32 + steps);
        Vector { x: along.y, y: -along.x } * (speed / along.dot(along).sqrt())
    }

    /// Logs the lines and exits that the move crosses, and returns the edge that the person has left by.
    fn log_crossings(&self, id: u32, from: Spot, to: Spot) -> Option<&Edge> {
        let entry = |column: u32| &self.log[column as usize * self.entered + id as usize];
        let mut threshold = None;
        let counts = |edge: &&Edge| edge.kind != EDGE_WALL && edge.kind != EDGE_OPEN;
        for edge in
            self.scene.edges.near(from).filter(counts).filter(|edge| edge.is_crossed(from, to))
        {
            if edge.kind == EDGE_LINE {
                entry(LOG_LINES + edge.owner).fetch_min(self.number, Ordering::Relaxed);
            } else if threshold.is_none() {
                entry(LOG_DEPARTURE).store(self.number, Ordering::Relaxed);
                entry(LOG_EXIT).store(edge.owner, Ordering::Relaxed);
                threshold = Some(edge);
            }
        }
        threshold
    }
}

#[inline(always)]
fn moved(from: Spot, velocity: Vector, law: &Law) -> Spot {
    let (shift, whole) = (velocity * law.travel, |units: f32| units.round_ties_even() as i32);
    Spot { x: from.x + whole(shift.x), y: from.y + whole(shift.y) }
}

/// The velocity in step `number` if nothing were in the way, and a measure of the remaining way.
#[inline(always)]
pub(super) fn wish(
    rules: &Rules,
    scene: &Scene,
    number: u32,
    at: Spot,
    intent: &Intent,
) -> (Vector, f32) {
    if let Some(routes) = &scene.routes {
        if !intent.has_set_off(number) {
            return (Vector::ZERO, f32::MAX);
        }
        let guide = routes.guide(intent.field(), at);
        let speed =
            intent.desired_speed * f32::from(guide.pace) * (FULL_PACE as f32 * GUIDE_UNIT).recip();
        return (Vector { x: guide.x.into(), y: guide.y.into() } * speed, guide.distance);
    }
    let to_goal = Vector { x: intent.goal.x - at.x as f32, y: intent.goal.y - at.y as f32 };
    let squared = to_goal.dot(to_goal);
    (to_goal * (intent.desired_speed / squared.sqrt().max(rules.law.arrival)), squared)
}
