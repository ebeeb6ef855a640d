//! The steps of a multigrid cycle. A slice's rows fill the vector lanes.

use std::array::from_fn;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use gpu_core::{Array, Result};

use super::{Cpu, Lanes, load, pieces, row_level, runs, share_out};
use crate::Real;
use crate::linear::{Aggregates, Cycle, Jacobi, Rows, SLICE};

/// Updates each element of `out` from the same element of `x`.
fn update<T: Send, U: Copy + Sync>(out: &mut [T], x: &[U], step: impl Fn(&mut T, U) + Sync) {
    pieces(
        out,
        #[inline(always)]
        |first, piece| piece.iter_mut().zip(&x[first..]).for_each(|(out, &x)| step(out, x)),
    );
}

/// A slice's elements of `values`, with zeros beyond the last.
#[inline(always)]
fn lanes<R: Real>(values: &[R], row: usize) -> [R; SLICE] {
    match values[row..].first_chunk() {
        Some(&whole) => whole,
        None => from_fn(|lane| values.get(row + lane).copied().unwrap_or_default()),
    }
}

/// For each row of a slice, the sum of its weights times how far its `own` value is above its
/// columns' values.
#[inline(always)]
fn differences<'a, R: Real, S: Simd>(
    simd: S,
    runs: impl Iterator<Item = (&'a [u32; SLICE], &'a [R; SLICE])>,
    own: &[R; SLICE],
    x: &[R],
) -> [R; SLICE] {
    let (mut sums, len) = ([R::default(); SLICE], Lanes::<R, S>::LEN);
    // Clamping a column, unlike checking it, lets the lanes load together.
    let Some(last) = x.len().checked_sub(1) else { return sums };
    for (columns, weights) in runs {
        for at in (0..SLICE).step_by(len) {
            let far = Lanes::<R, S>::from_fn(
                simd,
                #[inline(always)]
                |lane| x[last.min(columns[at + lane] as usize)],
            );
            let term = load(simd, weights, at) * (load(simd, own, at) - far);
            (load(simd, &sums, at) + term).store_slice(&mut sums[at..at + len]);
        }
    }
    sums
}

/// Writes the product into `out`, after `finish(first row, product)` has changed each slice of it.
fn multiply<R: Real>(
    matrix: &Rows<R>,
    x: &[R],
    out: &mut [R],
    finish: impl Fn(usize, &mut [R; SLICE]) + Sync,
) -> Result<()> {
    let (starts, columns) = (matrix.pattern.starts.host()?, matrix.pattern.columns.host()?);
    let (weights, sums, level) = (matrix.weights.host()?, matrix.sums.host()?, row_level());
    share_out(out, |first, piece| {
        let slices = (first..).step_by(SLICE).zip(piece.chunks_mut(SLICE));
        dispatch!(level, simd => for (row, out) in slices {
            let (own, sums, slice) = (lanes(x, row), lanes(sums, row), row / SLICE);
            let runs = runs(starts, columns, slice).iter().zip(runs(starts, weights, slice));
            let mut product = differences(simd, runs, &own, x);
            for lane in 0..SLICE {
                product[lane] += sums[lane] * own[lane];
            }
            finish(row, &mut product);
            match out.first_chunk_mut() {
                Some(whole) => *whole = product,
                None => out.iter_mut().zip(product).for_each(|(out, value)| *out = value),
            }
        });
    });
    Ok(())
}

/// One relaxation from zero.
fn start((inverse, damping): Jacobi, b: &[f32], x: &mut Array<f32>) -> Result<()> {
    let inverse = inverse.host()?;
    pieces(x.host_mut()?, |first, piece| {
        for ((x, b), inverse) in piece.iter_mut().zip(&b[first..]).zip(&inverse[first..]) {
            *x = damping * inverse * b;
        }
    });
    Ok(())
}

impl Cycle for Cpu {
    fn product(&self, matrix: &Rows<f64>, x: &Array<f64>, y: &mut Array<f64>) -> Result<()> {
        multiply(matrix, x.host()?, y.host_mut()?, |_, _| ())
    }

