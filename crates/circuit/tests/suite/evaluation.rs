//! Results against enumeration and closed forms, on both backends.

use std::assert_matches;
use std::f64::consts::LN_2;

use circuit::{Builder, Circuit, Error, Evaluator, Node, Plan, Query};
use gpu_core::{Backend, backend_tests};
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::reference::{Formula, assert_close, assert_ln_close, exactly, random_weights};
use crate::{BEYOND_SHARED_MEMORY, evaluate};

/// x1 or x2, with x3 free.
fn either() -> Circuit {
    Circuit::parse("o 1 0\no 2 0\nt 3 0\n2 3 2 0\n1 3 1 0\n1 2 -1 0", Some(3)).unwrap()
}

/// Checks random formulas on 10 variables, with `free` more of weight 1 and 1.
fn check_random_formulas(backend: &Backend, formulas: usize, rows: usize, free: usize) {
    let mut rng = SmallRng::seed_from_u64(rows as u64);
    for index in 0..formulas {
        let formula = Formula::random(&mut rng, 10);
        let own = random_weights(&mut rng, 20 * rows, index % 2 == 1);
        let padding = vec![1.0; 2 * free];
        let weights: Vec<f64> = own.chunks(20).flat_map(|row| [row, &padding].concat()).collect();
        let found = evaluate(backend, &formula.circuit(10 + free as u32), rows, &weights);
        for (row, own) in own.chunks(20).enumerate() {
            let (ln_z, mut marginals) = formula.enumerate(own);
            marginals.resize(20 + 2 * free, if ln_z.is_finite() { 0.5 } else { 0.0 });
            assert_ln_close(found.ln_z()[row], ln_z + free as f64 * LN_2);
            assert_close(found.literals(row), &marginals);
        }
    }
}

