//! Launches `cycle.cu`.

use gpu_core::{Array, Image, Result, Stream};

use super::arguments::launch;
use super::params::{
    CombineParams, ConvertParams, DenseParams, EnterParams, ProductParams, ProlongParams,
    RelaxParams, RestrictParams, TightenParams,
};
use super::{WARP, threads};
use crate::linear::{Aggregates, Cycle, Jacobi, Rows};

static IMAGE: Image = gpu_core::image!("cycle");

impl Cycle for Stream {
    fn product(&self, matrix: &Rows<f64>, x: &Array<f64>, y: &mut Array<f64>) -> Result<()> {
        // SAFETY: the columns are rows, and both vectors have an element for each row.
        unsafe {
            launch!(
                self,
                "fvm_product",
                threads(x.len()),
                ProductParams {
                    pattern: &*matrix.pattern,
                    weights: &matrix.weights,
                    sums: &matrix.sums,
                    x: x,
                    y: y
                }
            )
        }
    }

    fn relax(
        &self,
        matrix: &Rows<f32>,
        step: Option<Jacobi>,
        [b, x]: [&Array<f32>; 2],
        out: &mut Array<f32>,
    ) -> Result<()> {
        let (inverse, damping) = step.unzip();
        // SAFETY: the columns are rows, and all vectors have an element for each row.
        unsafe {
            launch!(
                self,
                "fvm_relax",
                threads(x.len()),
                RelaxParams {
                    pattern: &*matrix.pattern,
                    weights: &matrix.weights,
                    sums: &matrix.sums,
                    inverse: inverse,
                    b: b,
                    x: x,
                    out: out,
                    damping: damping.unwrap_or(0.0),
                }
            )
        }
    }

    fn enter(
        &self,
        residual: &Array<f64>,
        step: Jacobi,
        [b, x]: [&mut Array<f32>; 2],
    ) -> Result<()> {
        // SAFETY: the vectors have one length.
        unsafe {
            launch!(
                self,
                "fvm_enter",
                threads(x.len()),
                EnterParams {
                    rows: x.len() as u32,
                    residual: residual,
                    inverse: step.0,
                    damping: step.1,
                    b: b,
                    x: x,
                }
            )
        }
    }

    fn restrict(
        &self,
        aggregates: &Aggregates,
        residual: &Array<f32>,
        step: Jacobi,
        [b, x]: [&mut Array<f32>; 2],
    ) -> Result<()> {
        // SAFETY: members index the residual, and the rest have an element for each aggregate.
        unsafe {
            launch!(
                self,
                "fvm_restrict",
                threads(x.len()),
                RestrictParams {
                    aggregates: aggregates,
                    residual: residual,
                    inverse: step.0,
                    damping: step.1,
                    b: b,
                    x: x,
                }
            )
        }
    }

    fn prolong(&self, of_row: &Array<u32>, coarse: &Array<f32>, x: &mut Array<f32>) -> Result<()> {
        // SAFETY: each element of `x` has an aggregate, which indexes `coarse`, or none.
        unsafe {
            launch!(
                self,
                "fvm_prolong",
                threads(x.len()),
                ProlongParams { rows: x.len() as u32, of_row: of_row, coarse: coarse, x: x }
            )
        }
    }

    fn dense(&self, inverse: &Array<f64>, b: &Array<f32>, x: &mut Array<f32>) -> Result<()> {
        // SAFETY: the inverse is square, with the length of the vectors as its side.
        unsafe {
            launch!(
                self,
                "fvm_dense",
                threads(x.len() * WARP),
                DenseParams { rows: x.len() as u32, inverse: inverse, b: b, x: x }
            )
        }
    }

    fn narrow(&self, scale: f64, x: &Array<f64>, y: &mut Array<f32>) -> Result<()> {
        // SAFETY: the vectors have one length.
        unsafe {
            launch!(
                self,
                "fvm_narrow",
                threads(x.len()),
                ConvertParams { len: x.len() as u64, scale: scale, x: x, y: y }
            )
        }
    }

    fn widen(&self, scale: f64, x: &Array<f32>, y: &mut Array<f64>) -> Result<()> {
        // SAFETY: the vectors have one length.
        unsafe {
            launch!(
                self,
                "fvm_widen",
                threads(x.len()),
                ConvertParams { len: x.len() as u64, scale: scale, x: x, y: y }
            )
        }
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
        // SAFETY: every vector has `len` elements.
        unsafe {
            launch!(
                self,
                "fvm_combine",
                threads(len),
                CombineParams { len: len as u64, a: a, x: x, z: z, b: b, y: y }
            )
        }
    }

    fn tighten(&self, wanted: &Array<f64>, margin: f64, limits: &mut Array<f64>) -> Result<()> {
        // SAFETY: the vectors have one length.
        unsafe {
            launch!(
                self,
                "fvm_tighten",
                threads(limits.len()),
                TightenParams {
                    len: limits.len() as u64,
                    wanted: wanted,
                    margin: margin,
                    limits: limits
                }
            )
        }
    }
}
