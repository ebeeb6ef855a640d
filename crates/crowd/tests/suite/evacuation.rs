//! Exits, counting lines, and runs that cannot finish.

use crowd::{
    Backend, Error, Evacuation, Group, Outcome, Person, Placement, Plan, Point, Simulation,
    SocialForce,
};

use crate::oracle::Floor;
use crate::{plan, rectangle};

fn evacuate(backend: &Backend, plan: &Plan, starts: &[Point]) -> Result<Outcome, Error> {
    let people = starts.iter().map(|&at| Person::new(at, at)).collect();
    Evacuation::new(plan, &SocialForce::default(), people)?.run(backend, |_, _| {})
}

/// A room of 8 by 5 m whose door, in a wall 0.2 m thick, leads to a lobby that is all exit.
fn room_with_door(width: f64) -> Plan {
    let (low, high) = (2.5 - width / 2.0, 2.5 + width / 2.0);
    let lower = [[0.0, 0.0], [8.0, 0.0], [8.0, low], [8.2, low], [8.2, 0.0], [12.0, 0.0]];
    let upper = [[12.0, 5.0], [8.2, 5.0], [8.2, high], [8.0, high], [8.0, 5.0], [0.0, 5.0]];
    let mut plan = plan(&Floor(vec![[lower, upper].concat()]));
    plan.add_exit("lobby", &rectangle([8.2, 0.0], [12.0, 5.0])).unwrap();
    plan.add_line("door", [8.1, 0.0], [8.1, 5.0]).unwrap();
    plan
}

gpu_core::backend_tests! {
    fn crossings_and_departures_have_the_right_times(backend) {
        let mut plan = plan(&Floor::room([0.0, 0.0], [12.0, 9.0]));
        plan.add_exit("unused", &rectangle([0.0, 0.0], [1.0, 1.0])).unwrap();
        plan.add_exit("east", &rectangle([10.0, 0.0], [12.0, 9.0])).unwrap();
        plan.add_line("up", [9.8, -50.0], [9.8, 50.0]).unwrap();
        plan.add_line("down", [9.9, 6.0], [9.9, 0.0]).unwrap();
        let walker = |[x, y]: Point| Person {
            velocity: [1.0, 0.0],
            desired_speed: 1.0,
            ..Person::new([x, y], [99.0, y])
        };
        let people = [[9.505, 2.0], [9.255, 4.5], [9.705, 7.0], [11.0, 5.0], [3.0, 3.0]].map(walker);
        let mut simulation = Simulation::new(backend, &plan, &SocialForce::default(), &people).unwrap();
        simulation.advance(80).unwrap();
        let outcome = simulation.outcome().unwrap();
        let left: Vec<_> = outcome.departures.iter().map(|left| left.map(|left| (left.time, left.exit))).collect();
        assert_eq!(left, [Some((0.5, 1)), Some((0.75, 1)), Some((0.3, 1)), Some((0.0, 1)), None]);
        assert_eq!(outcome.lines[0].times, [0.1, 0.3, 0.55]);
        assert_eq!(outcome.lines[1].times, [0.4, 0.65]);
        assert!((outcome.lines[0].flow().unwrap() - 2.0 / 0.45).abs() < 1e-9);
        assert_eq!((outcome.exited(), outcome.present(), outcome.evacuation_time()), (4, 1, None));
        assert_eq!(simulation.present().unwrap().iter().map(|state| state.id).collect::<Vec<_>>(), [4]);
    }

    /// RiMEA test 1: 40 m at 1.33 m/s, plus the relaxation time.
    fn a_large_corridor_takes_its_walking_time(backend) {
        let mut plan = plan(&Floor::room([-1.0, 0.0], [41.0, 2.0]));
        plan.add_exit("end", &rectangle([40.0, 0.0], [41.0, 2.0])).unwrap();
        let walker = Person { desired_speed: 1.33, ..Person::new([0.0, 1.0], [0.0, 1.0]) };
        let evacuation = Evacuation::new(&plan, &SocialForce::default(), vec![walker]).unwrap();
        let time = evacuation.run(backend, |_, _| {}).unwrap().evacuation_time().unwrap();
        assert!((time - (40.0 / 1.33 + 0.5)).abs() < 0.05, "{time}");
    }

    fn a_large_queue_passes_a_door_and_everybody_is_counted(backend) {
        let (plan, model) = (room_with_door(1.0), SocialForce::default());
        let area = Some(rectangle([0.0, 0.0], [7.0, 5.0]));
        let people = crowd::populate(&plan, &model, &[Group::new(Placement::Random { count: 100, area })], 1);
        let evacuation = Evacuation::new(&plan, &model, people.unwrap()).unwrap();
        let mut seen = Vec::new();
        let outcome = evacuation.run(backend, |time, present| seen.push((time, present.len()))).unwrap();
        assert_eq!((outcome.exited(), outcome.lines[0].times.len()), (100, 100));
        for (time, present) in seen {
            let out = outcome.departures.iter().flatten().filter(|left| left.time <= time + 1e-9);
            assert_eq!(out.count() + present, 100);
        }
        assert_eq!(outcome, evacuation.run(backend, |_, _| {}).unwrap());
    }

    fn a_shallow_exit_against_a_wall_is_reached(backend) {
        let mut plan = plan(&Floor::room([0.0, 0.0], [5.0, 5.0]));
        plan.add_exit("door", &rectangle([4.95, 2.0], [6.0, 3.0])).unwrap();
        assert!(evacuate(backend, &plan, &[[4.0, 2.5]]).unwrap().evacuation_time().unwrap() < 1.5);
    }

    fn a_large_wait_at_a_slit_ends_as_a_stall(backend) {
        let error = evacuate(backend, &room_with_door(0.13), &[[6.0, 2.5], [10.0, 1.0]]).unwrap_err();
        let Error::Stalled { outcome, stuck, time, .. } = &error else { panic!("{error}") };
        assert_eq!((outcome.exited(), outcome.present()), (1, 1));
        assert!(*time < 2000.0 && stuck.0.len() == 1 && (7.3..8.0).contains(&stuck.0[0][0]), "{error}");
    }

    fn nobody_takes_no_time(backend) {
        assert_eq!(evacuate(backend, &room_with_door(1.0), &[]).unwrap().evacuation_time(), Some(0.0));
    }
}

