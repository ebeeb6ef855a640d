//! Evaluates the constraints, and commits to their combined quotient.

use std::collections::BTreeMap;

use num_traits::One;
use rayon::prelude::*;
use stwo::core::circle::Coset;
use stwo::core::pcs::PcsConfig;

use crate::air::{Input, Program, Recording, Task, ZERO};
use crate::commit::Committed;
use crate::engine::{Extension, Machine};
use crate::field::basis;
use crate::matrix::{Flag, Matrix};
use crate::merkle::Builder;
use crate::{Error, M31, QM31, Result, Tree};

/// The nodes that weighting a constraint adds.
const WEIGHTING_NODES: usize = 16;

/// Programs whose outputs add up to Σ weight · constraint. With `scales`, they are for a domain
/// twice the trace's size, and multiply each half of it by its scale.
fn weighted_sum(
    recording: &mut Recording,
    weights: &[QM31],
    scales: Option<[M31; 2]>,
) -> Vec<Program> {
    let Recording { graph, constraints, .. } = recording;
    let parts = graph.split(constraints, WEIGHTING_NODES).into_iter().map(|part| {
        let (mut sum, mut tasks) = ([ZERO; 4], Vec::new());
        for (&constraint, &weight) in constraints[part.clone()].iter().zip(&weights[part]) {
            let weight = graph.ext_constant(weight);
            sum = graph.ext_mul_add(sum, constraint, weight);
            tasks.extend(sum.map(Task::Compute));
        }
        let scale = scales.map(|scales| graph.halves(scales));
        tasks.extend(
            (0..4).map(|k| Task::Store(scale.map_or(sum[k], |scale| graph.mul(sum[k], scale)), k)),
        );
        tasks
    });
    let parts: Vec<_> = parts.collect();
    parts.par_iter().map(|tasks| graph.lower(tasks, if scales.is_some() { 2 } else { 1 })).collect()
}

/// `challenge^(count - 1)`, …, `challenge`, 1.
fn weights(challenge: QM31, count: usize) -> Vec<QM31> {
    let mut powers: Vec<_> =
        std::iter::successors(Some(QM31::one()), |&power| Some(power * challenge))
            .take(count)
            .collect();
    powers.reverse();
    powers
}

