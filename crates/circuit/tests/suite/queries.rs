//! Derivatives, explanations, single precision, several roots and partial smoothing.

use std::assert_matches;

use circuit::{Builder, Circuit, Error, Evaluation, Evaluator, Plan, Query, Real};
use gpu_core::{Backend, backend_tests};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use crate::reference::{Formula, assert_close, assert_ln_close, exactly, random_weights};
use crate::{BEYOND_SHARED_MEMORY, QUERIES};

const VARIABLES: usize = 7;

fn run<T: Real>(
    backend: &Backend,
    circuit: &Circuit,
    query: Query,
    weights: &[T],
) -> Evaluation<T> {
    let rows = weights.len() / 2 / circuit.variables() as usize;
    let plan = Plan::new(circuit, query).unwrap();
    Evaluator::new(backend, plan, rows).unwrap().evaluate(rows, weights).unwrap()
}

/// Random formulas with five rows of weights each. Every other one has zeros and extremes.
fn cases(count: usize) -> impl Iterator<Item = (Formula, Circuit, Vec<f64>)> {
    let mut rng = SmallRng::seed_from_u64(7);
    (0..count).map(move |index| {
        let formula = Formula::random(&mut rng, VARIABLES as u32);
        let circuit = formula.circuit(VARIABLES as u32);
        (formula, circuit, random_weights(&mut rng, 10 * VARIABLES, index % 2 == 1))
    })
}

backend_tests! {
    fn derivatives_match_enumeration_even_at_zero_weights(backend) {
        for (formula, circuit, weights) in cases(30) {
            let [gradient, logs] = [Query::Gradient, Query::LnDerivatives].map(|query| run(backend, &circuit, query, &weights));
            for (row, weights) in weights.chunks(2 * VARIABLES).enumerate() {
                let (ln_z, _) = formula.enumerate(weights);
                assert_ln_close(gradient.ln_z()[row], ln_z);
                for literal in 0..weights.len() {
                    // Z is linear in each weight.
                    let mut unit = weights.to_vec();
                    (unit[literal], unit[literal ^ 1]) = (1.0, 0.0);
                    let (expected, _) = formula.enumerate(&unit);
                    assert_ln_close(logs.literals(row)[literal], expected);
                    let ratio = if ln_z.is_finite() { (expected - ln_z).exp() } else { 0.0 };
                    assert_close(&[gradient.literals(row)[literal].min(1e300)], &[ratio.min(1e300)]);
                }
            }
        }
    }

    fn the_gradient_matches_finite_differences(backend) {
        const STEP: f64 = 1e-7;
        let circuit = exactly(3, 7, 8);
        let mut weights = random_weights(&mut SmallRng::seed_from_u64(3), 16, false);
        (weights[2], weights[15]) = (0.0, 0.0);
        let mut nudged = weights.repeat(16);
        (0..16).for_each(|row| nudged[17 * row] += STEP);
        let (found, values) = (run(backend, &circuit, Query::Gradient, &weights), run(backend, &circuit, Query::Value, &nudged));
        for (ln_z, derivative) in values.ln_z().iter().zip(found.literals(0)) {
            assert!(((ln_z - found.ln_z()[0]) / STEP / derivative - 1.0).abs() < 1e-5);
        }
    }

    fn an_explanation_is_a_heaviest_model(backend) {
        for (formula, circuit, mut weights) in cases(30) {
            weights[..2 * VARIABLES].fill(1.0);
            let found = run(backend, &circuit, Query::Explanation, &weights);
            for (row, weights) in weights.chunks(2 * VARIABLES).enumerate() {
                let models = formula.models(weights);
                let best = models.iter().map(|model| model.1).fold(f64::NEG_INFINITY, f64::max);
                assert_ln_close(found.ln_z()[row], best);
                let pairs: &[[f64; 2]] = found.literals(row).as_chunks().0;
                if found.is_zero(row) {
                    assert_eq!(pairs, [[0.0; 2]; VARIABLES]);
                    continue;
                }
                assert!(pairs.iter().all(|pair| [[0.0, 1.0], [1.0, 0.0]].contains(pair)));
                let chosen = pairs.iter().rev().fold(0, |bits, pair| bits << 1 | pair[0] as u32);
                assert_ln_close(models.iter().find(|model| model.0 == chosen).unwrap().1, best);
            }
        }
    }

    fn single_precision_neither_underflows_nor_loses_tiny_results(backend) {
        let mut rng = SmallRng::seed_from_u64(9);
        for circuit in cases(8).map(|case| case.1).chain([exactly(4, 60, 60)]) {
            let weight = |_| match rng.random_range(0..40) {
                0 => 0.0,
                1..20 => 10f32.powf(rng.random_range(-44.0..38.0)),
                _ => rng.random_range(0.01..3.0),
            };
            let singles: Vec<f32> = (0..18 * circuit.variables()).map(weight).collect();
            let doubles: Vec<f64> = singles.iter().map(|&weight| weight.into()).collect();
            for query in [Query::Marginals, Query::Gradient] {
                let (found, expected) = (run(backend, &circuit, query, &singles), run(backend, &circuit, query, &doubles));
                for row in 0..9 {
                    let (a, b) = (found.ln_z()[row], expected.ln_z()[row]);
                    assert!(a == b || (a - b).abs() < 1e-5, "{a}, not {b}");
                    for (&a, &b) in found.literals(row).iter().zip(expected.literals(row)) {
                        let (a, b) = (f64::from(a).min(1e38), b.min(1e38));
                        assert!((a - b).abs() <= 1e-5 * b + 1e-42, "{a:e}, not {b:e}");
                    }
                }
            }
        }
    }

    fn several_roots_match_each_alone(backend) {
        let cases: Vec<_> = cases(4).collect();
        let mut builder = Builder::new(VARIABLES as u32).unwrap();
        let order = [0, 1, 2, 0, 3];
        let roots = order.map(|index| builder.import(&cases[index].1).unwrap()[0]);
        assert_eq!(roots[0], roots[3]);
        let (all, weights) = (builder.finish_all(&roots).unwrap(), &cases[0].2);
        assert_matches!(all.write_d4(Vec::new()), Err(Error::SeveralRoots(5)));
        for query in QUERIES {
            let together = run(backend, &all, query, weights);
            for (root, index) in order.into_iter().enumerate() {
                let alone = run(backend, &cases[index].1, query, weights);
                for row in 0..5 {
                    assert_ln_close(together.ln_z()[5 * row + root], alone.ln_z()[row]);
                    let found = &together.literals(row)[root * alone.literals(row).len()..];
                    found.iter().zip(alone.literals(row)).for_each(|(&a, &b)| assert_ln_close(a, b));
                }
            }
        }
    }

    fn only_chosen_variables_are_smoothed(backend) {
        // x1, or else x2 and x3. Variables 4 and 5 are free.
        let circuit = Circuit::parse("o 1 0\nt 2 0\n1 2 1 0\n1 2 -1 2 3 0", Some(5)).unwrap();
        let weights = [2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0, 0.0, 0.0];
        let run = |query| {
            let plan = Plan::smoothing(&circuit, query, &[2, 4]).unwrap();
            Evaluator::new(backend, plan, 1).unwrap().evaluate(1, &weights).unwrap()
        };
        // Z = (w1 (w2 + w-2) + w-1 w2 w3) (w4 + w-4).
        let derivatives = [12.0, 55.0, 35.0, 2.0, 15.0, 0.0, 5.25, 5.25, 0.0, 0.0].map(|d| d / 189.0);
        let marginals: Vec<f64> = derivatives.iter().zip(weights).map(|(d, w)| d * w).collect();
        for (query, expected) in [(Query::Gradient, &derivatives[..]), (Query::Marginals, &marginals)] {
            assert_ln_close(run(query).ln_z()[0], (189.0 * 36.0f64).ln());
            assert_close(run(query).literals(0), expected);
        }
        assert_matches!(Plan::smoothing(&circuit, Query::Value, &[6]), Err(Error::Literal { .. }));
    }

    fn a_bad_weight_spoils_its_row_in_every_query(backend) {
        for query in &QUERIES[1..] {
            let plan = Plan::smoothing(&exactly(1, 2, 4), *query, &[1, 2, 3]).unwrap();
            let mut evaluator = Evaluator::new(backend, plan, 9).unwrap();
            let mut weights = [0.5; 72];
            (0..8).for_each(|row| weights[9 * row] = [f32::NAN, -1.0, f32::INFINITY][row % 3]);
            let weights = backend.array_from("weights", &weights).unwrap();
            let (mut ln_z, mut results) = (backend.zeros("ln Z", 9).unwrap(), backend.zeros("results", 72).unwrap());
            evaluator.evaluate_arrays(&weights, &mut ln_z, Some(&mut results)).unwrap();
            assert_eq!(ln_z.to_vec().unwrap().iter().position(|value| !value.is_nan()), Some(8));
            assert_eq!(results.to_vec().unwrap().iter().position(|value| !value.is_nan()), Some(64));
        }
    }
}

