//! Turns a circuit into a tape: levels of independent operations on numbered slots.
//!
//! The weights of each variable are divided by their sum, so a smoothing gate is worth 1 and costs
//! nothing on the way up; the sums are multiplied back in at the root. Each OR records its
//! branches' shares of its value. On the way down, the probability of reaching a node (its flow)
//! is the sum of its parents' flows, and an OR divides its own by those shares. Every sum has a
//! fixed order and no term is negative, so results repeat exactly and nothing cancels.
//!
//! A flow says nothing about a literal of weight zero. Derivatives by weight therefore come from
//! a longer tape, which spells out the smoothing and is then differentiated.

mod adjoint;
mod lower;
mod slots;

use gpu_core::{Backend, Job};

use crate::gpu::params::{self, Leaf, Op, Outlet};
use crate::model::variable_of;
use crate::{Circuit, Result};

/// What one of many busy cores takes for one operation on one row, when rows fill its vectors.
const CPU_SECONDS_PER_OP: f64 = 3.5e-9;
/// A lone row costs as much as this many such rows.
const LONE_ROW_COST: usize = 4;

/// What to compute for each row of weights: ln Z, and for all but `Value` a number per literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Query {
    /// ln Z alone.
    Value = params::VALUE,
    /// Each literal's probability, which is the gradient by log weight, ∂ ln Z / ∂ ln w.
    Marginals = params::MARGINALS,
    /// The gradient by weight, ∂ ln Z / ∂ w. It is right at zero weights, and costs more.
    Gradient = params::GRADIENT,
    /// ln ∂Z/∂w, which exists even where Z is 0.
    LnDerivatives = params::LN_DERIVATIVES,
    /// The most probable explanation: 1 for each literal of a heaviest model and 0 for the rest.
    /// That model's weight takes the place of Z.
    Explanation = params::EXPLANATION,
}

impl Query {
    pub(crate) fn needs_derivatives(self) -> bool {
        matches!(self, Self::Gradient | Self::LnDerivatives)
    }
}

/// A circuit prepared for one [`Query`], for any backend and any number of rows.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) query: Query,
    pub(crate) ops: Vec<Op>,
    /// Level `l` is `ops[starts[l]..starts[l + 1]]`.
    pub(crate) starts: Vec<u32>,
    /// The levels that compute values. The rest compute flows.
    pub(crate) forward_levels: usize,
    pub(crate) leaves: Vec<Leaf>,
    /// The slot of each root's Z.
    pub(crate) totals: Vec<u32>,
    /// As `[root][variable]`. Empty for values alone.
    pub(crate) outlets: Vec<Outlet>,
    pub(crate) slots: usize,
    /// The first slots, which have an exponent too.
    pub(crate) wide_slots: usize,
}

impl Plan {
    /// Plans `query` on `circuit`, in time about proportional to its size.
    ///
    /// Roots share their common parts for [`Query::Value`]. For the other queries each root has
    /// results of its own, and costs as much as it would alone.
    pub fn new(circuit: &Circuit, query: Query) -> Result<Self> {
        Self::build(circuit, query, &vec![true; circuit.variables as usize])
    }

    /// Like [`Plan::new`], but smooths over `variables` only.
    ///
    /// Any other variable contributes a weight only where the circuit mentions it, so the result
    /// depends on the circuit's shape and not just on its formula.
    pub fn smoothing(circuit: &Circuit, query: Query, variables: &[i32]) -> Result<Self> {
        let mut is_smoothed = vec![false; circuit.variables as usize];
        for &variable in variables {
            is_smoothed[variable_of(variable, circuit.variables)? as usize] = true;
        }
        Self::build(circuit, query, &is_smoothed)
    }

    fn build(circuit: &Circuit, query: Query, is_smoothed: &[bool]) -> Result<Self> {
        let _stage = Backend::cpu().stage("plan");
        let plan = slots::assign(lower::lower(circuit, query, is_smoothed)?);
        tracing::debug!(operations = plan.operations(), levels = plan.levels(), slots = plan.slots);
        Ok(plan)
    }

    /// The number of operations per row, each of up to six operands.
    pub fn operations(&self) -> usize {
        self.ops.len()
    }

    /// The number of steps that must run one after another.
    pub fn levels(&self) -> usize {
        self.starts.len() - 1
    }

    /// What evaluating `rows` rows once would cost, for [`Backend::select`].
    pub fn job(&self, rows: usize) -> Job {
        let rows_per_thread = rows.div_ceil(rayon::current_num_threads()).max(LONE_ROW_COST);
        let work = (self.ops.len() + self.leaves.len() + self.outlets.len()) as f64
            * rows_per_thread as f64;
        let arrays = (rows as u64).saturating_mul(self.array_bytes::<f64>());
        Job {
            // Rows are evaluated in chunks, so the least workspace is enough.
            device_bytes: arrays.saturating_add(crate::gpu::least_bytes(self)),
            cpu_seconds: work * CPU_SECONDS_PER_OP,
        }
    }

    pub(crate) fn weights_per_row(&self) -> usize {
        2 * self.leaves.len()
    }

    pub(crate) fn results_per_row(&self) -> usize {
        2 * self.outlets.len()
    }

    /// The size of one row's weights and results.
    pub(crate) fn array_bytes<T>(&self) -> u64 {
        let reals = self.weights_per_row() + self.results_per_row();
        (reals * size_of::<T>() + self.totals.len() * size_of::<f64>()) as u64
    }

    /// The working memory of one row.
    pub(crate) fn row_bytes<T>(&self) -> u64 {
        (self.slots * size_of::<T>() + self.wide_slots * size_of::<i32>()) as u64
    }
}
