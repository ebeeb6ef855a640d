//! The steps of a multigrid cycle. A slice's rows fill the vector lanes.

use gpu_core::{Array, Result};

use super::{Cpu, pieces};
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

/// Writes the product into `out`, and calls `finish(first, piece)` while that is in the cache.
fn multiply<R: Real>(
    matrix: &Rows<R>,
    x: &[R],
    out: &mut [R],
    finish: impl Fn(usize, &mut [R]) + Sync,
) -> Result<()> {
    let (starts, sums) = (matrix.pattern.starts.host()?, matrix.sums.host()?);
    let columns = matrix.pattern.columns.host()?.as_chunks::<SLICE>().0;
    let weights = matrix.weights.host()?.as_chunks::<SLICE>().0;
    pieces(
        out,
        #[inline(always)]
        |first, piece| {
            // Clamping a column, unlike checking it, lets the lanes load together.
            let Some(last) = x.len().checked_sub(1) else { return };
            for (row, out) in (first..).step_by(SLICE).zip(piece.chunks_mut(SLICE)) {
                let (mut own, mut sum) = ([R::default(); SLICE], [R::default(); SLICE]);
                own[..out.len()].copy_from_slice(&x[row..][..out.len()]);
                let runs = starts[row / SLICE] as usize..starts[row / SLICE + 1] as usize;
                for (columns, weights) in columns[runs.clone()].iter().zip(&weights[runs]) {
                    for lane in 0..SLICE {
                        sum[lane] +=
                            weights[lane] * (own[lane] - x[last.min(columns[lane] as usize)]);
                    }
                }
                for (((out, &row_sum), own), sum) in
                    out.iter_mut().zip(&sums[row..]).zip(own).zip(sum)
                {
                    *out = row_sum * own + sum;
                }
            }
            finish(first, piece);
        },
    );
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
            |first, piece| {
                piece.iter_mut().zip(&b[first..]).for_each(|(out, b)| *out = b - *out);
                if let Some((inverse, damping)) = step {
                    for ((out, x), inverse) in
                        piece.iter_mut().zip(&x[first..]).zip(&inverse[first..])
                    {
                        *out = x + damping * inverse * *out;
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
