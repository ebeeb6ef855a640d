//! An evaluator that writes down a component's constraints and lookups.

use std::ops::Mul;

use num_traits::{One, Zero};
use stwo::core::Fraction;
use stwo::core::air::Component;
use stwo::core::fields::FieldExpOps;
use stwo_constraint_framework::preprocessed_columns::PreProcessedColumnId;
use stwo_constraint_framework::{
    EvalAtRow, FrameworkComponent, FrameworkEval, INTERACTION_TRACE_IDX,
};

use super::graph::{Ext, Graph, Input, ZERO};
use super::symbols::{Base, Secure, capture, graph};
use crate::{M31, QM31};

/// What a component's `evaluate` does.
#[derive(Debug, Default)]
pub struct Recording {
    /// The evaluator's type.
    pub(crate) name: &'static str,
    /// `None` if the component is disabled.
    pub(crate) log_rows: Option<u32>,
    pub(crate) graph: Graph,
    pub(crate) constraints: Vec<Ext>,
    /// The numerator and denominator of each LogUp batch.
    pub(crate) batches: Vec<[Ext; 2]>,
    /// The number of the first batch's constraint. The others follow it.
    pub(crate) first_batch: usize,
    /// Its columns in the interaction tree, LogUp's among them.
    pub(crate) interaction_columns: usize,
    /// Whether it has columns after the interaction tree.
    pub(crate) later_trees: bool,
    pub(crate) problem: Option<&'static str>,
}

struct Recorder {
    recording: Recording,
    /// By tree, the columns that are still to be read.
    unread: Vec<std::vec::IntoIter<usize>>,
    fractions: Vec<Fraction<Secure, Secure>>,
    /// The claimed sum over the number of rows.
    shift: QM31,
}

pub(super) fn record<E: FrameworkEval>(component: &FrameworkComponent<E>) -> Recording {
    let spans = component.trace_locations();
    if spans.is_empty() {
        return Recording { problem: Some("has no columns of its own"), ..Recording::default() };
    }
    let mut columns: Vec<Vec<usize>> =
        spans.iter().map(|span| (span.col_start..span.col_end).collect()).collect();
    columns[0] = Component::preprocessed_column_indices(component);
    let interaction_columns = columns.get(INTERACTION_TRACE_IDX).map_or(0, Vec::len);
    let later_trees = columns.len() > INTERACTION_TRACE_IDX + 1;
    let recorder = Recorder {
        recording: Recording { interaction_columns, later_trees, ..Recording::default() },
        unread: columns.into_iter().map(Vec::into_iter).collect(),
        fractions: Vec::new(),
        shift: component.claimed_sum() / M31(2).pow(component.log_size().into()),
    };
    let (Recorder { mut recording, .. }, graph) = capture(|| component.evaluate(recorder));
    if recording.constraints.len() != component.n_constraints() {
        recording.problem = Some(VARIES);
    }
    Recording { graph, ..recording }
}

const VARIES: &str = "does something else each time it is evaluated";

// Upstream's own evaluator has run when the component was made, and has checked the batching.
impl EvalAtRow for Recorder {
    type F = Base;
    type EF = Secure;

    fn get_preprocessed_column(&mut self, _: PreProcessedColumnId) -> Base {
        self.next_interaction_mask(0, [0])[0]
    }

    fn next_interaction_mask<const N: usize>(
        &mut self,
        tree: usize,
        offsets: [isize; N],
    ) -> [Base; N] {
        let Some(column) = self.unread.get_mut(tree).and_then(Iterator::next) else {
            self.recording.problem = Some(VARIES);
            return [Base(ZERO); N];
        };
        offsets.map(|offset| Base(graph(|graph| graph.load(Input { tree, column }, offset))))
    }

    fn add_constraint<G>(&mut self, constraint: G)
    where
        Secure: Mul<G, Output = Secure> + From<G>,
    {
        self.recording.constraints.push(Secure::from(constraint).0);
    }

    fn combine_ef(values: [Base; 4]) -> Secure {
        Secure(values.map(|value| value.0))
    }

    fn write_logup_frac(&mut self, fraction: Fraction<Secure, Secure>) {
        self.fractions.push(fraction);
    }

    /// Each batch has a column that adds its fractions to the column before. The last one also
    /// adds its own previous row, and takes `shift` off so that it comes round to its start.
    fn finalize_logup_batched(&mut self, batching: &Vec<usize>) {
        let count = batching.iter().max().map_or(0, |last| last + 1);
        let mut batches = vec![(Secure::zero(), Secure::one()); count];
        for (&batch, fraction) in batching.iter().zip(self.fractions.drain(..)) {
            let (numerator, denominator) = batches[batch];
            batches[batch] = (
                numerator * fraction.denominator + fraction.numerator * denominator,
                denominator * fraction.denominator,
            );
        }
        self.recording.first_batch = self.recording.constraints.len();
        let mut before = Secure::zero();
        for (batch, (numerator, denominator)) in batches.into_iter().enumerate() {
            let after = if batch + 1 < count {
                self.next_extension_interaction_mask(INTERACTION_TRACE_IDX, [0])[0]
            } else {
                let [previous, current] =
                    self.next_extension_interaction_mask(INTERACTION_TRACE_IDX, [-1, 0]);
                current - previous + self.shift
            };
            self.add_constraint((after - before) * denominator - numerator);
            self.recording.batches.push([numerator.0, denominator.0]);
            before = after;
        }
    }

    fn finalize_logup(&mut self) {
        self.finalize_logup_batched(&(0..self.fractions.len()).collect());
    }

    fn finalize_logup_in_pairs(&mut self) {
        self.finalize_logup_batched(&(0..self.fractions.len()).map(|index| index / 2).collect());
    }
}
