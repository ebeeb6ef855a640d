//! Exits, counting lines, sources, and runs that cannot finish.

use std::ops::ControlFlow;

use crowd::{
    Distribution, Door, Error, Evacuation, Group, Model, Person, Placement, Point, Simulation,
    SocialForce,
};

use crate::oracle::{Floor, distance};
use crate::{evacuate, plan, rectangle, room_with_door, scattered, standing};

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
        let mut simulation = Simulation::new(backend, &plan, SocialForce::default(), &people).unwrap();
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

    /// 1.34 (t - 0.5 (1 - exp(-2 t))) is 1.5 m at 1.60 s.
    fn both_models_follow_a_route_after_their_pre_movement(backend) {
        let mut plan = plan(&Floor::room([0.0, 0.0], [6.0, 4.0]));
        plan.add_exit("end", &rectangle([5.0, 0.0], [6.0, 4.0])).unwrap();
        let mut group = standing(&[[3.5, 2.0], [5.5, 1.0]]);
        group.pre_movement = Distribution::Constant(0.4);
        for (model, walk) in [(Model::default(), 1.5 / 1.34), (Model::SocialForce(SocialForce::default()), 1.6)] {
            let evacuation = Evacuation::new(&plan, model, &[group.clone()], None).unwrap();
            let times = evacuation.run(backend, 0).unwrap().exit_times(1).remove(0);
            assert!(times[0] == 0.0 && (times[1] - 0.4 - walk).abs() < 0.02, "{times:?}");
        }
    }

    fn a_large_queue_passes_a_door_and_everybody_is_counted(backend) {
        let plan = room_with_door(1.0);
        let evacuation = Evacuation::new(&plan, Model::default(), &[scattered(100, [0.0, 0.0], [7.0, 5.0])], None).unwrap();
        let mut seen = Vec::new();
        let outcome = evacuation.watch(backend, 1, 77, |time, present| {
            seen.push((time, present.len()));
            ControlFlow::Continue(())
        });
        let outcome = outcome.unwrap();
        assert_eq!((outcome.exited(), outcome.lines[0].times.len()), (100, 100));
        for (time, present) in seen {
            let out = outcome.departures.iter().flatten().filter(|left| left.time <= time + 1e-9);
            assert_eq!(out.count() + present, 100);
        }
        assert_eq!(outcome, evacuation.run(backend, 1).unwrap());
    }

    fn a_large_source_queues_and_reports_the_delay(backend) {
        let (plan, area) = (room_with_door(2.0), rectangle([3.0, 2.0], [4.0, 3.0]));
        let source = Group::new(Placement::Source { count: 100, area, start: 2.0, rate: 20.0 });
        let evacuation = Evacuation::new(&plan, Model::default(), &[source], None).unwrap();
        let mut entered = 0;
        let outcome = evacuation.watch(backend, 0, 1, |_, present| {
            for new in present.iter().filter(|new| new.id >= entered) {
                assert!(present.iter().all(|old| old.id == new.id || distance(old.position, new.position) > 0.399));
            }
            entered = entered.max(present.last().map_or(0, |last| last.id + 1));
            ControlFlow::Continue(())
        });
        let outcome = outcome.unwrap();
        let delays: Vec<f64> = outcome.people.iter().map(|person| person.entry.unwrap().0 - person.due).collect();
        assert_eq!((outcome.exited(), outcome.people[20].due), (100, 3.0));
        assert!(delays.iter().all(|&delay| delay >= 0.0) && delays[0] < 0.16 && delays[99] > 5.0, "{delays:?}");
    }

    fn a_shallow_exit_against_a_wall_is_reached(backend) {
        let mut plan = plan(&Floor::room([0.0, 0.0], [5.0, 5.0]));
        plan.add_exit("door", &rectangle([4.95, 2.0], [6.0, 3.0])).unwrap();
        assert!(evacuate(backend, &plan, &[standing(&[[4.0, 1.5]])]).unwrap().evacuation_time().unwrap() < 1.5);
    }

    fn a_large_wait_at_a_door_that_has_shut_ends_as_a_stall(backend) {
        let mut plan = room_with_door(1.0);
        plan.add_door("door", [8.0, 2.0], [8.0, 3.0], Door { shut: false, changes: vec![2.0] }).unwrap();
        let error = evacuate(backend, &plan, &[standing(&[[7.0, 2.5], [1.0, 1.0]])]).unwrap_err();
        let Error::Stalled(outcome) = &error else { panic!("{error}") };
        assert_eq!((outcome.entered(), outcome.exited(), outcome.present()), (2, 1, 1));
        assert!(outcome.end_time < 80.0 && error.to_string().contains("1 person at (7."), "{error}");
    }

    fn an_interrupted_run_keeps_its_figures(backend) {
        let plan = room_with_door(1.0);
        let evacuation = Evacuation::new(&plan, Model::default(), &[standing(&[[8.4, 2.5], [1.0, 1.0]])], None).unwrap();
        let stop = |time: f64, _: &[_]| if time < 0.5 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let Err(Error::Interrupted(outcome)) = evacuation.watch(backend, 0, 50, stop) else { panic!("it ran on") };
        assert_eq!((outcome.exited(), outcome.present(), outcome.end_time), (1, 1, 0.5));
    }

    fn nobody_takes_no_time(backend) {
        assert_eq!(evacuate(backend, &room_with_door(1.0), &[]).unwrap().evacuation_time(), Some(0.0));
    }
}
