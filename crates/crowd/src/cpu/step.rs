//! One time step of the social force model, for one task's people.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::Simd;

use super::edges::survey;
use super::pairs::Neighbours;
use crate::edges::EdgeIndex;
use crate::gpu::params::{
    EDGE_LINE, Intent, LOG_DEPARTURE, LOG_EXIT, LOG_LINES, Law, Spot, Vector,
};
use crate::setup::Rules;

/// People whose forces are found before any of them moves. Short loops without long dependencies
/// let the processor overlap several people.
const BATCH: usize = 32;
/// More rows than the longest reach spans.
const MAX_ROWS: usize = 16;

/// What all tasks of a step share.
pub(super) struct Step<'a> {
    pub(super) rules: &'a Rules,
    pub(super) reach: i32,
    pub(super) edges: &'a EdgeIndex,
    pub(super) starts: &'a [u32],
    pub(super) seen: &'a Neighbours,
    pub(super) log: &'a [AtomicU32],
    pub(super) entered: usize,
    /// Which step this is, counting from 1.
    pub(super) number: u32,
}

impl Step<'_> {
    #[inline(always)]
    pub(super) fn advance<S: Simd>(
        &self,
        simd: S,
        spots: &mut [Spot],
        velocities: &mut [Vector],
        radii: &[f32],
        intents: &[Intent],
    ) {
        let law = &self.rules.law;
        let mut screens = Vec::new();
        let mut rows = [const { 0..0 }; MAX_ROWS];
        for first in (0..spots.len()).step_by(BATCH) {
            let batch = first..spots.len().min(first + BATCH);
            let mut felt = [(Vector::ZERO, 0.0); BATCH];
            for (slot, felt) in batch.clone().zip(&mut felt) {
                let (at, radius) = (spots[slot], radii[slot]);
                if !at.is_gone() {
                    let (walls, clearance_squared) =
                        survey(self.edges, law, at, radius, &mut screens);
                    let rows = self.rows_in_reach(at, &mut rows);
                    let people = self.seen.push(simd, &law.people, at, radius, rows, &screens);
                    *felt = (people + walls, clearance_squared);
                }
            }
            for (slot, (push, clearance_squared)) in batch.zip(felt) {
                let (at, intent) = (spots[slot], &intents[slot]);
                if !at.is_gone() {
                    let velocity = accelerate(law, at, velocities[slot], intent, push);
                    (spots[slot], velocities[slot]) =
                        self.walk(at, velocity, intent.id, clearance_squared);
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
        id: u32,
        clearance_squared: f32,
    ) -> (Spot, Vector) {
        let law = &self.rules.law;
        let shift = velocity * law.travel;
        let whole = |units: f32| units.round_ties_even() as i32;
        let to = Spot { x: from.x + whole(shift.x), y: from.y + whole(shift.y) };
        let range = law.max_speed * law.travel + 2.0 * law.wall_margin;
        if clearance_squared <= range * range {
            if self.edges.near(from).any(|edge| edge.blocks(from, to, law.wall_margin)) {
                return (from, Vector::ZERO);
            }
            if self.log_crossings(id, from, to) {
                return (Spot::GONE, velocity);
            }
        }
        (to, velocity)
    }

    /// Logs the lines and exits that the move crosses, and returns whether the person has left.
    fn log_crossings(&self, id: u32, from: Spot, to: Spot) -> bool {
        let entry = |column: u32| &self.log[column as usize * self.entered + id as usize];
        let mut left = false;
        for edge in
            self.edges.near(from).filter(|edge| !edge.is_solid() && edge.is_crossed(from, to))
        {
            if edge.kind == EDGE_LINE {
                entry(LOG_LINES + edge.owner).fetch_min(self.number, Ordering::Relaxed);
            } else if !left {
                entry(LOG_DEPARTURE).store(self.number, Ordering::Relaxed);
                entry(LOG_EXIT).store(edge.owner, Ordering::Relaxed);
                left = true;
            }
        }
        left
    }
}

/// The velocity after one step, given the repulsion of people and walls.
#[inline(always)]
fn accelerate(law: &Law, at: Spot, velocity: Vector, intent: &Intent, push: Vector) -> Vector {
    let to_goal = Vector { x: intent.goal.x - at.x as f32, y: intent.goal.y - at.y as f32 };
    let wanted = to_goal * (intent.desired_speed / to_goal.dot(to_goal).sqrt().max(law.arrival));
    let drive = (wanted + velocity * -1.0) * law.relaxation_rate;
    let acceleration = (drive + push).capped(law.max_acceleration);
    (velocity + acceleration * law.time_step).capped(law.max_speed)
}