#[test]
fn a_long_exit_is_approached_head_on() {
    let mut plan = plan(&Floor::room([0.0, 0.0], [20.0, 4000.0]));
    plan.add_exit("side", &rectangle([15.0, 0.0], [20.0, 4000.0])).unwrap();
    let starts: Vec<Point> = (1..9).map(|i| [1.6, 3.0 * f64::from(i)]).collect();
    let time = evacuate(&Backend::cpu(), &plan, &starts).unwrap().evacuation_time().unwrap();
    assert!((time - 10.5).abs() < 0.02, "{time}");
}

#[test]
fn somebody_with_no_exit_in_sight_is_named() {
    let mut plan = plan(&Floor::room([0.0, 0.0], [10.0, 10.0]).with_block([4.0, 1.0], [5.0, 9.0]));
    plan.add_exit("east", &rectangle([9.0, 4.0], [10.0, 6.0])).unwrap();
    let error = evacuate(&Backend::cpu(), &plan, &[[7.0, 5.0], [2.0, 5.5]]).unwrap_err();
    assert!(error.to_string().ends_with("none for 1 person at (2.00, 5.50)"), "{error}");
}

#[test]
fn an_exit_seen_through_a_slit_loses_to_one_that_can_be_reached() {
    let mut plan = room_with_door(0.13);
    plan.add_exit("west", &rectangle([0.0, 2.0], [1.0, 3.0])).unwrap();
    let outcome = evacuate(&Backend::cpu(), &plan, &[[6.5, 2.5]]).unwrap();
    assert_eq!(outcome.departures[0].unwrap().exit, 1);
}

#[test]
fn a_near_exit_seen_past_a_corner_wins_over_a_far_one() {
    let mut plan = room_with_door(1.0);
    plan.add_exit("west", &rectangle([0.0, 0.0], [0.5, 5.0])).unwrap();
    let outcome = evacuate(&Backend::cpu(), &plan, &[[7.4, 0.4]]).unwrap();
    assert_eq!(outcome.departures[0].unwrap().exit, 0);
}

/// The exit is far beyond the door and off its axis, so the queue pushes people out of its sight.
#[test]
fn people_pushed_out_of_sight_find_their_way_back() {
    let floor = Floor::room([0.0, 0.0], [30.0, 30.0]);
    let mut plan =
        plan(&floor.with_block([15.0, 0.1], [15.2, 14.4]).with_block([15.0, 15.6], [15.2, 29.9]));
    plan.add_exit("far", &rectangle([27.0, 20.0], [29.0, 29.0])).unwrap();
    let lane = "POLYGON ((1 4, 14 13.9, 14 14.6, 1 10))".parse().ok();
    let model = SocialForce::default();
    for seed in 0..5 {
        let group = Group::new(Placement::Random { count: 90, area: lane.clone() });
        let people = crowd::populate(&plan, &model, &[group], seed).unwrap();
        let outcome =
            Evacuation::new(&plan, &model, people).unwrap().run(&Backend::cpu(), |_, _| {});
        assert_eq!(outcome.unwrap().exited(), 90);
    }
}
