//! Row-wise arithmetic on columns: linear combinations, quotients, FRI folds, samples and sums.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use gpu_core::Result;
use num_traits::{One, Zero};
use rayon::prelude::*;

use super::lanes::{
    Factor, LANES, Lanes, Secure, Wide, add, each, inverse, load, load_lifted, load_twiddles, mul,
    mul_doubled, store, sub,
};
use super::{Cpu, TASK_ROWS, columns, columns_mut, row_tasks, slices};
use crate::engine::Sampling;
use crate::gpu::params::{Divisor, P};
use crate::matrix::{Matrix, Words};
use crate::twiddles::twiddle;
use crate::{M31, QM31, field};

/// Columns that are read side by side. More would defeat the hardware's prefetching.
const STREAMS: usize = 8;
/// Vectors that share one inversion.
const INVERTED: usize = 8;

#[inline(always)]
fn store_secure<S: Simd>(value: Secure<S>, out: &mut [&mut [u32]], at: usize) {
    for (value, out) in value.into_iter().zip(out) {
        store(value, out, at);
    }
}

pub(super) fn combine(simd: Level, terms: &[(Words<'_>, QM31)], out: &mut Matrix) -> Result<()> {
    let log_rows = out.log_rows;
    let prepare = |&(column, factor): &(Words<'_>, QM31)| {
        (log_rows - column.log_rows(), field::words(factor))
    };
    let columns = slices(&terms.iter().map(|term| term.0).collect::<Vec<_>>())?;
    let terms: Vec<_> = columns.into_iter().zip(terms.iter().map(prepare)).collect();
    row_tasks(out)?.for_each(|(rows, mut out)| {
        out.iter_mut().for_each(|column| column.fill(0));
        dispatch!(simd, simd => for group in terms.chunks(STREAMS) {
            for row in rows.clone().step_by(LANES) {
                let mut sums = each!(k => Wide::new(load(simd, out[k], row - rows.start)));
                for (index, (column, (doublings, factor))) in group.iter().enumerate() {
                    if index == 4 {
                        sums = each!(k => sums[k].shrink());
                    }
                    let values = load_lifted(simd, column, row, *doublings);
                    sums = each!(k => sums[k].mul_add(values, Lanes::splat(simd, factor[k])));
                }
                store_secure(each!(k => sums[k].reduce()), &mut out, row - rows.start);
            }
        });
    });
    Ok(())
}

pub(super) fn divide(
    cpu: &Cpu,
    numerator: &Matrix,
    divisor: Divisor,
    out: &mut Matrix,
) -> Result<()> {
    let doublings = out.log_rows - numerator.log_rows;
    let (numerator, table) = (columns(numerator)?, cpu.twiddles.forward.host()?);
    row_tasks(out)?.for_each(|(rows, mut out)| {
        dispatch!(cpu.level, simd => for first in rows.clone().step_by(INVERTED * LANES) {
            let zero = Lanes::splat(simd, 0);
            let (mut norms, mut lines) = ([zero; INVERTED], [[zero; 3]; INVERTED]);
            for (index, (norm, line)) in norms.iter_mut().zip(&mut lines).enumerate() {
                *line = line_at(simd, &divisor, table, first + index * LANES, &rows);
                *norm = Wide::product(line[0], line[0]).mul_add(line[1], line[1]).reduce();
            }
            let inverses = inverse(norms);
            for (index, row) in (first..rows.end).step_by(LANES).take(INVERTED).enumerate() {
                let [re, im, y] = lines[index];
                let (re, im) = (mul(re, inverses[index]), mul(im, inverses[index]));
                let n = each!(k => {
                    let linear = add(mul_doubled(zero + divisor.slope.words[k], y), zero + divisor.offset.words[k]);
                    sub(load_lifted(simd, numerator[k], row, doublings), linear)
                });
                // Both CM31 halves times re − i·im.
                let quotient = each!(k => {
                    let cross = if k % 2 == 0 { im } else { im ^ P };
                    let before = if divisor.accumulate == 0 { zero } else { load(simd, out[k], row - rows.start) };
                    Wide::new(before).mul_add(n[k], re).mul_add(n[k ^ 1], cross).reduce()
                });
                store_secure(quotient, &mut out, row - rows.start);
            }
        });
    });
    Ok(())
}

/// The line's real and imaginary parts at rows `row..`, and the doubled y there. Rows beyond the
/// task's repeat its points, so that no lane is zero.
#[inline(always)]
fn line_at<S: Simd>(
    simd: S,
    divisor: &Divisor,
    table: &[u32],
    row: usize,
    rows: &Range<usize>,
) -> [Lanes<S>; 3] {
    let (mut xs, mut ys) = ([0; LANES], [0; LANES]);
    for (lane, (x, y)) in xs.iter_mut().zip(&mut ys).enumerate() {
        let node = divisor.node as usize + rows.start + ((row + lane) & (rows.len() - 1));
        *x = twiddle(table, 1, node) ^ ((node as u32 >> 1 & 1) * (2 * P));
        *y = twiddle(table, 0, node) ^ ((node as u32 & 1) * (2 * P));
    }
    let (x, y) = (load(simd, &xs, 0), load(simd, &ys, 0));
    let mut parts = [y; 3];
    for (k, part) in parts[..2].iter_mut().enumerate() {
        let [constant, along_x, along_y] = divisor.line.map(|coefficient| coefficient[k]);
        let varying = add(
            mul_doubled(Lanes::splat(simd, along_x), x),
            mul_doubled(Lanes::splat(simd, along_y), y),
        );
        *part = add(varying, Lanes::splat(simd, constant));
    }
    parts
}

pub(super) fn fold(
    cpu: &Cpu,
    source: &Matrix,
    challenge: QM31,
    is_circle: bool,
    out: &mut Matrix,
) -> Result<()> {
    // A line domain is layer 1 of the circle domain twice its size.
    let (layer, size) = (u32::from(!is_circle), 1 << out.log_rows);
    let (source, table, challenge) =
        (columns(source)?, cpu.twiddles.inverse.host()?, Factor::new(challenge));
    row_tasks(out)?.for_each(|(rows, mut out)| {
        dispatch!(cpu.level, simd => for row in rows.clone().step_by(LANES) {
            let twiddles = load_twiddles(simd, table, layer, (size + row) << (layer + 1));
            let pairs = each!(k => load(simd, source[k], 2 * row).deinterleave(load(simd, source[k], 2 * row + LANES)));
            let odd = challenge.times(simd, each!(k => mul_doubled(sub(pairs[k].0, pairs[k].1), twiddles)));
            store_secure(each!(k => add(add(pairs[k].0, pairs[k].1), odd[k])), &mut out, row - rows.start);
        });
    });
    Ok(())
}

/// A row's weight in the value at a point, times the column's length, is the product over the
/// layers of 1 ± coordinate / twiddle, signed by the row's bit.
pub(super) fn sample(cpu: &Cpu, sampling: &Sampling<'_>) -> Result<Vec<QM31>> {
    let (columns, table) = (slices(&sampling.columns)?, cpu.twiddles.inverse.host()?);
    let rows = columns[0].len().min(TASK_ROWS);
    let (within, between) = sampling.coordinates.split_at(rows.ilog2() as usize);
    let within: Vec<_> = within.iter().map(|&coordinate| Factor::new(coordinate)).collect();
    let task = |mut sums: Vec<QM31>, first: usize| {
        let node = sampling.node + first;
        let weight =
            between.iter().zip(rows.ilog2()..).fold(QM31::one(), |weight, (&coordinate, layer)| {
                let part = weight * coordinate * M31(twiddle(table, layer, node) / 2);
                if first >> layer & 1 == 0 { weight + part } else { weight - part }
            });
        dispatch!(cpu.level, simd => {
            let weights = spread(simd, weight, &within, table, node);
            for (sum, column) in sums.iter_mut().zip(&columns) {
                *sum += dot(simd, &weights, &column[first..first + rows]);
            }
        });
        sums
    };
    let zeros = || vec![QM31::zero(); columns.len()];
    let partial = (0..columns[0].len()).into_par_iter().step_by(rows).fold(zeros, task);
    Ok(partial.reduce(zeros, |a, b| a.into_iter().zip(b).map(|(a, b)| a + b).collect()))
}

/// The weights of the rows of the block at `node`, given the block's own.
#[inline(always)]
fn spread<S: Simd>(
    simd: S,
    weight: QM31,
    coordinates: &[Factor],
    table: &[u32],
    node: usize,
) -> [[u32; TASK_ROWS]; 4] {
    let mut weights = field::words(weight).map(|word| [word; TASK_ROWS]);
    for (layer, coordinate) in coordinates.iter().enumerate().rev() {
        // From the back, since each weight becomes two.
        for at in (0..1 << (coordinates.len() - 1 - layer)).step_by(LANES).rev() {
            let twiddles = load_twiddles(simd, table, layer as u32, node + (at << (layer + 1)));
            let whole = each!(k => load(simd, &weights[k], at));
            let part = coordinate.times(simd, each!(k => mul_doubled(whole[k], twiddles)));
            for (k, weights) in weights.iter_mut().enumerate() {
                let (low, high) = add(whole[k], part[k]).interleave(sub(whole[k], part[k]));
                store(low, weights, 2 * at);
                store(high, weights, 2 * at + LANES);
            }
        }
    }
    weights
}

#[inline(always)]
fn dot<S: Simd>(simd: S, weights: &[[u32; TASK_ROWS]; 4], values: &[u32]) -> QM31 {
    let mut sums = [Wide::new(Lanes::splat(simd, 0)); 4];
    for first in (0..values.len()).step_by(4 * LANES) {
        for at in [first, first + LANES, first + 2 * LANES, first + 3 * LANES] {
            let values = load(simd, values, at);
            sums = each!(k => sums[k].mul_add(values, load(simd, &weights[k], at)));
        }
        sums = each!(k => sums[k].shrink());
    }
    QM31::from_m31_array(each!(k => M31::reduce((sums[k].0 + sums[k].1).reduce_sum())))
}

/// Adds each run of the last QM31 column to its entry of `sums`. With `shift`, it subtracts that
/// from each value and leaves the running sums in the column.
pub(super) fn walk_runs(
    simd: Level,
    matrix: &mut Matrix,
    sums: &mut [u32],
    shift: Option<QM31>,
) -> Result<()> {
    let (runs, log_rows, first) = (sums.len() / 4, matrix.log_rows, matrix.width() - 4);
    let shifts = each!(k => shift.map(|shift| field::words(shift)[k]));
    (&mut columns_mut(matrix)?[first..], sums.par_chunks_mut(runs), shifts).into_par_iter().for_each(|(column, sums, shift)| {
        let step = |sum: &mut u32, value: &mut u32| {
            *sum = (M31(*sum) + M31(*value) - M31(shift.unwrap_or(0))).0;
            *value = if shift.is_some() { *sum } else { *value };
        };
        dispatch!(simd, _ => for pair in 0..(column.len() / runs / 2) as u32 {
            let row = (pair.reverse_bits() >> (32 - log_rows)) as usize;
            for (sum, [value, _]) in sums.iter_mut().zip(column[row..].as_chunks_mut().0) {
                step(sum, value);
            }
            let end = column.len() - row;
            for (sum, [_, value]) in sums.iter_mut().zip(column[..end].as_chunks_mut().0.iter_mut().rev()) {
                step(sum, value);
            }
        });
    });
    Ok(())
}
