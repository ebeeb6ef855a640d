//! Evaluates a plan on batches of weights, on either backend.

use std::sync::Arc;

use gpu_core::{Array, Backend, View, ViewMut};
use rayon::prelude::*;

use crate::model::dimacs;
use crate::{Error, Plan, Real, Result, cpu, gpu};

/// Weights that one thread checks at a time.
const CHECK_CHUNK: usize = 1 << 16;

/// A [`Plan`] with its working memory on one backend, in `f64` or `f32`.
///
/// | Array | Layout | Type |
/// |---|---|---|
/// | Weights | `[row][variable][positive, negative]` | `T` |
/// | ln Z | `[row][root]` | `f64`, since `f32` would keep few digits of a large logarithm |
/// | Results per literal | `[row][root][variable][positive, negative]` | `T` |
///
/// Where Z is 0, ln Z is −∞. No row affects another, and the same row always gives the same bits.
#[derive(Debug)]
pub struct Evaluator<T = f64> {
    backend: Backend,
    plan: Arc<Plan>,
    workspace: Workspace<T>,
}

#[derive(Debug)]
enum Workspace<T> {
    Cpu(cpu::Workspace<T>),
    Gpu(Box<gpu::Workspace<T>>),
}

/// The results of a batch, on the host.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation<T = f64> {
    roots: usize,
    ln_z: Vec<f64>,
    results: Vec<T>,
}

impl<T> Evaluation<T> {
    /// Each row's ln Z, or with several roots `[row][root]`.
    pub fn ln_z(&self) -> &[f64] {
        &self.ln_z
    }

    /// What the [`Query`](crate::Query) gives for each literal of a row: laid out like its weights,
    /// once for each root.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn literals(&self, row: usize) -> &[T] {
        let rows = self.ln_z.len() / self.roots;
        assert!(row < rows, "row {row} of {rows}");
        let width = self.results.len() / rows;
        &self.results[row * width..][..width]
    }

    /// Whether a row has a root whose Z is 0. That root's marginals, gradient or explanation do not
    /// exist, and are given as zeros.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn is_zero(&self, row: usize) -> bool {
        self.ln_z[row * self.roots..][..self.roots].contains(&f64::NEG_INFINITY)
    }
}

impl<T: Real> Evaluator<T> {
    /// Sets aside memory for batches of `rows` rows, or for as many as the backend's limit allows.
    /// Larger batches still work, in chunks.
    pub fn new(backend: &Backend, plan: impl Into<Arc<Plan>>, rows: usize) -> Result<Self> {
        let _stage = backend.stage("prepare");
        let (plan, rows) = (plan.into(), rows.max(1));
        let workspace = match backend.stream() {
            Some(stream) => Workspace::Gpu(gpu::Workspace::new(stream, &plan, rows)?.into()),
            None => Workspace::Cpu(cpu::Workspace::new(backend, &plan, rows)?),
        };
        Ok(Self { backend: backend.clone(), plan, workspace })
    }

    /// Evaluates `rows` rows of weights held on the host. A weight that is negative, infinite or
    /// NaN is an error, whether the circuit uses it or not.
    pub fn evaluate(&mut self, rows: usize, weights: &[T]) -> Result<Evaluation<T>> {
        check_weights(weights, rows, self.plan.weights_per_row())?;
        let _stage = self.backend.stage("evaluate");
        let roots = self.plan.totals.len();
        let mut ln_z = vec![0.0; rows * roots];
        let mut results = bytemuck::zeroed_vec(rows * self.plan.results_per_row());
        match &mut self.workspace {
            Workspace::Cpu(cpu) => cpu.run(&self.plan, weights, &mut ln_z, &mut results),
            Workspace::Gpu(gpu) => {
                gpu.run_from_host(&self.plan, weights, &mut ln_z, &mut results)?
            }
        }
        Ok(Evaluation { roots, ln_z, results })
    }

    /// Evaluates as many rows as `ln_z` has room for, on arrays of this evaluator's backend.
    /// `results` is given unless the query is for the value alone.
    ///
    /// On a GPU this only queues work: nothing is allocated, transferred or awaited. So a bad
    /// weight cannot be an error; it makes every result of its row NaN.
    pub fn evaluate_arrays(
        &mut self,
        weights: &Array<T>,
        ln_z: &mut Array<f64>,
        results: Option<&mut Array<T>>,
    ) -> Result<()> {
        self.check_arrays(weights.len(), ln_z.len(), results.as_deref().map_or(0, Array::len))?;
        let Workspace::Cpu(cpu) = &mut self.workspace else {
            let results = results.map(Array::device_mut).transpose()?;
            return self.evaluate_views(weights.device()?, ln_z.device_mut()?, results);
        };
        let _stage = self.backend.stage("evaluate");
        let results = results.map(Array::host_mut).transpose()?.unwrap_or_default();
        cpu.run(&self.plan, weights.host()?, ln_z.host_mut()?, results);
        Ok(())
    }

    /// Like [`Evaluator::evaluate_arrays`], on any device memory, such as a borrowed tensor.
    pub fn evaluate_views(
        &mut self,
        weights: View<'_, T>,
        ln_z: ViewMut<'_, f64>,
        results: Option<ViewMut<'_, T>>,
    ) -> Result<()> {
        self.check_arrays(weights.len(), ln_z.len(), results.as_ref().map_or(0, ViewMut::len))?;
        let Workspace::Gpu(gpu) = &mut self.workspace else {
            return Err(gpu_core::Error::WrongBackend { found: "GPU", needed: "CPU" }.into());
        };
        let _stage = self.backend.stage("evaluate");
        Ok(gpu.run(&self.plan, weights, ln_z, results)?)
    }

    fn check_arrays(&self, weights: usize, ln_z: usize, results: usize) -> Result<()> {
        let rows = ln_z.div_ceil(self.plan.totals.len());
        check_length("ln_z", rows * self.plan.totals.len(), ln_z)?;
        check_length("weights", rows.saturating_mul(self.plan.weights_per_row()), weights)?;
        check_length("results", rows.saturating_mul(self.plan.results_per_row()), results)
    }
}

fn check_length(name: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::Length { name, expected, found }) }
}

/// Checks that `weights` is `rows` rows of `width` numbers, each finite and not negative.
pub(crate) fn check_weights<T: Real>(weights: &[T], rows: usize, width: usize) -> Result<()> {
    check_length("weights", rows.saturating_mul(width), weights.len())?;
    let is_bad = |&weight: &T| !cpu::is_weight(weight);
    let Some(index) = weights.par_iter().with_min_len(CHECK_CHUNK).position_first(is_bad) else {
        return Ok(());
    };
    let literal = dimacs((index % width / 2) as u32, index % 2 == 1);
    Err(Error::Weight { row: index / width, literal, weight: weights[index].into() })
}
