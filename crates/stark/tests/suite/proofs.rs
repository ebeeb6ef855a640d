use sha2::{Digest, Sha256};
use stark::workloads::Workload;
use stark::{Backend, Config, Error, M31, encode_proof};

use crate::random::Statement;
use crate::{FIBONACCI, QUICK, prove, prover};

fn check_random(
    backend: &Backend,
    seeds: std::ops::Range<u64>,
    max_log_rows: u32,
    max_gates: usize,
) {
    for seed in seeds {
        let statement = Statement::new(seed, max_log_rows, max_gates);
        let proof = statement.prove(backend).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        if backend.stream().is_some() {
            assert!(
                encode_proof(&proof) == encode_proof(&statement.prove(&Backend::cpu()).unwrap()),
                "seed {seed}"
            );
        }
        statement.verify(proof).unwrap();
    }
}

fn check_workload(backend: &Backend, workload: Workload, config: &Config) {
    let proof = prove(backend, workload, config);
    if backend.stream().is_some() {
        assert!(
            encode_proof(&proof) == encode_proof(&prove(&Backend::cpu(), workload, config)),
            "{workload:?}"
        );
    }
    workload.verify(backend, config, proof).unwrap();
}

gpu_core::backend_tests! {
    fn a_small_proof_is_the_one_that_upstream_makes(backend) {
        let proof = prove(backend, FIBONACCI, &QUICK);
        let bytes = encode_proof(&proof);
        assert_eq!((bytes.len(), proof.proof_of_work), (3485, 268));
        assert_eq!(Sha256::digest(&bytes)[..4], [0x86, 0x86, 0xe7, 0x15]);
    }

    fn a_few_random_airs_verify(backend) {
        check_random(backend, 0..3, 6, 12);
    }

    fn a_large_number_of_random_airs_verify(backend) {
        check_random(backend, 3..if backend.stream().is_some() { 20 } else { 120 }, 9, 20);
    }

    fn large_airs_are_split_into_several_programs(backend) {
        check_random(backend, 200..202, 5, 600);
    }

    fn tiled_transforms_verify(backend) {
        check_workload(backend, Workload::Lookup { log_rows: 14, log_table: 4 }, &QUICK);
    }

    fn large_workloads_verify_at_every_size_of_transform(backend) {
        for log_rows in 11..=18 {
            let config = Config { log_blowup: 1 + log_rows % 2, fold_step: 1 + log_rows % 4, ..QUICK };
            check_workload(backend, Workload::WideFibonacci { log_rows, columns: 19 }, &config);
        }
        check_workload(backend, Workload::Poseidon2 { log_rows: 7 }, &QUICK);
        check_workload(backend, Workload::WideFibonacci { log_rows: 3, columns: 2 }, &QUICK);
        check_workload(backend, Workload::Lookup { log_rows: 2, log_table: 1 }, &QUICK);
    }

    fn a_large_number_of_proofs_from_two_threads_are_identical(backend) {
        let workload = Workload::Lookup { log_rows: 8, log_table: 5 };
        let (expected, trace) = (encode_proof(&prove(&Backend::cpu(), workload, &QUICK)), workload.trace().unwrap());
        std::thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| {
                    let own = backend.stream().map_or(Backend::cpu(), |stream| Backend::on(stream.device().stream().unwrap()));
                    let mut prover = prover(&own, workload, &QUICK);
                    (0..100).for_each(|_| assert!(encode_proof(&workload.prove(&mut prover, &trace).unwrap()) == expected));
                });
            }
        });
    }

    fn a_failing_constraint_is_named_with_its_row(backend) {
        let mut trace = FIBONACCI.trace().unwrap();
        trace[5][17] += M31(1);
        trace[7][3] += M31(1);
        let mut prover = prover(backend, FIBONACCI, &QUICK);
        let error = FIBONACCI.prove(&mut prover, &trace).unwrap_err();
        assert!(matches!(error, Error::Unsatisfied { component: 0, constraint: 3, row: 17, .. }), "{error}");
        assert!(error.to_string().contains("WideFibonacci"));
        let proof = FIBONACCI.prove(&mut prover, &FIBONACCI.trace().unwrap()).unwrap();
        assert_eq!(proof.proof_of_work, 268, "the prover is still good");
    }
}
