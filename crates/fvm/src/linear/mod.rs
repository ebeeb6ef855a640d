//! Sparse linear systems on a backend: Krylov iterations in `f64` around a multigrid in `f32`.
//!
//! The drivers here are written once. Their innermost loops are the methods of [`Coarsen`] and
//! [`Cycle`], which the CPU and a GPU's stream both implement.

mod coarsen;
mod krylov;
mod matrix;
mod multigrid;

use gpu_core::{Array, Backend, Result};

pub(crate) use self::coarsen::{Aggregates, Coarsen, Links};
pub use self::krylov::{Convergence, Krylov, LinearOperator, Method, Tolerance};
pub use self::matrix::Matrix;
pub(crate) use self::matrix::{Pattern, Rows, SLICE, entries};
pub use self::multigrid::Multigrid;
use crate::cpu::Cpu;

/// A step of Jacobi's method: the inverse diagonal, and the share of the step to take.
pub(crate) type Jacobi<'a> = (&'a Array<f32>, f32);

/// The loops of `cycle.cu`, whose parameter structs describe them. Callers see to it that the
/// arrays have the lengths which the matrix or the aggregates imply.
pub(crate) trait Cycle {
    fn product(&self, matrix: &Rows<f64>, x: &Array<f64>, y: &mut Array<f64>) -> Result<()>;
    fn relax(
        &self,
        matrix: &Rows<f32>,
        step: Option<Jacobi>,
        b_and_x: [&Array<f32>; 2],
        out: &mut Array<f32>,
    ) -> Result<()>;
    fn enter(
        &self,
        residual: &Array<f64>,
        step: Jacobi,
        b_and_x: [&mut Array<f32>; 2],
    ) -> Result<()>;
    fn restrict(
        &self,
        aggregates: &Aggregates,
        residual: &Array<f32>,
        step: Jacobi,
        b_and_x: [&mut Array<f32>; 2],
    ) -> Result<()>;
    fn prolong(&self, of_row: &Array<u32>, coarse: &Array<f32>, x: &mut Array<f32>) -> Result<()>;
    fn dense(&self, inverse: &Array<f64>, b: &Array<f32>, x: &mut Array<f32>) -> Result<()>;
    fn narrow(&self, scale: f64, x: &Array<f64>, y: &mut Array<f32>) -> Result<()>;
    fn widen(&self, scale: f64, x: &Array<f32>, y: &mut Array<f64>) -> Result<()>;
    /// `y = a x z + b y`.
    fn combine(
        &self,
        a: f64,
        x: &Array<f64>,
        z: Option<&Array<f64>>,
        b: f64,
        y: &mut Array<f64>,
    ) -> Result<()>;
    /// Lowers the `limits` that exceed the `wanted` ones to `margin` times those.
    fn tighten(&self, wanted: &Array<f64>, margin: f64, limits: &mut Array<f64>) -> Result<()>;
}

pub(crate) trait Loops: Coarsen + Cycle {}

impl<T: Coarsen + Cycle> Loops for T {}

pub(crate) fn loops(backend: &Backend) -> &dyn Loops {
    match backend.stream() {
        Some(stream) => stream,
        None => &Cpu,
    }
}
