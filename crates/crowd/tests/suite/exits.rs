//! Where an exit is drawn does not decide how many a door passes.

use std::assert_matches;

use crowd::{Backend, CollisionFreeSpeed, Door, Error, Evacuation, Model, Outcome, Plan, Point};

use crate::oracle::Floor;
use crate::{evacuate, plan, rectangle, scattered, standing};

/// The room without its door.
const BARE: [Point; 4] = [[0.0, 0.0], [8.0, 0.0], [8.0, 5.0], [0.0, 5.0]];

fn with_exits(outline: &[Point], exits: &[[Point; 2]]) -> Plan {
    let mut plan = plan(&Floor(vec![outline.to_vec()]));
    for (index, &[low, high]) in exits.iter().enumerate() {
        plan.add_exit(&index.to_string(), &rectangle(low, high)).unwrap();
    }
    plan
}

/// A room of 8 by 5 m with a door of 1 m, and a yard of the given depth and half-width.
fn room(depth: f64, half: f64) -> Vec<Point> {
    let (end, side) = (8.2 + depth, 2.5 - half);
    let south = [[0.0, 0.0], [8.0, 0.0], [8.0, 2.0], [8.2, 2.0], [8.2, side], [end, side]];
    south.into_iter().chain(south.into_iter().rev().map(|[x, y]| [x, 5.0 - y])).collect()
}

fn flow(backend: &Backend, plan: &Plan, model: impl Into<Model>) -> f64 {
    let groups = [scattered(80, [0.0, 0.0], [7.5, 5.0])];
    let evacuation = Evacuation::new(plan, model, &groups, None).unwrap();
    let flows = (0..3).map(|seed| {
        let outcome = evacuation.run(backend, seed).unwrap();
        79.0 / (outcome.end_time - times(&outcome).fold(f64::MAX, f64::min))
    });
    flows.sum::<f64>() / 3.0
}

fn times(outcome: &Outcome) -> impl Iterator<Item = f64> {
    outcome.departures.iter().map(|left| left.unwrap().time)
}

