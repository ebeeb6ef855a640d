//! From CNF to circuit, exact counts, samples and d4 text, against enumeration.

use std::assert_matches;
use std::time::Duration;

use circuit::{BigUint, Circuit, Cnf, CountOptions, Error, Limits, Sampler};
use gpu_core::backend_tests;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use crate::evaluate;
use crate::reference::{Formula, assert_close, assert_ln_close, exactly, random_weights};

fn cnf(variables: u32, clauses: &[Vec<i32>]) -> Cnf {
    let mut cnf = Cnf::new(variables).unwrap();
    clauses.iter().for_each(|clause| cnf.add_clause(clause).unwrap());
    cnf
}

fn compile(variables: u32, clauses: &[Vec<i32>]) -> Circuit {
    cnf(variables, clauses).compile(&Limits::default(), |_| ()).unwrap()
}

fn count(circuit: &Circuit) -> BigUint {
    circuit.count(&CountOptions::default()).unwrap().models
}

fn literal(rng: &mut SmallRng, first: i32, last: i32) -> i32 {
    rng.random_range(first..=last) * if rng.random() { 1 } else { -1 }
}

/// From empty to unsatisfiable, with units, repeated literals and tautologies.
fn random_clauses(rng: &mut SmallRng, variables: i32) -> Vec<Vec<i32>> {
    let lengths = [1, 2, 2, 2, 3, 3, 3, 3, 3, 3, 3, 4, 4, 4, 5, 8];
    (0..rng.random_range(0..4 * variables))
        .map(|_| {
            (0..lengths[rng.random_range(0..16)]).map(|_| literal(rng, 1, variables)).collect()
        })
        .collect()
}

/// Each pigeon has a hole to itself.
fn pigeons(pigeons: i32, holes: i32) -> Cnf {
    let at = |pigeon, hole| pigeon * holes + hole + 1;
    let mut clauses: Vec<Vec<i32>> =
        (0..pigeons).map(|p| (0..holes).map(|h| at(p, h)).collect()).collect();
    let cells = || (0..pigeons).flat_map(|p| (0..holes).map(move |h| (p, h)));
    for (a, b) in cells().flat_map(|a| cells().map(move |b| (a, b))) {
        if a < b && (a.0 == b.0 || a.1 == b.1) {
            clauses.push(vec![-at(a.0, a.1), -at(b.0, b.1)]);
        }
    }
    cnf((pigeons * holes) as u32, &clauses)
}

backend_tests! {
    fn random_cnfs_match_enumeration(backend) {
        let mut rng = SmallRng::seed_from_u64(1);
        for _ in 0..40 {
            let (clauses, weights) = (random_clauses(&mut rng, 11), random_weights(&mut rng, 24, false));
            let found = evaluate(backend, &compile(12, &clauses), 1, &weights);
            let (ln_z, marginals) = Formula::Clauses(clauses).enumerate(&weights);
            assert_ln_close(found.ln_z()[0], ln_z);
            assert_close(found.literals(0), &marginals);
        }
    }

    fn a_cnf_brings_its_own_weights(backend) {
        let cnf = Cnf::parse("p cnf 2 1\nc p weight 1 2 0\nc p weight -1 3 0\n1 0").unwrap();
        let circuit = cnf.compile(&Limits::default(), |_| ()).unwrap();
        let found = evaluate(backend, &circuit, 1, &cnf.weights().row(2).unwrap());
        assert_ln_close(found.ln_z()[0], 4f64.ln());
    }
}

#[test]
fn exact_counts_under_evidence_match_enumeration_and_survive_writing() {
    let mut rng = SmallRng::seed_from_u64(2);
    for index in 0..600 {
        let formula = match index % 2 {
            0 => Formula::Clauses(random_clauses(&mut rng, 9)),
            _ => Formula::random(&mut rng, 9),
        };
        let evidence: Vec<i32> = (0..index % 3).map(|_| literal(&mut rng, 1, 10)).collect();
        let given = Formula::Clauses(evidence.iter().map(|&literal| vec![literal]).collect());
        let models: Vec<u32> =
            (0..1 << 10).filter(|&m| formula.holds(m) && given.holds(m)).collect();
        let with =
            |v: u32| BigUint::from(models.iter().filter(|&&model| model >> v & 1 == 1).count());

        let (circuit, mut text) = (formula.circuit(10), Vec::new());
        circuit.write_d4(&mut text).unwrap();
        for circuit in [Circuit::parse(str::from_utf8(&text).unwrap(), Some(10)).unwrap(), circuit]
        {
            let options = CountOptions { evidence: &evidence, ..CountOptions::default() };
            assert_eq!(circuit.count(&options).unwrap().models, models.len().into());
            let counts = circuit.count(&CountOptions { per_variable: true, ..options }).unwrap();
            assert_eq!(counts.with_variable, Vec::from_iter((0..10).map(with)));
        }
    }
}

