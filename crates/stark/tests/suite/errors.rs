use std::assert_matches;

use stark::stwo::core::Fraction;
use stark::stwo::core::fields::FieldExpOps;
use stark::stwo_constraint_framework::logup::LookupElements;
use stark::stwo_constraint_framework::{EvalAtRow, FrameworkComponent, FrameworkEval};
use stark::workloads::Workload;
use stark::{Blake2sChannel, Config, Error, Layout, Lifting, M31, Prover, QM31};

use crate::{FIBONACCI, QUICK, prover};

const NO_COLUMNS: &[Vec<M31>] = &[];

/// One column of 16 rows.
enum Air {
    /// x^n = x, declaring this much above the log size.
    Power(u128, u32),

    /// Looks up 1 / (x − 9).
    Pole,
}

impl FrameworkEval for Air {
    fn log_size(&self) -> u32 {
        4
    }

    fn max_constraint_log_degree_bound(&self) -> u32 {
        if let Self::Power(_, extra) = self { 4 + extra } else { 5 }
    }

    fn evaluate<E: EvalAtRow>(&self, mut eval: E) -> E {
        let x = eval.next_trace_mask();
        eval.add_constraint(x.clone() - x.clone());
        match self {
            Self::Power(n, _) => eval.add_constraint(x.pow(*n) - x),

            Self::Pole => {
                let elements = LookupElements::<1> { z: M31(9).into(), ..LookupElements::dummy() };
                eval.write_logup_frac(Fraction::new(QM31::from(1).into(), elements.combine(&[x])));
                eval.finalize_logup();
            }
        }
        eval
    }
}

fn component(air: Air) -> FrameworkComponent<Air> {
    FrameworkComponent::new(&mut Default::default(), air, QM31::default())
}

#[test]
fn airs_beyond_the_protocol_are_refused_at_once() {
    let layout = |air| Layout::new(&[&component(air)]);
    assert!(layout(Air::Power(3, 1)).is_ok());
    for declared in [1, 2] {
        assert_matches!(
            layout(Air::Power(5, declared)),
            Err(Error::Degree { constraint: 1, degree: 5, .. })
        );
    }
    assert_matches!(
        layout(Air::Power(2, 2)),
        Err(Error::DegreeBound { declared: 6, needed: 5, .. })
    );

    assert_matches!(Layout::new(&[]), Err(Error::NoComponents));
    for (log_rows, columns) in [(0, 8), (30, 8), (64, 8), (4, 1), (4, usize::MAX)] {
        assert_matches!(
            Workload::WideFibonacci { log_rows, columns }.layout(),
            Err(Error::Setting { .. })
        );
    }
}

#[test]
fn components_must_share_an_allocator_and_keep_its_order() {
    let allocator = &mut Default::default();
    let [first, second] =
        [(); 2].map(|()| FrameworkComponent::new(allocator, Air::Power(2, 1), QM31::default()));
    assert_eq!(Layout::new(&[&first, &second]).unwrap().trees()[1], [4, 4]);
    let overlapping = Layout::new(&[&first, &component(Air::Power(2, 1))]);
    assert_matches!(
        overlapping,
        Err(Error::Misplaced { component: 1, tree: 1, found: 0, expected: 1 })
    );
    assert_matches!(Layout::new(&[&second, &first]), Err(Error::Misplaced { component: 0, .. }));
    assert_matches!(Layout::new(&[&second]), Err(Error::Misplaced { component: 0, .. }));
}

#[test]
fn configurations_are_checked_against_the_layout() {
    let resolve = |config| FIBONACCI.layout().unwrap().resolve(&config);
    assert_matches!(
        resolve(Config { lifting: Lifting::To(6), ..QUICK }),
        Err(Error::LiftingTooSmall { given: 6, needed: 7 })
    );
    assert_matches!(
        resolve(Config { fold_step: 4, log_last_layer: 3, ..QUICK }),
        Err(Error::TraceTooShort { .. })
    );
    let beyond = [
        Config { pow_bits: 33, ..QUICK },
        Config { queries: 0, ..QUICK },
        Config { log_blowup: 0, ..QUICK },
        Config { fold_step: u32::MAX, ..QUICK },
        Config { lifting: Lifting::To(u32::MAX), ..QUICK },
    ];
    assert!(beyond.into_iter().all(|config| matches!(resolve(config), Err(Error::Setting { .. }))));
    assert_eq!(Config::default().security_bits(), 96);
}

