//! The repulsion between people, a vector of neighbours at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::TASK;
use super::edges::Screen;
use crate::gpu::params::{Repulsion, Spot, Vector};

/// The widest vector's lanes. The arrays are padded by this many.
const MAX_LANES: usize = 16;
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

    /// The repulsion on somebody at `at` of the people in `rows` whom no screen hides, in m/s².
    #[inline(always)]
    pub(super) fn push<S: Simd>(
        &self,
        simd: S,
        law: &Repulsion,
        at: Spot,
        own_radius: f32,
        rows: &[Range<usize>],
        screens: &[Screen],
    ) -> Vector {
        let width = S::f32s::LEN;
        let zero = S::f32s::splat(simd, 0.0);
        let lanes = S::i32s::from_fn(simd, |lane| lane as i32);
        let (mut sum_x, mut sum_y) = (zero, zero);
        for row in rows {
            let mut slot = row.start;
            while slot < row.end {
                let x = S::i32s::from_slice(simd, &self.x[slot..slot + width]) - at.x;
                let y = S::i32s::from_slice(simd, &self.y[slot..slot + width]) - at.y;
                let radius = S::f32s::from_slice(simd, &self.radius[slot..slot + width]);
                let (x, y): (S::f32s, S::f32s) = (x.to_float(), y.to_float());
                let squared = x.mul_add(x, y.mul_add(y, SOFTENING));
                let mut felt =
                    lanes.simd_lt((row.end - slot) as i32) & squared.simd_lt(law.cutoff_squared);
                for Screen { a, b } in screens {
                    let (past_a, before_b) = (y * a.x - x * a.y, x * b.y - y * b.x);
                    let behind = (past_a + before_b).simd_gt(a.x * b.y - a.y * b.x);
                    felt &= !(past_a.simd_ge(0.0) & before_b.simd_ge(0.0) & behind);
                }
                let distance = squared.sqrt();
                let overlap = felt.select(radius + own_radius - distance, zero);
                let weight = felt.select(exp2::<S>(overlap * law.decay) / distance, zero);
                (sum_x, sum_y) = (x.mul_add(weight, sum_x), y.mul_add(weight, sum_y));
                slot += width;
            }
        }
        Vector { x: sum_x.reduce_sum(), y: sum_y.reduce_sum() } * -law.strength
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