gpu_core::backend_tests! {
    fn a_large_crowd_takes_as_long_wherever_the_exit_lies_behind_its_door(backend) {
        for model in [CollisionFreeSpeed::default(), CollisionFreeSpeed::imo()] {
            let far = flow(backend, &with_exits(&room(4.0, 2.5), &[[[11.0, 0.0], [13.0, 5.0]]]), model);
            for (outline, exit) in [
                (room(4.0, 2.5), [[8.2, 0.0], [13.0, 5.0]]),
                (room(4.0, 2.5), [[8.0, 2.0], [8.2, 3.0]]),
                (room(0.1, 0.6), [[8.0, 2.0], [9.0, 3.0]]),
                (BARE.to_vec(), [[7.95, 2.0], [8.3, 3.0]]),
            ] {
                let near = flow(backend, &with_exits(&outline, &[exit]), model);
                assert!((near / far - 1.0).abs() < 0.15, "{near} per s at {exit:?}, {far} far behind");
            }
        }
    }

    fn a_large_crowd_leaves_by_an_exit_just_behind_a_thin_wall(backend) {
        for (wall, offset) in [0.01, 0.1, 0.15].into_iter().flat_map(|wall| [(wall, 0.0), (wall, 0.05)]) {
            let shift = |[x, y]: Point| [if x == 8.2 { 8.0 + wall } else { x } + offset, y + offset];
            let outline: Vec<_> = room(4.0, 2.5).into_iter().map(shift).collect();
            let plan = with_exits(&outline, &[[[8.2, 0.0], [13.0, 5.0]].map(shift)]);
            let found = flow(backend, &plan, Model::default());
            assert!((1.9..2.6).contains(&found), "{found} per s with a wall of {wall} m");
        }
    }

    fn two_large_crowds_leave_back_to_back_as_each_would_alone(backend) {
        let rooms = "MULTIPOLYGON (((0 0, 8 0, 8 5, 0 5, 0 0)), ((8.1 0, 16 0, 16 5, 8.1 5, 8.1 0)))";
        let mut plan = Plan::new(rooms.parse().unwrap()).unwrap();
        plan.add_exit("both", &rectangle([7.8, 2.0], [8.3, 3.0])).unwrap();
        let groups = [0.0, 9.0].map(|x| scattered(80, [x, 0.0], [x + 7.0, 5.0]));
        let [alone, both] = [1, 2].map(|rooms| evacuate(backend, &plan, &groups[..rooms]).unwrap().end_time);
        assert!(both < 1.15 * alone, "{both} s, and {alone} s alone");
    }

    /// The landing is 4 m off.
    fn a_stair_may_land_in_an_exit(backend) {
        let floor = |name: &str| (name.to_owned(), rectangle([0.0, 0.0], [6.0, 1.2]));
        let (mut plan, landing) = (Plan::with_floors(["ground", "first"].map(floor).to_vec()).unwrap(), rectangle([5.0, 0.0], [6.0, 1.2]));
        plan.add_stair("stair", "first", "ground", &landing).unwrap();
        plan.add_exit("out", &landing).unwrap();
        let start = plan.floor("first").unwrap().point([1.0, 0.6]).unwrap();
        let time = evacuate(backend, &plan, &[standing(&[start])]).unwrap().evacuation_time().unwrap();
        assert!((time - 4.0 / 1.34).abs() < 0.3, "{time}");
    }

    fn a_door_or_line_that_people_would_never_reach_is_refused(backend) {
        let attempt = |door: f64, line: f64| {
            let mut plan = with_exits(&room(4.0, 2.5), &[[[8.0, 2.0], [8.2, 3.0]], [[0.0, 2.0], [0.5, 3.0]]]);
            plan.add_door("gate", [door, 2.0], [door, 3.0], Door { shut: true, changes: Vec::new() }).unwrap();
            plan.add_line("count", [line, 0.0], [line, 5.0]).unwrap();
            evacuate(backend, &plan, &[standing(&[[6.0, 2.5]])])
        };
        assert_eq!(attempt(7.98, 8.0).unwrap().departures[0].unwrap().exit, 1);
        for (door, line, culprit) in [(8.0, 7.0, "door"), (8.1, 7.0, "door"), (8.2, 7.0, "door"), (7.9, 8.1, "line")] {
            assert_matches!(attempt(door, line), Err(Error::InExit { what, .. }) if what == culprit);
        }
    }

    /// Alone, each would need their distance over 1.34 m/s.
    fn those_who_have_left_hold_up_nobody_who_comes_the_other_way(backend) {
        let corridor = [[0.0, 0.0], [20.0, 0.0], [20.0, 0.6], [0.0, 0.6]];
        let plan = with_exits(&corridor, &[[[9.9, 0.0], [10.1, 0.6]]]);
        let outcome = evacuate(backend, &plan, &[standing(&[[9.5, 0.3], [13.1, 0.3]])]).unwrap();
        for (time, distance) in times(&outcome).zip([0.4, 3.0]) {
            assert!((time - distance / 1.34).abs() < 0.03, "{time} s for {distance} m");
        }
    }

    fn a_large_number_leave_by_an_exit_that_is_shallower_than_a_step(backend) {
        let plan = with_exits(&BARE, &[[[7.97, 2.2], [8.3, 2.8]]]);
        let groups = [scattered(30, [4.0, 0.0], [7.5, 5.0])];
        for time_step in [0.01, 0.05] {
            let model = CollisionFreeSpeed { time_step, ..Default::default() };
            let evacuation = Evacuation::new(&plan, model, &groups, None).unwrap();
            (0..8).for_each(|seed| assert_eq!(evacuation.run(backend, seed).unwrap().exited(), 30));
        }
    }


    fn an_exit_is_not_entered_through_a_slit_behind_it(backend) {
        let slit = [[4.0, 0.0], [4.0, 4.0], [4.004, 4.0], [4.004, 0.0]];
        let outline = [&[[0.0, 0.0]][..], &slit, &[[8.0, 0.0], [8.0, 5.0], [0.0, 5.0]]].concat();
        let plan = with_exits(&outline, &[[[3.5, 0.0], [4.0, 1.0]]]);
        let pushing = crowd::Person::new([5.0, 0.5], [3.7, 0.5]);
        let state = crate::after(backend, &plan, Model::default(), &[pushing], 300);
        assert!(state[0].position[0] > 4.004, "{state:?}");
    }
}