/// Commits to the composition polynomial's low and high halves.
///
/// A component of `2^n` rows is evaluated on the first `2^(n + 1)` rows of its extended columns.
/// Its vanishing polynomial is some `v` on the first half of those, and `-v` on the second.
pub(crate) fn commit(
    machine: &Machine,
    config: &PcsConfig,
    recordings: &mut [Recording],
    trees: &[&Tree<'_>],
    challenge: QM31,
) -> Result<Committed> {
    let log_blowup = config.fri_config.log_blowup_factor;
    let inverse_v = Coset::half_odds(log_blowup).initial.x.inverse();
    let quotient = {
        let _stage = machine.backend.stage("constraints");
        let all_weights = weights(
            challenge,
            recordings.iter().map(|recording| recording.constraints.len()).sum(),
        );
        let mut rest = &all_weights[..];
        let shares: Vec<_> = recordings
            .iter()
            .flat_map(|recording| rest.split_off(..recording.constraints.len()))
            .collect();
        let programs: Vec<(u32, Vec<Program>)> = (recordings, shares)
            .into_par_iter()
            .filter_map(|(recording, weights)| {
                Some((
                    recording.log_rows?,
                    weighted_sum(recording, weights, Some([inverse_v, -inverse_v])),
                ))
            })
            .collect();
        sum_quotients(machine, &programs, trees)?
    };

    // The polynomial is low + v·high on the first half of the rows, and low − v·high on the second.
    let _stage = machine.backend.stage("composition");
    let log_size = quotient.log_rows - 1;
    let log_extended = log_size + log_blowup;
    let mut halves = machine.pool.matrix("composition", 8, log_extended)?;
    let mut flag = Flag::new(&machine.backend)?;
    for half in 0..2 {
        let sources: Vec<_> =
            quotient.columns().map(|column| column.block(half, log_size)).collect();
        let node = (1 << log_extended) + (half << log_size);
        machine.engine.extend(
            Extension { sources: &sources, node, first: 4 * half },
            &mut halves,
            &mut flag,
        )?;
    }
    drop(quotient);
    let mix = |factors: [M31; 2]| {
        let terms = halves
            .columns()
            .enumerate()
            .map(|(index, column)| (column, basis(index % 4) * (factors[index / 4] / M31(2))));
        machine.combine(&terms.collect::<Vec<_>>(), log_extended)
    };
    let parts = vec![mix([M31(1); 2])?, mix([inverse_v, -inverse_v])?];
    drop(halves);
    let mut merkle = Builder::new(machine, 8, config.lifting_log_size.unwrap_or(log_extended))?;
    merkle.advance(machine, 8, |index| parts[index / 4].column(index % 4))?;
    Ok(Committed::new(parts, merkle.finish(machine)?))
}

/// The sum of all programs' outputs, lifted to the largest component's rows.
fn sum_quotients(
    machine: &Machine,
    programs: &[(u32, Vec<Program>)],
    trees: &[&Tree<'_>],
) -> Result<Matrix> {
    machine.engine.prepare(&programs.iter().flat_map(|(_, parts)| parts).collect::<Vec<_>>())?;
    let mut by_size: BTreeMap<u32, Vec<&Program>> = BTreeMap::new();
    programs
        .iter()
        .for_each(|(log_rows, parts)| by_size.entry(log_rows + 1).or_default().extend(parts));
    let mut flag = Flag::new(&machine.backend)?;
    let mut total: Option<Matrix> = None;
    for (log_rows, programs) in by_size {
        let fresh = total.is_none() && !programs.is_empty();
        let mut sum = match fresh {
            true => machine.pool.matrix("constraint quotient", 4, log_rows)?,
            false => machine
                .combine(&total.iter().flat_map(Matrix::terms).collect::<Vec<_>>(), log_rows)?,
        };
        for (index, program) in programs.into_iter().enumerate() {
            let column =
                |input: Input| trees[input.tree].committed.column(input.column).block(0, log_rows);
            machine.run(program, column, index > 0 || !fresh, &mut sum, &mut flag)?;
        }
        total = Some(sum);
    }
    total.ok_or(Error::NoComponents)
}

/// On each row of the trace, Σ `challenge^(n - 1 - j)` · constraint `j`.
pub(crate) fn on_trace(
    machine: &Machine,
    recording: &mut Recording,
    trees: &[&Tree<'_>],
    challenge: QM31,
) -> Result<Vec<QM31>> {
    let log_rows = recording.log_rows.ok_or(Error::NoComponents)?;
    let programs = weighted_sum(recording, &weights(challenge, recording.constraints.len()), None);
    let mut sum = machine.combine(&[], log_rows)?;
    run_on_trace(machine, &programs, trees, &mut sum)?;
    Ok(sum.secure_values()?)
}

/// Adds the programs' outputs to `sum`. Gives the item and row of their first check to fail.
fn run_on_trace(
    machine: &Machine,
    programs: &[Program],
    trees: &[&Tree<'_>],
    sum: &mut Matrix,
) -> Result<Option<(usize, usize)>> {
    machine.engine.prepare(&Vec::from_iter(programs))?;
    let mut flag = Flag::new(&machine.backend)?;
    for program in programs {
        machine.run(
            program,
            |input| trees[input.tree].values(input.column),
            true,
            sum,
            &mut flag,
        )?;
    }
    flag.read()
}

/// Finds the first constraint that fails on the trace, and its first row.
pub(crate) fn check(
    machine: &Machine,
    recordings: &[Recording],
    trees: &[&Tree<'_>],
) -> Result<()> {
    for (component, recording) in recordings.iter().enumerate() {
        let Recording { name, log_rows, graph, constraints, .. } = recording;
        let Some(log_rows) = *log_rows else { continue };
        let checks = |part: std::ops::Range<usize>| {
            let tasks = part.flat_map(|item| constraints[item].map(|id| Task::Check(id, item)));
            graph.lower(&tasks.collect::<Vec<_>>(), 1)
        };
        let programs: Vec<_> =
            graph.split(constraints, WEIGHTING_NODES).into_par_iter().map(checks).collect();
        let mut nothing = machine.pool.matrix("checks", 0, log_rows)?;
        if let Some((constraint, row)) = run_on_trace(machine, &programs, trees, &mut nothing)? {
            let batch = constraint.checked_sub(recording.first_batch);
            return Err(match batch.filter(|&batch| batch < recording.batches.len()) {
                Some(batch) => Error::LookupMismatch { component, name, batch, row },
                None => Error::Unsatisfied { component, name, constraint, row },
            });
        }
    }
    Ok(())
}