/// Blocks that share only a few variables, and that some values of those make unsatisfiable: there
/// a clause learnt in one block could spoil another's cached circuit.
#[test]
fn unsatisfiable_neighbours_leave_no_trace() {
    const SHARED: i32 = 6;
    const OWN: i32 = 8;
    let mut rng = SmallRng::seed_from_u64(3);
    for _ in 0..40 {
        let (mut clauses, mut products) = (Vec::new(), vec![1u64; 1 << SHARED]);
        for block in 0..4 {
            let clause = |index| {
                let own = [0; 2].map(|_| literal(&mut rng, SHARED + 1, SHARED + OWN));
                let last = if index % 3 == 0 { SHARED + OWN } else { SHARED };
                vec![own[0], own[1], literal(&mut rng, 1, last)]
            };
            let local: Vec<Vec<i32>> = (0..30).map(clause).collect();
            let formula = Formula::Clauses(local.clone());
            for (product, shared) in products.iter_mut().zip(0..) {
                *product *= (0..1 << OWN)
                    .filter(|own| formula.holds(own << SHARED | shared))
                    .count() as u64;
            }
            let moved = |&l: &i32| if l.abs() > SHARED { l + l.signum() * block * OWN } else { l };
            clauses.extend(local.iter().map(|clause| clause.iter().map(moved).collect()));
        }
        let found = count(&compile((SHARED + 4 * OWN) as u32, &clauses));
        assert_eq!(found, products.iter().sum::<u64>().into());
    }
}

#[test]
fn known_counts() {
    let arrangements = |cnf: Cnf| count(&cnf.compile(&Limits::default(), |_| ()).unwrap());
    assert_eq!(arrangements(pigeons(7, 9)), 181_440u32.into());
    assert_eq!(arrangements(pigeons(9, 8)), BigUint::ZERO);
    assert_eq!(count(&compile(0, &[])), 1u8.into());
    assert_eq!(count(&compile(3, &[vec![]])), BigUint::ZERO);
    assert_eq!(count(&exactly(10, 500, 500)).to_string(), "245810588801891098700");
    let either = "o 1 0\no 2 0\nt 3 0\n2 3 2 0\n1 3 1 0\n1 2 -1 0";
    assert_eq!(count(&Circuit::parse(either, Some(3)).unwrap()), 6u8.into());
    assert_eq!(count(&Circuit::parse("f 1 0", Some(200)).unwrap()), BigUint::ZERO);
    let all = Circuit::parse("o 1 0\nt 2 0\n1 2 0", Some(200)).unwrap();
    assert_eq!(count(&all), BigUint::from(1u8) << 200);
}

#[test]
fn long_chains_and_long_clauses_compile() {
    const LENGTH: i32 = 30_000;
    let chain: Vec<_> = (1..LENGTH).map(|v| vec![-v, v + 1]).collect();
    let (circuit, mut text) = (compile(LENGTH as u32, &chain), Vec::new());
    circuit.write_d4(&mut text).unwrap();
    let again = Circuit::parse(str::from_utf8(&text).unwrap(), Some(LENGTH as u32)).unwrap();
    assert_eq!(count(&again), (LENGTH as u32 + 1).into());
    // Redundant clauses widen the chain, so that the search starts again in another order.
    let wide = (5..LENGTH / 3).map(|v| vec![4 - v, v - 3, v - 2, v - 1, v]).chain(chain);
    assert_eq!(count(&compile(LENGTH as u32, &Vec::from_iter(wide))), (LENGTH as u32 + 1).into());
    let any = compile(LENGTH as u32, &[(1..=LENGTH).collect()]);
    assert_eq!(count(&any) + 1u8, BigUint::from(1u8) << LENGTH);
}

/// The models of clauses that each lie within `width` consecutive variables, by a sweep.
fn banded_count(variables: i32, width: i32, clauses: &[Vec<i32>]) -> BigUint {
    // Bit `k` of a state is the value of the variable `k` before the latest.
    let mut ways = vec![BigUint::ZERO; 1 << width];
    ways[0] = 1u8.into();
    for latest in 1..=variables {
        let is_due = |clause: &&Vec<i32>| clause.iter().map(|l| l.abs()).max() == Some(latest);
        let due = Vec::from_iter(clauses.iter().filter(is_due));
        let next = |state: usize| {
            let holds = |&l: &i32| (state >> (latest - l.abs()) & 1 == 1) == (l > 0);
            match due.iter().all(|clause| clause.iter().any(holds)) {
                true => &ways[state >> 1] + &ways[state >> 1 | 1 << (width - 1)],
                false => BigUint::ZERO,
            }
        };
        ways = (0..1 << width).map(next).collect();
    }
    ways.into_iter().sum()
}

