//! Generates LogUp's interaction columns from the recorded fractions.
//!
//! Each batch has a QM31 column: the column before it plus the batch's fraction. The last is then
//! summed along the steps of the trace. For that the steps are cut into `2^k` *runs*. Bit reversal
//! stores pair `j` of the run whose reversed number is `r` in row `reverse(j) | r << 1` and in that
//! row's complement, so that neighbouring threads, each with a run, touch neighbouring words.

use num_traits::Zero;
use rayon::prelude::*;
use stwo::core::utils::bit_reverse_index;
use stwo_constraint_framework::INTERACTION_TRACE_IDX;

use crate::air::{Input, Program, Recording, Task, ZERO};
use crate::commit::Source;
use crate::engine::Machine;
use crate::matrix::{Flag, Matrix};
use crate::{Error, M31, QM31, Result, Tree};

/// The nodes that inverting a denominator adds.
const INVERSE_NODES: usize = 130;
/// Log of the most runs: enough to occupy a GPU, and few enough to add up on the host.
const LOG_RUNS: u32 = 12;

/// The interaction trace of a proof.
#[derive(Debug)]
pub struct Lookups {
    /// Each component's claimed sum; zero for one without lookups.
    pub sums: Vec<QM31>,
    /// The committed interaction columns: tree 2.
    pub tree: Tree<'static>,
}

/// Interaction columns that are not committed yet.
#[derive(Debug, Default)]
pub(crate) struct Generated {
    pub(crate) sums: Vec<QM31>,
    pub(crate) sources: Vec<Source<'static>>,
    pub(crate) matrices: Vec<Matrix>,
}

/// Programs that fill consecutive batches' columns, with the number of batches of each. An input
/// from the interaction tree is a coordinate of the previous program's last column.
fn programs(recording: &mut Recording) -> Vec<(Program, usize)> {
    let Recording { graph, batches, .. } = recording;
    let items: Vec<_> = batches.iter().map(|batch| batch.as_flattened()).collect();
    let parts = graph.split(&items, INVERSE_NODES).into_iter().map(|part| {
        let previous = |column| graph.load(Input { tree: INTERACTION_TRACE_IDX, column }, 0);
        let mut sum = if part.start == 0 { [ZERO; 4] } else { std::array::from_fn(previous) };
        let mut tasks = Vec::new();
        for (place, batch) in part.clone().enumerate() {
            let [numerator, denominator] = batches[batch];
            let (inverse, failure) = graph.ext_inverse(denominator);
            sum = graph.ext_mul_add(sum, numerator, inverse);
            tasks.push(Task::Check(failure, batch));
            tasks.extend((0..4).map(|k| Task::Store(sum[k], 4 * place + k)));
        }
        (tasks, part.len())
    });
    let parts: Vec<_> = parts.collect();
    parts.par_iter().map(|(tasks, batches)| (graph.lower(tasks, 1), *batches)).collect()
}

pub(crate) fn generate(
    machine: &Machine,
    recordings: &mut [Recording],
    trees: &[&Tree<'_>],
) -> Result<Generated> {
    let _stage = machine.backend.stage("lookups");
    for (component, recording) in recordings.iter().enumerate() {
        if recording.interaction_columns != 4 * recording.batches.len() || recording.later_trees {
            let problem = "reads interaction columns besides LogUp's, so its author must fill and commit them";
            return Err(Error::Unsupported { component, name: recording.name, problem });
        }
    }
    let all_programs: Vec<_> = recordings
        .par_iter_mut()
        .map(|recording| recording.log_rows.map(|_| programs(recording)).unwrap_or_default())
        .collect();
    machine
        .engine
        .prepare(&all_programs.iter().flatten().map(|(program, _)| program).collect::<Vec<_>>())?;

    let mut generated = Generated::default();
    for (component, (recording, programs)) in recordings.iter().zip(&all_programs).enumerate() {
        // The columns of a disabled component have two rows.
        let log_rows = recording.log_rows.unwrap_or(1);
        let (mut flag, mut matrices) = (Flag::new(&machine.backend)?, Vec::<Matrix>::new());
        for (program, batches) in programs {
            let mut out = machine.pool.matrix("interaction trace", 4 * batches, log_rows)?;
            let column = |input: Input| match matrices.last() {
                Some(last) if input.tree == INTERACTION_TRACE_IDX => {
                    last.column(last.width() - 4 + input.column)
                }
                _ => trees[input.tree].values(input.column),
            };
            machine.run(program, column, false, &mut out, &mut flag)?;
            matrices.push(out);
        }
        generated
            .sums
            .push(matrices.last_mut().map_or(Ok(QM31::zero()), |last| accumulate(machine, last))?);
        if let Some((batch, row)) = flag.read()? {
            return Err(Error::ZeroDenominator { component, name: recording.name, batch, row });
        }
        if recording.log_rows.is_none() {
            let mut zeros = machine.pool.matrix(
                "interaction trace",
                recording.interaction_columns,
                log_rows,
            )?;
            zeros.array.fill(0)?;
            matrices.push(zeros);
        }
        for matrix in matrices {
            let place = |column| Source::Owned { matrix: generated.matrices.len(), column };
            generated.sources.extend((0..matrix.width()).map(place));
            generated.matrices.push(matrix);
        }
    }
    Ok(generated)
}

/// Replaces the last QM31 column by the running sum of its values less their mean. Gives their sum.
fn accumulate(machine: &Machine, matrix: &mut Matrix) -> Result<QM31> {
    let log_runs = LOG_RUNS.min(matrix.log_rows - 1);
    let mut runs = machine.engine.run_totals(matrix, log_runs)?;
    let total = |k: usize| {
        M31::reduce(
            runs[k << log_runs..][..1 << log_runs].iter().map(|&word| u64::from(word)).sum(),
        )
    };
    let totals: [M31; 4] = std::array::from_fn(total);
    for (runs, total) in runs.chunks_mut(1 << log_runs).zip(totals) {
        let (mut carry, mean) = (M31(0), total / M31(1 << log_runs));
        for run in 0..1 << log_runs {
            let word = &mut runs[bit_reverse_index(run, log_runs)];
            carry += M31(std::mem::replace(word, carry.0)) - mean;
        }
    }
    let sum = QM31::from_m31_array(totals);
    machine.engine.run_sums(matrix, &runs, sum / M31(1 << matrix.log_rows))?;
    Ok(sum)
}
