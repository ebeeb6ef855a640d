//! The neighbour search, a vector of neighbours at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::TASK;
use super::edges::Screen;
use crate::gpu::params::{Spot, Vector};

/// The widest vector's lanes. The arrays are padded by this many.
pub(super) const MAX_LANES: usize = 16;
/// Keeps the inverse distance of a person to themselves finite; the zero offset cancels it.
const SOFTENING: f32 = 1e-3;
/// Adding this rounds to a whole number, and leaves it in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// Everybody's position and radius, one array each.
pub(super) struct Neighbours {
    x: Vec<i32>,
    y: Vec<i32>,
    radius: Vec<f32>,
}

/// The person being moved.
pub(super) struct Walker<'a> {
    pub(super) slot: usize,
    pub(super) at: Spot,
    pub(super) radius: f32,
    /// The slots of everybody who may be near.
    pub(super) rows: &'a [Range<usize>],
    pub(super) screens: &'a [Screen],
    /// The repulsion of the walls.
    pub(super) walls: Vector,
}

/// Candidates for neighbours in consecutive slots. The walker is one too, at an offset of zero.
pub(super) struct Pairs<S: Simd> {
    pub(super) slot: usize,
    /// The offset from the walker.
    pub(super) x: S::f32s,
    pub(super) y: S::f32s,
    pub(super) distance: S::f32s,
    /// The sum of both radii.
    pub(super) span: S::f32s,
    pub(super) within_cutoff: S::mask32s,
    /// Who is within the cutoff and not behind a wall. The others must have no effect.
    pub(super) felt: S::mask32s,
}

/// One task's share of [`Neighbours`].
pub(super) struct Share<'a>((&'a mut [i32], &'a mut [i32], &'a mut [f32]));

impl Share<'_> {
    pub(super) fn record(&mut self, spots: &[Spot], radii: &[f32]) {
        let (xs, ys, seen_radii) = &mut self.0;
        for ((at, x), y) in spots.iter().zip(&mut **xs).zip(&mut **ys) {
            (*x, *y) = (at.x, at.y);
        }
        seen_radii[..radii.len()].copy_from_slice(radii);
    }
}

impl Neighbours {
    pub(super) fn new(people: usize) -> Self {
        let length = people + MAX_LANES;
        Self { x: vec![0; length], y: vec![0; length], radius: vec![0.0; length] }
    }

    pub(super) fn tasks(&mut self) -> impl IndexedParallelIterator<Item = Share<'_>> {
        let (x, y) = (self.x.par_chunks_mut(TASK), self.y.par_chunks_mut(TASK));
        (x, y, self.radius.par_chunks_mut(TASK)).into_par_iter().map(Share)
    }

    /// Calls `visit` for everybody near the walker.
    #[inline(always)]
    pub(super) fn around<S: Simd>(
        &self,
        simd: S,
        cutoff_squared: f32,
        &Walker { at, radius: own_radius, rows, screens, .. }: &Walker,
        mut visit: impl FnMut(Pairs<S>),
    ) {
        let width = S::f32s::LEN;
        let lanes = S::i32s::from_fn(simd, |lane| lane as i32);
        for row in rows {
            let mut slot = row.start;
            while slot < row.end {
                let x = S::i32s::from_slice(simd, &self.x[slot..slot + width]) - at.x;
                let y = S::i32s::from_slice(simd, &self.y[slot..slot + width]) - at.y;
                let radius = S::f32s::from_slice(simd, &self.radius[slot..slot + width]);
                let (x, y): (S::f32s, S::f32s) = (x.to_float(), y.to_float());
                let squared = x.mul_add(x, y.mul_add(y, SOFTENING));
                let within_cutoff =
                    lanes.simd_lt((row.end - slot) as i32) & squared.simd_lt(cutoff_squared);
                let mut felt = within_cutoff;
                for Screen { a, b } in screens {
                    let (past_a, before_b) = (y * a.x - x * a.y, x * b.y - y * b.x);
                    let behind = (past_a + before_b).simd_gt(a.x * b.y - a.y * b.x);
                    felt &= !(past_a.simd_ge(0.0) & before_b.simd_ge(0.0) & behind);
                }
                visit(Pairs {
                    slot,
                    x,
                    y,
                    distance: squared.sqrt(),
                    span: radius + own_radius,
                    within_cutoff,
                    felt,
                });
                slot += width;
            }
        }
    }
}

impl<S: Simd> Pairs<S> {
    /// `2^(decay * overlap) / distance` for those who are felt, else zero.
    #[inline(always)]
    pub(super) fn weight(&self, simd: S, decay: f32) -> S::f32s {
        let zero = S::f32s::splat(simd, 0.0);
        let power = ((self.span - self.distance) * decay).max(S::f32s::splat(simd, -100.0));
        self.felt.select(exp2::<S>(power) / self.distance, zero)
    }
}

/// Two to a power between -126 and 127, within 3e-7 of the true value.
#[inline(always)]
fn exp2<S: Simd>(power: S::f32s) -> S::f32s {
    let rounded = power + ROUNDER;
    let fraction = power - (rounded - ROUNDER);
    // The Taylor series of 2^x, whose coefficients are ln(2)^k / k!.
    let mut series = fraction.mul_add(1.540_353e-4, 1.333_355_8e-3);
    for coefficient in [9.618_129e-3, 5.550_411e-2, 0.240_226_5, std::f32::consts::LN_2, 1.0] {
        series = series.mul_add(fraction, coefficient);
    }
    S::f32s::from_bits(series.to_bits() + (rounded.to_bits() << 23))
}
