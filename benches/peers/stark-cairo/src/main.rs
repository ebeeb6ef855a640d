//! `stark-cairo BACKEND` fills nine `cairo-air` components with random values, and compares the
//! recorded constraints with upstream's point evaluation on every row. It then checks that the
//! generated interaction trace satisfies the LogUp constraints.

use std::time::Instant;

use cairo_air::components;
use cairo_air::relations::CommonLookupElements;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use stark::gpu_core::{Job, Options};
use stark::stwo::core::air::Component;
use stark::stwo::core::air::accumulation::PointEvaluationAccumulator;
use stark::stwo::core::channel::Channel;
use stark::stwo::core::pcs::TreeVec;
use stark::stwo_constraint_framework::{
    FrameworkComponent, FrameworkEval, InfoEvaluator, PointEvaluator,
};
use stark::{Backend, Blake2sChannel, Config, Error, Layout, M31, Prover, QM31, storage_row};

const LOG_ROWS: u32 = 5;

/// Upstream's weighted sum of the constraints at one step.
fn upstream(
    component: &FrameworkComponent<impl FrameworkEval>,
    trees: &[Vec<Vec<M31>>],
    step: usize,
    alpha: QM31,
) -> QM31 {
    let mut offsets =
        component.evaluate(InfoEvaluator::new(LOG_ROWS, vec![], QM31::default())).mask_offsets;
    offsets[0] = vec![vec![0]; trees[0].len()];
    let mask = offsets
        .zip_cols(TreeVec(trees.iter().map(|tree| tree.iter().collect()).collect()))
        .map_cols(|(offsets, column)| {
            let value = |offset| {
                QM31::from(column[storage_row(step.wrapping_add_signed(offset), LOG_ROWS)])
            };
            offsets.into_iter().map(value).collect::<Vec<_>>()
        });
    let mut sum = PointEvaluationAccumulator::new(alpha);
    component.evaluate(PointEvaluator::new(
        mask.as_cols_ref(),
        &mut sum,
        1.into(),
        LOG_ROWS,
        component.claimed_sum(),
    ));
    sum.finalize()
}

fn check<E: FrameworkEval>(backend: &Backend, name: &str, eval: impl Fn() -> E) {
    let (rng, channel) = (&mut SmallRng::seed_from_u64(1), &mut Blake2sChannel::default());
    let with_sum = |sum| FrameworkComponent::new(&mut Default::default(), eval(), sum);
    let (component, alpha) = (with_sum(channel.draw_secure_felt()), channel.draw_secure_felt());
    let layout = Layout::new(&[&component]).unwrap();
    let mut column =
        |_: &u32| (0..1 << LOG_ROWS).map(|_| M31::reduce(rng.random::<u32>().into())).collect();
    let columns: Vec<Vec<Vec<M31>>> =
        layout.trees().iter().map(|tree| tree.iter().map(&mut column).collect()).collect();
    let mut prover = Prover::new(backend, &layout, &Config::default()).unwrap();
    let [fixed, trace, interaction] =
        [0, 1, 2].map(|tree| prover.commit(tree, &columns[tree]).unwrap());

    let start = Instant::now();
    let residuals =
        prover.residuals(&[&component], 0, &[&fixed, &trace, &interaction], alpha).unwrap();
    let constraints_s = start.elapsed().as_secs_f64();
    for step in 0..1 << LOG_ROWS {
        assert_eq!(
            residuals[storage_row(step, LOG_ROWS)],
            upstream(&component, &columns, step, alpha),
            "{name}, step {step}"
        );
    }

    let start = Instant::now();
    let Err(Error::Unbalanced { total, .. }) =
        prover.lookups(&[&component], [&fixed, &trace], QM31::default())
    else {
        panic!("{name}: random lookups cannot balance");
    };
    let lookups_s = start.elapsed().as_secs_f64();
    // LogUp's constraints come last. With a challenge of zero only the last counts, and that one
    // depends on the two last columns and the claimed sum.
    let generated = prover.lookups(&[&component], [&fixed, &trace], total).unwrap().tree;
    let last = prover
        .residuals(&[&with_sum(total)], 0, &[&fixed, &trace, &generated], QM31::default())
        .unwrap();
    assert!(last.iter().all(|&residual| residual == QM31::default()), "{name}");

    let width: usize = columns.iter().map(Vec::len).sum();
    let constraints = component.n_constraints();
    println!(
        "{name:<30} {width:>5} columns {constraints:>4} constraints agree; first use {constraints_s:.2} s, lookups {lookups_s:.2} s"
    );
}

fn main() {
    let request = std::env::args().nth(1).expect("name a backend").parse().unwrap();
    let backend =
        Backend::select(&Options { request, memory_limit: None }, Job::default()).unwrap();
    let elements = CommonLookupElements::draw(&mut Blake2sChannel::default());
    macro_rules! check {
        ($($name:ident $({ $field:ident })?),*) => {$(
            check(&backend, stringify!($name), || components::$name::Eval {
                claim: components::$name::Claim { log_size: LOG_ROWS, $($field: 12345)? },
                common_lookup_elements: elements.clone(),
            });
        )*};
    }
    check!(
        partial_ec_mul_generic,
        add_opcode_small,
        blake_round,
        cube_252,
        generic_opcode,
        mul_mod_builtin { mul_mod_builtin_segment_start },
        mul_opcode,
        partial_ec_mul_window_bits_18,
        poseidon_aggregator
    );
}
