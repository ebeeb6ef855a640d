//! Many runs side by side, and their statistics.

use std::ops::ControlFlow;

use crowd::{
    Backend, Distribution, Door, Evacuation, ExitChoice, Group, Model, Placement, SocialForce,
    Statistics,
};

use crate::{rectangle, room_with_door, scattered};

fn assert_members_equal_lone_runs(
    backend: &Backend,
    model: Model,
    (count, west): (usize, f64),
    runs: u64,
) {
    let mut plan = room_with_door(2.0);
    plan.add_exit("side", &rectangle([3.0, 4.5], [4.0, 5.0])).unwrap();
    plan.add_door("door", [8.0, 1.5], [8.0, 3.5], Door { shut: true, changes: vec![0.2] }).unwrap();
    let mut seated = scattered(count, [west, 0.5], [7.7, 4.5]);
    seated.desired_speed = Distribution::Uniform { min: 1.0, max: 1.6 };
    seated.exit = ExitChoice::Quickest;
    let late = Placement::Source {
        count: count / 3,
        area: rectangle([7.0, 2.0], [7.7, 3.0]),
        start: 0.0,
        rate: 10.0,
    };
    let evacuation = Evacuation::new(&plan, model, &[seated, Group::new(late)], None).unwrap();
    let together =
        evacuation.ensemble(backend, 5..5 + runs, |_| ControlFlow::Continue(())).unwrap();
    assert_ne!(together[0].evacuation_time, together[1].evacuation_time);
    for seed in [5, 4 + runs] {
        let alone = evacuation.summarise(seed, &evacuation.run(backend, seed).unwrap());
        assert_eq!(alone, together[(seed - 5) as usize]);
    }
}

gpu_core::backend_tests! {
    fn a_member_equals_its_seed_run_alone(backend) {
        let model = crowd::CollisionFreeSpeed { time_step: 0.05, ..Default::default() };
        assert_members_equal_lone_runs(backend, model.into(), (4, 7.0), 3);
    }

    fn members_of_a_large_ensemble_equal_their_seeds_run_alone(backend) {
        let rough = SocialForce { contact: 1.2e5, friction: 2.4e5, ..Default::default() };
        // On a GPU, enough that the launches shrink as people leave.
        let runs = if backend.stream().is_some() { 600 } else { 6 };
        for model in [Model::default(), Model::SocialForce(rough)] {
            assert_members_equal_lone_runs(backend, model, (60, 0.0), runs);
        }
    }
}

#[test]
fn an_interrupted_ensemble_keeps_its_first_runs() {
    let (plan, groups) = (room_with_door(1.0), [scattered(2, [6.0, 1.0], [7.5, 4.0])]);
    let evacuation = Evacuation::new(&plan, Model::default(), &groups, None).unwrap();
    let until = |done| if done < 40 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let runs = pool.install(|| evacuation.ensemble(&Backend::cpu(), 7..5000, until)).unwrap();
    assert!((32..=42).contains(&runs.len()), "{}", runs.len());
    assert!(runs.iter().zip(7..).all(|(run, seed)| run.seed == seed));
}

#[test]
fn a_misplacement_in_an_ensemble_names_its_seed() {
    let rooms = "MULTIPOLYGON (((0 0, 6 0, 6 6, 0 6, 0 0)), ((7 0, 10 0, 10 3, 7 3, 7 0)))";
    let mut plan = crowd::Plan::new(rooms.parse().unwrap()).unwrap();
    plan.add_exit("west", &rectangle([0.0, 0.0], [1.0, 6.0])).unwrap();
    let groups = [scattered(1, [0.0, 0.0], [10.0, 6.0])];
    let evacuation = Evacuation::new(&plan, Model::default(), &groups, None).unwrap();
    let first = (0..100).find(|&seed| evacuation.people(seed).is_err()).unwrap();
    let error = evacuation.ensemble(&Backend::cpu(), 0..100, |_| ControlFlow::Continue(()));
    assert!(matches!(error, Err(crowd::Error::Seed { seed, .. }) if seed == first), "{error:?}");
}

#[test]
fn statistics_match_the_tables() {
    // Student's t is 2.093 with 19 degrees of freedom, and the variance of 1 to 20 is 35.
    let found = Statistics::of((1..=20).rev().map(f64::from)).unwrap();
    assert_eq!((found.mean, found.p95, found.min, found.max), (10.5, 19.0, 1.0, 20.0));
    assert!((found.mean_ci95[1] - 10.5 - 2.093 * (35.0_f64 / 20.0).sqrt()).abs() < 1e-3);
    assert_eq!(Statistics::of([1.0]), None);
}