/// Two roots, on the schedule for large circuits.
fn check_against_the_cpu<T: Real>(rows: usize, queries: &[Query]) {
    let (mut rng, variables) = (SmallRng::seed_from_u64(1), 2 * BEYOND_SHARED_MEMORY);
    let mut builder = Builder::new(variables as u32).unwrap();
    let roots = [1, 3].map(|count| builder.import(&exactly(count, 9, 9)).unwrap()[0]);
    let circuit = builder.finish_all(&roots).unwrap();
    let weights = random_weights(&mut rng, 2 * variables * rows, false);
    let weights: Vec<T> = weights.into_iter().map(|weight| T::from(weight).unwrap()).collect();
    for &query in queries {
        let backends = [Backend::cpu(), gpu_core::testing::cuda()];
        let [cpu, gpu] = backends.map(|backend| run(&backend, &circuit, query, &weights));
        gpu.ln_z().iter().zip(cpu.ln_z()).for_each(|(&a, &b)| assert_ln_close(a, b));
        assert!((0..rows).all(|row| gpu.literals(row) == cpu.literals(row)), "{query:?}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_has_the_bits_of_the_cpu_in_every_shape() {
    check_against_the_cpu::<f32>(1, &[Query::Marginals]);
    check_against_the_cpu::<f32>(5, &[Query::Value, Query::Marginals, Query::Gradient]);
    check_against_the_cpu::<f64>(1, &[Query::Gradient, Query::Explanation]);
    check_against_the_cpu::<f64>(3, &[Query::Explanation]);
}
