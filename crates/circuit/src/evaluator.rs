//! Evaluates a plan on batches of weights, on either backend.

use std::sync::Arc;

use gpu_core::{Array, Backend, View, ViewMut};
use rayon::prelude::*;

use crate::{Error, Plan, Result, cpu, gpu};

/// Weights that one thread checks at a time.
const CHECK_CHUNK: usize = 1 << 16;

/// A [`Plan`] with its working memory on one backend.
///
/// Weights and marginals are laid out as `[row][variable][positive, negative]`. A row whose Z is 0
/// gets ln Z = −∞ and zero marginals. No row affects another, and the same row always gives the
/// same bits.
#[derive(Debug)]
pub struct Evaluator {
    backend: Backend,
    plan: Arc<Plan>,
    workspace: Workspace,
}

#[derive(Debug)]
enum Workspace {
    Cpu(cpu::Workspace),
    Gpu(Box<gpu::Workspace>),
}

/// The results of a batch, on the host.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    ln_z: Vec<f64>,
    marginals: Vec<f64>,
}

impl Evaluation {
    /// Each row's ln Z.
    pub fn ln_z(&self) -> &[f64] {
        &self.ln_z
    }

    /// A row's P(literal), laid out like its weights. Empty for [`Query::Value`](crate::Query).
    ///
    /// # Panics
    /// If there is no such row.
    pub fn marginals(&self, row: usize) -> &[f64] {
        assert!(row < self.ln_z.len(), "row {row} of {}", self.ln_z.len());
        let width = self.marginals.len() / self.ln_z.len();
        &self.marginals[row * width..][..width]
    }

    /// Whether a row's Z is 0, so that its marginals are zeros and not probabilities.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn is_zero(&self, row: usize) -> bool {
        self.ln_z[row] == f64::NEG_INFINITY
    }
}

impl Evaluator {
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
    pub fn evaluate(&mut self, rows: usize, weights: &[f64]) -> Result<Evaluation> {
        let results = rows.saturating_mul(self.plan.marginals_per_row());
        self.check_lengths(rows, weights.len(), results)?;
        self.check_weights(weights)?;
        let _stage = self.backend.stage("evaluate");
        let (mut ln_z, mut marginals) = (vec![0.0; rows], vec![0.0; results]);
        match &mut self.workspace {
            Workspace::Cpu(cpu) => cpu.run(&self.plan, weights, &mut ln_z, &mut marginals),
            Workspace::Gpu(gpu) => {
                gpu.run_from_host(&self.plan, weights, &mut ln_z, &mut marginals)?
            }
        }
        Ok(Evaluation { ln_z, marginals })
    }

    /// Evaluates as many rows as `ln_z` has elements, on arrays of this evaluator's backend.
    /// `marginals` is given exactly if the plan asks for them.
    ///
    /// On a GPU this only queues work: nothing is allocated, transferred or awaited. So a bad
    /// weight cannot be an error; it makes every result of its row NaN.
    pub fn evaluate_arrays(
        &mut self,
        weights: &Array<f64>,
        ln_z: &mut Array<f64>,
        marginals: Option<&mut Array<f64>>,
    ) -> Result<()> {
        self.check_lengths(ln_z.len(), weights.len(), marginals.as_deref().map_or(0, Array::len))?;
        let Workspace::Cpu(cpu) = &mut self.workspace else {
            let marginals = marginals.map(Array::device_mut).transpose()?;
            return self.evaluate_views(weights.device()?, ln_z.device_mut()?, marginals);
        };
        let _stage = self.backend.stage("evaluate");
        let marginals = marginals.map(Array::host_mut).transpose()?.unwrap_or_default();
        cpu.run(&self.plan, weights.host()?, ln_z.host_mut()?, marginals);
        Ok(())
    }

    /// Like [`Evaluator::evaluate_arrays`], on any device memory, such as a borrowed tensor.
    pub fn evaluate_views(
        &mut self,
        weights: View<'_, f64>,
        ln_z: ViewMut<'_, f64>,
        marginals: Option<ViewMut<'_, f64>>,
    ) -> Result<()> {
        self.check_lengths(ln_z.len(), weights.len(), marginals.as_ref().map_or(0, ViewMut::len))?;
        let Workspace::Gpu(gpu) = &mut self.workspace else {
            return Err(gpu_core::Error::WrongBackend { found: "GPU", needed: "CPU" }.into());
        };
        let _stage = self.backend.stage("evaluate");
        Ok(gpu.run(&self.plan, weights, ln_z, marginals)?)
    }

    fn check_lengths(&self, rows: usize, weights: usize, marginals: usize) -> Result<()> {
        let check = |name, per_row: usize, found| match rows.saturating_mul(per_row) {
            expected if expected == found => Ok(()),
            expected => Err(Error::Length { name, expected, found }),
        };
        check("weights", self.plan.weights_per_row(), weights)?;
        check("marginals", self.plan.marginals_per_row(), marginals)
    }

    fn check_weights(&self, weights: &[f64]) -> Result<()> {
        let is_bad = |&weight: &f64| !cpu::is_weight(weight);
        let Some(index) = weights.par_iter().with_min_len(CHECK_CHUNK).position_first(is_bad)
        else {
            return Ok(());
        };
        let width = self.plan.weights_per_row();
        let variable = (index % width / 2 + 1) as i32;
        let literal = if index % 2 == 0 { variable } else { -variable };
        Err(Error::Weight { row: index / width, literal, weight: weights[index] })
    }
}