backend_tests! {
    fn random_formulas_match_enumeration(backend) {
        check_random_formulas(backend, 30, 1, 0);
        check_random_formulas(backend, 12, 19, 0);
    }

    fn random_formulas_with_many_free_variables_match_enumeration(backend) {
        check_random_formulas(backend, 2, 3, BEYOND_SHARED_MEMORY);
    }

    fn large_batches_of_random_formulas_match_enumeration(backend) {
        check_random_formulas(backend, 4, 67, BEYOND_SHARED_MEMORY);
    }

    fn levels_of_over_a_million_threads_match_a_closed_form(backend) {
        // Clauses "x or y" that share no variable.
        const ROWS: usize = 211;
        let mut builder = Builder::new(BEYOND_SHARED_MEMORY as u32).unwrap();
        let clause = |x: i32| {
            let y = builder.literal(x + 1).unwrap();
            builder.decision(x, y, Node::TRUE).unwrap()
        };
        let clauses: Vec<Node> = (1..BEYOND_SHARED_MEMORY as i32).step_by(2).map(clause).collect();
        let root = builder.and(&clauses).unwrap();
        let length = 2 * BEYOND_SHARED_MEMORY;
        let weights = random_weights(&mut SmallRng::seed_from_u64(5), ROWS * length, false);
        let found = evaluate(backend, &builder.finish(root).unwrap(), ROWS, &weights);
        for (row, weights) in weights.chunks(length).enumerate() {
            let (mut ln_z, mut marginals) = (0.0, Vec::new());
            for &[x, not_x, y, not_y] in weights.as_chunks().0 {
                let z = x * (y + not_y) + not_x * y;
                ln_z += z.ln();
                marginals.extend([x * (y + not_y), not_x * y, y * (x + not_x), x * not_y].map(|m| m / z));
            }
            assert_ln_close(found.ln_z()[row], ln_z);
            assert_close(found.literals(row), &marginals);
        }
    }

    fn zero_weights_are_exact_and_a_zero_row_is_flagged_alone(backend) {
        let weights = [
            [0.3, 0.7, 0.0, 1.0, 0.5, 0.5],
            [0.0, 1.0, 0.0, 1.0, 0.5, 0.5],
            [0.3, 0.7, 0.4, 0.6, 0.0, 0.0],
            [-0.0, 1.0, 0.4, 0.6, 2.0, -0.0],
        ];
        let found = evaluate(backend, &either(), 4, weights.as_flattened());
        assert_eq!([0, 1, 2, 3].map(|row| found.is_zero(row)), [false, true, true, false]);
        assert_ln_close(found.ln_z()[0], 0.3f64.ln());
        assert_eq!(found.literals(0), [1.0, 0.0, 0.0, 1.0, 0.5, 0.5]);
        assert_eq!(found.ln_z()[1..3], [f64::NEG_INFINITY; 2]);
        assert_eq!([found.literals(1), found.literals(2)], [[0.0; 6]; 2]);
        assert_ln_close(found.ln_z()[3], 0.8f64.ln());
        assert_eq!(found.literals(3), [0.0, 1.0, 1.0, 0.0, 1.0, 0.0]);
    }

    fn constant_circuits_count_nothing_or_everything(backend) {
        for variables in [0, 1, 2000] {
            let constant = |root| Builder::new(variables).unwrap().finish(root).unwrap();
            let ones = vec![1.0; 2 * variables as usize];
            assert!(evaluate(backend, &constant(Node::FALSE), 1, &ones).is_zero(0));
            let all = evaluate(backend, &constant(Node::TRUE), 1, &ones);
            assert_ln_close(all.ln_z()[0], f64::from(variables) * LN_2);
            assert_eq!(all.literals(0), vec![0.5; ones.len()]);
        }
    }

    fn counts_far_outside_f64_neither_underflow_nor_overflow(backend) {
        let ln_choices: f64 = (0..4).map(|k| (f64::from(60 - k) / f64::from(k + 1)).ln()).sum();
        let pairs = [[1.0, 1e-300], [f64::MAX, f64::MAX], [5e-324, 1e300], [1e-310, 1e-310]];
        let weights: Vec<f64> = pairs.iter().flat_map(|pair| pair.repeat(60)).collect();
        let found = evaluate(backend, &exactly(4, 60, 60), 4, &weights);
        for (row, [yes, no]) in pairs.into_iter().enumerate() {
            assert_ln_close(found.ln_z()[row], ln_choices + 4.0 * yes.ln() + 56.0 * no.ln());
            assert_close(found.literals(row), &[4.0 / 60.0, 56.0 / 60.0].repeat(60));
        }
    }

    fn marginals_are_the_gradient_by_log_weight(backend) {
        const STEP: f64 = 1e-5;
        let circuit = exactly(3, 7, 8);
        let weights = random_weights(&mut SmallRng::seed_from_u64(3), 16, false);
        let mut nudged = weights.repeat(32);
        for (row, weights) in nudged.chunks_mut(16).enumerate() {
            weights[row / 2] *= [STEP, -STEP][row % 2].exp();
        }
        let mut values = Evaluator::new(backend, Plan::new(&circuit, Query::Value).unwrap(), 32).unwrap();
        let values = values.evaluate(32, &nudged).unwrap();
        assert!(values.literals(31).is_empty());
        let found = evaluate(backend, &circuit, 1, &weights);
        for (ln_z, marginal) in values.ln_z().chunks(2).zip(found.literals(0)) {
            assert!(((ln_z[0] - ln_z[1]) / (2.0 * STEP) - marginal).abs() < 1e-8);
        }
    }

    fn a_large_depth_needs_no_stack(backend) {
        // "Some variable is true", as a chain of a million decisions.
        const LENGTH: usize = 1_000_000;
        let mut text = format!("f {} 0\nt {} 0\n", LENGTH + 1, LENGTH + 2);
        for v in 1..=LENGTH {
            text += &format!("o {v} 0\n{v} {} {v} 0\n{v} {} -{v} 0\n", LENGTH + 2, v + 1);
        }
        let circuit = Circuit::parse(&text, Some(LENGTH as u32)).unwrap();
        let p = 1.0 / f64::from(1 << 20);
        let found = evaluate(backend, &circuit, 1, &[p, 1.0 - p].repeat(LENGTH));
        let z = -(LENGTH as f64 * (-p).ln_1p()).exp_m1();
        assert_ln_close(found.ln_z()[0], z.ln());
        assert_close(found.literals(0), &[p / z, 1.0 - p / z].repeat(LENGTH));
    }

    fn bad_weights_are_an_error_from_the_host_and_nan_in_an_array(backend) {
        let mut evaluator = Evaluator::new(backend, Plan::new(&either(), Query::Marginals).unwrap(), 2).unwrap();
        for (index, bad) in [(7, -1.0), (8, f64::NAN), (11, f64::INFINITY)] {
            let mut weights = [0.5; 12];
            weights[index] = bad;
            let error = evaluator.evaluate(2, &weights).unwrap_err();
            let named = [1, -1, 2, -2, 3, -3][index - 6];
            assert_matches!(error, Error::Weight { row: 1, literal, .. } if literal == named);

            let weights = backend.array_from("weights", &weights).unwrap();
            let mut ln_z = backend.zeros("ln Z", 2).unwrap();
            let mut marginals = backend.zeros("marginals", 12).unwrap();
            evaluator.evaluate_arrays(&weights, &mut ln_z, Some(&mut marginals)).unwrap();
            let (ln_z, marginals) = (ln_z.to_vec().unwrap(), marginals.to_vec().unwrap());
            assert_ln_close(ln_z[0], 0.75f64.ln());
            assert_close(&marginals[..2], &[2.0 / 3.0, 1.0 / 3.0]);
            assert!(ln_z[1].is_nan() && marginals[6..].iter().all(|value| value.is_nan()));
        }
    }

    fn no_rows_work_and_wrong_lengths_do_not(backend) {
        let mut evaluator = Evaluator::new(backend, Plan::new(&either(), Query::Marginals).unwrap(), 0).unwrap();
        assert!(evaluator.evaluate(0, &[]).unwrap().ln_z().is_empty());
        for rows in [2, usize::MAX] {
            let error = evaluator.evaluate(rows, &[1.0; 6]).unwrap_err();
            assert_matches!(error, Error::Length { name: "weights", found: 6, .. });
        }
        let weights = backend.zeros("weights", 6).unwrap();
        let error = evaluator.evaluate_arrays(&weights, &mut backend.zeros("ln Z", 1).unwrap(), None);
        assert_matches!(error, Err(Error::Length { name: "results", expected: 6, found: 0 }));
    }
}

#[test]
fn the_builder_refuses_what_would_give_a_wrong_count() {
    let mut builder = Builder::new(2).unwrap();
    let [x, y] = [1, 2].map(|literal| builder.literal(literal).unwrap());
    assert_matches!(builder.literal(3), Err(Error::Literal { literal: 3, variables: 2 }));
    assert_matches!(builder.decision(2, x, y), Err(Error::NotDecomposable { variable: 2 }));
    assert_matches!(builder.or(&[x, y]), Err(Error::NotDeterministic));
    assert_matches!(builder.decision(-1, y, y), Err(Error::Literal { literal: -1, .. }));
    assert_matches!(Builder::new(2).unwrap().finish(y), Err(Error::UndeclaredNode(_)));
}
