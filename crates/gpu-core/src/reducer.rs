//! Deterministic reductions.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::error::same_len;
use crate::gpu::params::{
    BLOCK, MAX_CHUNKS, REDUCE_DOT, REDUCE_MAX_ABS, REDUCE_SQUARES, REDUCE_SUM,
};
use crate::gpu::{chunk_len, reduce};
use crate::{Array, Backend, Real, Result};

const LANES: usize = BLOCK as usize;
/// Rescales a norm whose squares leave the range of `f64`. Being a power of two, it is exact.
const RESCALE: f64 = f64::from_bits((1023 + 600) << 52);
/// Below this, a sum of squares may have lost terms to underflow.
const SMALLEST_SAFE_SQUARES: f64 = 1e-250;

/// Reduces arrays to numbers, without allocating.
///
/// Terms are accumulated in `f64`, in an order that depends on the length alone, so the result has
/// the same bits on every card and for any number of threads. NaN propagates. Empty arrays give 0.
#[derive(Debug)]
pub struct Reducer {
    backend: Backend,
    partials: Array<f64>,
    result: Array<f64>,
}

/// What one pass computes from `x` and `y`: a `REDUCE_*` kind, and the scale of its squares.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Fold {
    pub(crate) kind: u32,
    pub(crate) scale: f64,
}

impl Reducer {
    /// A reducer for arrays of `backend`.
    pub fn new(backend: &Backend) -> Result<Self> {
        let label = "reduction scratch";
        let partials = backend.zeros(label, MAX_CHUNKS as usize)?;
        Ok(Self { backend: backend.clone(), partials, result: backend.zeros(label, 1)? })
    }

    /// Σ x.
    pub fn sum<T: Real>(&mut self, x: &Array<T>) -> Result<f64> {
        self.reduce(REDUCE_SUM, 1.0, x, x)
    }

    /// Σ x y.
    pub fn dot<T: Real>(&mut self, x: &Array<T>, y: &Array<T>) -> Result<f64> {
        same_len("dot", x.len(), y.len())?;
        self.reduce(REDUCE_DOT, 1.0, x, y)
    }

    /// √(Σ x²), also where the squares would overflow or underflow.
    pub fn norm<T: Real>(&mut self, x: &Array<T>) -> Result<f64> {
        let scale = match self.reduce(REDUCE_SQUARES, 1.0, x, x)? {
            f64::INFINITY => 1.0 / RESCALE,
            ..SMALLEST_SAFE_SQUARES => RESCALE,
            squares => return Ok(squares.sqrt()),
        };
        Ok(self.reduce(REDUCE_SQUARES, scale, x, x)?.sqrt() / scale)
    }

    /// max |x|.
    pub fn max_abs<T: Real>(&mut self, x: &Array<T>) -> Result<f64> {
        self.reduce(REDUCE_MAX_ABS, 1.0, x, x)
    }

    fn reduce<T: Real>(
        &mut self,
        kind: u32,
        scale: f64,
        x: &Array<T>,
        y: &Array<T>,
    ) -> Result<f64> {
        let first = Fold { kind, scale };
        let second = Fold { kind: if kind == REDUCE_MAX_ABS { kind } else { REDUCE_SUM }, scale };
        let chunk = chunk_len(x.len());
        let count = x.len().div_ceil(chunk);
        let Some(stream) = self.backend.stream() else {
            let partials = &mut self.partials.host_mut()?[..count];
            (x.host()?.par_chunks(chunk), y.host()?.par_chunks(chunk), &mut *partials)
                .into_par_iter()
                .with_min_len(8)
                .for_each(|(x, y, partial)| *partial = first.on_host(x, y));
            return Ok(second.on_host(partials, partials));
        };
        reduce::chunks(
            stream,
            first,
            [x.device()?, y.device()?],
            chunk,
            self.partials.device_mut()?.slice_mut(..count)?,
        )?;
        let partials = self.partials.device()?.slice(..count)?;
        reduce::chunks(stream, second, [partials; 2], count, self.result.device_mut()?)?;
        let mut result = [0.0];
        stream.download(self.result.device()?, &mut result)?;
        Ok(result[0])
    }
}

impl Fold {
    fn on_host<T: Real>(self, x: &[T], y: &[T]) -> f64 {
        let add = |a: f64, b: f64| a + b;
        let larger = |a: f64, b: f64| if b > a || b.is_nan() { b } else { a };
        dispatch!(Level::new(), _ => match self.kind {
            REDUCE_DOT => fold_lanes(x, y, |x, y| x * y, add),
            REDUCE_SQUARES => fold_lanes(x, y, |x, _| (x * self.scale) * (x * self.scale), add),
            REDUCE_MAX_ABS => fold_lanes(x, y, |x, _| x.abs(), larger),
            _ => fold_lanes(x, y, |x, _| x, add),
        })
    }
}

/// Folds one chunk in the order of `reduce.cu`.
#[inline(always)]
fn fold_lanes<T: Real>(
    x: &[T],
    y: &[T],
    term: impl Fn(f64, f64) -> f64,
    combine: impl Fn(f64, f64) -> f64,
) -> f64 {
    let mut lanes = [0.0; LANES];
    for (x, y) in x.chunks(LANES).zip(y.chunks(LANES)) {
        for ((lane, &x), &y) in lanes.iter_mut().zip(x).zip(y) {
            *lane = combine(*lane, term(x.into(), y.into()));
        }
    }
    for level in (0..LANES.ilog2()).rev() {
        let (lower, upper) = lanes.split_at_mut(1 << level);
        for (lane, &other) in lower.iter_mut().zip(&*upper) {
            *lane = combine(*lane, other);
        }
    }
    lanes[0]
}