gpu_core::backend_tests! {
    fn bad_columns_are_named(backend) {
        let good = FIBONACCI.trace().unwrap();
        let mut prover = prover(backend, FIBONACCI, &QUICK);
        assert_matches!(prover.commit(1, &good[1..]), Err(Error::ColumnCount { tree: 1, found: 7, expected: 8 }));
        assert_matches!(prover.commit(2, &good), Err(Error::TreeCount { .. }));
        let mut ragged = good.clone();
        ragged[4].pop();
        assert_matches!(prover.commit(1, &ragged), Err(Error::ColumnLength { column: 4, found: 63, expected: 64, .. }));

        for log_rows in [6, 13] {
            let workload = Workload::Lookup { log_rows, log_table: 3 };
            let (mut trace, row) = (workload.trace().unwrap(), (1 << log_rows) - 9);
            (trace[1][row], trace[1][row + 1], trace[2][0]) = (M31((1 << 31) - 1), M31(u32::MAX), M31(1 << 31));
            let error = crate::prover(backend, workload, &QUICK).commit(1, &trace).unwrap_err();
            assert!(matches!(error, Error::Unreduced { tree: 1, column: 1, row: found } if found == row), "{error}");
        }
    }

    fn trees_must_come_in_order_from_a_like_prover(backend) {
        let (component, columns) = (component(Air::Power(2, 1)), [vec![M31(1); 16]]);
        let layout = Layout::new(&[&component]).unwrap();
        let mut prover = Prover::new(backend, &layout, &QUICK).unwrap();
        let (empty, trace) = (prover.commit(0, NO_COLUMNS).unwrap(), prover.commit(1, &columns).unwrap());
        let other = Prover::new(backend, &layout, &Config { log_blowup: 2, ..QUICK }).unwrap().commit(1, &columns).unwrap();
        let mut prove = |trees: &[_]| prover.prove(&[&component], trees, &mut Blake2sChannel::default());
        assert_matches!(prove(&[&trace]), Err(Error::TreeCount { found: 1, expected: 2 }));
        assert_matches!(prove(&[&trace, &empty]), Err(Error::ForeignTree { tree: 0 }));
        assert_matches!(prove(&[&empty, &other]), Err(Error::ForeignTree { tree: 1 }));
        assert_eq!(encode(prove(&[&empty, &trace])), encode(prove(&[&empty, &trace])), "trees can be reused");
    }

    fn residuals_are_the_weighted_constraints(backend) {
        let (component, columns) = (component(Air::Power(3, 1)), [(0..16).map(M31).collect::<Vec<_>>()]);
        let mut prover = Prover::new(backend, &Layout::new(&[&component]).unwrap(), &QUICK).unwrap();
        let trees = [&prover.commit(0, NO_COLUMNS).unwrap(), &prover.commit(1, &columns).unwrap()];
        let expected: Vec<_> = (0..16).map(|x| QM31::from(x * x * x - x)).collect();
        assert_eq!(prover.residuals(&[&component], 0, &trees, QM31::from(7)).unwrap(), expected);
    }

    fn a_zero_denominator_is_named(backend) {
        let (component, columns) = (component(Air::Pole), [(2..18).map(M31).collect::<Vec<_>>()]);
        let mut prover = Prover::new(backend, &Layout::new(&[&component]).unwrap(), &QUICK).unwrap();
        let trees = [&prover.commit(0, NO_COLUMNS).unwrap(), &prover.commit(1, &columns).unwrap()];
        let error = prover.lookups(&[&component], trees, QM31::default()).unwrap_err();
        assert!(matches!(error, Error::ZeroDenominator { component: 0, batch: 0, row: 7, .. }), "{error}");
    }

    fn a_wrong_claimed_sum_is_told_from_a_failing_constraint(backend) {
        let (component, columns) = (component(Air::Pole), [vec![M31(10); 16]]);
        let mut prover = Prover::new(backend, &Layout::new(&[&component]).unwrap(), &QUICK).unwrap();
        let [empty, trace] = [prover.commit(0, NO_COLUMNS).unwrap(), prover.commit(1, &columns).unwrap()];
        let lookups = prover.lookups(&[&component], [&empty, &trace], QM31::from(16)).unwrap();
        let error = prover.prove(&[&component], &[&empty, &trace, &lookups.tree], &mut Blake2sChannel::default()).unwrap_err();
        assert!(matches!(error, Error::LookupMismatch { component: 0, batch: 0, row: 0, .. }), "{error}");
    }

    fn lookups_that_do_not_balance_give_no_proof(backend) {
        let workload = Workload::Lookup { log_rows: 5, log_table: 3 };
        let mut trace = workload.trace().unwrap();
        trace[3][2] += M31(1);
        assert_matches!(workload.prove(&mut prover(backend, workload, &QUICK), &trace), Err(Error::Unbalanced { .. }));
    }

    fn a_proof_that_the_verifier_would_refuse_is_not_returned(backend) {
        let (workload, config) = (Workload::Lookup { log_rows: 10, log_table: 5 }, Config { pow_bits: 8, queries: 80, ..QUICK });
        let mut unlifted = prover(backend, workload, &Config { lifting: Lifting::None, ..config });
        assert_matches!(workload.prove(&mut unlifted, &workload.trace().unwrap()), Err(Error::LiftingNeeded { tree: 0, needed: 11 }));
        workload.verify(backend, &config, crate::prove(backend, workload, &config)).unwrap();
    }

    fn too_little_memory_is_refused_with_the_bytes_needed(backend) {
        let layout = Workload::WideFibonacci { log_rows: 22, columns: 100 }.layout().unwrap();
        let needed = layout.memory(&Config::default()).unwrap();
        let error = Prover::new(&backend.clone().with_memory_limit(Some(1 << 30)), &layout, &Config::default()).unwrap_err();
        assert_matches!(error, Error::Backend(gpu_core::Error::OutOfMemory(error)) if error.requested == needed);
    }
}

fn encode(proof: stark::Result<stark::Proof>) -> Vec<u8> {
    stark::encode_proof(&proof.unwrap())
}
