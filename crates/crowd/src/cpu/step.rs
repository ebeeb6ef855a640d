//! One time step of the social force model, for one task's people.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::Simd;

use super::edges::survey;
use super::pairs::Neighbours;
use crate::edges::EdgeIndex;
use crate::gpu::params::{
    Body, EDGE_LINE, GONE, LOG_DEPARTURE, LOG_EXIT, LOG_LINES, Law, Motion, Spot, Vector,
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
        bodies: &mut [Body],
        motions: &mut [Motion],
        ids: &[u32],
    ) {
        let law = &self.rules.law;
        let mut screens = Vec::new();
        let mut rows = [const { 0..0 }; MAX_ROWS];
        let batches =
            bodies.chunks_mut(BATCH).zip(motions.chunks_mut(BATCH)).zip(ids.chunks(BATCH));
        for ((bodies, motions), ids) in batches {
            let mut felt = [(Vector::ZERO, 0.0); BATCH];
            for (body, felt) in bodies.iter().zip(&mut felt) {
                if body.radius != GONE {
                    let (walls, clearance_squared) = survey(self.edges, law, body, &mut screens);
                    let rows = self.rows_in_reach(body.at, &mut rows);
                    let people = self.seen.push(simd, &law.people, body, rows, &screens);
                    *felt = (people + walls, clearance_squared);
                }
            }
            for (((body, motion), &id), (push, clearance_squared)) in
                bodies.iter_mut().zip(motions).zip(ids).zip(felt)
            {
                if body.radius != GONE {
                    let velocity = accelerate(law, body, motion, push);
                    motion.velocity = self.walk(body, id, velocity, clearance_squared);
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

    /// Moves the body unless a wall is in the way, and returns the velocity that it keeps.
    #[inline(always)]
    fn walk(&self, body: &mut Body, id: u32, velocity: Vector, clearance_squared: f32) -> Vector {
        let law = &self.rules.law;
        let (from, shift) = (body.at, velocity * law.travel);
        let whole = |units: f32| units.round_ties_even() as i32;
        let to = Spot { x: from.x + whole(shift.x), y: from.y + whole(shift.y) };
        let range = law.max_speed * law.travel + 2.0 * law.wall_margin;
        if clearance_squared <= range * range {
            if self.edges.near(from).any(|edge| edge.blocks(from, to, law.wall_margin)) {
                return Vector::ZERO;
            }
            if self.log_crossings(id, from, to) {
                body.radius = GONE;
            }
        }
        body.at = to;
        velocity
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
fn accelerate(law: &Law, body: &Body, motion: &Motion, push: Vector) -> Vector {
    let velocity = motion.velocity;
    let to_goal =
        Vector { x: motion.goal.x - body.at.x as f32, y: motion.goal.y - body.at.y as f32 };
    let wanted = to_goal * (body.desired_speed / to_goal.dot(to_goal).sqrt().max(law.arrival));
    let drive = (wanted + velocity * -1.0) * law.relaxation_rate;
    let acceleration = (drive + push).capped(law.max_acceleration);
    (velocity + acceleration * law.time_step).capped(law.max_speed)
}
