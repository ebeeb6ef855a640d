//! Times upstream on a benchmark's workload.

use std::time::Instant;

use rayon::prelude::*;
use stark::workloads::{Poseidon2, Range, RangeTable, RangeUser, WideFibonacci, Workload};
use stark::{Backend, Config, Lifting, Proof, Prover, QM31, encode_proof};
use stwo::core::channel::Channel;
use stwo::prover::backend::simd::qm31::PackedSecureField;
use stwo_constraint_framework::{FrameworkComponent, LogupTraceGenerator, Relation};

use crate::upstream::{Evaluation, Upstream, evaluations};

const RUNS: usize = 3;

/// The median time of a proof in milliseconds, after one proof that warms up and is compared.
pub(crate) fn time(workload: Workload) -> f64 {
    let config = Config { lifting: Lifting::None, ..Config::default() };
    let (layout, trace) = (workload.layout().unwrap(), workload.trace().unwrap());
    let ours = workload
        .prove(&mut Prover::new(&Backend::cpu(), &layout, &config).unwrap(), &trace)
        .unwrap();
    let upstream = Upstream::new(&layout, &config);
    let trees = [evaluations(&workload.preprocessed().unwrap()), evaluations(&trace)];
    let run = |_| {
        let copies = trees.each_ref().map(|tree| tree.par_iter().cloned().collect());
        let start = Instant::now();
        let proof = prove(&upstream, workload, copies, &trees);
        let ms = start.elapsed().as_secs_f64() * 1e3;
        assert!(encode_proof(&proof) == encode_proof(&ours), "the proofs differ");
        ms
    };
    let mut times: Vec<f64> = (0..=RUNS).map(run).collect::<Vec<_>>().split_off(1);
    times.sort_by(f64::total_cmp);
    times[RUNS / 2]
}

fn prove(
    upstream: &Upstream,
    workload: Workload,
    copies: [Vec<Evaluation>; 2],
    [fixed, trace]: &[Vec<Evaluation>; 2],
) -> Proof {
    let (mut proving, allocator, zero) =
        (upstream.begin(), &mut Default::default(), QM31::default());
    copies.into_iter().for_each(|tree| proving.commit(tree));
    let (log_rows, log_table) = match workload {
        Workload::WideFibonacci { log_rows, columns } => {
            return proving.prove(&[&FrameworkComponent::new(
                allocator,
                WideFibonacci { log_rows, columns },
                zero,
            )]);
        }
        Workload::Poseidon2 { log_rows } => {
            return proving.prove(&[&FrameworkComponent::new(
                allocator,
                Poseidon2 { log_rows },
                zero,
            )]);
        }
        Workload::Lookup { log_rows, log_table } => (log_rows, log_table),
    };
    let range = Range::draw(&mut proving.channel);
    let combined = |column: &Evaluation, row: usize| -> PackedSecureField {
        range.combine(&[column.values.data[row]])
    };
    let (mut columns, user_sum) = interaction(log_rows, |row| {
        let (a, b) = (combined(&trace[0], row), combined(&trace[1], row));
        (a + b, a * b)
    });
    let (table, table_sum) = interaction(log_table, |row| {
        ((-trace[3].values.data[row]).into(), combined(&fixed[0], row))
    });
    columns.extend(table);
    proving.channel.mix_felts(&[user_sum, table_sum]);
    proving.commit(columns);
    proving.prove(&[
        &FrameworkComponent::new(allocator, RangeUser { log_rows, range: range.clone() }, user_sum),
        &FrameworkComponent::new(allocator, RangeTable { log_rows: log_table, range }, table_sum),
        &FrameworkComponent::new(
            allocator,
            WideFibonacci { log_rows: log_rows - 1, columns: 5 },
            zero,
        ),
    ])
}

fn interaction(
    log_rows: u32,
    fraction: impl Fn(usize) -> (PackedSecureField, PackedSecureField) + Sync,
) -> (Vec<Evaluation>, QM31) {
    let mut generator = LogupTraceGenerator::new(log_rows);
    let mut column = generator.new_col();
    column.par_iter_mut().enumerate().for_each(|(row, writer)| {
        let (numerator, denominator) = fraction(row);
        writer.write_frac(numerator, denominator);
    });
    column.finalize_col();
    generator.finalize_last()
}
