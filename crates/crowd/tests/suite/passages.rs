//! People who meet where the walls leave little room.

use std::ops::ControlFlow;

use crowd::{
    Backend, Distribution, Error, Evacuation, ExitChoice, Group, Model, Outcome, Plan, SocialForce,
};

use crate::oracle::Floor;
use crate::{plan, rectangle, scattered, standing};

/// Where the passage begins and ends, along x.
const PASSAGE: [f64; 2] = [5.0, 9.0];

/// Two rooms of 5 by 4 m with a passage between them, and an exit at each far end.
fn two_rooms(width: f64) -> Plan {
    let ([west, east], low, high) = (PASSAGE, 2.0 - width / 2.0, 2.0 + width / 2.0);
    let lower = [[0.0, 0.0], [west, 0.0], [west, low], [east, low], [east, 0.0], [14.0, 0.0]];
    let upper = [[14.0, 4.0], [east, 4.0], [east, high], [west, high], [west, 4.0], [0.0, 4.0]];
    let mut plan = plan(&Floor(vec![[lower, upper].concat()]));
    plan.add_exit("west", &rectangle([0.0, 0.0], [0.5, 4.0])).unwrap();
    plan.add_exit("east", &rectangle([13.5, 0.0], [14.0, 4.0])).unwrap();
    plan
}

fn to(exit: &str, mut group: Group) -> Group {
    group.exit = ExitChoice::Named(exit.into());
    group
}

/// Runs the groups, and checks that no two people change places inside the passage.
fn in_single_file(backend: &Backend, groups: &[Group], seed: u64) -> Result<Outcome, Error> {
    let plan = two_rooms(0.5);
    let mut before: Vec<usize> = Vec::new();
    Evacuation::new(&plan, Model::default(), groups, None)?.watch(backend, seed, 25, |time, all| {
        let inside = PASSAGE[0] + 0.3..PASSAGE[1] - 0.3;
        let mut file: Vec<_> = all.iter().filter(|one| inside.contains(&one.position[0])).collect();
        file.sort_by(|a, b| a.position[0].total_cmp(&b.position[0]));
        let places = file.iter().filter_map(|one| before.iter().position(|&id| id == one.id));
        assert!(places.is_sorted(), "seed {seed}, at {time} s: {before:?}, then {file:?}");
        before = file.iter().map(|one| one.id).collect();
        ControlFlow::Continue(())
    })
}

gpu_core::backend_tests! {
    fn two_large_crowds_jam_in_a_passage_for_one(backend) {
        let groups = [
            to("east", scattered(30, [1.0, 0.0], [5.0, 4.0])),
            to("west", scattered(30, [9.0, 0.0], [13.0, 4.0])),
        ];
        for seed in 0..3 {
            let Err(Error::Stalled(outcome)) = in_single_file(backend, &groups, seed) else {
                panic!("seed {seed} did not stall")
            };
            let [x, _] = outcome.stuck.points[0];
            assert!((PASSAGE[0] - 0.5..PASSAGE[1] + 0.5).contains(&x), "{}", outcome.stuck);
        }
    }

    fn of_two_who_meet_in_a_passage_for_one_the_later_backs_out(backend) {
        let groups = [to("east", standing(&[[6.5, 2.0]])), to("west", standing(&[[8.5, 2.0]]))];
        let outcome = in_single_file(backend, &groups, 0).unwrap();
        let [first, second] = [0, 1].map(|id| outcome.departures[id].unwrap().time);
        assert!(first < second, "{outcome:?}");
    }

    /// The one in front needs (13.5 - 7) / 1.34 s once they set off.
    fn a_large_wait_behind_somebody_who_has_not_set_off(backend) {
        let mut dawdler = to("east", standing(&[[7.0, 2.0]]));
        dawdler.pre_movement = Distribution::Constant(30.0);
        let outcome = in_single_file(backend, &[dawdler, to("east", standing(&[[4.0, 2.0]]))], 0).unwrap();
        let [front, behind] = [0, 1].map(|id| outcome.departures[id].unwrap().time);
        assert!((front - 34.85).abs() < 0.5 && (front..front + 4.0).contains(&behind), "{front} {behind}");
    }

    fn two_who_meet_exactly_head_on_pass_under_social_forces_large(backend) {
        let groups = [to("east", standing(&[[5.5, 2.0]])), to("west", standing(&[[8.5, 2.0]]))];
        let plan = two_rooms(1.2);
        let evacuation = Evacuation::new(&plan, SocialForce::default(), &groups, None).unwrap();
        assert_eq!(evacuation.run(backend, 0).unwrap().exited(), 2);
    }

    fn two_large_crowds_pass_where_two_fit(backend) {
        let plan = two_rooms(1.2);
        let groups = [
            to("east", scattered(30, [1.0, 0.0], [5.0, 4.0])),
            to("west", scattered(30, [9.0, 0.0], [13.0, 4.0])),
        ];
        assert_eq!(crate::evacuate(backend, &plan, &groups).unwrap().exited(), 60);
    }
}