/// In these, a decision is followed only as far as it matters. They range from bands that fall
/// apart everywhere to bands with long implications and many conflicts.
#[test]
fn long_bands_match_a_sweep() {
    const LENGTH: i32 = 700;
    let mut rng = SmallRng::seed_from_u64(6);
    for index in 0..60 {
        let (width, per_variable, shortest) = (3 + index % 5, 1 + index % 3, 2 + index % 4 / 2);
        let planted: Vec<bool> = (0..=LENGTH).map(|_| rng.random()).collect();
        let mut clauses: Vec<Vec<i32>> = (0..per_variable * LENGTH)
            .map(|clause| {
                let first = 1 + clause % (LENGTH - width + 1);
                let length = rng.random_range(shortest..shortest + 3);
                (0..length).map(|_| literal(&mut rng, first, first + width - 1)).collect()
            })
            .collect();
        clauses.retain(|clause| {
            let is_unit = clause.iter().all(|&l| l == clause[0]);
            !is_unit && clause.iter().any(|&l| planted[l.unsigned_abs() as usize] == (l > 0))
        });
        let found = count(&compile(LENGTH as u32, &clauses));
        assert_eq!(found, banded_count(LENGTH, width, &clauses), "band {index}");
    }
}

#[test]
fn limits_stop_the_work_and_progress_is_reported() {
    let (hard, mut reports) = (pigeons(24, 30), Vec::new());
    let limits = Limits { memory: Some(2_000_000), ..Limits::default() };
    let error = hard.compile(&limits, |progress| reports.push(progress)).unwrap_err();
    assert_matches!(error, Error::MemoryLimit { limit: 2_000_000, .. });
    assert!(
        reports.len() > 1 && reports.is_sorted_by_key(|report| (report.decisions, report.fraction))
    );
    let limits = Limits { time: Some(Duration::from_millis(20)), ..Limits::default() };
    assert_matches!(hard.compile(&limits, |_| ()), Err(Error::TimeLimit(_)));

    let options = CountOptions { memory_limit: Some(2000), ..CountOptions::default() };
    let circuit = exactly(10, 500, 500);
    assert!(circuit.count(&options).is_ok());
    let error = circuit.count(&CountOptions { per_variable: true, ..options });
    assert_matches!(error, Err(Error::MemoryLimit { .. }));
}

#[test]
fn samples_follow_the_weights_and_the_seed() {
    const DRAWS: u64 = 20_000;
    let mut rng = SmallRng::seed_from_u64(4);
    for index in 0..20 {
        let (formula, weights) =
            (Formula::random(&mut rng, 5), random_weights(&mut rng, 12, index % 2 == 1));
        let (circuit, (ln_z, _)) = (formula.circuit(6), formula.enumerate(&weights));
        let sampler = Sampler::new(&circuit, &weights);
        assert_eq!(matches!(sampler, Err(Error::NoModel)), ln_z == f64::NEG_INFINITY);
        let Ok(sampler) = sampler else { continue };
        let mut seen = [0.0; 64];
        for draw in (0..DRAWS).map(|index| sampler.draw(1, index)) {
            seen[draw.iter().rev().fold(0, |bits, &holds| bits << 1 | usize::from(holds))] += 1.0;
        }
        for (model, ln_weight) in formula.models(&weights) {
            let expected = DRAWS as f64 * (ln_weight - ln_z).exp();
            let found = std::mem::take(&mut seen[model as usize]);
            assert!(
                (found - expected).abs() <= 5.0 * expected.sqrt() + 2.0,
                "{found}, not {expected}"
            );
        }
        assert_eq!(seen, [0.0; 64], "an impossible model was drawn");
    }
    let circuit = exactly(20, 60, 60);
    let sampler = Sampler::new(&circuit, &[1e-200; 120]).unwrap();
    assert_eq!(sampler.draw(1, 2), sampler.draw(1, 2));
    assert_ne!(sampler.draw(1, 2), sampler.draw(2, 1));
    assert_matches!(Sampler::new(&circuit, &[-1.0; 120]), Err(Error::Weight { .. }));
}
