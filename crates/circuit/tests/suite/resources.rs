//! Repeatability, memory limits and the cost of a call.

use std::assert_matches;
use std::sync::Arc;

use circuit::{Circuit, Error, Evaluator, Plan, Query};
use gpu_core::{Backend, View, backend_tests, testing};
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::reference::{Formula, assert_ln_close, exactly, random_weights};
use crate::{BEYOND_SHARED_MEMORY, evaluate};

/// A circuit with wide and narrow levels for each GPU schedule, and `rows` rows of weights.
fn both_schedules(rows: usize) -> [(Circuit, Vec<f64>); 2] {
    let mut rng = SmallRng::seed_from_u64(5);
    let branch = |rng: &mut SmallRng| Formula::tree(rng, (1..=11).collect());
    let formula = Formula::Decision(12, Box::new([branch(&mut rng), branch(&mut rng)]));
    [12, BEYOND_SHARED_MEMORY].map(|variables| {
        (formula.circuit(variables as u32), random_weights(&mut rng, rows * 2 * variables, false))
    })
}

backend_tests! {
    fn chunks_under_a_memory_limit_equal_single_rows(backend) {
        const ROWS: usize = 11;
        for (circuit, weights) in both_schedules(ROWS) {
            let plan = Arc::new(Plan::new(&circuit, Query::Marginals).unwrap());
            let limit = plan.job(2).device_bytes;
            let backend = backend.clone().with_memory_limit(Some(limit));
            let mut evaluator = Evaluator::new(&backend, plan.clone(), ROWS).unwrap();
            let batch = evaluator.evaluate(ROWS, &weights).unwrap();
            drop(evaluator);
            let mut single = Evaluator::new(&backend, plan, 1).unwrap();
            for (row, weights) in weights.chunks(weights.len() / ROWS).enumerate().step_by(5) {
                let alone = single.evaluate(1, weights).unwrap();
                assert_eq!(alone.ln_z()[0], batch.ln_z()[row]);
                assert_eq!(alone.literals(0), batch.literals(row));
            }
        }
    }

    fn arrays_longer_than_the_workspace_are_done_in_chunks(backend) {
        for (circuit, weights) in both_schedules(5) {
            let expected = evaluate(backend, &circuit, 5, &weights);
            let mut evaluator = Evaluator::new(backend, Plan::new(&circuit, Query::Marginals).unwrap(), 2).unwrap();
            let mut ln_z = backend.zeros("ln Z", 5).unwrap();
            let mut marginals = backend.zeros("marginals", weights.len()).unwrap();
            let weights = backend.array_from("weights", &weights).unwrap();
            evaluator.evaluate_arrays(&weights, &mut ln_z, Some(&mut marginals)).unwrap();
            assert_eq!(ln_z.to_vec().unwrap(), expected.ln_z());
            assert_eq!(marginals.to_vec().unwrap(), [0, 1, 2, 3, 4].map(|row| expected.literals(row)).concat());
        }
    }

    fn too_small_a_limit_is_a_typed_error(backend) {
        let backend = backend.clone().with_memory_limit(Some(256));
        let error = Evaluator::<f64>::new(&backend, Plan::new(&exactly(5, 40, 40), Query::Marginals).unwrap(), 1);
        assert_matches!(error, Err(Error::Backend(gpu_core::Error::OutOfMemory(_))));
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let [(circuit, weights), _] = both_schedules(43);
    let [first, rest @ ..] = [1, 3, 64].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| evaluate(&Backend::cpu(), &circuit, 43, &weights))
    });
    assert!(rest.iter().all(|other| *other == first));
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_repeats_exactly_and_has_the_marginals_of_the_cpu() {
    for (circuit, weights) in both_schedules(3) {
        let cpu = evaluate(&Backend::cpu(), &circuit, 3, &weights);
        let plan = Plan::new(&circuit, Query::Marginals).unwrap();
        let mut evaluator = Evaluator::new(&testing::cuda(), plan, 3).unwrap();
        let [gpu, again] = [0; 2].map(|_| evaluator.evaluate(3, &weights).unwrap());
        assert_eq!(gpu, again);
        for row in 0..3 {
            assert_ln_close(gpu.ln_z()[row], cpu.ln_z()[row]);
            assert_eq!(gpu.literals(row), cpu.literals(row));
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_calls_on_borrowed_memory_move_and_allocate_nothing() {
    let backend = testing::cuda();
    let stream = backend.stream().unwrap();
    for (circuit, weights) in both_schedules(2) {
        let expected = evaluate(&Backend::cpu(), &circuit, 2, &weights);
        let mut evaluator =
            Evaluator::new(&backend, Plan::new(&circuit, Query::Value).unwrap(), 2).unwrap();
        let tensor = stream.buffer_from("weights", &weights).unwrap();
        // SAFETY: `tensor` outlives the download that awaits this work.
        let borrowed =
            unsafe { View::from_raw(stream.device(), tensor.view().as_raw(), tensor.len()) };
        let borrowed = borrowed.unwrap();
        let mut ln_z = stream.zeros("ln Z", 2).unwrap();
        let before = stream.device().counters();
        for _ in 0..2 {
            evaluator.evaluate_views(borrowed, ln_z.view_mut(), None).unwrap();
        }
        assert_eq!(stream.device().counters(), before);
        for (found, expected) in stream.to_vec(&ln_z).unwrap().into_iter().zip(expected.ln_z()) {
            assert_ln_close(found, *expected);
        }
    }
}
