//! The collision-free speed model, against the oracle and against what can be worked out by hand.

use crowd::{CollisionFreeSpeed, Person};

use crate::forces::furnished;
use crate::oracle::{self, Floor, distance};
use crate::{after, plan, scatter};

gpu_core::backend_tests! {
    fn a_step_matches_the_oracle(backend) {
        let model = CollisionFreeSpeed::default();
        for (seed, origin) in [(1, [0.0, 0.0]), (2, [395_000.3, 5_268_000.7])] {
            let (floor, bounds) = furnished(origin);
            let mut people = scatter(&floor, bounds, 170, seed);
            people.iter_mut().for_each(|person| person.radius = 0.25);
            people[0].desired_speed = 2.0;
            for state in after(backend, &plan(&floor), model, &people, 1) {
                let expected = oracle::collision_free(&floor, &model, &people, state.id, 0.5 + 2.0 * model.time_gap);
                assert!(distance(state.velocity.map(f64::from), expected) < 1e-3, "{state:?} {expected:?}");
            }
        }
    }

    fn a_follower_keeps_the_time_gap_between_bodies(backend) {
        let plan = plan(&Floor::room([0.0, 0.0], [30.0, 4.0]));
        let model = CollisionFreeSpeed { strength: 0.0, time_step: 0.05, ..Default::default() };
        let leader = Person { desired_speed: 0.5, radius: 0.3, ..Person::new([3.0, 2.0], [29.0, 2.0]) };
        let end = after(backend, &plan, model, &[leader, Person::new([2.0, 2.0], leader.goal)], 90);
        assert!((distance(end[0].position, end[1].position) - 0.5 - 0.5 * model.time_gap).abs() < 1e-3, "{end:?}");
    }
}
