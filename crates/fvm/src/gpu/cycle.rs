//! Launches `cycle.cu`.

use gpu_core::{Array, Image, Result, Stream};

use super::arguments::launch;
use super::params::{
    CombineParams, ConvertParams, DenseParams, EnterParams, ProductParams, ProlongParams,
    RelaxParams, RestrictParams, TightenParams,
};
use super::{WARP, threads};
use crate::Real;
use crate::linear::{Aggregates, Cycle, Jacobi, Rows};

static IMAGE: Image = gpu_core::image!("cycle");

/// A level with fewer rows cannot fill the card, so its threads may as well hold more registers.
const SMALL_LEVEL: usize = 100_000;

/// `name` is the kernel for these two precisions.
fn convert<A: Real, B: Real>(
    stream: &Stream,
    name: &'static str,
    scale: f64,
    x: &Array<A>,
    y: &mut Array<B>,
) -> Result<()> {
    let (grid, len) = (threads(x.len()), x.len() as u64);
    // SAFETY: the vectors have one length.
    unsafe { launch!(stream, name, grid, ConvertParams { len, scale, x, y }) }
}

impl Cycle for Stream {
    fn product(&self, matrix: &Rows<f64>, x: &Array<f64>, y: &mut Array<f64>) -> Result<()> {
        let (grid, (pattern, weights, sums)) = (threads(x.len()), matrix.parts());
        // SAFETY: the columns are rows, and both vectors have an element for each row.
        unsafe {
            launch!(self, "fvm_product", grid, ProductParams { pattern, weights, sums, x, y })
        }
    }

    fn relax(
        &self,
        matrix: &Rows<f32>,
        step: Option<Jacobi>,
        [b, x]: [&Array<f32>; 2],
        out: &mut Array<f32>,
    ) -> Result<()> {
        let (grid, (pattern, weights, sums)) = (threads(x.len()).overlapping(), matrix.parts());
        let name = if x.len() < SMALL_LEVEL { "fvm_relax_small" } else { "fvm_relax" };
        let (inverse, damping) = (step.map(|step| step.0), step.map_or(0.0, |step| step.1));
        // SAFETY: the columns are rows, and all vectors have an element for each row.
        unsafe {
            launch!(
                self,
                name,
                grid,
                RelaxParams { pattern, weights, sums, inverse, b, x, out, damping }
            )
        }
    }

    fn enter(
        &self,
        residual: &Array<f64>,
        (inverse, damping): Jacobi,
        [b, x]: [&mut Array<f32>; 2],
    ) -> Result<()> {
        let (grid, rows) = (threads(x.len()), x.len() as u32);
        // SAFETY: the vectors have one length.
        unsafe {
            launch!(self, "fvm_enter", grid, EnterParams { rows, residual, inverse, damping, b, x })
        }
    }

    fn restrict(
        &self,
        aggregates: &Aggregates,
        residual: &Array<f32>,
        (inverse, damping): Jacobi,
        [b, x]: [&mut Array<f32>; 2],
    ) -> Result<()> {
        // SAFETY: members index the residual, and the rest have an element for each aggregate.
        unsafe {
            launch!(
                self,
                "fvm_restrict",
                threads(x.len()).overlapping(),
                RestrictParams { aggregates, residual, inverse, damping, b, x }
            )
        }
    }

    fn prolong(&self, of_row: &Array<u32>, coarse: &Array<f32>, x: &mut Array<f32>) -> Result<()> {
        let (grid, rows) = (threads(x.len()).overlapping(), x.len() as u32);
        // SAFETY: each element of `x` has an aggregate, which indexes `coarse`, or none.
        unsafe { launch!(self, "fvm_prolong", grid, ProlongParams { rows, of_row, coarse, x }) }
    }

    fn dense(&self, inverse: &Array<f64>, b: &Array<f32>, x: &mut Array<f32>) -> Result<()> {
        let (grid, rows) = (threads(x.len() * WARP).overlapping(), x.len() as u32);
        // SAFETY: the inverse is square, with the length of the vectors as its side.
        unsafe { launch!(self, "fvm_dense", grid, DenseParams { rows, inverse, b, x }) }
    }

    fn narrow(&self, scale: f64, x: &Array<f64>, y: &mut Array<f32>) -> Result<()> {
        convert(self, "fvm_narrow", scale, x, y)
    }

    fn widen(&self, scale: f64, x: &Array<f32>, y: &mut Array<f64>) -> Result<()> {
        convert(self, "fvm_widen", scale, x, y)
    }

    fn combine(
        &self,
        a: f64,
        x: &Array<f64>,
        z: Option<&Array<f64>>,
        b: f64,
        y: &mut Array<f64>,
    ) -> Result<()> {
        // A caller's operator may have replaced one of the arrays.
        let len = x.len().min(y.len()).min(z.map_or(usize::MAX, Array::len));
        let (grid, len) = (threads(len), len as u64);
        // SAFETY: every vector has `len` elements.
        unsafe { launch!(self, "fvm_combine", grid, CombineParams { len, a, x, z, b, y }) }
    }

    fn tighten(&self, wanted: &Array<f64>, margin: f64, limits: &mut Array<f64>) -> Result<()> {
        let (grid, len) = (threads(limits.len()), limits.len() as u64);
        // SAFETY: the vectors have one length.
        unsafe { launch!(self, "fvm_tighten", grid, TightenParams { len, wanted, margin, limits }) }
    }
}
