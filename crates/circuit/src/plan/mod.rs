//! Turns a circuit into a tape: levels of independent operations on numbered slots.
//!
//! The weights of each variable are divided by their sum, so a smoothing gate is worth 1 and costs
//! nothing on the way up; the sums are multiplied back in at the root. Each OR records its
//! branches' shares of its value. On the way down, the probability of reaching a node (its flow)
//! is the sum of its parents' flows, and an OR divides its own by those shares. Every sum has a
//! fixed order and no term is negative, so results repeat exactly and nothing cancels.

mod lower;
mod slots;

use gpu_core::{Backend, Job};

use crate::Circuit;
use crate::gpu::params::{Leaf, Op};

/// What one core takes for one operation on one row, when rows fill its vectors.
const CPU_SECONDS_PER_OP: f64 = 1.5e-9;

/// What to compute for each row of weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Query {
    /// ln Z.
    Value,
    /// ln Z and each literal's probability, which is ∂ ln Z / ∂ ln w.
    Marginals,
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
    /// The slot of Z.
    pub(crate) total: u32,
    pub(crate) slots: usize,
    /// The first slots, which have an exponent too.
    pub(crate) wide_slots: usize,
}

impl Plan {
    /// Plans `query` on `circuit`, in time about proportional to its size.
    pub fn new(circuit: &Circuit, query: Query) -> Self {
        let _stage = Backend::cpu().stage("plan");
        let plan = slots::assign(lower::lower(circuit, query));
        tracing::debug!(operations = plan.operations(), levels = plan.levels(), slots = plan.slots);
        plan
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
        let rows_per_thread = rows.div_ceil(rayon::current_num_threads());
        let work = (self.ops.len() + self.leaves.len()) as f64 * rows_per_thread as f64;
        let arrays = (rows as u64).saturating_mul(self.array_bytes());
        Job {
            // Rows are evaluated in chunks, so the least workspace is enough.
            device_bytes: arrays.saturating_add(crate::gpu::least_bytes(self)),
            cpu_seconds: work * CPU_SECONDS_PER_OP,
        }
    }

    pub(crate) fn weights_per_row(&self) -> usize {
        2 * self.leaves.len()
    }

    pub(crate) fn marginals_per_row(&self) -> usize {
        if self.query == Query::Marginals { self.weights_per_row() } else { 0 }
    }

    /// The size of one row's weights and results.
    pub(crate) fn array_bytes(&self) -> u64 {
        ((self.weights_per_row() + 1 + self.marginals_per_row()) * size_of::<f64>()) as u64
    }

    /// The working memory of one row.
    pub(crate) fn row_bytes(&self) -> u64 {
        (self.slots * size_of::<f64>() + self.wide_slots * size_of::<i32>()) as u64
    }
}