    fn relax(
        &self,
        matrix: &Rows<f32>,
        step: Option<Jacobi>,
        [b, x]: [&Array<f32>; 2],
        out: &mut Array<f32>,
    ) -> Result<()> {
        let (b, x) = (b.host()?, x.host()?);
        let step = step.map(|(inverse, damping)| inverse.host().map(|all| (all, damping)));
        let step = step.transpose()?;
        multiply(
            matrix,
            x,
            out.host_mut()?,
            #[inline(always)]
            |row, out| {
                let b = lanes(b, row);
                for lane in 0..SLICE {
                    out[lane] = b[lane] - out[lane];
                }
                if let Some((inverse, damping)) = step {
                    let (x, inverse) = (lanes(x, row), lanes(inverse, row));
                    for lane in 0..SLICE {
                        out[lane] = x[lane] + damping * inverse[lane] * out[lane];
                    }
                }
            },
        )
    }

    fn enter(
        &self,
        residual: &Array<f64>,
        step: Jacobi,
        [b, x]: [&mut Array<f32>; 2],
    ) -> Result<()> {
        self.narrow(1.0, residual, b)?;
        start(step, b.host()?, x)
    }

    fn restrict(
        &self,
        aggregates: &Aggregates,
        residual: &Array<f32>,
        step: Jacobi,
        [b, x]: [&mut Array<f32>; 2],
    ) -> Result<()> {
        let (starts, members) = (aggregates.starts.host()?, aggregates.members.host()?);
        let residual = residual.host()?;
        pieces(b.host_mut()?, |first, piece| {
            for (b, ends) in piece.iter_mut().zip(starts[first..].windows(2)) {
                let members = &members[ends[0] as usize..ends[1] as usize];
                *b = members.iter().map(|&row| residual[row as usize]).sum();
            }
        });
        start(step, b.host()?, x)
    }

    fn prolong(&self, of_row: &Array<u32>, coarse: &Array<f32>, x: &mut Array<f32>) -> Result<()> {
        let coarse = coarse.host()?;
        update(x.host_mut()?, of_row.host()?, |x, at| {
            *x += coarse.get(at as usize).unwrap_or(&0.0)
        });
        Ok(())
    }

    fn dense(&self, inverse: &Array<f64>, b: &Array<f32>, x: &mut Array<f32>) -> Result<()> {
        let b = b.host()?;
        for (x, row) in x.host_mut()?.iter_mut().zip(inverse.host()?.chunks(b.len().max(1))) {
            *x = row.iter().zip(b).map(|(a, &b)| a * f64::from(b)).sum::<f64>() as f32;
        }
        Ok(())
    }

    fn narrow(&self, scale: f64, x: &Array<f64>, y: &mut Array<f32>) -> Result<()> {
        update(y.host_mut()?, x.host()?, |y, x| *y = (scale * x) as f32);
        Ok(())
    }

    fn widen(&self, scale: f64, x: &Array<f32>, y: &mut Array<f64>) -> Result<()> {
        update(y.host_mut()?, x.host()?, |y, x| *y = scale * f64::from(x));
        Ok(())
    }

    fn combine(
        &self,
        a: f64,
        x: &Array<f64>,
        z: Option<&Array<f64>>,
        b: f64,
        y: &mut Array<f64>,
    ) -> Result<()> {
        let (x, y) = (x.host()?, y.host_mut()?);
        let kept = |y: f64| if b == 0.0 { 0.0 } else { b * y };
        match z.map(Array::host).transpose()? {
            None => update(y, x, |y, x| *y = a * x + kept(*y)),
            Some(z) => pieces(y, |first, piece| {
                for ((y, x), z) in piece.iter_mut().zip(&x[first..]).zip(&z[first..]) {
                    *y = a * x * z + kept(*y);
                }
            }),
        }
        Ok(())
    }

    fn tighten(&self, wanted: &Array<f64>, margin: f64, limits: &mut Array<f64>) -> Result<()> {
        update(limits.host_mut()?, wanted.host()?, |limit, wanted| {
            *limit = if wanted < *limit { margin * wanted } else { *limit };
        });
        Ok(())
    }
}
