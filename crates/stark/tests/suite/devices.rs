//! What only a GPU has: where columns live, and how much memory a proof takes.

use std::assert_matches;

use gpu_core::Pinned;
use gpu_core::testing::cuda;
use stark::workloads::Workload;
use stark::{Backend, Column, Config, Error, M31, encode_proof};

use crate::random::Statement;
use crate::{QUICK, prove, prover};

#[test]
#[ignore = "needs a GPU"]
fn cuda_columns_may_be_pinned_resident_or_mixed() {
    let (backend, workload) = (cuda(), Workload::Lookup { log_rows: 7, log_table: 4 });
    let (stream, trace) = (backend.stream().unwrap(), workload.trace().unwrap());
    let pin = |column: &Vec<M31>| {
        let mut pinned = Pinned::zeros(stream.device(), column.len()).unwrap();
        pinned.copy_from_slice(column);
        pinned
    };
    let pinned: Vec<_> = trace.iter().map(pin).collect();
    // One word in, so that the views are as badly aligned as they can be.
    let buffers: Vec<_> = trace
        .iter()
        .map(|column| stream.buffer_from("theirs", &[&[M31(0)], &column[..]].concat()).unwrap())
        .collect();
    let resident: Vec<Column<'_>> =
        buffers.iter().map(|buffer| buffer.slice(1..).unwrap().into()).collect();
    let mixed = (0..trace.len())
        .map(|index| [resident[index], (&pinned[index]).into(), (&trace[index]).into()][index % 3]);

    let mut prover = prover(&backend, workload, &QUICK);
    let expected = encode_proof(&prove(&Backend::cpu(), workload, &QUICK));
    for columns in [pinned.iter().map(Column::from).collect(), resident.clone(), mixed.collect()] {
        assert!(encode_proof(&workload.prove(&mut prover, columns).unwrap()) == expected);
    }
    for foreign in [Backend::cpu(), cuda()] {
        let error =
            crate::prover(&foreign, workload, &QUICK).commit(1, resident.clone()).unwrap_err();
        assert_matches!(
            error,
            Error::Backend(
                gpu_core::Error::WrongBackend { .. } | gpu_core::Error::WrongDevice { .. }
            )
        );
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_large_resident_traces_stay_on_the_device_and_within_the_estimate() {
    for (workload, config) in [
        (Workload::WideFibonacci { log_rows: 17, columns: 40 }, QUICK),
        (
            Workload::Lookup { log_rows: 17, log_table: 9 },
            Config { log_blowup: 2, fold_step: 3, ..QUICK },
        ),
    ] {
        let backend = cuda();
        let (stream, trace) = (backend.stream().unwrap(), workload.trace().unwrap());
        let resident: Vec<_> =
            trace.iter().map(|column| stream.buffer_from("theirs", column).unwrap()).collect();
        let mut prover = prover(&backend, workload, &config);
        let (before, live) = (stream.device().counters(), stream.device().memory().live);
        workload.prove(&mut prover, &resident).unwrap();
        let (after, memory) = (stream.device().counters(), stream.device().memory());
        assert!(
            after.uploaded_bytes - before.uploaded_bytes < 1 << 17
                && after.downloaded_bytes - before.downloaded_bytes < 1 << 17
        );
        assert_eq!(memory.live, live);
        let estimate = workload.layout().unwrap().memory(&config).unwrap();
        assert!(
            memory.peak <= estimate && estimate < memory.peak * 3 / 2,
            "{} of {estimate}",
            memory.peak
        );
    }
    for seed in 3..8 {
        let (backend, statement) = (cuda(), Statement::new(seed, 9, 20));
        statement
            .prove(&backend.with_memory_limit(statement.layout().memory(&statement.config).ok()))
            .unwrap();
    }
}

#[test]
#[ignore = "needs a GPU with 40 GB, and 10 GB on the host"]
fn cuda_large_traces_exceed_32_bit_offsets_and_two_pass_transforms() {
    let (backend, config) = (cuda(), Config { pow_bits: 10, ..Config::default() });
    for (log_rows, columns) in [(22, 520), (24, 4)] {
        let workload = Workload::WideFibonacci { log_rows, columns };
        workload.verify(&backend, &config, prove(&backend, workload, &config)).unwrap();
    }
}
